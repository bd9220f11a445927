/* Python's pickle, protocols 2 to 5, read into inert values. Nothing is imported or called. */
#pragma once

#include "core/arena.h"
#include "core/error.h"

#include <stdint.h>

typedef enum {
    PICKLE_OTHER,   /* None, a float, bytes, or an integer past 64 bits */
    PICKLE_INTEGER, /* or a bool */
    PICKLE_TEXT,
    PICKLE_GLOBAL, /* its text is "module.name" */
    PICKLE_LIST,   /* or a tuple or a set */
    PICKLE_DICT,   /* its items are a key, its value, and so on */
    PICKLE_CALL,   /* of the global that its text names; it may be given items as a dict is */
    PICKLE_PERSISTENT,
} PickleKind;

/* Values may be shared, and may contain themselves. */
typedef struct Pickled Pickled;
struct Pickled {
    PickleKind kind;
    int count;
    Pickled **items;
    union {
        int64_t integer;
        const char *text;
    };
    const Pickled *arguments; /* a call's, or a persistent value's id: a list */
};

typedef bool GlobalCheck(const char *name, GError **error);

/* Stops at the first global that fails the check. An object's state is dropped. Messages continue a sentence that
 * begins with the file's name. */
const Pickled *pickle_read(Arena *arena, const uint8_t *data, size_t bytes, GlobalCheck *check, GError **error);
