/* Built for: float32 float64 */
#include "ops/kernel_tmpl.h"

#include "ops/engines/reduce/product.h"

#include <float.h>
#include <math.h>
#include <string.h>

#if ELEM_BYTES == 4
typedef int32_t Bits;
enum { FRACTION_BITS = FLT_MANT_DIG - 1, BIAS = FLT_MAX_EXP - 1 };
#else
typedef int64_t Bits;
enum { FRACTION_BITS = DBL_MANT_DIG - 1, BIAS = DBL_MAX_EXP - 1 };
#endif

enum {
    EXPONENT_MASK = 2 * BIAS + 1,
    RUN = 64,       /* this many significands multiply without overflow */
    STRIP = 256,    /* columns taken at a time */
    ROW_LANES = 32, /* running products along a row */
};

static ALWAYS_INLINE Bits bits_of(elem value) {
    Bits bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static ALWAYS_INLINE elem from_bits(Bits bits) {
    elem value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static ALWAYS_INLINE Bits exponent_field(elem value) {
    return bits_of(value) >> FRACTION_BITS & EXPONENT_MASK;
}

/* A frexp that vectorises: returns a significand of size 1 to 2, and adds to `exponent`. Zeros, infinities and NaN
 * come back as they are. */
static ALWAYS_INLINE elem split(elem value, Bits *exponent) {
    /* Masks, because compilers multiply the cases of nested conditions. */
    Bits tiny = -(Bits)(exponent_field(value) == 0), shift = tiny & FRACTION_BITS;
    elem normal = value * from_bits((BIAS + shift) << FRACTION_BITS);
    Bits field = exponent_field(normal), ordinary = -(Bits)(((field + 1) & EXPONENT_MASK) > 1);
    Bits power = (field - BIAS) & ordinary;
    *exponent += power - shift;
    return from_bits(bits_of(normal) - power * ((Bits)1 << FRACTION_BITS));
}

static void start(Leaders product, int64_t count, G_GNUC_UNUSED int64_t first) {
    for (int64_t i = 0; i < count; i++) {
        ((elem *)product.terms)[i] = 1;
        product.indices[i] = 0;
    }
}

/* At most RUN rows of at most STRIP columns. */
static ALWAYS_INLINE void multiply_strip(elem *restrict significands, int64_t *restrict exponents, Block block) {
    Bits gained[STRIP];
    memset(gained, 0, (size_t)block.width * sizeof *gained);
    for (int64_t row = 0; row < block.rows; row++) {
        const elem *x = (const elem *)block.data + row * block.pitch;
#pragma omp simd
        for (int64_t i = 0; i < block.width; i++)
            significands[i] *= split(x[i], &gained[i]);
    }
#pragma omp simd
    for (int64_t i = 0; i < block.width; i++) {
        significands[i] = split(significands[i], &gained[i]);
        exponents[i] += gained[i];
    }
}

/* Not inlined: compilers unroll a constant width and then fail to vectorise it. */
G_GNUC_NO_INLINE static void multiply_columns(Leaders product, Block block, G_GNUC_UNUSED int64_t first) {
    for (int64_t row = 0; row < block.rows; row += RUN)
        for (int64_t column = 0; column < block.width; column += STRIP)
            multiply_strip((elem *)product.terms + column, product.indices + column,
                           (Block){block.data + (row * block.pitch + column) * ELEM_BYTES, block.pitch,
                                   MIN(RUN, block.rows - row), MIN(STRIP, block.width - column)});
}

static void merge(Leaders product, Leaders later, int64_t count) {
    multiply_columns(product, (Block){later.terms, count, 1, count}, 0);
    for (int64_t i = 0; i < count; i++)
        product.indices[i] += later.indices[i];
}

static void multiply_row(elem *significand, int64_t *exponent, const char *x, int64_t width) {
    const int64_t rest = width % ROW_LANES;
    elem significands[ROW_LANES];
    int64_t exponents[ROW_LANES];
    const Leaders lanes = {significands, exponents};
    start(lanes, ROW_LANES, 0);
    multiply_columns(lanes, (Block){x, ROW_LANES, width / ROW_LANES, ROW_LANES}, 0);
    multiply_columns(lanes, (Block){x + (width - rest) * ELEM_BYTES, rest, 1, rest}, 0);
    Bits gained = 0;
    for (int i = 0; i < ROW_LANES; i++) {
        *significand *= significands[i];
        *exponent += exponents[i];
    }
    *significand = split(*significand, &gained);
    *exponent += gained;
}

static void multiply_rows(Leaders product, G_GNUC_UNUSED const void *maxima, Block block, G_GNUC_UNUSED int64_t first) {
    for (int64_t row = 0; row < block.rows; row++)
        multiply_row((elem *)product.terms + row, product.indices + row, block.data + row * block.pitch * ELEM_BYTES,
                     block.width);
}

static void finish(Leaders product, int64_t count) {
    elem *values = product.terms;
    for (int64_t i = 0; i < count; i++)
        values[i] = (elem)ldexp(values[i], (int)CLAMP(product.indices[i], INT16_MIN, INT16_MAX));
}

static const SplitProductKernels kernels = {{start, multiply_columns, multiply_rows, merge}, finish};
EXPORT_KERNELS(SplitProductKernels, kernels);
