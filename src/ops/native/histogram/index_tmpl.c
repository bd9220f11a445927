/* Built for: int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64 */
#include "ops/native/histogram/count_tmpl.h"

#include "core/half.h"
#include "ops/native/histogram/index.h"

/* The element as a C number. */
#if defined(ELEM_float16)
#define VALUE float16_to_float
#elif defined(ELEM_bfloat16)
#define VALUE bfloat16_to_float
#else
#define VALUE(value) (value)
#endif

#if ELEM_BYTES == 8 && !defined(ELEM_IS_FLOAT)
#include "kernels/wide_integer.h"

static inline double to_double(elem value) {
    return double_from_wide_integer(value);
}

static inline float to_single(elem value) {
    return (float)to_double(value);
}
#else
static inline double to_double(elem value) {
    return (double)VALUE(value);
}

static inline float to_single(elem value) {
    return (float)VALUE(value);
}
#endif

typedef struct {
    float lo, hi, bins;
    int32_t last;
} SingleRule;

typedef struct {
    double lo, hi, bins;
} DoubleRule;

static inline SingleRule single_rule(const IndexRule *rule) {
    const Binning *binning = &rule->binning;
    return (SingleRule){(float)binning->range.lo, (float)binning->range.hi, (float)binning->bins,
                        (int32_t)binning->bins - 1};
}

static inline DoubleRule double_rule(const IndexRule *rule) {
    const Binning *binning = &rule->binning;
    return (DoubleRule){(double)binning->range.lo, (double)binning->range.hi, (double)binning->bins};
}

/* The division stays: multiplying by a reciprocal moves values that lie beside an edge. */
static inline int32_t bin_in_single(const void *context, elem value) {
    const SingleRule *rule = context;
    float x = to_single(value), position = (x - rule->lo) * rule->bins / (rule->hi - rule->lo);
    int32_t bin = (int32_t)(((x >= rule->lo) & (x <= rule->hi)) ? position : -1);
    return bin < rule->last ? bin : rule->last;
}

static inline int32_t bin_in_double(const void *context, elem value) {
    const DoubleRule *rule = context;
    double x = to_double(value), position = (x - rule->lo) * rule->bins / (rule->hi - rule->lo);
    double capped = position < rule->bins - 1 ? position : rule->bins - 1;
    return (int32_t)(((x >= rule->lo) & (x <= rule->hi)) ? capped : -1);
}

static inline int32_t bin_in_extended(const void *context, elem value) {
    const Binning *binning = &((const IndexRule *)context)->binning;
    long double x = (long double)VALUE(value), lo = binning->range.lo, hi = binning->range.hi;
    if (!(x >= lo && x <= hi))
        return -1;
    return (int32_t)MIN((x - lo) * (long double)binning->bins / (hi - lo), (long double)(binning->bins - 1));
}

/* Only integer dtypes come here. */
static inline int32_t bin_in_integers(const void *context, elem value) {
    const IntegerRule *rule = context;
    uint64_t d = (uint64_t)value - rule->least, outside = -(uint64_t)(d > rule->width);
    Uint128 position = rule->start + d * rule->slope + ((Uint128)d * rule->slope_tail >> 64);
    uint64_t bin = (uint64_t)(position >> 64);
    if (__builtin_expect((uint64_t)position > UINT64_MAX - INTEGER_RULE_SHORTFALL, 0))
        bin += rule->numerator + (Uint128)d * rule->bins >= (bin + 1) * rule->span;
    return (int32_t)(MIN(bin, rule->bins - 1) | outside | rule->none);
}

static ALWAYS_INLINE void index_elements(BinFunction *bin_of, const void *rule, const elem *restrict x, int64_t count,
                                         int32_t *restrict bins) {
    for (int64_t i = 0; i < count; i++)
        bins[i] = bin_of(rule, x[i]);
}

static void count_single(const void *rule, const void *data, int64_t count, Tally *tally) {
    const SingleRule single = single_rule(rule);
    count_elements(bin_in_single, &single, data, count, tally);
}

static void count_double(const void *rule, const void *data, int64_t count, Tally *tally) {
    const DoubleRule wide = double_rule(rule);
    count_elements(bin_in_double, &wide, data, count, tally);
}

static void count_extended(const void *rule, const void *data, int64_t count, Tally *tally) {
    count_elements(bin_in_extended, rule, data, count, tally);
}

static void count_integers(const void *rule, const void *data, int64_t count, Tally *tally) {
    count_elements(bin_in_integers, &((const IndexRule *)rule)->integer, data, count, tally);
}

static void index_any(const IndexRule *rule, const void *data, int64_t count, int32_t *bins) {
    const SingleRule single = single_rule(rule);
    const DoubleRule wide = double_rule(rule);
    if (rule->binning.arithmetic == BIN_SINGLE)
        index_elements(bin_in_single, &single, data, count, bins);
    else if (rule->binning.arithmetic == BIN_DOUBLE)
        index_elements(bin_in_double, &wide, data, count, bins);
    else if (rule->binning.arithmetic == BIN_EXTENDED)
        index_elements(bin_in_extended, rule, data, count, bins);
    else
        index_elements(bin_in_integers, &rule->integer, data, count, bins);
}

static const IndexKernels kernels = {
    .count = {[BIN_SINGLE] = count_single,
              [BIN_DOUBLE] = count_double,
              [BIN_EXTENDED] = count_extended,
              [BIN_INTEGER] = (DTYPES_INTEGER >> ELEM_DTYPE) & 1 ? count_integers : NULL},
    .index = ELEM_BYTES <= 2 ? index_any : NULL,
};
EXPORT_KERNELS(IndexKernels, kernels);
