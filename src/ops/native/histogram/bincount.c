/* Bincount: how often each value from 0 to size - 1 occurs, or the sum of its weights. */
#include "ops/native/histogram/bincount.h"

#include "kernels/formula/primitive.h"
#include "kernels/kernels.h"
#include "ops/graph_op.h"
#include "ops/native/histogram/writer.h"

#include <inttypes.h>

static bool match_weights(InferContext *context, const Operand *array, const Operand *weights, GError **error) {
    bool matched = weights->shape.rank == array->shape.rank;
    for (int axis = 0; matched && axis < array->shape.rank; axis++)
        matched = infer_require(context, array->shape.dims[axis], IS_EQUAL, weights->shape.dims[axis]);
    return matched ||
           invalid_at(error, weights->place,
                      "weights is %s, but array is %s; give them one shape, or leave weights out to count",
                      shape_text(context->arena, &weights->shape), shape_text(context->arena, &array->shape));
}

static bool infer_bincount(InferContext *context, GError **error) {
    const Operand *size = infer_required_input(context, BINCOUNT_SIZE);
    const Operand *weights = infer_optional_input(context, BINCOUNT_WEIGHTS);
    if (size->values->count != 1)
        return invalid_at(error, size->place, "size holds %d values; it must be one number", size->values->count);
    Dim bins = size->values->items[0];
    if (!infer_require(context, bins, IS_AT_LEAST, dim_constant(0)))
        return invalid_at(error, size->place, "size is %s; it must be 0 or more", dim_text(context->arena, bins));
    *infer_output(context, 0) = (Shape){.rank = 1, .dims = {bins}};
    return !weights || match_weights(context, infer_required_input(context, BINCOUNT_ARRAY), weights, error);
}

static bool resolve_dtypes(Problem *problem, GError **error) {
    Operand *bins = &problem->outputs[0];
    bool weighted = bincount_has_weights(problem);
    bins->kernel_dtype = weighted ? problem->inputs[BINCOUNT_WEIGHTS].dtype : DTYPE_INT32;
    problem->compute = dtype_traits(bins->kernel_dtype)->arithmetic;
    DTypeSet allowed = weighted ? 1U << bins->kernel_dtype : DTYPES(INT32) | DTYPES(INT64);
    if (bins->requested && !dtype_in(bins->requested, allowed))
        return fail_at(error, STATUS_UNSUPPORTED, bins->place, "Bincount cannot write these %s as %s; use %s",
                       weighted ? "sums" : "counts", dtype_name(bins->requested),
                       dtype_set_text(problem->arena, allowed));
    if (!weighted && !bins->requested && histogram_may_exceed(problem, DTYPE_INT32))
        bins->widest = DTYPE_INT64;
    return true;
}

/* Sums of floats are judged as a scatter's are. One more bin takes the values that have none. */
static bool build(Problem *problem, G_GNUC_UNUSED GError **error) {
    Operand *bins = &problem->outputs[0];
    if (!dtype_in(bins->dtype, DTYPES_INEXACT))
        return true;
    Graph *graph = problem_graph(problem);
    Tensor shape = tensor_of_shape(bins->dtype, &problem->inputs[BINCOUNT_ARRAY].shape);
    Dim length = dim_constant(tensor_count(&shape)), size = bins->shape.dims[0];
    Dim room = dim_constant(tensor_of_shape(bins->dtype, &bins->shape).shape[0] + 1);
    const GraphNode *values = graph_cast(graph, problem_input_node(problem, BINCOUNT_ARRAY), DTYPE_UINT64, CAST_ROUND);
    const GraphNode *places = graph_binary(graph, PRIMITIVE_MIN, values, graph_dimension(graph, DTYPE_UINT64, size));
    const GraphNode *sums = graph_scatter(
        graph, graph_broadcast(graph, graph_constant(graph, bins->dtype, 0), 1, &room),
        graph_reshape(graph, graph_cast(graph, places, DTYPE_INT64, CAST_ROUND), 1, &length),
        graph_reshape(graph, problem_input_node(problem, BINCOUNT_WEIGHTS), 1, &length), PRIMITIVE_ADD, 0);
    bins->node = graph_slice(graph, sums, 0, dim_constant(0), size, dim_constant(1));
    return true;
}

bool bincount_check_signs(const Plan *plan, GError **error) {
    const Tensor *array = &plan->inputs[BINCOUNT_ARRAY];
    for (int64_t i = 0; i < tensor_count(array); i++) {
        long double value = creall(tensor_get(array, i));
        if (value < 0)
            return fail_at(error, STATUS_FAILED, plan->problem->inputs[BINCOUNT_ARRAY].place,
                           "element %" PRId64 " of array is %.0Lf; values must be 0 or more", i, value);
    }
    return true;
}

typedef struct {
    HistogramFindings findings;
    const Counter *counter;
    CountKernel *kernel;
    CountWriter writer;
    int32_t size;
} Counted;

static const char *counted_declines(const Plan *plan) {
    if (bincount_has_weights(plan->problem))
        return "it takes no weights";
    return plan->outputs[0].shape[0] < COUNT_MAX_BINS ? NULL : "it needs a size under 2^30";
}

static bool counted_prepare(Plan *plan, G_GNUC_UNUSED GError **error) {
    const Tensor *array = &plan->inputs[BINCOUNT_ARRAY];
    Counted *state = plan->state = ARENA_NEW(plan->arena, Counted, 1);
    state->size = (int32_t)plan->outputs[0].shape[0];
    state->counter = counter_new(plan, array, state->size + 1);
    state->kernel = FIND_KERNELS(BincountKernels, array->dtype, plan->isa)->count;
    state->writer = count_writer(plan);
    return true;
}

/* The bin after the last one counts the negative values. */
static bool take_counts(void *context, int64_t first, const int64_t *counts, int64_t length) {
    Counted *state = context;
    int64_t kept = MIN(length, state->size - first);
    if (kept < length && counts[kept] > 0)
        return bincount_check_signs(state->writer.plan, state->writer.error);
    return kept == 0 || write_counts(&state->writer, first, counts, kept);
}

static bool counted_execute(const Plan *plan, GError **error) {
    Counted *state = plan->state;
    histogram_begin(plan);
    state->writer.error = error;
    return counter_run(state->counter, state->kernel, &state->size, take_counts, state);
}

static const Solution counted = {.name = "counted",
                                 .summary = "Counts in each thread's own tables",
                                 .declines = counted_declines,
                                 .prepare = counted_prepare,
                                 .execute = counted_execute};

static bool reference_prepare(Plan *plan, G_GNUC_UNUSED GError **error) {
    plan->state = ARENA_NEW(plan->arena, HistogramFindings, 1);
    plan_reserve(plan, size_multiply((size_t)plan->outputs[0].shape[0], sizeof(Scalar)));
    return true;
}

static void reference_sum(const Plan *plan, Scalar *sums) {
    const Tensor *array = &plan->inputs[BINCOUNT_ARRAY];
    const Tensor *weights = bincount_has_weights(plan->problem) ? &plan->inputs[BINCOUNT_WEIGHTS] : NULL;
    for (int64_t i = 0; i < tensor_count(array); i++) {
        long double value = creall(tensor_get(array, i));
        if (value >= (long double)plan->outputs[0].shape[0])
            continue;
        int64_t bin = (int64_t)value;
        Scalar weight = weights ? tensor_get(weights, i) : 1;
        if (weights && dtype_in(weights->dtype, DTYPES_INTEGER))
            sums[bin] = wrap_integer(weights->dtype, (Whole)creall(sums[bin]) + (Whole)creall(weight));
        else
            sums[bin] += weight;
    }
}

static bool reference_execute(const Plan *plan, GError **error) {
    Tensor *bins = &plan->outputs[0];
    Scalar *sums = plan->workspace;
    histogram_begin(plan);
    if (!bincount_check_signs(plan, error))
        return false;
    for (int64_t bin = 0; bin < bins->shape[0]; bin++)
        sums[bin] = 0;
    reference_sum(plan, sums);
    for (int64_t bin = 0; bin < bins->shape[0] && !bincount_has_weights(plan->problem); bin++)
        if (!histogram_accept_count(plan, (BinCount){bin, (int64_t)creall(sums[bin])}, error))
            return false;
    if (histogram_must_widen(plan))
        bins->dtype = DTYPE_INT64;
    for (int64_t bin = 0; bin < bins->shape[0]; bin++)
        tensor_set(bins, bin, sums[bin]);
    return true;
}

static const Solution reference = {.name = "reference",
                                   .summary = "One element at a time, in long double",
                                   .reads_views = true,
                                   .prepare = reference_prepare,
                                   .execute = reference_execute};

static const OpDef operators[] = {
    {
        .name = "Bincount",
        .summary = "Counts of each whole value, or sums of its weights",
        .example = "array=1000 size=[64]",
        .inputs = {{.name = "array", .dtypes = DTYPES_INTEGER},
                   {.name = "size", .dtypes = DTYPES_INTEGER, .role = ROLE_VALUES},
                   {.name = "weights", .dtypes = DTYPES_NUMBER, .kind = SLOT_OPTIONAL}},
        .outputs = {{.name = "bins", .dtypes = DTYPES_NUMBER}},
        .infer = infer_bincount,
        .resolve_dtypes = resolve_dtypes,
        .build = build,
        .solutions = {&counted, &bincount_weighted, &reference},
    },
};
REGISTER_OPERATORS(operators);
