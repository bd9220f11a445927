/* The sizes, conversions and thread counts that every solution derives from a plan. */
#include "ops/native/qr/qr.h"

/* Below this, waking a second thread costs more than it saves. */
static const double flops_per_thread = 3e4;

QrShape qr_shape(const Plan *plan) {
    const Tensor *x = &plan->inputs[0], *q = &plan->outputs[QR_OUTPUT_Q], *r = &plan->outputs[QR_OUTPUT_R];
    QrShape shape = {.count = 1, .m = x->shape[x->rank - 2], .n = x->shape[x->rank - 1]};
    for (int axis = 0; axis < x->rank - 2; axis++)
        shape.count *= x->shape[axis];
    shape.k = MIN(shape.m, shape.n);
    shape.wants_q = q->rank == x->rank;
    shape.q_columns = shape.wants_q ? q->shape[q->rank - 1] : 0;
    shape.r_rows = r->shape[r->rank - 2];
    shape.dtype = dtype_traits(x->dtype)->arithmetic;
    shape.size = dtype_size(shape.dtype);
    return shape;
}

/* Applying k reflectors of length m, m - 1, ... to `columns` columns, each from its own diagonal onwards. */
static double reflection_flops(double m, double columns, double k) {
    return 4 * m * columns * k - 2 * (m + columns) * k * k + 4 * k * k * k / 3;
}

double qr_matrix_flops(const QrShape *shape) {
    double m = (double)shape->m, k = (double)shape->k;
    double flops = reflection_flops(m, (double)shape->n, k);
    if (shape->wants_q)
        flops += reflection_flops(m, (double)shape->q_columns, k);
    return dtype_in(shape->dtype, DTYPES_COMPLEX) ? 4 * flops : flops;
}

static QrPort port_of(const Plan *plan, const Tensor *tensor, DType from, DType to) {
    return (QrPort){tensor, dtype_size(tensor->dtype),
                    from == to ? NULL : conversion_new(plan->arena, from, to, plan->isa)};
}

QrPorts qr_ports(const Plan *plan) {
    const Tensor *x = &plan->inputs[0], *q = &plan->outputs[QR_OUTPUT_Q], *r = &plan->outputs[QR_OUTPUT_R];
    DType computing = qr_shape(plan).dtype;
    return (QrPorts){port_of(plan, x, x->dtype, computing), port_of(plan, q, computing, q->dtype),
                     port_of(plan, r, computing, r->dtype)};
}

int qr_threads(const Plan *plan, double flops, int64_t tasks) {
    double useful = MIN(flops / flops_per_thread, (double)tasks);
    return (int)CLAMP(useful, 1, plan->threads);
}

size_t qr_layout_add(size_t *bytes, int64_t rows, int64_t columns, size_t size) {
    size_t offset = *bytes, part = size_multiply(size_multiply((size_t)rows, (size_t)columns), size);
    *bytes = size_add(offset, size_add(part, -part % WORKSPACE_ALIGNMENT));
    return offset;
}

const char *qr_declines_empty(const Plan *plan) {
    return tensor_count(&plan->inputs[0]) == 0 ? "needs an input with elements" : NULL;
}
