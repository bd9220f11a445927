#include "ops/native/histogram/range.h"

#include "platform/parallel.h"

#include <math.h>

enum { MAX_PARTS = 128, MIN_PART_BYTES = 128 << 10 };

typedef struct {
    const RangeKernels *kernels;
    const Tensor *x;
    int64_t count, part;
    Range *ranges;
} Scan;

static void scan_part(const void *context, int64_t index, int worker) {
    (void)worker;
    const Scan *scan = context;
    int64_t start = index * scan->part;
    const char *data = (const char *)scan->x->data + start * dtype_size(scan->x->dtype);
    scan->ranges[index] = scan->kernels->scan(data, MIN(scan->part, scan->count - start));
}

Range data_range(const RangeKernels *kernels, const Tensor *x, int threads) {
    Range ranges[MAX_PARTS], range = {INFINITY, -INFINITY};
    int64_t count = tensor_count(x);
    int64_t part = MAX(MIN_PART_BYTES / dtype_size(x->dtype), divide_up(count, MAX_PARTS));
    int64_t parts = divide_up(count, part);
    parallel_for(threads, parts, scan_part, &(Scan){kernels, x, count, part, ranges});
    for (int64_t i = 0; i < parts; i++) {
        if (isnan(ranges[i].lo) || isnan(ranges[i].hi))
            return ranges[i];
        range = (Range){MIN(range.lo, ranges[i].lo), MAX(range.hi, ranges[i].hi)};
    }
    return range;
}
