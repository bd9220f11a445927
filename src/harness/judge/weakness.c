#include "harness/judge/weakness.h"

#include "kernels/convert.h"

#include <math.h>

enum { BLOCK = 512 };

/* The constants that would pass for every element so far: a range for each part. */
typedef struct {
    double low[2], high[2];
} Constants;

static bool any_left(const Constants *constants) {
    return constants->low[0] <= constants->high[0] && constants->low[1] <= constants->high[1];
}

static void narrow(Constants *constants, const double *value, int parts, double below, double above) {
    for (int part = 0; part < parts; part++) {
        double low = isfinite(value[part]) ? value[part] - below : value[part];
        double high = isfinite(value[part]) ? value[part] + above : value[part];
        constants->low[part] = isnan(value[part]) ? INFINITY : fmax(constants->low[part], low);
        constants->high[part] = isnan(value[part]) ? -INFINITY : fmin(constants->high[part], high);
    }
}

const char *weakness_of(Arena *arena, const char *name, const Tensor *golden, const Criteria *criteria) {
    Limits limits = criteria_limits(criteria, golden->dtype);
    int parts = dtype_in(golden->dtype, DTYPES_COMPLEX) ? 2 : 1;
    const Conversion *widen =
        conversion_new(arena, golden->dtype, parts == 2 ? DTYPE_COMPLEX128 : DTYPE_FLOAT64, criteria->isa);
    int64_t total = tensor_count(golden), nans = 0;
    /* Some constant passes for any single value, so there the question is whether 0 would. */
    double reach = total == 1 ? 0 : INFINITY, values[2 * BLOCK];
    Constants constants = {{-reach, -reach}, {reach, reach}};
    for (int64_t first = 0; first < total && (any_left(&constants) || dtype_in(golden->dtype, DTYPES_INEXACT));
         first += BLOCK) {
        int64_t count = MIN(BLOCK, total - first);
        convert(widen, values, (const char *)golden->data + first * dtype_size(golden->dtype), count);
        for (int64_t i = 0; i < count; i++)
            nans += isnan(values[i * parts]) != 0;
        for (int64_t i = 0; i < count && any_left(&constants); i++) {
            const double *value = &values[i * parts];
            double size = fmax(fabs(value[0]), fabs(value[parts - 1]));
            narrow(&constants, value, parts, criteria_tolerance(criteria, &limits, first + i, size, false),
                   criteria_tolerance(criteria, &limits, first + i, size, true));
        }
    }
    if (nans > total / 4)
        return arena_printf(arena,
                            "%.0f%% of the right %s is NaN, which tests little; give finite inputs within the "
                            "operator's domain, such as range: [0.1, 2]",
                            100 * (double)nans / (double)total, name);
    if (total == 0 || !any_left(&constants))
        return NULL;
    double constant =
        constants.low[0] <= 0 && constants.high[0] >= 0 ? 0 : constants.low[0] / 2 + constants.high[0] / 2;
    return arena_printf(arena,
                        "a kernel that writes %s to all of %s would pass; give data on which it varies, such as %s",
                        dtype_value_text(arena, golden->dtype, dtype_round(golden->dtype, constant)), name,
                        golden->dtype == DTYPE_BOOL ? "range: [0, 1] in an integer dtype, or fill: edges"
                                                    : "range: [0.5, 2], or a smaller shape");
}
