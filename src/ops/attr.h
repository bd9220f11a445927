/* Attributes: how an operator declares them, and the C type that each kind has in its struct. */
#pragma once

#include "core/node.h"
#include "core/result.h"

#include <stddef.h>

/* One label per dimension. Labels are interned, so equal labels are equal pointers. */
typedef struct {
    int count;
    const char *labels[MAX_RANK];
} Modes;

typedef struct {
    int count;
    const int64_t *items;
} Integers;

typedef struct {
    int count;
    const long double *items;
} Reals;

typedef enum {
    ATTR_BOOL,     /* bool */
    ATTR_INTEGER,  /* int64_t */
    ATTR_REAL,     /* long double: a float64, or any 64-bit integer exactly */
    ATTR_COMPLEX,  /* Scalar */
    ATTR_CHOICE,   /* int or an enum: the index in `choices` */
    ATTR_TEXT,     /* const char *: any word */
    ATTR_DTYPE,    /* DType */
    ATTR_MODES,    /* Modes */
    ATTR_INTEGERS, /* Integers: a list, or one number */
    ATTR_REALS,    /* Reals: the same */
    ATTR_PYTHON,   /* Plain: a parameter of a user's definition, whose default is filled in already */
    ATTR_KIND_COUNT
} AttrKind;

typedef struct {
    const char *name;
    AttrKind kind;
    bool required;
    size_t offset; /* of its field in the operator's struct */
    const char
        *fallback; /* the default as a case would spell it, a list as [1, 1]; with NULL the field starts as zero */
    const char *summary;
    const char *const *choices; /* NULL-terminated */

    /* Optional: why a word that is no choice here is refused, where "unknown" would mislead; else NULL. */
    const char *(*why_not)(const char *word);
} AttrDef;

/* Types `node`, or the default if it is NULL, into the attribute's field of `attrs`. */
bool attr_read(const AttrDef *attr, const Node *node, void *attrs, Arena *arena, GError **error);

AttrValue attr_value(const AttrDef *attr, const void *attrs, bool given, Arena *arena);

/* What it takes, for people: "integer", "reduced, complete, r". */
const char *attr_type_text(Arena *arena, const AttrDef *attr);
