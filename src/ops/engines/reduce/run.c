#include "ops/engines/map/nest.h"
#include "ops/engines/reduce/schedule.h"
#include "platform/parallel.h"

#include <fenv.h>
#include <stdatomic.h>
#include <string.h>

typedef struct {
    const Reducer *reducer;
    char *output;
    const void *const *inputs;
    char *scratch;
    ParallelTask *watched;
    atomic_bool *left_range;
} Run;

/* A worker at one tile of results. */
typedef struct {
    const Run *run;
    char *scratch;
    const void **pointers;
    int64_t position[MAP_MAX_RANK], count;
    bool is_short;
} Visit;

static Visit visit_tile(const Run *run, int worker, int64_t kept_tile) {
    const Reducer *reducer = run->reducer;
    Visit visit = {.run = run, .scratch = run->scratch + reducer->parts_bytes + (size_t)worker * reducer->worker_bytes};
    visit.pointers = (const void **)(visit.scratch + reducer->pointers_offset);
    visit.count = side_locate(&reducer->tiling.kept, kept_tile, visit.position);
    visit.is_short = visit.count < reducer->tiling.kept.volume;
    return visit;
}

static int64_t byte_offset(const Side *side, int operand, const int64_t *position) {
    const MapOperand *of = &side->operands[operand];
    return box_offset(0, side->rank, of->strides, position) * dtype_size(of->dtype);
}

static void point_at_inputs(const Visit *visit, const int64_t *reduced_position) {
    const Tiling *tiling = &visit->run->reducer->tiling;
    for (int i = 0; i < visit->run->reducer->input_count; i++) {
        const char *data = visit->run->inputs[i];
        int64_t offset =
            byte_offset(&tiling->kept, i, visit->position) + byte_offset(&tiling->reduced, i, reduced_position);
        visit->pointers[i] = data ? data + offset : NULL;
    }
}

static void fold_tile(const Visit *visit, int64_t reduced_tile, char *to) {
    const Reducer *reducer = visit->run->reducer;
    const Tiling *tiling = &reducer->tiling;
    int64_t position[MAP_MAX_RANK], length = side_locate(&tiling->reduced, reduced_tile, position);
    point_at_inputs(visit, position);
    char *staged = visit->scratch + reducer->terms_offset, *spare = visit->scratch + reducer->spare_offset;
    if (tiling->in_place < 0)
        map_run(reducer->prologues[visit->is_short][length < tiling->reduced.volume], staged, visit->pointers,
                visit->scratch);
    const char *terms = tiling->in_place < 0 ? staged : visit->pointers[tiling->in_place];
    int64_t size = reducer->fold.size;
    if (!tiling->by_rows)
        for (int64_t done = 0, layer = 0; done < visit->count; done += tiling->layer_width, layer++)
            fold_columns(reducer->fold, to + done * size,
                         (Block){terms + layer * tiling->layer_pitch * size, tiling->pitch, length,
                                 MIN(tiling->layer_width, visit->count)},
                         spare);
    else if (length >= FOLD_SHORTEST_ROW)
        reducer->fold.loops->each_row(to, terms, tiling->pitch, visit->count, length);
    else /* the few terms that long rows leave over */
        for (int64_t row = 0; row < visit->count; row++)
            fold_columns(reducer->fold, to + row * size, (Block){terms + row * tiling->pitch * size, 1, length, 1},
                         spare);
}

/* Combines a part's tiles pairwise: the stack holds one row of results for each set bit of the tiles done. */
static const void *fold_part(const Visit *visit, int64_t part) {
    const Reducer *reducer = visit->run->reducer;
    int64_t first = part * reducer->tiles_per_part, bytes = reducer->results_bytes;
    int64_t count = MIN(reducer->tiles_per_part, reducer->tiling.reduced.tile_count - first);
    char *stack = visit->scratch + reducer->stack_offset, *top = stack;
    for (int64_t done = 1; done <= count; done++, top += bytes) {
        fold_tile(visit, first + done - 1, top);
        for (int64_t carry = done; top > stack && (carry % 2 == 0 || done == count); carry /= 2, top -= bytes)
            reducer->fold.loops->two_rows(top - bytes, top - bytes, top, visit->count);
    }
    return count > 0 ? stack : reducer->identities;
}

static void write_results(const Visit *visit, const void *combined) {
    static const int64_t origin[MAP_MAX_RANK];
    const Reducer *reducer = visit->run->reducer;
    point_at_inputs(visit, origin);
    visit->pointers[reducer->input_count] = combined;
    char *output = visit->run->output + byte_offset(&reducer->tiling.kept, reducer->input_count, visit->position);
    map_run(reducer->epilogues[visit->is_short], output, visit->pointers, visit->scratch);
}

static char *part_results(const Run *run, int64_t kept_tile, int64_t part) {
    return run->scratch + (kept_tile * run->reducer->parts + part) * run->reducer->results_bytes;
}

static void fold_task(const void *context, int64_t task, int worker) {
    const Run *run = context;
    const Reducer *reducer = run->reducer;
    int64_t part = task % reducer->parts, first = task / reducer->parts * reducer->kept_tiles_per_task;
    int64_t end = MIN(first + reducer->kept_tiles_per_task, reducer->tiling.kept.tile_count);
    for (int64_t tile = first; tile < end; tile++) {
        Visit visit = visit_tile(run, worker, tile);
        const void *combined = fold_part(&visit, part);
        if (reducer->parts == 1)
            write_results(&visit, combined);
        else
            memcpy(part_results(run, tile, part), combined, (size_t)(visit.count * reducer->fold.size));
    }
}

static void join_task(const void *context, int64_t tile, int worker) {
    const Run *run = context;
    const Reducer *reducer = run->reducer;
    Visit visit = visit_tile(run, worker, tile);
    Block parts = {part_results(run, tile, 0), reducer->results_bytes / reducer->fold.size, reducer->parts,
                   visit.count};
    char *combined = visit.scratch + reducer->stack_offset;
    fold_columns(reducer->fold, combined, parts, visit.scratch + reducer->spare_offset);
    write_results(&visit, combined);
}

static void watch_task(const void *context, int64_t task, int worker) {
    const Run *run = context;
    feclearexcept(FE_OVERFLOW | FE_UNDERFLOW);
    run->watched(run, task, worker);
    if (fetestexcept(FE_OVERFLOW | FE_UNDERFLOW))
        *run->left_range = true;
}

static void run_tasks(Run *run, int64_t count, ParallelTask *task) {
    run->watched = task;
    parallel_for(run->reducer->threads, count, run->reducer->watches_range ? watch_task : task, run);
}

bool reducer_run(const Reducer *reducer, void *output, const void *const *inputs, void *scratch) {
    int64_t tiles = reducer->tiling.kept.tile_count;
    if (tiles == 0)
        return true;
    atomic_bool left_range = false;
    Run run = {reducer, output, inputs, scratch, NULL, &left_range};
    run_tasks(&run, divide_up(tiles, reducer->kept_tiles_per_task) * reducer->parts, fold_task);
    if (reducer->parts > 1)
        run_tasks(&run, tiles, join_task);
    return !left_range;
}
