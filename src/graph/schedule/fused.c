/* The fused evaluator: lowers a graph, cuts it into stages, and runs their tiles on the threads. */
#include "graph/schedule/drain.h"
#include "graph/schedule/engines.h"
#include "graph/schedule/forward.h"
#include "graph/schedule/joins.h"
#include "graph/schedule/lower/lower.h"
#include "graph/schedule/placement.h"
#include "graph/schedule/readahead.h"
#include "graph/schedule/windows.h"
#include "kernels/map/nest.h"
#include "platform/parallel.h"

/* The first bad index that a worker has met. */
typedef struct {
    const GraphNode *node;
    int64_t tile, index;
} Refusal;

typedef struct {
    TiledStage stage;
    Readahead readahead;
    int workers;
    bool only_fills_sinks;

    /* A tile that an edge cuts short has engines of its own. Its shape's number is the sum of those edges' bits. */
    int edge_bits[STAGE_MAX_AXES];
    Prepared *engines; /* by shape, and then by operation */

    /* A worker's scratch holds its Refusal, the operands' addresses, the tile's buffers and the engines' scratch. */
    size_t buffers_offset, engine_offset, worker_bytes;
} ReadyStage;

typedef struct {
    Evaluation base;
    ReadyStage *stages;
    size_t scratch_offset; /* in the workspace, after the temporaries */
} Fused;

typedef struct {
    const ReadyStage *ready;
    const Tensor *inputs, *outputs;
    char *workspace, *scratch;
    atomic_bool *is_over;
} Run;

static Refusal *refusal_of(const Run *run, int worker) {
    return (Refusal *)(run->scratch + (size_t)worker * run->ready->worker_bytes);
}

static char *buffer_address(const Run *run, const Buffer *buffer, char *tile_buffers) {
    switch (buffer->home) {
    case HOME_INPUT:
        return run->inputs[buffer->number].data;
    case HOME_OUTPUT:
        return run->outputs[buffer->number].data;
    case HOME_LITERAL:
        return (char *)buffer->data;
    case HOME_WORKSPACE:
        return run->workspace + buffer->offset;
    case HOME_TILE:
        return tile_buffers + buffer->offset;
    default:
        return NULL;
    }
}

/* Where a tile starts along each axis of its stage, and the number of its shape. */
typedef struct {
    int64_t origin[STAGE_MAX_AXES];
    int shape;
} Tile;

static Tile locate_tile(const ReadyStage *ready, int64_t number) {
    const TiledStage *stage = &ready->stage;
    Tile tile = {0};
    for (int axis = 0; axis < stage->axis_count; number /= stage->tiles[axis++]) {
        int64_t position = number % stage->tiles[axis];
        tile.origin[axis] = position * stage->tile[axis];
        tile.shape += position == stage->tiles[axis] - 1 ? ready->edge_bits[axis] : 0;
    }
    return tile;
}

static int64_t offset_in_tile(const Run *run, const Operation *operation, const Access *access, const Tile *tile) {
    int64_t offset = access->offset;
    for (int axis = 0; axis < run->ready->stage.axis_count && access->buffer->home != HOME_TILE; axis++)
        offset += tile->origin[axis] * access->strides[operation->digits[axis].axis];
    return offset;
}

static char *address_in_tile(const Run *run, const Operation *operation, const Access *access, const Tile *tile,
                             char *tile_buffers) {
    char *start = buffer_address(run, access->buffer, tile_buffers);
    return start ? start + offset_in_tile(run, operation, access, tile) * dtype_size(access->buffer->dtype) : NULL;
}

static Lookahead look_at_tile(const Run *run, int64_t number) {
    const Readahead *plan = &run->ready->readahead;
    Tile tile = locate_tile(run->ready, number);
    Lookahead ahead = {.count = tile.shape == 0 ? plan->count : 0, .pace = plan->pace};
    for (int i = 0; i < ahead.count; i++) {
        ahead.ranges[i] = plan->ranges[i];
        ahead.ranges[i].row = address_in_tile(run, plan->readers[i], plan->accesses[i], &tile, NULL);
    }
    return ahead;
}

static bool is_wanted(const Run *run, const Tile *tile) {
    const TiledStage *stage = &run->ready->stage;
    for (int index = stage->count - 1; index >= 0; index--) {
        const Operation *operation = stage->operations[index];
        if (operation->sink && drain_is_wanted(run->ready->engines[tile->shape * stage->count + index].engine,
                                               offset_in_tile(run, operation, operation_output(operation), tile)))
            return true;
    }
    return false;
}

static void run_tile(const void *context, int64_t number, int worker) {
    const Run *run = context;
    const ReadyStage *ready = run->ready;
    const TiledStage *stage = &ready->stage;
    Tile tile = locate_tile(ready, number);
    if (ready->only_fills_sinks && !is_wanted(run, &tile))
        return;
    Refusal *refusal = refusal_of(run, worker);
    EngineCall call = {.operands = (void **)(refusal + 1),
                       .scratch = (char *)refusal + ready->engine_offset,
                       .worker = worker,
                       .is_over = run->is_over};
    Lookahead ahead;
    if (ready->readahead.count > 0) {
        ahead = look_at_tile(run, number + 1);
        call.ahead = &ahead;
    }
    for (int index = 0; index < stage->count && !*run->is_over; index++) {
        const Operation *operation = call.operation = stage->operations[index];
        for (int i = 0; i < operation->operand_count; i++)
            call.operands[i] = address_in_tile(run, operation, &operation->operands[i], &tile,
                                               (char *)refusal + ready->buffers_offset);
        call.position = offset_in_tile(run, operation, operation_output(operation), &tile);
        if (!engine_run(&ready->engines[tile.shape * stage->count + index], &call)) {
            if (number < refusal->tile)
                *refusal = (Refusal){operation->node, number, call.bad_index};
            return;
        }
    }
}

/* Small cases take so little time that setting up tiles would show. */
static bool run_whole(const Run *run, GError **error) {
    const Operation *operation = run->ready->stage.operations[0];
    EngineCall call = {operation, (void **)run->scratch, .scratch = run->scratch + run->ready->engine_offset,
                       .is_over = run->is_over};
    for (int i = 0; i < operation->operand_count; i++) {
        const Access *access = &operation->operands[i];
        call.operands[i] = buffer_address(run, access->buffer, NULL);
        if (access->offset != 0)
            call.operands[i] = (char *)call.operands[i] + access->offset * dtype_size(access->buffer->dtype);
    }
    return engine_run(run->ready->engines, &call) || refuse_index(operation->node, call.bad_index, error);
}

static bool run_tiles(const Run *run, GError **error) {
    const ReadyStage *ready = run->ready;
    for (int worker = 0; worker < ready->workers; worker++)
        *refusal_of(run, worker) = (Refusal){.tile = INT64_MAX};
    parallel_for(ready->workers, ready->stage.tile_count, run_tile, run);
    const Refusal *first = refusal_of(run, 0);
    for (int worker = 1; worker < ready->workers; worker++)
        first = refusal_of(run, worker)->tile < first->tile ? refusal_of(run, worker) : first;
    return !first->node || refuse_index(first->node, first->index, error);
}

static bool run_fused(const Evaluation *self, const Tensor *inputs, const Tensor *outputs, void *workspace,
                      GError **error) {
    const Fused *fused = (const Fused *)self;
    atomic_bool is_over = false;
    for (int i = 0; i < self->stages && !is_over; i++) {
        Run run = {&fused->stages[i], inputs, outputs, workspace, (char *)workspace + fused->scratch_offset, &is_over};
        if (!(run.ready->stage.axis_count > 0 ? run_tiles : run_whole)(&run, error))
            return false;
    }
    return true;
}

/* Returns how many shapes the tiles have. */
static int number_edges(ReadyStage *ready) {
    int shapes = 1;
    for (int axis = 0; axis < ready->stage.axis_count; axis++) {
        ready->edge_bits[axis] = ready->stage.extents[axis] % ready->stage.tile[axis] != 0 ? shapes : 0;
        shapes += ready->edge_bits[axis];
    }
    return shapes;
}

static Operation in_tile_of_shape(const ReadyStage *ready, int index, int shape) {
    const TiledStage *stage = &ready->stage;
    Operation operation = *stage->operations[index];
    operation.tile = operation.sink ? box_volume(operation.rank, operation.extents) : 0;
    for (int axis = 0; axis < stage->axis_count; axis++)
        if (shape & ready->edge_bits[axis])
            operation.extents[operation.digits[axis].axis] = stage->extents[axis] % stage->tile[axis];
    return operation;
}

static bool prepare_stage(Arena *arena, ReadyStage *ready, FusedOptions options, GError **error) {
    const TiledStage *stage = &ready->stage;
    int shapes = number_edges(ready), most_operands = 0;
    size_t engine_bytes = 0;
    ready->readahead = readahead_plan(stage);
    ready->workers = (int)MIN(options.threads, stage->tile_count);
    options.threads = stage->tile_count > 1 ? 1 : options.threads;
    ready->engines = ARENA_NEW(arena, Prepared, shapes * stage->count);
    ready->only_fills_sinks = true;
    for (int index = 0; index < stage->count; index++) {
        stage->operations[index]->moment = index;
        ready->only_fills_sinks &=
            stage->operations[index]->sink || operation_output(stage->operations[index])->buffer->home == HOME_TILE;
        most_operands = MAX(most_operands, stage->operations[index]->operand_count);
        for (int shape = 0; shape < shapes; shape++) {
            Operation operation = in_tile_of_shape(ready, index, shape);
            Prepared *prepared = &ready->engines[shape * stage->count + index];
            if (!engine_prepare(arena, &operation, &options, prepared, error))
                return false;
            engine_bytes = MAX(engine_bytes, prepared->scratch_bytes);
        }
    }
    ready->buffers_offset = whole_cache_lines(sizeof(Refusal) + (size_t)most_operands * sizeof(void *));
    ready->engine_offset = size_add(ready->buffers_offset, place_buffers(stage->operations, stage->count, HOME_TILE));
    ready->worker_bytes = size_add(ready->engine_offset, whole_cache_lines(engine_bytes));
    return true;
}

/* The tiles of a stage run at once, so its operations have one moment. */
static size_t place_temporaries(const Fused *fused) {
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    for (int i = 0; i < fused->base.stages; i++) {
        const TiledStage *stage = &fused->stages[i].stage;
        for (int index = 0; index < stage->count; index++) {
            stage->operations[index]->moment = i;
            g_ptr_array_add(ordered, stage->operations[index]);
        }
    }
    return place_buffers((Operation *const *)ordered->pdata, (int)ordered->len, HOME_WORKSPACE);
}

const Evaluation *fused_evaluation(const Computation *computation, const FusedOptions *options, GError **error) {
    Arena *arena = computation->graph->arena;
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    Operations operations = {arena, list};
    lower_graph(computation, &operations);
    forward_results(&operations);
    spare_padded_copies(&operations);
    gather_joins(&operations);
    g_autoptr(GArray) stages = cut_stages(&operations);

    Fused *fused = ARENA_NEW(arena, Fused, 1);
    fused->base = (Evaluation){.run = run_fused, .stages = (int)stages->len};
    fused->stages = ARENA_NEW(arena, ReadyStage, stages->len);
    size_t scratch_bytes = 0;
    for (guint i = 0; i < stages->len; i++) {
        ReadyStage *ready = &fused->stages[i];
        ready->stage = g_array_index(stages, TiledStage, i);
        if (!prepare_stage(arena, ready, *options, error))
            return NULL;
        scratch_bytes = MAX(scratch_bytes, size_multiply(ready->worker_bytes, (size_t)ready->workers));
    }
    fused->scratch_offset = place_temporaries(fused);
    fused->base.workspace_bytes = size_add(fused->scratch_offset, scratch_bytes);
    return &fused->base;
}
