/* A factor of sliding windows is many times its size once it is laid out as a matrix. So such a contraction is cut into
 * slabs, each of which one thread copies and multiplies within its cache. Any other is a single slab. */
#include "kernels/product/grouping.h"
#include "kernels/product/planning.h"
#include "kernels/scratch.h"
#include "platform/parallel.h"

enum {
    SLAB_BYTES = 384 << 10, /* of the copy */
    SHORTEST_SIDE = 192,    /* repays reading the other factor again */
};

/* The kept modes that are cut, fastest first. The first goes in pieces, and the others a step at a time. */
typedef struct {
    ModeOrder cut;
    int64_t piece, count;
} Slabs;

struct Contractor {
    ContractionPass pass;
    Slabs slabs;
    const Steps *steps[2]; /* for a whole piece, and for a shorter last one */
    int threads;
    size_t worker_bytes, steps_offset; /* a worker's scratch starts with the pointers to a slab's inputs */
};

/* The factor of windows that has to be copied, or NULL. */
static const ModeArray *copied_windows(const ProductSpace *space) {
    Grouping grouping = grouping_choose(space);
    if (space->a.overlaps && !axes_suit(space, &space->a, grouping.axes[GEMM_A]))
        return &space->a;
    return space->b.overlaps && !axes_suit(space, &space->b, grouping.axes[GEMM_B]) ? &space->b : NULL;
}

static Slabs cut_into_slabs(const ContractionPass *pass) {
    const ProductSpace space = product_space(pass);
    const ModeArray *windows = space.multiplies && pass->method != PRODUCT_DIRECT ? copied_windows(&space) : NULL;
    Slabs slabs = {.count = 1};
    if (!windows)
        return slabs;
    int64_t room = MAX(SHORTEST_SIDE, SLAB_BYTES / dtype_size(space.compute) / modes_volume(&space, space.depth));
    ModeOrder kept = modes_by_stride(windows, windows->modes & ~space.depth);
    for (int i = kept.count - 1; i >= 0; i--) {
        int64_t extent = space.extents[kept.modes[i]];
        if (slabs.cut.count > 0) {
            slabs.count *= extent;
        } else if (extent > room) {
            slabs.piece = divide_up(extent, divide_up(extent, room));
            slabs.count = divide_up(extent, slabs.piece);
        } else {
            room = divide_up(room, extent);
            continue;
        }
        slabs.cut.modes[slabs.cut.count++] = kept.modes[i];
    }
    return slabs;
}

static bool plan_slabs(Contractor *contractor, Isa isa, GError **error) {
    const Slabs *slabs = &contractor->slabs;
    ContractionPass slab = contractor->pass;
    const int64_t pieces[] = {slabs->piece, slab.extents[slabs->cut.modes[0]] % slabs->piece};
    size_t bytes = 0;
    for (int is_short = 0; is_short < 2 && pieces[is_short] > 0; is_short++) {
        for (int i = 0; i < slabs->cut.count; i++)
            slab.extents[slabs->cut.modes[i]] = i == 0 ? pieces[is_short] : 1;
        contractor->steps[is_short] = plan_product(&slab, isa, 1, error);
        if (!contractor->steps[is_short])
            return false;
        bytes = MAX(bytes, steps_scratch_bytes(contractor->steps[is_short]));
    }
    scratch_part(&contractor->worker_bytes, slab.input_count, sizeof(void *));
    contractor->steps_offset = scratch_part(&contractor->worker_bytes, 1, bytes);
    return true;
}

const Contractor *contractor_new(const ContractionPass *pass, Isa isa, int threads, GError **error) {
    Arena *arena = pass->epilogue->arena;
    Contractor *contractor = ARENA_NEW(arena, Contractor, 1);
    contractor->pass = *pass;
    contractor->pass.inputs = arena_copy(arena, pass->inputs, (size_t)pass->input_count * sizeof(MapOperand));
    if (pass->method == PRODUCT_BEST)
        contractor->pass.method = contraction_best_method(pass, isa);
    contractor->slabs = cut_into_slabs(&contractor->pass);
    contractor->threads = (int)MIN(threads, contractor->slabs.count);
    if (contractor->slabs.count > 1)
        return plan_slabs(contractor, isa, error) ? contractor : NULL;
    contractor->steps[0] = plan_product(&contractor->pass, isa, threads, error);
    return contractor->steps[0] ? contractor : NULL;
}

size_t contractor_scratch_bytes(const Contractor *contractor) {
    if (contractor->slabs.count == 1)
        return steps_scratch_bytes(contractor->steps[0]);
    return size_multiply(contractor->worker_bytes, (size_t)contractor->threads);
}

typedef struct {
    const Contractor *contractor;
    char *output;
    const void *const *inputs;
    char *scratch;
} Call;

static int64_t byte_offset(const MapOperand *operand, ModeOrder cut, const int64_t *position) {
    int64_t offset = 0;
    for (int i = 0; i < cut.count; i++)
        offset += position[i] * operand->strides[cut.modes[i]];
    return offset * dtype_size(operand->dtype);
}

static void run_slab(const void *context, int64_t index, int worker) {
    const Call *call = context;
    const Contractor *contractor = call->contractor;
    const ContractionPass *pass = &contractor->pass;
    const ModeOrder cut = contractor->slabs.cut;
    int64_t position[MAP_MAX_RANK] = {0};
    for (int i = 0; i < cut.count; i++) {
        int64_t step = i == 0 ? contractor->slabs.piece : 1, pieces = divide_up(pass->extents[cut.modes[i]], step);
        position[i] = index % pieces * step;
        index /= pieces;
    }
    char *scratch = call->scratch + (size_t)worker * contractor->worker_bytes;
    const void **inputs = (const void **)scratch;
    for (int i = 0; i < pass->input_count; i++)
        inputs[i] =
            call->inputs[i] ? (const char *)call->inputs[i] + byte_offset(&pass->inputs[i], cut, position) : NULL;
    bool is_short = position[0] + contractor->slabs.piece > pass->extents[cut.modes[0]];
    steps_run(contractor->steps[is_short], call->output + byte_offset(&pass->output, cut, position), inputs,
              scratch + contractor->steps_offset);
}

void contractor_run(const Contractor *contractor, void *output, const void *const *inputs, void *scratch) {
    if (contractor->slabs.count == 1)
        steps_run(contractor->steps[0], output, inputs, scratch);
    else
        parallel_for(contractor->threads, contractor->slabs.count, run_slab,
                     &(Call){contractor, output, inputs, scratch});
}
