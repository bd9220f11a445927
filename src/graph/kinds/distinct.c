/* The distinct values of a vector, their number, and each element's place among them. */
#include "graph/kinds/call_draft.h"
#include "graph/naive.h"
#include "graph/variance/rewrite.h"

#include <math.h>
#include <stdlib.h>

static long double element(const NaiveArray *vector, int64_t index) {
    return creall(naive_get(vector, index * vector->strides[0]));
}

static int compare(const void *first, const void *second, void *x) {
    int64_t i = *(const int64_t *)first, j = *(const int64_t *)second;
    int order = naive_order(element(x, i), element(x, j));
    return order ? order : (i > j) - (i < j);
}

/* The rest of the room repeats the least value, which ends the ascent. */
static void list_values(const NaiveArray *values, const NaiveArray *x, bool merges_nans) {
    int64_t count = x->extents[0], length = 0;
    g_autofree int64_t *order = g_new(int64_t, count);
    for (int64_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, (size_t)count, sizeof *order, compare, (void *)x);
    for (int64_t i = 0; i < count; i++) {
        long double value = element(x, order[i]), before = element(x, order[MAX(i - 1, 0)]);
        if (i == 0 || (value != before && !(merges_nans && isnan(before))))
            naive_move(values, length++, x, order[i] * x->strides[0]);
    }
    while (length < values->extents[0])
        naive_move(values, length++, values, 0);
}

/* Of the values that are no NaN. */
static int64_t count_numbers(const NaiveArray *values) {
    int64_t count = !isnan(element(values, 0));
    while (count > 0 && count < values->extents[0] && element(values, count) > element(values, count - 1))
        count++;
    return count;
}

static int64_t count_values(const NaiveArray *x, const NaiveArray *values, bool merges_nans) {
    int64_t nans = 0;
    for (int64_t i = 0; i < x->extents[0]; i++)
        nans += isnan(element(x, i)) != 0;
    return count_numbers(values) + (merges_nans ? MIN(nans, 1) : nans);
}

static void list_places(const NaiveArray *places, const NaiveArray *x, const NaiveArray *values, bool merges_nans) {
    int64_t numbers = count_numbers(values), next_nan = numbers;
    for (int64_t i = 0; i < x->extents[0]; i++) {
        long double value = element(x, i);
        int64_t place = 0;
        for (int64_t step = INT64_C(1) << g_bit_storage((gulong)numbers); step > 0; step /= 2)
            place += place + step < numbers && element(values, place + step) <= value ? step : 0;
        naive_set(places, i, isnan(value) ? next_nan : place);
        next_nan += isnan(value) && !merges_nans;
    }
}

static bool naive(const NaiveStep *step, int64_t first, int64_t end G_GNUC_UNUSED) {
    const NaiveArray *x = step->arguments[0];
    bool merges_nans = call_details(step->node)->nan_rule;
    if (first > 0)
        return true;
    if (node_calls(step->node, ROUTINE_DISTINCT))
        list_values(step->result, x, merges_nans);
    else if (node_calls(step->node, ROUTINE_DISTINCT_COUNT))
        naive_set(step->result, 0, count_values(x, step->arguments[1], merges_nans));
    else
        list_places(step->result, x, step->arguments[1], merges_nans);
    return true;
}

static const GraphNode *add_reader(Graph *graph, const GraphNode *distinct, Routine routine);

/* The golden tells values apart in their own dtype too. Where rounding leaves one open, see doubts.h. */
static Estimated estimate(Rewrite *rewrite, const GraphNode *node) {
    const GraphNode *x = node->arguments[0];
    const GraphNode *distinct =
        graph_distinct(rewrite->graph, graph_cast(rewrite->graph, estimated(rewrite, x)->value, x->dtype, CAST_ROUND),
                       call_details(node)->nan_rule);
    if (node_calls(node, ROUTINE_DISTINCT))
        return (Estimated){.value = widened(rewrite, distinct), .either_zero = dtype_in(x->dtype, DTYPES_FLOAT)};
    return (Estimated){.value = add_reader(rewrite->graph, distinct, call_details(node)->routine)};
}

/* Each element takes at least a comparison. */
static double operations(const GraphNode *node) {
    return node_calls(node, ROUTINE_DISTINCT_COUNT) ? 0 : (double)node_elements(node->arguments[0]);
}

static const Kind kind = {KIND_CALL, naive, estimate, operations, .computes = true};

const GraphNode *graph_distinct(Graph *graph, const GraphNode *x, bool merges_nans) {
    if (!graph_accepts(graph, &x, 1) ||
        !graph_check_dtype(graph, "a search for distinct values", x, DTYPES_REAL | DTYPES(BOOL)))
        return NULL;
    x = graph_reshape(graph, x, 1, (Dim[]){dim_product(graph->dims, x->dims, x->rank)});
    x = x && dtype_in(x->dtype, DTYPES_FLOAT) ? graph_round(graph, x, x->dtype) : x;
    if (!x)
        return NULL;
    Draft draft = draft_like(&kind, x);
    const DTypeTraits *traits = dtype_traits(x->dtype);
    if (!dtype_in(x->dtype, DTYPES_FLOAT) && traits->size <= 2)
        draft.dims[0] = dim_min(graph->dims, x->dims[0], dim_constant((int64_t)(traits->highest - traits->lowest) + 1));
    return graph_add_call(graph, draft, (CallDetails){.routine = ROUTINE_DISTINCT, .nan_rule = merges_nans}, x, NULL);
}

static const GraphNode *add_reader(Graph *graph, const GraphNode *distinct, Routine routine) {
    if (!graph_accepts(graph, &distinct, 1))
        return NULL;
    if (!node_calls(distinct, ROUTINE_DISTINCT))
        return graph_fail(graph, STATUS_INVALID, "this takes the result of a search for distinct values");
    if (routine == ROUTINE_DISTINCT_COUNT && dim_is(distinct->dims[0], 0))
        return graph_constant(graph, DTYPE_INT64, 0);
    const GraphNode *x = distinct->arguments[0];
    Draft draft = {
        .kind = &kind, .dtype = DTYPE_INT64, .rank = routine == ROUTINE_DISTINCT_PLACES, .dims = {x->dims[0]}};
    return graph_add_call(graph, draft, (CallDetails){.routine = routine, .nan_rule = call_details(distinct)->nan_rule},
                          x, distinct);
}

const GraphNode *graph_distinct_mask(Graph *graph, const GraphNode *distinct) {
    const GraphNode *count = add_reader(graph, distinct, ROUTINE_DISTINCT_COUNT);
    return count ? graph_binary(graph, PRIMITIVE_LESS, graph_iota(graph, distinct->dims[0]), count) : NULL;
}

const GraphNode *graph_distinct_places(Graph *graph, const GraphNode *distinct) {
    return add_reader(graph, distinct, ROUTINE_DISTINCT_PLACES);
}
