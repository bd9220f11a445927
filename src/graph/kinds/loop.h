/* The Loop kind: one step, taken again for each row of some sequences. Unlike an unrolled loop, its graph, its
 * judge's and their schedules do not grow with the number of steps. */
#pragma once

#include "graph/evaluation.h"
#include "graph/kinds.h"

/* The node has a row for each step, with the elements of all the states after it. Its arguments are such a row for the
 * start, the sequences, and then what the steps share. The body's inputs are the states, and then the other arguments:
 * of a sequence, one row. */
typedef struct {
    const Graph *body;
    const GraphNode *const *results; /* the next states */
    int state_count, sequence_count;
    double operations; /* of one step */
} LoopDetails;

static inline const LoopDetails *loop_details(const GraphNode *node) {
    return node->details;
}

/* Makes the next states from `given`, which are the states and then a row of each sequence. It may use any other node
 * of the graph, but must not choose by an index, jump, or have a loop of its own. */
typedef void LoopStep(void *context, const GraphNode *const *given, const GraphNode **next);

typedef struct {
    const GraphNode *const *operands; /* the first states, which are floats of one dtype; then at least one sequence */
    int state_count, sequence_count;
    LoopStep *step;
    void *context;
} Loop;

/* For concrete shapes. Sets `histories` to each state after every step, along a new first axis; or to NULL. What the
 * step computes without `given` is computed once. */
void graph_loop(Graph *graph, const Loop *loop, const GraphNode **histories);

/* One step of a loop, for either evaluator. */
typedef struct {
    const GraphNode *node;
    Computation computation;
    int64_t *pitches; /* bytes from one step's input to the next one's, by argument */
} LoopBody;

/* `arguments` describe the node's. The first is contiguous, and has the dtype in which the states are kept. */
LoopBody loop_body(Arena *arena, const GraphNode *node, const Tensor *arguments);

/* What loop_run needs besides the evaluation's workspace. */
size_t loop_tensor_bytes(const LoopBody *body);

/* `data` has the arguments and then the row-major result. */
void loop_run(const LoopBody *body, const Evaluation *evaluation, void *const *data, Tensor *tensors, void *workspace);
