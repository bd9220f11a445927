/* The reference solution: one matrix after another, each in wider arithmetic. */
#include "ops/native/qr/kernels.h"
#include "platform/parallel.h"

typedef struct {
    QrShape shape;
    const QrReferenceKernels *kernels;
    int threads;
    size_t workspace, worker_bytes;
} Reference;

static void factor_matrix(const void *context, int64_t matrix, int worker) {
    const Plan *plan = context;
    const Reference *reference = plan->state;
    reference->kernels->factor(plan, &reference->shape, matrix,
                               plan_workspace(plan, reference->workspace + (size_t)worker * reference->worker_bytes));
}

static bool execute(const Plan *plan, GError **error) {
    (void)error;
    const Reference *reference = plan->state;
    if (reference)
        parallel_for(reference->threads, reference->shape.count, factor_matrix, plan);
    return true;
}

static bool prepare(Plan *plan, GError **error) {
    (void)error;
    /* Empty outputs may still have vast extents, which must cost neither time nor memory. */
    if (tensor_count(&plan->outputs[QR_OUTPUT_Q]) == 0 && tensor_count(&plan->outputs[QR_OUTPUT_R]) == 0)
        return true;
    Reference *reference = plan->state = ARENA_NEW(plan->arena, Reference, 1);
    QrShape shape = reference->shape = qr_shape(plan);
    reference->kernels = FIND_KERNELS(QrReferenceKernels, shape.dtype, ISA_BASELINE);
    reference->threads = qr_threads(plan, plan_flops(plan), shape.count);
    qr_layout_add(&reference->worker_bytes, shape.m, shape.n, reference->kernels->size);
    qr_layout_add(&reference->worker_bytes, 2, shape.m, reference->kernels->size);
    reference->workspace = plan_reserve(plan, size_multiply(reference->worker_bytes, (size_t)reference->threads));
    return true;
}

const Solution qr_reference = {
    .name = "reference",
    .summary = "textbook Householder reflections in wider arithmetic",
    .prepare = prepare,
    .execute = execute,
};
