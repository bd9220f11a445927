/* prim.loop(step, states, sequences): graph_loop, where step(states, rows) gives the next states. */
#include "graph/kinds/loop.h"
#include "lang/native/natives.h"

typedef struct {
    Tracer *t;
    Value function;
    int state_count, sequence_count;
} Step;

static void take_nodes(Tracer *t, const List *items, int count, const GraphNode **nodes) {
    for (int i = 0; i < count; i++) {
        if (items->count != count || items->items[i].kind != VALUE_NODE)
            throw_python(t, "TypeError", "a loop needs a list of %d nodes", count);
        nodes[i] = items->items[i].node;
    }
}

static Value list_of_nodes(Tracer *t, const GraphNode *const *nodes, int count) {
    Value list = list_new(t, VALUE_LIST, NULL, 0);
    for (int i = 0; i < count; i++)
        list_append(t, list.list, (Value){.kind = VALUE_NODE, .node = nodes[i]});
    return list;
}

/* graph_loop holds no memory but the arena's, so a failure may jump past it. */
static void call_step(void *context, const GraphNode *const *given, const GraphNode **next) {
    const Step *step = context;
    Tracer *t = step->t;
    Value lists[] = {list_of_nodes(t, given, step->state_count),
                     list_of_nodes(t, given + step->state_count, step->sequence_count)};
    take_nodes(t, items_of(t, call_with(t, step->function, lists, 2)), step->state_count, next);
}

static Value call_loop(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    const List *states = items_of(t, a.values[1]), *sequences = items_of(t, a.values[2]);
    Step step = {t, a.values[0], states->count, sequences->count};
    const GraphNode **operands = ALLOCATE(t, const GraphNode *, step.state_count + step.sequence_count);
    const GraphNode **histories = ALLOCATE(t, const GraphNode *, step.state_count);
    take_nodes(t, states, step.state_count, operands);
    take_nodes(t, sequences, step.sequence_count, operands + step.state_count);
    spend(t, 10 * (int64_t)t->graph->count);
    graph_loop(t->graph, &(Loop){operands, step.state_count, step.sequence_count, call_step, &step}, histories);
    check_graph(t);
    return list_of_nodes(t, histories, step.state_count);
}

const Native loop_natives[] = {
    {"loop", call_loop, .least = 3, .most = 3},
    {0},
};
