#include "graph/variance/looped.h"

#include "graph/kinds/loop.h"

/* Where a loop damps its errors, those that align are within this many times the variance of independent ones. */
enum { STABLE_GROWTH = 16 };

/* A chaotic loop's variance stops here, past the square of its value, so that its tolerance stays finite. And it
 * stays there: a flat slope says nothing about a state that may be anywhere. */
static const double LOST_VARIANCE = 1e6;

/* A probe carries no variance from step to step. It moves each state by one deviation of that step's own error. */
typedef enum { PUSH_NONE, PUSH_AT_RANDOM, PUSH_OUTWARDS } Push;

/* The new loop's states are the old ones and then, if they have two parts, their variances. So are its sequences. */
typedef struct {
    Rewrite *rewrite;
    const GraphNode *node;
    Push push;
    int state_parts, sequence_parts;
} Looped;

/* The sine draws a side from the low digits, so equal values go the same way, as they do when they round. */
static const GraphNode *pushed(Rewrite *rewrite, const Estimated *x, Push push) {
    const GraphNode *distance = of_one(rewrite, PRIMITIVE_SQRT, variance_in_full(rewrite, x));
    const GraphNode *side =
        push == PUSH_OUTWARDS ? x->value : of_one(rewrite, PRIMITIVE_SIN, scaled(rewrite, 0x1p16, x->value));
    return plus(rewrite, x->value, of_two(rewrite, PRIMITIVE_COPYSIGN, distance, side));
}

static void rewrite_step(void *context, const GraphNode *const *given, const GraphNode **next) {
    const Looped *looped = context;
    const GraphNode *node = looped->node;
    const LoopDetails *old = loop_details(node);
    int states = old->state_count, sequences = old->sequence_count;
    const GraphNode *const *rows = given + looped->state_parts * states;
    Estimated *inputs = ARENA_NEW(looped->rewrite->graph->arena, Estimated, states + node->argument_count - 1);
    for (int i = 0; i < states; i++)
        inputs[i] = (Estimated){given[i], looped->state_parts > 1 ? given[states + i] : NULL, .either_zero = true};
    for (int i = 0; i < node->argument_count - 1; i++) {
        inputs[states + i] = *estimated(looped->rewrite, node->arguments[1 + i]);
        if (i < sequences)
            inputs[states + i] =
                (Estimated){.value = rows[i], .variance = looped->sequence_parts > 1 ? rows[sequences + i] : NULL};
    }
    Rewrite *within = rewrite_within(looped->rewrite, old->body, old->results, states, inputs);
    for (int i = 0; i < states; i++) {
        const Estimated *state = estimated(within, old->results[i]);
        next[i] = looped->push == PUSH_NONE ? state->value : pushed(within, state, looped->push);
        if (looped->state_parts == 1)
            continue;
        const GraphNode *variance = variance_in_full(within, state);
        const GraphNode *most = plus(within, finite_square(within, next[i]), number(within, LOST_VARIANCE));
        const GraphNode *worst = of_two(within, PRIMITIVE_MAX, variance, given[states + i]);
        next[states + i] = where(within, is_below(within, worst, scaled(within, 0.5, most)), variance, most);
    }
}

/* The rows of the old node, from the histories of its states. */
static const GraphNode *side_by_side(Graph *graph, const GraphNode *node, const GraphNode **histories) {
    const LoopDetails *old = loop_details(node);
    for (int i = 0; i < old->state_count; i++)
        histories[i] =
            graph_reshape(graph, histories[i], 2, (Dim[]){node->dims[0], dim_constant(node_elements(old->results[i]))});
    return old->state_count > 1 ? graph_concat(graph, histories, old->state_count, 1) : histories[0];
}

/* A jump is taken half the time, as it is in a sum. */
static const GraphNode *part_of(Rewrite *rewrite, const GraphNode *old, int part) {
    return part ? variance_as_term(rewrite, estimated(rewrite, old)) : estimated(rewrite, old)->value;
}

static Estimated follow_loop(Rewrite *rewrite, const GraphNode *node, Push push) {
    Graph *graph = rewrite->graph;
    const LoopDetails *old = loop_details(node);
    int parts = is_glance(rewrite) || rewrite->values >= VALUES_OF_CHIP ? 1 : 2;
    Looped looped = {rewrite, node, push, push == PUSH_NONE ? parts : 1, parts};
    int states = looped.state_parts * old->state_count, sequences = parts * old->sequence_count;
    const GraphNode **operands = ARENA_NEW(graph->arena, const GraphNode *, states + sequences);
    for (int part = 0; part < looped.state_parts; part++) {
        const GraphNode *start = part_of(rewrite, node->arguments[0], part);
        if (push != PUSH_NONE)
            start = pushed(rewrite, estimated(rewrite, node->arguments[0]), push);
        for (int64_t i = 0, first = 0; i < old->state_count; first += node_elements(old->results[i++])) {
            const GraphNode *state = old->results[i];
            operands[part * old->state_count + i] = reshaped_like(
                rewrite,
                graph_slice(graph, start, 0, dim_constant(first), dim_constant(node_elements(state)), dim_constant(1)),
                state);
        }
    }
    for (int part = 0; part < parts; part++)
        for (int i = 0; i < old->sequence_count; i++)
            operands[states + part * old->sequence_count + i] = part_of(rewrite, node->arguments[1 + i], part);
    const GraphNode **histories = ARENA_NEW(graph->arena, const GraphNode *, states);
    graph_loop(graph, &(Loop){operands, states, sequences, rewrite_step, &looped}, histories);
    return (Estimated){side_by_side(graph, node, histories),
                       looped.state_parts > 1 ? side_by_side(graph, node, histories + old->state_count) : NULL,
                       .either_zero = true};
}

/* For each step, the square of the farthest that any element of a probe has yet strayed from the true states. */
static const GraphNode *probed_variance(Rewrite *rewrite, const GraphNode *node, const GraphNode *states) {
    const GraphNode *farthest = number(rewrite, 0);
    for (Push push = PUSH_AT_RANDOM; push <= PUSH_OUTWARDS; push++) {
        const GraphNode *probe = follow_loop(rewrite, node, push).value;
        farthest = of_two(rewrite, PRIMITIVE_MAX, farthest,
                          where(rewrite, are_same(rewrite, probe, states), number(rewrite, 0),
                                size_of(rewrite, minus(rewrite, probe, states))));
    }
    farthest =
        graph_scan(rewrite->graph, graph_reduce(rewrite->graph, farthest, PRIMITIVE_MAX, 1U << 1), PRIMITIVE_MAX, 0);
    return times(rewrite, farthest, farthest);
}

/* An error that lasts comes back to a state by several ways, step after step. Where the loop feeds it, it grows faster
 * than independent ones would. But errors that always align would grow without end in many a loop that damps real
 * ones, so they count only as far as the probes bear them out. */
Estimated estimate_loop(Rewrite *rewrite, const GraphNode *node) {
    Estimated result = follow_loop(rewrite, node, PUSH_NONE);
    if (!rewrite->careful || !result.variance)
        return result;
    Rewrite aligned = *rewrite;
    aligned.errors_align = true;
    aligned.careful = false;
    const GraphNode *most = scaled(rewrite, 1. / STABLE_GROWTH, follow_loop(&aligned, node, PUSH_NONE).variance);
    const GraphNode *probed = probed_variance(&aligned, node, result.value);
    result.variance =
        of_two(rewrite, PRIMITIVE_MAX, result.variance, where(rewrite, is_below(rewrite, probed, most), probed, most));
    return result;
}
