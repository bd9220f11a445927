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

typedef struct {
    void (*make_keys)(void *restrict keys, const void *restrict values, int64_t count, KeyKind kind, bool descending);

    size_t (*scratch_bytes)(int64_t length, int64_t count);

    /* Overwrites the keys. The count is at least 1. */
    void (*sort)(SortedIndices to, void *keys, int64_t length, char *scratch);
} SortKernels;
