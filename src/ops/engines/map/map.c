#include "ops/engines/map/schedule.h"

#include <string.h>

enum {
    SMALLEST_TASK = 16 << 10, /* elements; a second thread first pays off at about two of these */
    LARGEST_TASK = 256 << 10,
    TASKS_WANTED = 32,
    STREAMED_OUTPUT_BYTES = 8 << 20, /* a smaller output is better left in the cache */
    STREAMED_RUN_BYTES = 4 * CACHE_LINE,
};

static MapOperand operand_of(const Tensor *tensor) {
    MapOperand operand = {.dtype = tensor->dtype};
    memcpy(operand.strides, tensor->strides, sizeof tensor->strides);
    return operand;
}

MapLayout map_layout(Arena *arena, const Tensor *output, const Tensor *inputs, int input_count) {
    MapLayout layout = {.rank = output->rank,
                        .output = operand_of(output),
                        .inputs = ARENA_NEW(arena, MapOperand, input_count),
                        .input_count = input_count};
    memcpy(layout.extents, output->shape, sizeof output->shape);
    for (int i = 0; i < input_count; i++)
        layout.inputs[i] = operand_of(&inputs[i]);
    return layout;
}

static size_t reserve(Map *map, size_t bytes) {
    size_t offset = map->worker_bytes;
    map->worker_bytes += (size_t)divide_up((int64_t)bytes, CACHE_LINE) * CACHE_LINE;
    return offset;
}

static Access access_to(Map *map, Arena *arena, const MapOperand *operand, Isa isa) {
    Access access = {.element_size = dtype_size(operand->dtype), .strides = operand->strides};
    if (operand->dtype != DTYPE_NONE && !nest_run_is_contiguous(&map->nest, operand)) {
        access.stage = stage_new(arena, &map->nest, operand, isa);
        access.buffer_offset = reserve(map, access.stage->bytes);
    }
    return access;
}

static void plan_accesses(Map *map, Arena *arena, Isa isa) {
    const Nest *nest = &map->nest;
    const MapOperand *output = &nest->operands[map->input_count];
    reserve(map, program_scratch_bytes(map->program));
    map->cursors_offset = reserve(map, (size_t)map->input_count * sizeof(Cursor));
    map->runs_offset = reserve(map, (size_t)map->input_count * sizeof(void *));
    map->inputs = ARENA_NEW(arena, Access, map->input_count);
    for (int i = 0; i < map->input_count; i++)
        map->inputs[i] = access_to(map, arena, &nest->operands[i], isa);
    map->output = access_to(map, arena, output, isa);
    int64_t size = dtype_size(output->dtype);
    if (!map->output.stage && box_volume(nest->rank, nest->extents) >= STREAMED_OUTPUT_BYTES / size &&
        box_volume(nest->run_rank, nest->tile) * size >= STREAMED_RUN_BYTES)
        map->streaming = move_kernels(output->dtype, isa);
}

/* Where a copy keeps its fastest axis, a buffer would only move each row twice. Streaming repays that only
 * for the shortest rows. */
static bool bypasses_stage(const Map *map) {
    int copied = program_copied_input(map->program);
    if (copied < 0 || !map->inputs[copied].stage || map->output.stage)
        return false;
    if (map->streaming && map->nest.extents[0] * map->output.element_size < STREAMED_RUN_BYTES)
        return false;
    const int64_t *strides = map->inputs[copied].strides;
    for (int axis = 1; axis < map->nest.rank; axis++)
        if (strides[axis] == 0)
            return false;
    return strides[0] == 1;
}

static void plan_tasks(Map *map, int threads) {
    const Nest *nest = &map->nest;
    for (int axis = 0; axis < nest->rank; axis++)
        map->tiles[axis] = divide_up(nest->extents[axis], nest->tile[axis]);
    map->tile_count = box_volume(nest->rank, map->tiles);
    int64_t count = box_volume(nest->rank, nest->extents);
    int64_t task = CLAMP(count / TASKS_WANTED, SMALLEST_TASK, LARGEST_TASK);
    map->tiles_per_task = divide_up(task, box_volume(nest->rank, nest->tile));
    map->threads = (int)CLAMP(map->tile_count / map->tiles_per_task, 1, threads);
}

const Map *map_new(const Formula *formula, const MapLayout *layout, Isa isa, int threads) {
    Arena *arena = formula->arena;
    Map *map = ARENA_NEW(arena, Map, 1);
    if (box_volume(layout->rank, layout->extents) == 0)
        return map;
    DType *dtypes = ARENA_NEW(arena, DType, layout->input_count);
    for (int i = 0; i < layout->input_count; i++)
        dtypes[i] = layout->inputs[i].dtype;
    map->program = program_new(formula, dtypes, layout->output.dtype, isa);
    map->nest = nest_new(formula, layout);
    map->input_count = layout->input_count;
    plan_accesses(map, arena, isa);
    map->bypasses_stage = bypasses_stage(map);
    plan_tasks(map, threads);
    return map;
}

const Map *map_new_copy(Arena *arena, const Tensor *to, const Tensor *from, Isa isa, int threads) {
    Formula *formula = formula_new(arena, from->dtype);
    formula->result = formula_input(formula, 0);
    MapLayout layout = map_layout(arena, to, from, 1);
    return map_new(formula, &layout, isa, threads);
}

size_t map_scratch_bytes(const Map *map) {
    return size_multiply(map->worker_bytes, (size_t)map->threads);
}
