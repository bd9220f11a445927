/* The reduce engine: output = epilogue(combine(prologue(inputs) over the reduced axes), inputs), on strided data. */
#pragma once

#include "kernels/map/map.h"

/* How often a product sets its exponent aside. Each is slower than the one before, and leaves the range more rarely. */
typedef enum { SPLIT_NEVER, SPLIT_RUNS, SPLIT_TERMS, SPLITTING_COUNT } Splitting;

typedef struct {
    int rank;
    int64_t extents[MAP_MAX_RANK];
    bool reduced[MAP_MAX_RANK];

    /* Strides run along those axes. The output's are 0 on reduced axes, as are those of what the epilogue reads. */
    MapOperand output;
    MapOperand *inputs;
    int input_count;

    /* Gives the terms, which are combined in its compute dtype: bool, an integer, float32 or wider. */
    const Formula *prologue;

    /* PRIMITIVE_ADD or PRIMITIVE_MUL of numbers; PRIMITIVE_MAX or PRIMITIVE_MIN of real or bool terms. */
    Primitive combine;

    /* For PRIMITIVE_MAX along one axis: the combined value is the index of the first NaN, or else of the first of the
     * largest terms. The prologue must be exact. */
    bool finds_index;

    Splitting splitting; /* for PRIMITIVE_MUL of floats or complex numbers */

    /* Its input number `input_count` is the combined value. */
    const Formula *epilogue;
} ReducePass;

/* The combined value of no terms. */
Scalar reduce_identity(Primitive combine, DType dtype);

static inline DType reduce_combined_dtype(const ReducePass *pass) {
    return pass->finds_index ? DTYPE_INT64 : pass->prologue->compute;
}

/* Splitting scales a complex number by its larger part, so the smaller one can still underflow. */
static inline bool reduce_may_leave_range(const ReducePass *pass) {
    return pass->combine == PRIMITIVE_MUL &&
           dtype_in(pass->prologue->compute, pass->splitting == SPLIT_TERMS ? DTYPES_COMPLEX : DTYPES_INEXACT);
}

typedef struct Reducer Reducer;

/* Call it while preparing. The reducer lives in the prologue's arena. Its results do not depend on `threads`. */
const Reducer *reducer_new(const ReducePass *pass, Isa isa, int threads);

/* For all threads together. */
size_t reducer_scratch_bytes(const Reducer *reducer);

/* The pointers are as for map_run. Allocates nothing. False if part of a product overflowed or underflowed, which the
 * whole product need not, or if a split one met an infinity: the output is then not to be trusted. */
bool reducer_run(const Reducer *reducer, void *output, const void *const *inputs, void *scratch);
