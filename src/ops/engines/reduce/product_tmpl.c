/* Built for: float32 float64 complex64 complex128 */
#include "ops/engines/reduce/product.h"
#include "ops/vector.h"

#include <float.h>
#include <math.h>

#ifdef SINGLE_PRECISION
enum { FRACTION_BITS = FLT_MANT_DIG - 1, BIAS = FLT_MAX_EXP - 1 };
typedef uint32_t Field;
#else
enum { FRACTION_BITS = DBL_MANT_DIG - 1, BIAS = DBL_MAX_EXP - 1 };
typedef uint64_t Field;
#endif

typedef Field Fields __attribute__((vector_size(VECTOR_BYTES)));

enum {
    PER_VECTOR = LANES / PARTS,
    COARSE_FIELD = 2 * BIAS - 2, /* masks an exponent's field, less its two lowest bits */
    OFFSET = BIAS - 1,           /* of the fields that `split` sums */
    RUN = 4,                     /* this many significands, even of subnormal numbers, multiply within the range */
    ROW_LANES = 32 / ELEM_BYTES, /* running products along a row, whatever the instruction set */
};

/* A vector of products, each a significand times a power of two. */
typedef struct {
    Vector significands;
    Fields fields; /* their sum, which exceeds the exponent by OFFSET for each split */
    int64_t splits;
} Products;

/* Scales numbers by powers of two, to sizes near 1. With coarse exponents every scale is a normal number, so real
 * zeros, infinities and NaN need no care. A complex number is scaled by its larger part: see reduce_may_leave_range().
 */
static ALWAYS_INLINE Vector split(Vector values, Products *products) {
    const Field mask = (Field)COARSE_FIELD << FRACTION_BITS;
    Fields powers = (Fields)values & mask;
    if (PARTS == 2)
        powers = (Fields)((Vector)powers + swap_parts((Vector)powers)) & mask;
    products->fields += powers >> FRACTION_BITS;
    products->splits++;
    return values * (Vector)(((Field)(BIAS + OFFSET) << FRACTION_BITS) - powers);
}

static ALWAYS_INLINE Vector times(Vector x, Vector y) {
    if (PARTS == 2)
        return complex_product(x, y);
    return x * y;
}

static ALWAYS_INLINE Vector load(const void *from, int64_t count) {
    if (count >= PER_VECTOR)
        return *(const Unaligned *)from;
    Vector padded = splat(1);
    memcpy(&padded, from, (size_t)count * ELEM_BYTES);
    return padded;
}

static ALWAYS_INLINE void take_run(Products *products, const elem *x, int64_t pitch, int64_t count) {
    Vector terms[RUN];
    for (int i = 0; i < RUN; i++)
        terms[i] = split(load(x + i * pitch, count), products);
    Vector run = times(times(terms[0], terms[1]), times(terms[2], terms[3]));
    products->significands = split(times(run, products->significands), products);
}

static ALWAYS_INLINE void take_one(Products *products, const elem *x, int64_t count) {
    products->significands = split(times(products->significands, split(load(x, count), products)), products);
}

/* Up to PER_VECTOR columns. */
static ALWAYS_INLINE void multiply_strip(elem *significands, int64_t *exponents, Block block) {
    const elem *x = (const elem *)block.data;
    Products products = {.significands = load(significands, block.width)};
    int64_t row = 0;
    for (; row + RUN <= block.rows; row += RUN)
        take_run(&products, x + row * block.pitch, block.pitch, block.width);
    for (; row < block.rows; row++)
        take_one(&products, x + row * block.pitch, block.width);
    Vector results = products.significands;
    memcpy(significands, &results, (size_t)block.width * ELEM_BYTES);
    Fields fields = products.fields;
    for (int64_t i = 0; i < MIN(block.width, PER_VECTOR); i++)
        exponents[i] += (int64_t)fields[i * PARTS] - products.splits * OFFSET;
}

static void multiply_columns(Leaders product, Block block, G_GNUC_UNUSED int64_t first) {
    elem *significands = product.terms;
    int64_t done = 0;
    for (; done + PER_VECTOR <= block.width; done += PER_VECTOR)
        multiply_strip(significands + done, product.indices + done,
                       (Block){block.data + done * ELEM_BYTES, block.pitch, block.rows, PER_VECTOR});
    if (done < block.width)
        multiply_strip(significands + done, product.indices + done,
                       (Block){block.data + done * ELEM_BYTES, block.pitch, block.rows, block.width - done});
}

static void start(Leaders product, int64_t count, G_GNUC_UNUSED int64_t first) {
    for (int64_t i = 0; i < count; i++) {
        ((elem *)product.terms)[i] = 1;
        product.indices[i] = 0;
    }
}

static void merge(Leaders product, Leaders later, int64_t count) {
    multiply_columns(product, (Block){later.terms, count, 1, count}, 0);
    for (int64_t i = 0; i < count; i++)
        product.indices[i] += later.indices[i];
}

static void multiply_row(Leaders product, const char *x, int64_t width) {
    const int64_t rest = width % ROW_LANES;
    elem significands[ROW_LANES];
    int64_t exponents[ROW_LANES];
    const Leaders lanes = {significands, exponents};
    start(lanes, ROW_LANES, 0);
    multiply_columns(lanes, (Block){x, ROW_LANES, width / ROW_LANES, ROW_LANES}, 0);
    multiply_columns(lanes, (Block){x + (width - rest) * ELEM_BYTES, rest, 1, rest}, 0);
    for (int half = ROW_LANES / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++) {
            significands[i] *= significands[half + i];
            exponents[i] += exponents[half + i];
        }
    multiply_strip(product.terms, product.indices, (Block){(const char *)significands, 1, 1, 1});
    *product.indices += exponents[0];
}

static void multiply_rows(Leaders product, G_GNUC_UNUSED const void *maxima, Block block, G_GNUC_UNUSED int64_t first) {
    for (int64_t row = 0; row < block.rows; row++)
        multiply_row((Leaders){(elem *)product.terms + row, product.indices + row},
                     block.data + row * block.pitch * ELEM_BYTES, block.width);
}

static void finish(Leaders product, int64_t count) {
    component *parts = product.terms;
    for (int64_t i = 0; i < count * PARTS; i++)
        parts[i] = (component)ldexp(parts[i], (int)CLAMP(product.indices[i / PARTS], INT16_MIN, INT16_MAX));
}

static const SplitProductKernels kernels = {{start, multiply_columns, multiply_rows, merge}, finish};
EXPORT_KERNELS(SplitProductKernels, kernels);
