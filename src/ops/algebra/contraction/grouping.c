#include "ops/algebra/contraction/grouping.h"

#include <math.h>
#include <stdlib.h>

static int64_t fastest_stride(const Array *array, Order order) {
    return order.count ? array->strides[order.modes[order.count - 1]] : 0;
}

static bool merges(const Space *space, const Array *array, Order order) {
    for (int i = 1; i < order.count; i++)
        if (array->strides[order.modes[i - 1]] != array->strides[order.modes[i]] * space->extents[order.modes[i]])
            return false;
    return true;
}

bool axes_merge(const Space *space, const Array *array, Axes axes) {
    return merges(space, array, axes.rows) && merges(space, array, axes.columns);
}

bool axes_suit(const Space *space, const Array *array, Axes axes) {
    return axes_merge(space, array, axes) &&
           (llabs(fastest_stride(array, axes.rows)) <= 1 || llabs(fastest_stride(array, axes.columns)) <= 1);
}

static double permuted_elements(const Space *space, const Array *array, Axes axes) {
    return axes_suit(space, array, axes) ? 0 : (double)space_volume(space, array->modes);
}

Grouping grouping_choose(const Space *space) {
    const Array *a = &space->a.array, *b = &space->b.array, *d = &space->d;
    Grouping best = {0};
    double least = INFINITY;
    /* Two operands share each group, and one bit of `choice` says whose order it takes. */
    for (unsigned choice = 0; choice < 8; choice++) {
        Order rows = order_in(choice & 1U ? a : d, space->rows);
        Order columns = order_in(choice & 2U ? b : d, space->columns);
        Order depth = order_in(choice & 4U ? b : a, space->depth);
        Grouping grouping = {order_in(d, space->batch),
                             {{rows, depth}, {depth, columns}, {rows, columns}, {rows, columns}}};
        double cost = permuted_elements(space, a, grouping.axes[GEMM_A]) +
                      permuted_elements(space, b, grouping.axes[GEMM_B]) +
                      permuted_elements(space, d, grouping.axes[GEMM_D]);
        if (cost < least) {
            least = cost;
            best = grouping;
        }
    }
    return best;
}

static int64_t least_stride(const Array *array, Order order) {
    int64_t least = INT64_MAX;
    for (int i = 0; i < order.count; i++)
        least = MIN(least, llabs(array->strides[order.modes[i]]));
    return least;
}

Order grouping_dense_order(const Grouping *grouping, int operand, const Array *array) {
    Axes axes = grouping->axes[operand];
    bool transposed = least_stride(array, axes.rows) < least_stride(array, axes.columns);
    return order_join(grouping->batch,
                      transposed ? order_join(axes.columns, axes.rows) : order_join(axes.rows, axes.columns));
}

Matrices grouping_matrices(const Grouping *grouping, const Space *space, int operand, const Array *array) {
    Axes axes = grouping->axes[operand];
    return (Matrices){array_tensor(space, array, grouping->batch), fastest_stride(array, axes.rows),
                      fastest_stride(array, axes.columns)};
}
