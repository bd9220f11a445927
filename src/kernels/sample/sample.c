/* The output's axes are of two sorts: the coordinates vary from point to point, and are the same for all lines. A task
 * lists the terms of some points, and has them summed for some lines. */
#include "kernels/sample/sample.h"

#include "kernels/kernels.h"
#include "kernels/map/nest.h"
#include "kernels/sample/blend.h"
#include "kernels/sample/taps.h"
#include "kernels/scratch.h"

#include "platform/parallel.h"

enum {
    MOST_POINTS = 512, /* of a task */
    MOST_LINES = 128,
    FEWEST_LINES = 16, /* repay listing the terms */
    MOST_TERMS = 2048, /* of a list */
    CACHED_TABLE_BYTES = 4 << 20,
    QUICK_AXES = 3,
    SHORTEST_RUN = 16,
    TASK_ELEMENTS = 64 << 10,
    THREAD_ELEMENTS = 4 << 10,
};

enum { OUTPUT, TABLE, FIRST_COORDINATE, MOST_OPERANDS = FIRST_COORDINATE + SAMPLE_MAX_COORDINATES };

/* Some of the output's axes, the fastest first, and how many of their elements a task takes. */
typedef struct {
    int rank, operand_count;
    int64_t extents[MAP_MAX_RANK], strides[MAP_MAX_RANK][MOST_OPERANDS];
    int64_t count, share;
} Space;

typedef struct {
    int64_t position[MAP_MAX_RANK], offsets[MOST_OPERANDS];
} Walk;

typedef struct {
    AxisReading reading;
    int64_t extent, stride;
    int64_t first_tap; /* in a worker's scratch */
} ReadAxis;

typedef struct {
    BlendTerm terms[MOST_TERMS];
    BlendPoint points[MOST_POINTS];
    BlendLine lines[MOST_LINES];
    Tap taps[];
} Scratch;

struct Sampling {
    Space points, lines;
    ReadAxis axes[SAMPLE_MAX_AXES];
    int axis_count, workers;
    int linear_axes; /* how many are read, if all of them linearly; else 0 */
    int64_t run;
    bool is_wide, of_sizes;
    void (*blend)(const Blend *blend);
    size_t worker_bytes;
};

static void space_add_axis(Space *space, int64_t extent, const int64_t *strides) {
    space->extents[space->rank] = extent;
    for (int i = 0; i < space->operand_count; i++)
        space->strides[space->rank][i] = strides[i];
    space->rank++;
    space->count *= extent;
}

static int64_t shares_of(const Space *space) {
    return divide_up(space->count, space->share);
}

static void share_evenly(Space *space, int64_t most) {
    space->share = divide_up(space->count, divide_up(space->count, MAX(most, 1)));
}

static Walk walk_from(const Space *space, int64_t index) {
    Walk walk = {0};
    for (int axis = 0; axis < space->rank; index /= space->extents[axis++]) {
        walk.position[axis] = index % space->extents[axis];
        for (int i = 0; i < space->operand_count; i++)
            walk.offsets[i] += walk.position[axis] * space->strides[axis][i];
    }
    return walk;
}

static inline void walk_on(Walk *walk, const Space *space) {
    for (int axis = 0; axis < space->rank; axis++) {
        int64_t steps = walk->position[axis] + 1 < space->extents[axis] ? 1 : -walk->position[axis];
        walk->position[axis] += steps;
        for (int i = 0; i < space->operand_count; i++)
            walk->offsets[i] += steps * space->strides[axis][i];
        if (steps == 1)
            return;
    }
}

static void sort_axes(Sampling *self, const SamplePass *pass) {
    self->points = (Space){.operand_count = FIRST_COORDINATE + pass->coordinate_count, .count = 1};
    self->lines = (Space){.operand_count = FIRST_COORDINATE, .count = 1};
    self->run = 1;
    for (int axis = pass->rank - 1; axis >= 0; axis--) {
        int64_t extent = pass->extents[axis];
        int64_t strides[MOST_OPERANDS] = {[OUTPUT] = pass->output.strides[axis], [TABLE] = pass->table.strides[axis]};
        bool varies = false, is_read = false;
        for (int i = 0; i < pass->readings.count; i++)
            is_read |= pass->readings.axes[i].axis == axis;
        if (is_read || extent == 1)
            continue;
        for (int i = 0; i < pass->coordinate_count; i++)
            varies |= (strides[FIRST_COORDINATE + i] = pass->coordinates[i].strides[axis]) != 0;
        if (!varies && strides[OUTPUT] == self->run && strides[TABLE] == self->run &&
            extent * self->run >= SHORTEST_RUN)
            self->run *= extent;
        else
            space_add_axis(varies ? &self->points : &self->lines, extent, strides);
    }
}

const Sampling *sampling_new(Arena *arena, const SamplePass *pass, Isa isa, int threads) {
    Sampling *self = ARENA_NEW(arena, Sampling, 1);
    *self = (Sampling){.axis_count = pass->readings.count,
                       .linear_axes = pass->readings.count,
                       .is_wide = pass->output.dtype == DTYPE_FLOAT64,
                       .of_sizes = pass->of_sizes};
    self->blend = self->is_wide ? FIND_KERNELS(WideBlendKernels, pass->table.dtype, isa)->blend
                                : FIND_KERNELS(NarrowBlendKernels, pass->table.dtype, isa)->blend;
    sort_axes(self, pass);
    int64_t taps = 0;
    double line_bytes = dtype_size(pass->table.dtype);
    for (int i = 0; i < self->axis_count; i++) {
        AxisReading reading = pass->readings.axes[i];
        self->axes[i] = (ReadAxis){reading, pass->extents[reading.axis], pass->table.strides[reading.axis], taps};
        self->linear_axes *= reading.read == READ_LINEAR;
        taps += most_taps(reading.read, self->axes[i].extent);
        line_bytes *= (double)MAX(self->axes[i].extent, 1);
    }
    share_evenly(&self->points, MIN(MOST_POINTS, TASK_ELEMENTS / self->run));
    int64_t lines = (int64_t)CLAMP(CACHED_TABLE_BYTES / line_bytes, FEWEST_LINES, MOST_LINES);
    self->lines.share = MIN(self->lines.count, MAX(1, MIN(lines & -8, TASK_ELEMENTS / self->run / self->points.share)));
    int64_t elements = self->points.count * self->lines.count * self->run;
    self->workers = (int)MIN(threads, divide_up(elements, THREAD_ELEMENTS));
    if (shares_of(&self->points) * shares_of(&self->lines) < self->workers)
        share_evenly(&self->points, divide_up(self->points.count, self->workers));
    self->worker_bytes = in_whole_lines(size_add(sizeof(Scratch), size_multiply((size_t)taps, sizeof(Tap))));
    return self;
}

size_t sampling_scratch_bytes(const Sampling *sampling) {
    return size_multiply(sampling->worker_bytes, (size_t)sampling->workers);
}

typedef struct {
    const Sampling *sampling;
    void *output;
    const void *const *inputs;
    char *scratch;
} Call;

/* The terms and the points that a task has listed and not yet summed. */
typedef struct {
    const Sampling *sampling;
    Scratch *scratch;
    Blend blend;
    int64_t term_count, output;
    int64_t tap_counts[SAMPLE_MAX_AXES]; /* of the point at `output` */
} List;

static inline void end_point(List *list) {
    list->scratch->points[list->blend.point_count++] = (BlendPoint){list->output, list->term_count};
}

static void sum_list(List *list, bool point_continues) {
    list->sampling->blend(&list->blend);
    list->blend.point_count = list->term_count = 0;
    list->blend.continues = point_continues;
}

static inline void set_term(BlendTerm *term, int64_t offset, double weight, bool is_wide) {
    term->offset = offset;
    if (is_wide)
        term->weight.wide = weight;
    else
        term->weight.narrow = (float)weight;
}

/* A term for each tap of an axis. */
static inline void list_row(List *list, int axis, int64_t offset, double weight) {
    const ReadAxis *read = &list->sampling->axes[axis];
    const Tap *tap = list->scratch->taps + read->first_tap, *end = tap + list->tap_counts[axis];
    int64_t count = list->term_count, stride = read->stride;
    for (bool is_wide = list->sampling->is_wide; tap < end; tap++, count++) {
        if (G_UNLIKELY(count == MOST_TERMS)) {
            list->term_count = count;
            end_point(list);
            sum_list(list, true);
            count = 0;
        }
        set_term(&list->scratch->terms[count], offset + tap->index * stride, weight * tap->weight, is_wide);
    }
    list->term_count = count;
}

/* A term for each choice of taps on the axes from this one, which is not the last. */
static void list_terms(List *list, int axis, int64_t offset, double weight) {
    const ReadAxis *read = &list->sampling->axes[axis];
    const Tap *taps = list->scratch->taps + read->first_tap;
    for (const Tap *tap = taps; tap < taps + list->tap_counts[axis]; tap++) {
        if (axis + 2 == list->sampling->axis_count)
            list_row(list, axis + 1, offset + tap->index * read->stride, weight * tap->weight);
        else
            list_terms(list, axis + 1, offset + tap->index * read->stride, weight * tap->weight);
    }
}

static inline double coordinate_at(const Call *call, const Walk *walk, int number) {
    const void *all = call->inputs[1 + number];
    int64_t offset = walk->offsets[FIRST_COORDINATE + number];
    return call->sampling->is_wide ? ((const double *)all)[offset] : (double)((const float *)all)[offset];
}

static void list_any_point(List *list, const Call *call, const Walk *walk) {
    const Sampling *self = call->sampling;
    double coordinates[SAMPLE_MAX_COORDINATES] = {0};
    for (int i = 0; i < self->points.operand_count - FIRST_COORDINATE; i++)
        coordinates[i] = coordinate_at(call, walk, i);
    const double *next = coordinates;
    for (int i = 0; i < self->axis_count; next += coordinates_of_read(self->axes[i++].reading.read)) {
        const ReadAxis *axis = &self->axes[i];
        list->tap_counts[i] = taps_of(list->scratch->taps + axis->first_tap, axis->reading, axis->extent, next);
    }
    if (self->axis_count == 1)
        list_row(list, 0, walk->offsets[TABLE], 1);
    else
        list_terms(list, 0, walk->offsets[TABLE], 1);
}

/* For `count` axes that are all read linearly. False, with nothing listed, if the point is near an edge. */
static inline __attribute__((always_inline)) bool list_inner_point(List *list, const Call *call, const Walk *walk,
                                                                   int count) {
    const Sampling *self = call->sampling;
    double positions[QUICK_AXES], weights[1 << QUICK_AXES] = {1};
    int64_t offsets[1 << QUICK_AXES] = {walk->offsets[TABLE]};
    bool is_inside = true;
#pragma GCC unroll 3
    for (int i = 0; i < count; i++) {
        positions[i] = coordinate_at(call, walk, i);
        is_inside &= (positions[i] >= 0) & (positions[i] < (double)(self->axes[i].extent - 1));
    }
    if (!is_inside)
        return false;
#pragma GCC unroll 3
    for (int i = 0; i < count; i++) {
        int64_t low = (int64_t)positions[count - 1 - i], stride = self->axes[count - 1 - i].stride;
        double part = positions[count - 1 - i] - (double)low;
        const int corners = 1 << i;
#pragma GCC unroll 4
        for (int below = 0, above = corners; below < corners; below++, above++) {
            offsets[below] += low * stride;
            offsets[above] = offsets[below] + stride;
            weights[above] = weights[below] * part;
            weights[below] *= 1 - part;
        }
    }
    BlendTerm *terms = list->scratch->terms + list->term_count;
    bool is_wide = self->is_wide;
    const int corners = 1 << count;
    list->term_count += corners;
#pragma GCC unroll 8
    for (int corner = 0; corner < corners; corner++)
        set_term(&terms[corner], offsets[corner], weights[corner], is_wide);
    return true;
}

static inline void list_point(List *list, const Call *call, const Walk *walk) {
    int linear = call->sampling->linear_axes;
    if (list->term_count > MOST_TERMS - (1 << QUICK_AXES))
        sum_list(list, false);
    list->output = walk->offsets[OUTPUT];
    if (!(linear == 1   ? list_inner_point(list, call, walk, 1)
          : linear == 2 ? list_inner_point(list, call, walk, 2)
                        : linear == QUICK_AXES && list_inner_point(list, call, walk, QUICK_AXES)))
        list_any_point(list, call, walk);
    end_point(list);
}

/* Tasks that follow one another read the same lines. */
static void run_task(const void *context, int64_t task, int worker) {
    const Call *call = context;
    const Sampling *self = call->sampling;
    const Space *points = &self->points, *lines = &self->lines;
    Scratch *scratch = (Scratch *)(call->scratch + (size_t)worker * self->worker_bytes);
    int64_t point = task % shares_of(points) * points->share, line = task / shares_of(points) * lines->share;
    List list = {.sampling = self,
                 .scratch = scratch,
                 .blend = {call->output, call->inputs[0], scratch->terms, scratch->points, scratch->lines,
                           .line_count = MIN(lines->share, lines->count - line), .run = self->run,
                           .of_sizes = self->of_sizes}};
    Walk walk = walk_from(lines, line);
    for (int64_t i = 0; i < list.blend.line_count; i++, walk_on(&walk, lines))
        scratch->lines[i] = (BlendLine){walk.offsets[TABLE], walk.offsets[OUTPUT]};
    walk = walk_from(points, point);
    for (int64_t end = MIN(point + points->share, points->count); point < end; point++, walk_on(&walk, points))
        list_point(&list, call, &walk);
    sum_list(&list, false);
}

void sampling_run(const Sampling *sampling, void *output, const void *const *inputs, void *scratch) {
    Call call = {sampling, output, inputs, scratch};
    parallel_for(sampling->workers, shares_of(&sampling->points) * shares_of(&sampling->lines), run_task, &call);
}
