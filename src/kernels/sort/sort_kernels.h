/* Sorts by keys: unsigned integers that ascend in the wanted order. A build takes lines whose indices its keys hold. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What the values are, which have the size of a key. */
typedef enum { KEYS_OF_UNSIGNED, KEYS_OF_SIGNED, KEYS_OF_FLOATS } KeyKind;

/* Where the indices of the first `count` keys in order go. */
typedef struct {
    int64_t *data;
    int64_t stride, count;
} SortedIndices;

enum { SHORTLIST_RUN = 2048 };

/* The keys that may yet be among the first `count` of a line, which comes a run at a time. */
typedef struct {
    int64_t count;
    int64_t seen, held; /* start at 0 */
    char *scratch;
} Shortlist;

typedef struct {
    void (*make_keys)(void *restrict keys, const void *restrict values, int64_t count, KeyKind kind, bool descending);

    size_t (*scratch_bytes)(int64_t length, int64_t count);

    /* Overwrites the keys. The count is at least 1. */
    void (*sort)(SortedIndices to, void *keys, int64_t length, char *scratch);

    /* The same for a line too long to hold. A run has at most SHORTLIST_RUN keys. */
    size_t (*shortlist_bytes)(int64_t count);
    void (*shortlist)(Shortlist *list, const void *keys, int64_t length);
    void (*conclude)(Shortlist *list, SortedIndices to);
} SortKernels;
