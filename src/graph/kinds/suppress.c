/* Which boxes greedy non-maximum suppression keeps. Float64 arithmetic defines it, so that is the naive loop's too. */
#include "graph/kinds/call_draft.h"
#include "graph/naive.h"
#include "graph/variance/rewrite.h"

#include <math.h>

enum { OPERATIONS_PER_PAIR = 9 };

/* By axis. */
typedef struct {
    double low[2], high[2];
} Box;

static Box box_at(const NaiveArray *boxes, int64_t index) {
    double corners[BOX_CORNERS];
    for (int i = 0; i < BOX_CORNERS; i++)
        corners[i] = (double)creall(naive_get(boxes, index * boxes->strides[0] + i * boxes->strides[1]));
    return (Box){{corners[0], corners[1]}, {corners[2], corners[3]}};
}

static bool suppresses(Box a, Box b, SuppressionRule rule) {
    double overlap = 1, area_a = 1, area_b = 1;
    for (int axis = 0; axis < 2; axis++) {
        double side = fmin(a.high[axis], b.high[axis]) - fmax(a.low[axis], b.low[axis]);
        overlap *= side < 0 ? 0 : side;
        area_a *= a.high[axis] - a.low[axis];
        area_b *= b.high[axis] - b.low[axis];
    }
    double share = overlap / (area_a + area_b - overlap + rule.epsilon);
    return rule.nan_suppresses ? !(share <= rule.threshold) : share > rule.threshold;
}

static bool naive(const NaiveStep *step, int64_t first, int64_t end G_GNUC_UNUSED) {
    int64_t count = first == 0 ? step->result->extents[0] : 0, kept_count = 0;
    g_autofree Box *kept = g_new(Box, count);
    for (int64_t i = 0; i < count; i++) {
        kept[kept_count] = box_at(step->arguments[0], i);
        bool stays = true;
        for (int64_t k = 0; stays && k < kept_count; k++)
            stays = !suppresses(kept[k], kept[kept_count], suppression_rule(step->node));
        naive_set(step->result, i, stays);
        kept_count += stays;
    }
    return true;
}

/* Where rounding leaves a box open, see doubts.h. */
static Estimated estimate(Rewrite *rewrite, const GraphNode *node) {
    return (Estimated){
        .value = graph_suppress(rewrite->graph, estimated(rewrite, node->arguments[0])->value, suppression_rule(node))};
}

static double operations(const GraphNode *node) {
    double count = (double)node_elements(node);
    return OPERATIONS_PER_PAIR * count * count;
}

static const Kind kind = {KIND_CALL, naive, estimate, operations, .computes = true};

const GraphNode *graph_suppress(Graph *graph, const GraphNode *boxes, SuppressionRule rule) {
    if (!graph_accepts(graph, &boxes, 1) || !graph_check_dtype(graph, "suppression", boxes, DTYPES(FLOAT64)))
        return NULL;
    if (boxes->rank != 2 || !graph_require(graph, boxes->dims[1], IS_EQUAL, dim_constant(BOX_CORNERS)))
        return graph_fail(graph, STATUS_INVALID, "boxes is %s; it must be [N, 4]", node_shape_text(graph, boxes));
    Draft draft = {.kind = &kind, .dtype = DTYPE_BOOL, .rank = 1, .dims = {boxes->dims[0]}};
    return graph_add_call(
        graph, draft, (CallDetails){ROUTINE_SUPPRESS, rule.nan_suppresses, rule.threshold, rule.epsilon}, boxes, NULL);
}
