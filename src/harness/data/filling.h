/* A Fill worked out for one tensor. A complex tensor is filled as twice as many reals. */
#pragma once

#include "harness/data/draw.h"
#include "harness/data/fill.h"
#include "kernels/convert.h"

/* Whole numbers if Filling.whole, else reals. */
typedef union {
    double reals[DRAW_BLOCK];
    uint64_t wholes[DRAW_BLOCK];
} Block;

typedef struct Filling Filling;
typedef void BlockMaker(const Filling *filling, Draw *draw, Block *block);

struct Filling {
    const Fill *fill;
    DType dtype;
    bool complex_pairs, whole;
    char *data;
    int64_t count;
    int64_t row_length, row_kept; /* `data` takes only the start of each row that is drawn; or both are 0 */
    long double low, high;
    double largest, total; /* for a softmax: of the draws, and of exp(draw - largest) */
    BlockMaker *make;
    bool repeats; /* every block is the same */
    const DrawKernels *kernels;
    const Conversion *from_block;

    /* Values that replace one in every `planting_gap` elements. */
    const long double *planted;
    const char *planted_elements; /* the same, in `dtype` */
    int planted_count, planting_gap;
    bool finite_imaginary_parts;
};

static inline uint64_t to_wrapped(long double whole) {
    return whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
}

BlockMaker make_uniform;

/* Every value is Filling.low. */
BlockMaker make_constant;

/* The values of the dtype that lie between two bounds, or else the nearest one. */
void filling_set_range(Filling *filling, long double low, long double high);

/* Sets the range and the maker as CANN Bench's value_range asks. */
void filling_follow_benchmark(Filling *filling);

/* Sets the range, the maker and what is planted as a TTK table's range asks. */
void filling_follow_table(Filling *filling, Arena *arena);

/* Sets the range and the maker for one of msOpST's distributions. */
void filling_follow_distribution(Filling *filling);
