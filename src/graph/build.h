/* Makes nodes. Each function checks shapes and dtypes, states what it needs of symbols as constraints, and may return
 * a simpler node of the same value. On a fault it returns NULL (see Graph.fault), as it does for a NULL argument, so
 * calls can nest and be checked once. Axes count from 0. Nothing is promoted: see graph_cast. */
#pragma once

#include "graph/graph.h"
#include "kernels/formula/primitive.h"

/* Sources. */

const GraphNode *graph_input(Graph *graph, int input, DType dtype, int rank, const Dim *dims);

/* Of rank 0. An integer wraps. A float is not rounded: a kernel may hold it in the dtype's arithmetic one, float32 for
 * 16 bits. Where the value must be the rounded one, as in a comparison or a fill, pass dtype_round's. */
const GraphNode *graph_constant(Graph *graph, DType dtype, Scalar value);

/* The same for a dimension, which may be symbolic. */
const GraphNode *graph_dimension(Graph *graph, DType dtype, Dim value);

/* Row-major elements of `dtype`, which must live as long as the graph. */
const GraphNode *graph_literal(Graph *graph, DType dtype, int rank, const Dim *dims, const void *data);

/* The int64 values 0, 1, ... */
const GraphNode *graph_iota(Graph *graph, Dim length);

/* Maps. */

/* As many arguments as the primitive's arity, which broadcast as in NumPy and share a dtype, but for the bool condition
 * of PRIMITIVE_SELECT. The result has that dtype, or bool for a comparison, or the real one for a complex ABS. Bools
 * take AND, OR, XOR, MAX, MIN, SELECT and comparisons. */
const GraphNode *graph_map(Graph *graph, Primitive primitive, const GraphNode *const *arguments);
const GraphNode *graph_unary(Graph *graph, Primitive primitive, const GraphNode *x);
const GraphNode *graph_binary(Graph *graph, Primitive primitive, const GraphNode *x, const GraphNode *y);
const GraphNode *graph_select(Graph *graph, const GraphNode *condition, const GraphNode *x, const GraphNode *y);

/* Under all three, an integer wraps into another, a real dtype drops the imaginary part, and a bool is `x != 0`. */
typedef enum {
    CAST_STEP,  /* to a float: the value is kept, though a kernel may round it. For promotion, and an operator's result
                 */
    CAST_ROUND, /* explicit: it rounds to a float, and truncates and saturates to an integer, with NaN giving 0 */
    CAST_WRAP,  /* the same, but a float reaches an integer of under 32 bits or no sign through a wider one, as in C */
} CastMode;

const GraphNode *graph_cast(Graph *graph, const GraphNode *x, DType dtype, CastMode mode);

/* x with its value rounded to `dtype`, even if that is its own, which it keeps. */
const GraphNode *graph_round(Graph *graph, const GraphNode *x, DType dtype);

/* Views. */

typedef struct {
    Dim extent;
    AxisSet walks; /* the axes of the argument that it moves along: none to repeat, two for a diagonal */
    Dim step;
} ViewAxis;

/* Element [i, j, ...] is the argument's at `starts`, moved i steps of the first axis, j of the second, and so on.
 * Several may walk one axis, as a sliding window does. The caller sees to it that all lie within the argument. */
typedef struct {
    int rank;
    ViewAxis axes[GRAPH_MAX_RANK];
    Dim starts[GRAPH_MAX_RANK]; /* by axis of the argument */
} ViewMap;

/* All of x, as it is: a start for another. */
ViewMap view_of_all(const GraphNode *x);

const GraphNode *graph_view(Graph *graph, const GraphNode *x, const ViewMap *view);

/* Axis i of the result is axis order[i] of x. */
const GraphNode *graph_permute(Graph *graph, const GraphNode *x, const int *order);

/* `length` elements from `start`, `step` apart, which the caller has kept in range. */
const GraphNode *graph_slice(Graph *graph, const GraphNode *x, int axis, Dim start, Dim length, Dim step);

/* As in NumPy. */
const GraphNode *graph_broadcast(Graph *graph, const GraphNode *x, int rank, const Dim *dims);

/* The same elements in row-major order. No dimension stands for "the rest". */
const GraphNode *graph_reshape(Graph *graph, const GraphNode *x, int rank, const Dim *dims);

/* Drops these axes, whose extents are 1. */
const GraphNode *graph_squeeze(Graph *graph, const GraphNode *x, AxisSet axes);

/* The rest. */

/* At least one part; they share a dtype, a rank and their other extents. Padding is a join with a broadcast constant.
 */
const GraphNode *graph_concat(Graph *graph, const GraphNode *const *parts, int count, int axis);

/* Folds the axes, which stay with extent 1, by ADD or MUL of numbers, or by MAX or MIN of reals or bools, which need an
 * element. The result has x's dtype; 16-bit floats accumulate in float32. */
const GraphNode *graph_reduce(Graph *graph, const GraphNode *x, Primitive combine, AxisSet axes);

/* A sum in x's dtype that a kernel may accumulate in a narrower one. */
const GraphNode *graph_sum_within(Graph *graph, const GraphNode *x, AxisSet axes, DType accumulates);

/* The int64 index of the first NaN along the axis, or else of the first MAX or MIN. The axis stays, with extent 1. */
const GraphNode *graph_arg_reduce(Graph *graph, const GraphNode *x, Primitive choice, int axis);

/* graph_reduce of a * b by ADD, without rounding the products. They share a dtype and a rank, and broadcast; each
 * summed axis has its whole extent in both. */
const GraphNode *graph_contract(Graph *graph, const GraphNode *a, const GraphNode *b, AxisSet summed);

/* The running fold, each element included. */
const GraphNode *graph_scan(Graph *graph, const GraphNode *x, Primitive combine, int axis);

/* The int64 index of the running MAX or MIN: of the latest NaN, or else the last of equals, though a kernel may give
 * any of them. */
const GraphNode *graph_arg_scan(Graph *graph, const GraphNode *x, Primitive choice, int axis);

/* The int64 indices of the first `count` elements along the axis in sorted order, with NaN the largest and equals in
 * the order that they had. A kernel may order equals otherwise unless it is `stable`. Gather x by them for the values.
 */
const GraphNode *graph_sort(Graph *graph, const GraphNode *x, int axis, Dim count, bool descending, bool stable);

/* As NumPy's take_along_axis: x and the int64 `indices` share a rank, and broadcast on the other axes. Running it with
 * an index that is negative or past the end is an error. */
const GraphNode *graph_gather(Graph *graph, const GraphNode *x, const GraphNode *indices, int axis);

/* A copy of `base` in which each element of `updates` is combined into the place that `indices` gives along the axis,
 * by ADD, MUL, MAX or MIN; or replaces it, by IDENTITY, with the last writer winning. All three share a rank. `indices`
 * and `updates` broadcast to base's extents on the other axes, and to each other on this one. Indices are as for a
 * gather. */
const GraphNode *graph_scatter(Graph *graph, const GraphNode *base, const GraphNode *indices, const GraphNode *updates,
                               Primitive combine, int axis);
