/* Looks for the layout, or the order of the axes, in which a wrong tensor would be right. It reads a sample, so the
 * caller confirms what it finds. */
#pragma once

#include "core/comparison.h"
#include "core/layout.h"
#include "harness/judge/rules.h"

typedef struct {
    bool (*at)(const void *context, int64_t index, Scalar *value); /* false if it is not known */
    const void *context;
} Elements;

typedef struct {
    Tensor logical;  /* row-major, with the suspect's dtype and the wanted shape */
    Elements wanted; /* by row-major index */
    DType wanted_dtype;
    Tolerance tolerance;

    Elements stored; /* the suspect's elements as they lie, padding included */
    int64_t stored_count;
    const Tensor *header;        /* the shape that its file gives them; or NULL */
    const Arrangement *declared; /* in which it has failed; NULL if it could not be read so */
} Inquiry;

/* What is stored in `layout` has the logical axis order[i] as its axis i. */
typedef struct {
    Layout layout; /* its c0 is 0 if it is the usual one */
    int order[MAX_RANK];
    bool transposed;
    bool fits_header;
    Arrangement arrangement;
} Misreading;

bool misreading_find(const Inquiry *inquiry, Misreading *found);

/* Where the element with this row-major index is stored. */
int64_t arrangement_offset(const Arrangement *arrangement, const Tensor *logical, int64_t index);

/* "it would match if read as FRACTAL_NZ", given the comparisons as `declared`, which may be NULL, and as `found`.
 * NULL if that is not much the better. */
const char *misreading_text(Arena *arena, const char *subject, const Misreading *misreading, const Comparison *declared,
                            const Comparison *found);
