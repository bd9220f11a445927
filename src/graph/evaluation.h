/* The two ways to run a graph whose shapes are concrete. */
#pragma once

#include "graph/graph.h"
#include "kernels/product/method.h"
#include "platform/isa.h"

enum { SINK_MAX_RESULTS = 4 };

typedef struct {
    int64_t first, count; /* elements, in row-major order */
    int64_t tile;         /* how many were computed together with these */
    const void *of[SINK_MAX_RESULTS];
} SinkRun;

/* Takes the next `result_count` results, which have one shape, as they are made. Runs come in no fixed order, and from
 * several threads. Once it returns false, the evaluation may end early. */
typedef struct {
    int result_count;
    bool (*take)(void *context, int worker, const SinkRun *run);
    bool (*wants)(void *context, int64_t first, int64_t count); /* if not, they may be left uncomputed */
    void *context;
} Sink;

typedef struct {
    const Graph *graph;
    const Tensor *inputs; /* by input number, with any strides; their data is not read yet */
    int input_count;

    /* Each result goes to a row-major output of its shape, and any node may be one, or several. Where the dtypes
     * differ, the value is converted as by CAST_ROUND, and a float is rounded only once. */
    const GraphNode *const *results;
    const Tensor *outputs;
    int output_count;

    /* Optional, and then they take every result: the outputs only give dtypes, and `run` ignores its own. */
    const Sink *sinks;
} Computation;

typedef struct Evaluation Evaluation;

/* A prepared computation. It lives in the graph's arena. */
struct Evaluation {
    size_t workspace_bytes; /* SIZE_MAX if that overflows */

    /* The tensors are the computation's, with data, and the workspace is aligned to 64 bytes. Allocates nothing. Fails
     * only for a bad index, with a STATUS_INVALID error at its node's place. */
    bool (*run)(const Evaluation *self, const Tensor *inputs, const Tensor *outputs, void *workspace, GError **error);

    int stages; /* passes over memory, each with a barrier after it; 0 for the naive evaluator */
};

/* Node by node, in long double: the root of trust. */
const Evaluation *naive_evaluation(const Computation *computation, int threads);

typedef struct {
    Isa isa;
    int threads;
    ProductMethod products;
} FusedOptions;

/* On the engines, with each node computed in its arithmetic dtype or better. The results do not depend on `threads`.
 * NULL, with the error set, if a product needs OpenBLAS and cannot have it. */
const Evaluation *fused_evaluation(const Computation *computation, const FusedOptions *options, GError **error);

/* The error that both give for a gather's or a scatter's bad index. Returns false. */
bool refuse_index(const GraphNode *node, int64_t index, GError **error);
