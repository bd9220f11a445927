#include "harness/judge/judge.h"

#include "ops/op.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

Plan *judge_plan_reference(Job *job, GError **error) {
    PlanOptions options = job->settings->plan;
    options.solution = "reference";
    Plan *plan = job_plan(job, &options, error);
    if (!plan)
        return NULL;
    plan->magnitudes = ARENA_NEW(job->arena, double *, job->problem.output_count);
    for (int i = 0; i < job->problem.output_count; i++) {
        size_t bytes = size_multiply((size_t)tensor_count(&plan->outputs[i]), sizeof(double));
        plan->magnitudes[i] = job_reserve(job, bytes, error) ? job_allocate(job, bytes, error) : NULL;
        if (!plan->magnitudes[i])
            return NULL;
        memset(plan->magnitudes[i], 0, bytes);
    }
    return plan;
}

static double relative_tolerance(DType dtype) {
    int digits = dtype_traits(dtype)->digits;
    return !dtype_in(dtype, DTYPES_INEXACT) ? 0 : ldexp(1, digits > 24 ? -40 : digits > 11 ? -16 : 2 - digits);
}

static bool same(long double a, long double b) {
    return a == b || (isnan(a) && isnan(b));
}

static bool judge_elements(const Plan *reference, int output, const Tensor *got, GError **error) {
    const Problem *problem = reference->problem;
    bool exact = problem->op->exact || !dtype_in(got->dtype, DTYPES_INEXACT);
    double rtol = fmax(relative_tolerance(got->dtype), relative_tolerance(problem->compute));
    double unit = ldexp(1, dtype_traits(problem->compute)->digits > 24 ? -51 : -22);
    for (int64_t i = 0; i < tensor_count(got); i++) {
        Scalar a = tensor_get(got, i), g = tensor_get(&reference->outputs[output], i);
        double magnitude = reference->magnitudes[output][i];
        long double allowed = rtol * cabsl(g) + dtype_smallest_step(got->dtype) + unit * magnitude;
        if ((same(creall(a), creall(g)) && same(cimagl(a), cimagl(g))) ||
            (!exact && (isinf(magnitude) || (isfinite(allowed) && cabsl(a - g) <= allowed))))
            continue;
        return fail(error, STATUS_FAILED, "%s differs from the reference at element %" PRId64 ": %s, not %s",
                    problem->outputs[output].name, i, dtype_value_text(problem->arena, got->dtype, a),
                    dtype_value_text(problem->arena, got->dtype, g));
    }
    return true;
}

bool judge_outputs(const Plan *reference, const Tensor *got, GError **error) {
    if (reference->problem->op->judge)
        return reference->problem->op->judge(reference, got, error);
    for (int i = 0; i < reference->problem->output_count; i++)
        if (!judge_elements(reference, i, &got[i], error))
            return false;
    return true;
}
