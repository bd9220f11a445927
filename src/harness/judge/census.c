#include "harness/judge/census.h"

#include "platform/cache.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef enum { REGION_SMALL, REGION_CANCELLING, REGION_REST, REGION_COUNT } Region;

typedef struct {
    int64_t judged, misplaced; /* the second are NaNs, and infinities of the wrong sign */
    double relative_sum, largest_relative;
    int64_t errors[REGION_COUNT], native_errors[REGION_COUNT];
    char apart[CACHE_LINE];
} Counts;

typedef struct {
    double small_below, small_error, cancelling_below;
} Borders;

struct Census {
    Arena *arena;
    double threshold, highest;
    Borders borders;
    Counts *counts;
    int workers;
};

Census *census_new(Arena *arena, DType dtype, double threshold, int workers) {
    Census census = {arena,
                     threshold,
                     (double)dtype_traits(dtype)->highest,
                     dtype == DTYPE_FLOAT16    ? (Borders){0x1p-11, 0x1p-16, 0x1p-5}
                     : dtype == DTYPE_BFLOAT16 ? (Borders){0x1p-8, 0x1p-16, 0x1p-3}
                                               : (Borders){0x1p-14, 0x1p-30, 0x1p-8},
                     ARENA_NEW(arena, Counts, workers),
                     workers};
    return arena_copy(arena, &census, sizeof census);
}

static double within_range(const Census *census, double value) {
    return isinf(value) ? copysign(census->highest, value) : value;
}

static double relative_error(double value, double want) {
    return fabs(value - want) / (fabs(want) + 1e-7);
}

static bool is_error(const Census *census, Region region, double value, double want) {
    return region == REGION_SMALL ? fabs(value - want) > census->borders.small_error
                                  : relative_error(value, want) > 10 * census->threshold;
}

void census_add(Census *census, int worker, const double *got, const double *want, const double *native, int count) {
    Counts counts = census->counts[worker];
    const Borders borders = census->borders;
    for (int i = 0; i < count; i++) {
        if (isnan(got[i]) || isnan(want[i]) || (isinf(got[i]) && isinf(want[i]))) {
            counts.misplaced += got[i] != want[i] && !(isnan(got[i]) && isnan(want[i]));
            continue;
        }
        double y = within_range(census, got[i]), g = within_range(census, want[i]), relative = relative_error(y, g);
        counts.judged++;
        counts.relative_sum += relative;
        counts.largest_relative = MAX(counts.largest_relative, relative);
        Region region = fabs(g) < borders.small_below                      ? REGION_SMALL
                        : MAX(fabs(g), fabs(y)) < borders.cancelling_below ? REGION_CANCELLING
                                                                           : REGION_REST;
        counts.errors[region] += is_error(census, region, y, g);
        counts.native_errors[region] += native && is_error(census, region, within_range(census, native[i]), g);
    }
    census->counts[worker] = counts;
}

void census_forget(Census *census) {
    memset(census->counts, 0, (size_t)census->workers * sizeof *census->counts);
}

static Counts sum_of_workers(const Census *census) {
    Counts sum = {0};
    for (const Counts *one = census->counts; one < census->counts + census->workers; one++) {
        sum.judged += one->judged;
        sum.misplaced += one->misplaced;
        sum.relative_sum += one->relative_sum;
        sum.largest_relative = MAX(sum.largest_relative, one->largest_relative);
        for (Region region = 0; region < REGION_COUNT; region++) {
            sum.errors[region] += one->errors[region];
            sum.native_errors[region] += one->native_errors[region];
        }
    }
    return sum;
}

const char *census_verdict(const Census *census) {
    static const char *const names[REGION_COUNT] = {"small values", "values near cancellation", "ordinary values"};
    const Counts sum = sum_of_workers(census);
    if (sum.misplaced)
        return "NaN or infinities are in different places";
    double mean = sum.relative_sum / (double)MAX(sum.judged, 1);
    if (mean < census->threshold && sum.largest_relative < 10 * census->threshold)
        return NULL;
    for (Region region = REGION_COUNT; region-- > 0;) {
        int64_t allowed = 2 * MAX(sum.native_errors[region], region != REGION_REST);
        if (sum.errors[region] > allowed)
            return arena_printf(census->arena,
                                "MERE is %.3g and MARE %.3g for a threshold of %.3g, and %" PRId64
                                " %s are wrong where %" PRId64 " may be",
                                mean, sum.largest_relative, census->threshold, sum.errors[region], names[region],
                                allowed);
    }
    return NULL;
}
