#include "harness/judge/judge.h"

#include "harness/judge/comparator.h"
#include "harness/judge/trial.h"
#include "ops/op.h"

#include <string.h>

const Plan *judge_run_reference(Job *job, GError **error) {
    PlanOptions options = {
        .isa = job->settings->plan.isa, .threads = job->settings->plan.threads, .solution = "reference"};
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
    if (!job_load_inputs(job, plan, error) || !job_allocate_outputs(job, plan, error) || !plan_execute(plan, error))
        return NULL;
    job->result.hazards = op_hazards(&job->problem, plan, &job->result.hazard_count);
    return plan;
}

static bool uses_own_judge(Tolerance tolerance) {
    return tolerance.rule <= RULE_STRICT && !tolerance.has_atol;
}

/* One output, held against the reference's or an expected one. */
typedef struct {
    int index;
    const Tensor *got, *want;
    const char *wanted_as;
    Tolerance tolerance;
} Pairing;

static bool still_poisoned(const Tensor *got, const Comparison *comparison) {
    int64_t index = 0;
    for (int axis = 0; axis < got->rank; axis++)
        index += comparison->first.index[axis] * got->strides[axis];
    return comparison->mismatches && dtype_size(got->dtype) > 1 && trial_is_unwritten(got, index);
}

/* `reference` may be NULL if the tolerance does not use the operator's judge. */
static bool judge_elements(Job *job, const Plan *reference, Pairing pair, GError **error) {
    const Problem *problem = &job->problem;
    Tolerance tolerance = pair.tolerance;
    if (problem->exact && uses_own_judge(tolerance) && !tolerance.has_rtol &&
        dtype_holds(pair.got->dtype, pair.want->dtype))
        tolerance.rule = RULE_EXACT;
    Criteria criteria = {.tolerance = tolerance,
                         .want = pair.want->dtype,
                         .isa = job->settings->plan.isa,
                         .magnitudes = reference ? reference->magnitudes[pair.index] : NULL,
                         .compute = problem->exact ? DTYPE_NONE : problem->compute};
    Comparator *comparator = comparator_new(job->arena, pair.got, &criteria);
    comparator_feed(comparator, pair.got->data, pair.want->data, tensor_count(pair.got));
    const Comparison *comparison = job->result.outputs[pair.index].comparison = comparator_finish(comparator);
    return comparison->passed ||
           fail(error, STATUS_FAILED, "%s is not %s: %s%s", problem->outputs[pair.index].name, pair.wanted_as,
                comparison_text(job->arena, comparison),
                still_poisoned(pair.got, comparison) ? "; the kernel never wrote that element" : "");
}

bool judge_outputs(Job *job, const Plan *reference, const Tensor *got, GError **error) {
    Tolerance tolerance = job->settings->tolerance;
    if (job->problem.op->judge && uses_own_judge(tolerance))
        return job->problem.op->judge(reference, got, error);
    bool passed = true;
    for (int i = 0; i < job->problem.output_count; i++)
        passed &=
            judge_elements(job, reference, (Pairing){i, &got[i], &reference->outputs[i], "the reference's", tolerance},
                           passed ? error : NULL);
    return passed;
}

static bool load_expected(Job *job, int index, const Tensor *got, Tensor *want, GError **error) {
    const Source *source = &job->expectations[index].source;
    if (!job_require_bound(job, error))
        return false;
    *want = source_storage(source);
    if (!tensor_same_shape(got, want))
        return fail_at(error, STATUS_FAILED, source->place, "%s has shape %s, but %s is expected",
                       job->problem.outputs[index].name, extents_text(job->arena, got->rank, got->shape),
                       extents_text(job->arena, want->rank, want->shape));
    want->data = job_reserve(job, tensor_bytes(want), error) ? job_allocate(job, tensor_bytes(want), error) : NULL;
    return want->data && source_load(source, want, &job->settings->plan, error);
}

/* Where right answers differ, the result and the expected tensors agree if both are right. */
static bool judge_both(const Job *job, const Plan *reference, const Tensor *got, const Tensor *expected,
                       GError **error) {
    if (!job->problem.op->judge(reference, got, error))
        return false;
    if (job->problem.op->judge(reference, expected, error))
        return true;
    g_prefix_error(error, "the result is not as expected, since in what is expected, ");
    return false;
}

bool judge_expectations(Job *job, const Tensor *got, GError **error) {
    int count = job->problem.output_count;
    Tensor *as_a_whole = arena_copy(job->arena, got, (size_t)count * sizeof *got);
    const Plan *reference = NULL;
    bool any_as_a_whole = false;
    for (int i = 0; i < count; i++) {
        const Expectation *expectation = &job->expectations[i];
        as_a_whole[i].data = NULL;
        if (!expectation->node)
            continue;
        Tolerance tolerance = tolerance_merge(job->settings->tolerance, expectation->tolerance);
        Tensor want;
        if (!load_expected(job, i, &got[i], &want, error))
            return false;
        if (!reference && uses_own_judge(tolerance) && !job->problem.exact) {
            reference = judge_run_reference(job, error);
            if (!reference)
                return false;
        }
        if (job->problem.op->judge && uses_own_judge(tolerance) && !tolerance.has_rtol &&
            dtype_in(want.dtype, DTYPES_INEXACT)) {
            as_a_whole[i] = want;
            any_as_a_whole = true;
        } else if (!judge_elements(job, reference, (Pairing){i, &got[i], &want, "as expected", tolerance}, error)) {
            return error_locate(error, expectation->source.place);
        }
    }
    return !job->problem.op->judge || !any_as_a_whole || judge_both(job, reference, got, as_a_whole, error);
}
