/* Built for: int8 uint8 int16 uint16 int32 uint32 int64 uint64 */
#include "ops/native/histogram/bincount.h"
#include "ops/native/histogram/count_tmpl.h"

#if ELEM_BYTES == 8
typedef uint64_t Position;
#else
typedef uint32_t Position;
#endif

static ALWAYS_INLINE int32_t bin_of(const void *rule, elem value) {
    int32_t size = *(const int32_t *)rule, bin = (Position)value < (Position)size ? (int32_t)value : -1;
#ifdef ELEM_IS_SIGNED
    bin = value < 0 ? size : bin;
#endif
    return bin;
}

static void count_values(const void *rule, const void *data, int64_t count, Tally *tally) {
    const int32_t size = *(const int32_t *)rule;
    count_elements(bin_of, &size, data, count, tally);
}

static const BincountKernels kernels = {count_values};
EXPORT_KERNELS(BincountKernels, kernels);
