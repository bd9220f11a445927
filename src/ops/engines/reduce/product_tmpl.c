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
    COARSE_FIELD = 2 * BIAS - 2, /* masks an exponent's field, less its two lowest bits */
    OFFSET = BIAS - 1,           /* of the fields that `split` sums */
    RUN = 4,                     /* this many significands, even of subnormal numbers, multiply within the range */
    PLAIN_RUN = 8,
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

/* With no care for the range: the caller watches the exceptions. */
static ALWAYS_INLINE void take_plain_run(Products *products, const elem *x, int64_t pitch, int64_t count) {
    Vector pairs[PLAIN_RUN / 2];
    for (int64_t i = 0; i < PLAIN_RUN / 2; i++)
        pairs[i] = times(load(x + 2 * i * pitch, count), load(x + (2 * i + 1) * pitch, count));
    Vector run = times(times(pairs[0], pairs[1]), times(pairs[2], pairs[3]));
    products->significands = split(times(run, products->significands), products);
}

static ALWAYS_INLINE void take_one(Products *products, const elem *x, int64_t count) {
    products->significands = split(times(products->significands, split(load(x, count), products)), products);
}

/* Up to PER_VECTOR columns. */
static ALWAYS_INLINE void multiply_strip(elem *significands, int64_t *exponents, Block block, Splitting splitting) {
    const elem *x = (const elem *)block.data;
    Products products = {.significands = load(significands, block.width)};
    int64_t row = 0;
    for (; splitting == SPLIT_RUNS && row + PLAIN_RUN <= block.rows; row += PLAIN_RUN)
        take_plain_run(&products, x + row * block.pitch, block.pitch, block.width);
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

static void multiply_columns(Leaders product, Block block, Splitting splitting) {
    elem *significands = product.terms;
    int64_t done = 0;
    for (; done + PER_VECTOR <= block.width; done += PER_VECTOR)
        multiply_strip(significands + done, product.indices + done,
                       (Block){block.data + done * ELEM_BYTES, block.pitch, block.rows, PER_VECTOR}, splitting);
    if (done < block.width)
        multiply_strip(significands + done, product.indices + done,
                       (Block){block.data + done * ELEM_BYTES, block.pitch, block.rows, block.width - done}, splitting);
}

static void start(Leaders product, int64_t count, G_GNUC_UNUSED int64_t first) {
    for (int64_t i = 0; i < count; i++) {
        ((elem *)product.terms)[i] = 1;
        product.indices[i] = 0;
    }
}

static void merge(Leaders product, Leaders later, int64_t count) {
    multiply_columns(product, (Block){later.terms, count, 1, count}, SPLIT_TERMS);
    for (int64_t i = 0; i < count; i++)
        product.indices[i] += later.indices[i];
}

static void multiply_row(Leaders product, const char *x, int64_t width, Splitting splitting) {
    const int64_t rest = width % ROW_LANES;
    elem significands[ROW_LANES];
    int64_t exponents[ROW_LANES];
    const Leaders lanes = {significands, exponents};
    start(lanes, ROW_LANES, 0);
    multiply_columns(lanes, (Block){x, ROW_LANES, width / ROW_LANES, ROW_LANES}, splitting);
    multiply_columns(lanes, (Block){x + (width - rest) * ELEM_BYTES, rest, 1, rest}, splitting);
    for (int half = ROW_LANES / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++) {
            significands[i] *= significands[half + i];
            exponents[i] += exponents[half + i];
        }
    multiply_strip(product.terms, product.indices, (Block){(const char *)significands, 1, 1, 1}, splitting);
    *product.indices += exponents[0];
}

static void multiply_rows(Leaders product, Block block, Splitting splitting) {
    for (int64_t row = 0; row < block.rows; row++)
        multiply_row((Leaders){(elem *)product.terms + row, product.indices + row},
                     block.data + row * block.pitch * ELEM_BYTES, block.width, splitting);
}

static void columns_by_runs(Leaders product, Block block, G_GNUC_UNUSED int64_t first) {
    multiply_columns(product, block, SPLIT_RUNS);
}
static void columns_by_terms(Leaders product, Block block, G_GNUC_UNUSED int64_t first) {
    multiply_columns(product, block, SPLIT_TERMS);
}

static void rows_by_runs(Leaders product, G_GNUC_UNUSED const void *maxima, Block block, G_GNUC_UNUSED int64_t first) {
    multiply_rows(product, block, SPLIT_RUNS);
}
static void rows_by_terms(Leaders product, G_GNUC_UNUSED const void *maxima, Block block, G_GNUC_UNUSED int64_t first) {
    multiply_rows(product, block, SPLIT_TERMS);
}

static void finish(Leaders product, int64_t count) {
    component *parts = product.terms;
    for (int64_t i = 0; i < count * PARTS; i++)
        parts[i] = (component)ldexp(parts[i], (int)CLAMP(product.indices[i / PARTS], INT16_MIN, INT16_MAX));
}

static const SplitProductKernels kernels = {{[SPLIT_RUNS] = {start, columns_by_runs, rows_by_runs, merge},
                                             [SPLIT_TERMS] = {start, columns_by_terms, rows_by_terms, merge}},
                                            finish};
EXPORT_KERNELS(SplitProductKernels, kernels);
