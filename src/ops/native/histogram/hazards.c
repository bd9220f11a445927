/* Where the vendor's sources show that a chip would count a case differently. */
#include "ops/native/histogram/histogram.h"

#include <inttypes.h>

typedef struct {
    const Problem *problem;
    const HistogramFindings *findings; /* NULL if the case is only explained */
    HistogramRequest request;
    DType x;
    bool aicore;
    Hazards *hazards;
} Survey;

static const char *range_text(const Survey *survey, Range range) {
    Arena *arena = survey->problem->arena;
    return arena_printf(arena, "[%s, %s]", histogram_bound_text(arena, range.lo),
                        histogram_bound_text(arena, range.hi));
}

static Range range_round(DType dtype, Range range) {
    return (Range){creall(dtype_round(dtype, range.lo)), creall(dtype_round(dtype, range.hi))};
}

static bool range_equal(Range a, Range b) {
    return a.lo == b.lo && a.hi == b.hi;
}

static void survey_ignored_range(const Survey *survey) {
    Range bounds = survey->request.bounds, widened = bounds;
    if (bounds.lo == bounds.hi)
        widened = (Range){bounds.lo - 1, bounds.hi + 1};
    /* Data that is constant at the bounds lands in the middle bin either way. */
    if (survey->findings &&
        (range_equal(survey->findings->range, widened) || range_equal(survey->findings->range, bounds)))
        return;
    hazard_add(survey->hazards, "data-range-ignored", "%s never takes the data's range: it would count over %s",
               survey->problem->profile->name, range_text(survey, widened));
}

static void survey_narrow_range(const Survey *survey) {
    Range bounds = survey->request.bounds;
    if (dtype_in(survey->x, DTYPES_FLOAT) && (float)bounds.hi - (float)bounds.lo < 1e-6F)
        hazard_add(survey->hazards, "narrow-range",
                   "%s takes a range under 1e-6 as automatic: it would count over the data's range, not %s",
                   survey->problem->profile->name, range_text(survey, bounds));
}

static void survey_bounds(const Survey *survey) {
    DType carrier = survey->aicore ? survey->x : DTYPE_FLOAT32;
    Range bounds = survey->request.bounds;
    if (!range_equal(range_round(carrier, bounds), binning_choose(survey->x, bounds, survey->request.bins).range))
        hazard_add(survey->hazards, "bounds-converted", "%s converts the bounds to %s, which cannot hold %s",
                   survey->aicore ? "AI Core" : "AI CPU", dtype_name(carrier), range_text(survey, bounds));
}

static void survey_int32_span(const Survey *survey) {
    const char *chip = survey->problem->profile->name;
    Range range = survey->findings ? survey->findings->range : survey->request.bounds;
    if (survey->request.automatic && !survey->findings)
        hazard_add(survey->hazards, "int32-range-overflow",
                   "%s subtracts in int32, which overflows if the data spans 2^31 or more", chip);
    else if (range.hi - range.lo >= 0x1p31L)
        hazard_add(survey->hazards, "int32-range-overflow",
                   "%s subtracts in int32, which overflows because %s spans 2^31 or more", chip,
                   range_text(survey, range));
}

static void survey_range(const Survey *survey) {
    const Profile *profile = survey->problem->profile;
    if (survey->aicore && survey->request.automatic && profile_in(profile, ARCHS(2002))) {
        survey_ignored_range(survey);
        return;
    }
    if (!survey->request.automatic) {
        if (survey->aicore && profile_in(profile, ARCHS(2201) | ARCHS(3510)))
            survey_narrow_range(survey);
        survey_bounds(survey);
    }
    if (survey->aicore && survey->x == DTYPE_INT32 && !profile->register_based)
        survey_int32_span(survey);
}

/* `found` is NULL if the counts are not known. */
static void survey_counts(const Survey *survey, const char *code, const char *holder, DType dtype,
                          const BinCount *found) {
    if (found && found->count)
        hazard_add(survey->hazards, code, "bin %" PRId64 " counts %" PRId64 ", which %s %s cannot hold exactly",
                   found->bin, found->count, holder, dtype_name(dtype));
    else if (!found && histogram_may_exceed(survey->problem, dtype))
        hazard_add(survey->hazards, code, "a bin may count more than %" PRId64 ", past which %s %s is not exact",
                   histogram_exact_limit(dtype), holder, dtype_name(dtype));
}

static bool is_empty(const Shape *shape) {
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent;
        if (dim_is_constant(shape->dims[axis], &extent) && extent == 0)
            return true;
    }
    return false;
}

void histogram_hazards(const Problem *problem, const Plan *executed, Hazards *hazards) {
    const Operand *x = &problem->inputs[0], *y = &problem->outputs[0];
    const HistogramFindings *findings = executed ? executed->state : NULL;
    Survey survey = {.problem = problem,
                     .findings = findings,
                     .request = histogram_request(problem),
                     .x = x->dtype,
                     .aicore = problem->route.core == CORE_AICORE,
                     .hazards = hazards};
    if (!dtype_in(x->dtype, HISTOGRAM_AICORE_DTYPES))
        hazard_add(hazards, "api-refuses-dtype", "the aclnnHistc API refuses %s input", dtype_name(x->dtype));
    if (is_empty(&x->shape))
        return;
    survey_range(&survey);
    survey_counts(&survey, "count-exceeds-kernel-dtype", "the kernel's", y->kernel_dtype,
                  findings ? &findings->beyond_kernel : NULL);
    if (dtype_in(y->requested, DTYPES_FLOAT))
        survey_counts(&survey, "count-rounded", "the requested", y->requested, findings ? &findings->rounded : NULL);
}
