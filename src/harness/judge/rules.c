#include "harness/judge/rules.h"

#include <math.h>

const char *const rule_names[] = {"strict", "exact", "mixed", "mere-mare", "close", NULL};

/* The last three rules are the Ascend standards. They have no row for float64, so float32's serves. */
typedef struct {
    double strict_rtol, mixed_rtol, mixed_atol, mixed_cap, mere, close;
} Constants;

static Constants constants_for(DType dtype) {
    static const Constants bfloat16 = {0x1p-6, 0x1p-6, 0x1p-6, 1, 0x1p-7, 1e-3};
    static const Constants float16 = {0x1p-9, 0x1p-9, 0x1p-9, 0.1, 0x1p-10, 1e-3};
    static const Constants float32 = {0x1p-16, 0x1p-10, 0x1p-16, 0.01, 0x1p-13, 1e-4};
    if (dtype_in(dtype, DTYPES_HALF))
        return dtype == DTYPE_FLOAT16 ? float16 : bfloat16;
    Constants constants = float32;
    if (dtype_traits(dtype)->component != DTYPE_FLOAT32)
        constants.strict_rtol = 0x1p-40;
    return constants;
}

static bool read_bound(const Node *node, const char *what, bool *given, double *bound, GError **error) {
    long double value;
    if (!node)
        return true;
    if (!node_to_real(node, what, &value, NULL) || !(value >= 0) || isinf(value))
        return node_refuse(node, what, "a finite number from 0 up, such as 1e-3", error);
    *given = true;
    *bound = (double)value;
    return true;
}

bool tolerance_read(const Node *rule, const Node *rtol, const Node *atol, Tolerance *tolerance, GError **error) {
    int index;
    if (rule && !node_to_choice(rule, "rule", rule_names, &index, error))
        return false;
    tolerance->rule = rule ? (Rule)(RULE_STRICT + index) : tolerance->rule;
    return read_bound(rtol, "rtol", &tolerance->has_rtol, &tolerance->rtol, error) &&
           read_bound(atol, "atol", &tolerance->has_atol, &tolerance->atol, error);
}

Tolerance tolerance_merge(Tolerance preferred, Tolerance fallback) {
    return (Tolerance){
        .rule = preferred.rule ? preferred.rule : fallback.rule,
        .has_rtol = preferred.has_rtol || fallback.has_rtol,
        .has_atol = preferred.has_atol || fallback.has_atol,
        .rtol = preferred.has_rtol ? preferred.rtol : fallback.rtol,
        .atol = preferred.has_atol ? preferred.atol : fallback.atol,
    };
}

Limits rule_limits(Tolerance tolerance, DType coarse, bool both_integers) {
    Constants of = constants_for(coarse);
    double mere = tolerance.has_rtol ? tolerance.rtol : of.mere;
    const Limits defaults[RULE_COUNT] = {
        [RULE_STRICT] = {.rounds_want = true,
                         .rtol = of.strict_rtol,
                         .scaled = true,
                         .atol = (double)dtype_smallest_step(coarse)},
        [RULE_EXACT] = {.exact = true},
        [RULE_MIXED] = {.rtol = of.mixed_rtol,
                        .atol = of.mixed_atol,
                        .allowed_share = 0.01,
                        .largest_error = of.mixed_cap,
                        .needs_same_specials = true},
        [RULE_MERE_MARE] = {.rtol = 10 * mere, .floor = 1e-7, .largest_mean_relative_error = mere},
        [RULE_CLOSE] = {.rtol = of.close, .atol = 1e-8, .allowed_share = of.close},
    };
    Rule rule = tolerance.rule ? tolerance.rule : RULE_STRICT;
    bool loosened = tolerance.has_rtol || tolerance.has_atol;
    Limits limits = both_integers ? (Limits){.exact = !loosened || rule == RULE_EXACT} : defaults[rule];
    limits.name = rule_names[rule - RULE_STRICT];
    if (tolerance.has_rtol && !limits.floor)
        limits.rtol = tolerance.rtol;
    if (tolerance.has_atol) {
        limits.atol = tolerance.atol;
        limits.scaled = false;
    }
    return limits;
}
