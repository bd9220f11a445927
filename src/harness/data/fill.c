#include "harness/data/fill.h"

#include "harness/data/draw.h"
#include "ops/engines/convert.h"
#include "platform/parallel.h"

#include <math.h>

enum { BLOCKS_PER_TASK = 128, MAX_PLANTED = 16 };

const char *const fill_names[FILL_COUNT + 1] = {"uniform", "normal", "zeros", "ones", "arange", "edges", NULL};

/* A complex tensor is filled as twice as many reals. */
typedef struct {
    const Fill *fill;
    DType dtype;
    bool complex_pairs, whole;
    char *data;
    int64_t count;
    long double low, high;
    const Conversion *from_block;
    long double planted[MAX_PLANTED];
    int planted_count;
} Filling;

/* Whole numbers for an integer or bool tensor, reals for any other. */
typedef union {
    double reals[DRAW_BLOCK];
    uint64_t wholes[DRAW_BLOCK];
} Block;

static uint64_t to_wrapped(long double whole) {
    return whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
}

static void make_uniform(const Filling *filling, Draw *draw, Block *block) {
    if (filling->whole)
        draw_integers(draw, block->wholes, to_wrapped(filling->low), (uint64_t)(filling->high - filling->low));
    else
        draw_uniform(draw, block->reals, (double)filling->low, (double)filling->high, filling->dtype == DTYPE_FLOAT64);
}

/* A range stands for three standard deviations either side of its middle, and clips the rest. */
static void make_normal(const Filling *filling, Draw *draw, Block *block) {
    draw_normal(draw, block->reals);
    if (!filling->whole && !filling->fill->ranged)
        return;
    double low = (double)filling->low, high = (double)filling->high;
    for (int i = 0; i < DRAW_BLOCK; i++) {
        double value = low / 2 + high / 2 + block->reals[i] * (high / 6 - low / 6);
        if (filling->whole)
            block->wholes[i] = to_wrapped(CLAMP((long double)rint(value), filling->low, filling->high));
        else
            block->reals[i] = CLAMP(value, low, high);
    }
}

static void make_sequence(const Filling *filling, Draw *draw, Block *block) {
    FillKind kind = filling->fill->kind;
    int64_t start = kind == FILL_ONES, step = kind == FILL_ARANGE, first = (int64_t)draw->block * DRAW_BLOCK;
    int pairs = filling->complex_pairs;
    for (int i = 0; i < DRAW_BLOCK; i++) {
        int64_t value = i & pairs ? 0 : start + step * ((first + i) >> pairs);
        if (filling->whole)
            block->wholes[i] = (uint64_t)value;
        else
            block->reals[i] = (double)value;
    }
}

static void (*const makers[FILL_COUNT])(const Filling *filling, Draw *draw, Block *block) = {
    [FILL_UNIFORM] = make_uniform, [FILL_NORMAL] = make_normal,   [FILL_ZEROS] = make_sequence,
    [FILL_ONES] = make_sequence,   [FILL_ARANGE] = make_sequence, [FILL_EDGES] = make_uniform,
};

bool fill_takes_range(FillKind kind) {
    return makers[kind] != make_sequence;
}

/* Plants in an eighth of the block, and every value at least once if there is room. */
static void plant(const Filling *filling, Draw *draw, void *data, int64_t count) {
    /* A prime above the block's size visits no place twice. */
    enum { STEP = 1657 };
    uint64_t random = draw_word(draw), place = random >> 32, which = random & UINT32_MAX;
    for (int64_t i = MIN(count, MAX(count / 8, filling->planted_count)); i > 0; i--, place += STEP, which++)
        dtype_store(filling->dtype, data, (int64_t)(place % (uint64_t)count),
                    filling->planted[which % (uint64_t)filling->planted_count]);
}

static void fill_blocks(const void *context, int64_t task, int worker G_GNUC_UNUSED) {
    const Filling *filling = context;
    int64_t end = MIN((task + 1) * BLOCKS_PER_TASK * DRAW_BLOCK, filling->count);
    for (int64_t first = task * BLOCKS_PER_TASK * DRAW_BLOCK; first < end; first += DRAW_BLOCK) {
        Draw draw = {filling->fill->seed, filling->fill->stream, (uint64_t)(first / DRAW_BLOCK), 0};
        Block block;
        makers[filling->fill->kind](filling, &draw, &block);
        int64_t count = MIN(DRAW_BLOCK, end - first);
        char *data = filling->data + first * dtype_size(filling->dtype);
        convert(filling->from_block, data, &block, count);
        if (filling->planted_count)
            plant(filling, &draw, data, count);
    }
}

static void choose_edges(Filling *filling) {
    const DTypeTraits *traits = dtype_traits(filling->dtype);
    long double step = dtype_smallest_step(filling->dtype), normal = ldexpl(1, traits->min_exponent);
    const long double edges[] = {0,     traits->lowest, traits->highest, 1,        -1,        -0.0L, step,
                                 -step, normal - step,  normal,          INFINITY, -INFINITY, NAN};
    filling->planted_count = filling->whole ? 5 : G_N_ELEMENTS(edges);
    for (int i = 0; i < filling->planted_count; i++)
        filling->planted[i] = edges[i];
}

/* The nearest value of the dtype that is not on the far side of `bound`; `inward` is 1 or -1. */
static long double round_inward(DType dtype, long double bound, int inward) {
    long double rounded = creall(dtype_round(dtype, bound));
    for (long double step = dtype_smallest_step(dtype); (rounded - bound) * inward < 0; step *= 2)
        rounded = creall(dtype_round(dtype, bound + step * inward));
    return rounded;
}

/* Rounding a drawn value must not carry it out of the range. */
static void choose_range(Filling *filling) {
    const Fill *fill = filling->fill;
    if (!fill->ranged) {
        filling->low = filling->whole ? 0 : -1;
        filling->high = filling->whole && filling->dtype != DTYPE_BOOL ? 100 : 1;
        return;
    }
    const DTypeTraits *traits = dtype_traits(filling->dtype);
    filling->low = round_inward(filling->dtype, CLAMP(fill->low, traits->lowest, traits->highest), 1);
    filling->high = round_inward(filling->dtype, CLAMP(fill->high, traits->lowest, traits->highest), -1);
    if (filling->low > filling->high)
        filling->low = filling->high = creall(dtype_round(filling->dtype, fill->low));
}

void fill_tensor(const Fill *fill, const Tensor *tensor, const PlanOptions *options) {
    g_autoptr(Arena) arena = arena_new();
    Filling filling = {
        .fill = fill,
        .dtype = dtype_traits(tensor->dtype)->component,
        .complex_pairs = dtype_in(tensor->dtype, DTYPES_COMPLEX),
        .whole = !dtype_in(tensor->dtype, DTYPES_INEXACT),
        .data = tensor->data,
    };
    filling.count = tensor_count(tensor) << filling.complex_pairs;
    filling.from_block =
        conversion_new(arena, filling.whole ? DTYPE_UINT64 : DTYPE_FLOAT64, filling.dtype, options->isa);
    choose_range(&filling);
    if (fill->kind == FILL_EDGES)
        choose_edges(&filling);
    parallel_for(options->threads, divide_up(filling.count, (int64_t)BLOCKS_PER_TASK * DRAW_BLOCK), fill_blocks,
                 &filling);
}
