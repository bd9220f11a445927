/* Built for: int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64 */
#include "kernels/kernel_tmpl.h"

#include "ops/native/histogram/range.h"

#include <string.h>

/* An integer that sorts as its element does. A NaN's lies beyond an infinity's, so it needs no test of its own. */
#if defined(ELEM_IS_SIGNED) || defined(ELEM_IS_UNSIGNED)
typedef elem Key;
static const Key MAGNITUDE_BITS = 0;
#elif ELEM_BYTES == 2
typedef int16_t Key;
static const Key MAGNITUDE_BITS = INT16_MAX;
#elif ELEM_BYTES == 4
typedef int32_t Key;
static const Key MAGNITUDE_BITS = INT32_MAX;
#else
typedef int64_t Key;
static const Key MAGNITUDE_BITS = INT64_MAX;
#endif

/* Turns an element's bits into its key, and back. */
static inline Key reorder(Key bits) {
    return (Key)(bits ^ ((bits >> (8 * ELEM_BYTES - 1)) & MAGNITUDE_BITS));
}

static inline Key key_at(const elem *x) {
    Key bits;
    memcpy(&bits, x, sizeof bits);
    return reorder(bits);
}

static long double key_value(Key key) {
    Key bits = reorder(key);
    elem value;
    memcpy(&value, &bits, sizeof value);
    return creall(dtype_load(ELEM_DTYPE, &value, 0));
}

static Range scan(const void *data, int64_t count) {
    const elem *x = data;
    Key lo = key_at(x), hi = lo;
    for (int64_t i = 0; i < count; i++) {
        Key key = key_at(x + i);
        lo = (Key)MIN(key, lo);
        hi = (Key)MAX(key, hi);
    }
    return (Range){key_value(lo), key_value(hi)};
}

static const RangeKernels kernels = {scan};
EXPORT_KERNELS(RangeKernels, kernels);
