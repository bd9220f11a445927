/* For the kinds' naive loops: one element at a time, in long double. */
#pragma once

#include "graph/kinds.h"

/* An inexact value that was computed is kept in long double. Any other stays in its dtype, with all its bits. */
typedef struct {
    DType dtype;
    bool wide;
    int rank;
    int64_t extents[GRAPH_MAX_RANK], strides[GRAPH_MAX_RANK]; /* a stride is 0 where the extent is 1 */
    char *data;
} NaiveArray;

/* The result is row-major. A kind that works along an axis computes a whole line when it meets the line's first
 * element. */
struct NaiveStep {
    const GraphNode *node;
    const NaiveArray *result;
    const NaiveArray *const *arguments;
    int64_t *scratch; /* for a sort: a number for each element of a line */
    int64_t *bad_index;
};

typedef struct {
    int64_t index;
    int64_t position[GRAPH_MAX_RANK];
} Cursor;

Cursor cursor_at(const NaiveArray *array, int64_t index);
void cursor_advance(Cursor *cursor, const NaiveArray *array);

/* Steps through the elements of `array` that differ on `axes` alone, from 0. False once it has wrapped round. */
bool position_advance(int64_t *position, const NaiveArray *array, AxisSet axes);

/* Of the element at a position of this rank, to which the array broadcasts. */
int64_t naive_offset(const NaiveArray *array, const int64_t *position, int rank);

Scalar naive_get(const NaiveArray *array, int64_t offset);
void naive_set(const NaiveArray *array, int64_t offset, Scalar value);
void naive_move(const NaiveArray *to, int64_t to_offset, const NaiveArray *from, int64_t from_offset);

/* Negative, 0 or positive, as for qsort, with NaN the largest. */
int naive_order(long double a, long double b);

/* A fold so far. */
typedef struct {
    Primitive combine;
    DType dtype;
    Scalar value, lost; /* `lost` is what rounding took from a sum */
} Total;

Total total_new(Primitive combine, DType dtype);
void total_add(Total *total, Scalar term);

static inline Scalar total_value(const Total *total) {
    return total->lost == 0 ? total->value : total->value + total->lost;
}

/* A primitive's true value on arguments of this dtype. */
Scalar naive_apply(Primitive primitive, const Scalar *arguments, DType dtype);

/* Reads the index at this offset. False, noting it in the step, unless it is from 0 to below `extent`. */
bool naive_index(const NaiveStep *step, const NaiveArray *indices, int64_t offset, int64_t extent, int64_t *index);
