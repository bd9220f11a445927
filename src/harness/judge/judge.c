#include "harness/judge/judge.h"

#include "harness/judge/comparator.h"
#include "harness/judge/weakness.h"
#include "ops/op.h"

#include <math.h>
#include <string.h>

static void *allocate_counted(Job *job, int64_t count, size_t size, GError **error) {
    size_t bytes = size_multiply((size_t)count, size);
    return job_reserve(job, bytes, error) ? job_allocate(job, bytes, error) : NULL;
}

bool judge_rerun_reference(Job *job, const Plan *reference, GError **error) {
    for (int i = 0; reference->leeways && i < job->problem.output_count; i++) {
        size_t count = (size_t)tensor_count(&reference->outputs[i]);
        memset(reference->leeways[i].errors, 0, count * sizeof(double));
        memset(reference->leeways[i].specials, 0, count * sizeof(Specials));
    }
    return plan_execute(reference, error);
}

const Plan *judge_run_reference(Job *job, GError **error) {
    PlanOptions options = {
        .isa = job->settings->plan.isa, .threads = job->settings->plan.threads, .solution = "reference"};
    Plan *plan = job_plan(job, &options, error);
    if (!plan)
        return NULL;
    plan->leeways = job->problem.op->judge ? NULL : ARENA_NEW(job->arena, Leeway, job->problem.output_count);
    for (int i = 0; plan->leeways && i < job->problem.output_count; i++) {
        Leeway *leeway = &plan->leeways[i];
        int64_t count = tensor_count(&plan->outputs[i]);
        leeway->errors = allocate_counted(job, count, sizeof(double), error);
        leeway->specials = leeway->errors ? allocate_counted(job, count, sizeof(Specials), error) : NULL;
        if (!leeway->specials)
            return NULL;
    }
    if (!job_load_inputs(job, plan, error) || !job_allocate_outputs(job, plan, error) ||
        !judge_rerun_reference(job, plan, error))
        return NULL;
    job->result.hazards = op_hazards(&job->problem, plan, &job->result.hazard_count);
    return plan;
}

static bool uses_own_judge(Tolerance tolerance) {
    return tolerance.rule <= RULE_STRICT && !tolerance.atol.given;
}

/* One output, held against the reference's or an expected one. */
typedef struct {
    int index;
    const Tensor *got, *want;
    Tolerance tolerance;
    bool either_zero; /* whatever the operator says */
} Pairing;

/* `reference` may be NULL if the tolerance does not use the operator's judge, or the operator is exact. */
static Criteria criteria_for(const Job *job, const Plan *reference, const Pairing *pair) {
    const Problem *problem = &job->problem;
    Tolerance tolerance = pair->tolerance;
    bool own_judge = uses_own_judge(tolerance);
    if (problem->exact && own_judge && !tolerance.rtol.given && dtype_holds(pair->got->dtype, pair->want->dtype))
        tolerance.rule = problem->either_zero || pair->either_zero ? RULE_EXACT : RULE_BINARY_EQUAL;
    return (Criteria){.tolerance = tolerance,
                      .want = pair->want->dtype,
                      .isa = job->settings->plan.isa,
                      .leeway = reference && reference->leeways ? &reference->leeways[pair->index] : NULL,
                      .compute = problem->exact ? DTYPE_NONE : problem->compute,
                      .reference = own_judge && problem->op->is_chips_answer ? reference : NULL};
}

static const Comparison *compare_pair(const Job *job, const Plan *reference, const Pairing *pair) {
    Criteria criteria = criteria_for(job, reference, pair);
    Comparator *comparator = comparator_new(job->arena, pair->got, &criteria);
    comparator_feed(comparator, pair->got->data, pair->want->data, tensor_count(pair->got));
    Comparison *comparison = arena_copy(job->arena, comparator_finish(comparator), sizeof *comparison);
    if (criteria.tolerance.rule != pair->tolerance.rule)
        comparison->rule = "exact";
    return comparison;
}

static bool note_comparison(Job *job, int index, const Comparison *comparison, const char *wanted_as, GError **error) {
    job->result.outputs[index].comparison = comparison;
    return comparison->passed || fail(error, STATUS_FAILED, "%s is not %s: %s", job->problem.outputs[index].name,
                                      wanted_as, comparison_text(job->arena, comparison));
}

/* By an operator's judge of its own, which counts only what it could not settle. */
static bool judge_as_a_whole(Job *job, const Plan *reference, const Tensor *got, GError **error) {
    Comparison *counts = ARENA_NEW(job->arena, Comparison, job->problem.output_count);
    bool passed = job->problem.op->judge(reference, got, counts, error);
    for (int i = 0; passed && i < job->problem.output_count; i++) {
        Comparison *one = &counts[i];
        *one = (Comparison){.rule = "strict",
                            .count = tensor_count(&got[i]),
                            .excused = one->excused,
                            .unjudged = one->unjudged,
                            .max_abs = NAN,
                            .max_rel = NAN,
                            .max_ulp = NAN};
        one->verdict = comparison_unsettled(job->arena, one);
        one->passed = !one->verdict;
        if (one->excused + one->unjudged > 0)
            passed = note_comparison(job, i, one, "shown to be right", error);
    }
    return passed;
}

static Pairing against_reference(const Job *job, const Plan *reference, const Tensor *got, int index) {
    /* An output's own rule and tolerances are for its `expect`. */
    Tolerance of_output = job->expectations[index].tolerance;
    of_output.rule = RULE_DEFAULT;
    of_output.rtol = of_output.atol = (Bound){0};
    return (Pairing){index, got, &reference->outputs[index], tolerance_merge(job->settings->tolerance, of_output),
                     false};
}

/* An operator that reads no data has none that could be better. */
static void note_weakness(Job *job, const Plan *reference) {
    const OpDef *op = job->problem.op;
    for (int i = 0; !job->result.weak && i < job->problem.output_count; i++) {
        Pairing pair = against_reference(job, reference, &reference->outputs[i], i);
        Criteria criteria = criteria_for(job, reference, &pair);
        if (!op->elements_read || op->elements_read(reference) > 0)
            job->result.weak = weakness_of(job->arena, job->problem.outputs[i].name, pair.want, &criteria);
    }
}

bool judge_outputs(Job *job, const Plan *reference, const Tensor *got, GError **error) {
    note_weakness(job, reference);
    if (job->problem.op->judge && uses_own_judge(job->settings->tolerance))
        return judge_as_a_whole(job, reference, got, error);
    bool passed = true;
    for (int i = 0; i < job->problem.output_count; i++) {
        Pairing pair = against_reference(job, reference, &got[i], i);
        passed &=
            note_comparison(job, i, compare_pair(job, reference, &pair), "the reference's", passed ? error : NULL);
    }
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
    want->data = allocate_counted(job, tensor_count(want), (size_t)dtype_size(want->dtype), error);
    return want->data && source_load(source, want, &job->settings->plan, error);
}

/* Where right answers differ, the result and the expected tensors agree if both are right. */
static bool judge_both(Job *job, const Plan *reference, const Tensor *got, const Tensor *expected, GError **error) {
    if (judge_as_a_whole(job, reference, expected, error))
        return judge_as_a_whole(job, reference, got, error);
    g_prefix_error(error, "the result is not as expected, since in what is expected, ");
    return false;
}

/* The same for single elements: what is expected may hold the chip's answer, or an overflow, where the result has the
 * reference's. */
static const Comparison *compare_both(const Job *job, const Plan *reference, Pairing pair) {
    const Tensor *got = pair.got;
    pair.got = pair.want;
    pair.want = &reference->outputs[pair.index];
    Comparison *expected = arena_copy(job->arena, compare_pair(job, reference, &pair), sizeof *expected);
    pair.got = got;
    bool both_right =
        expected->passed && expected->excused && !expected->unjudged && compare_pair(job, reference, &pair)->passed;
    return both_right ? expected : NULL;
}

/* Runs the reference only where the verdict needs it. */
static bool judge_expected(Job *job, const Plan **reference, const Pairing *pair, GError **error) {
    bool own_judge = uses_own_judge(pair->tolerance);
    const Comparison *comparison = own_judge && !job->problem.exact ? NULL : compare_pair(job, NULL, pair);
    if (!comparison || (!comparison->passed && own_judge)) {
        *reference = *reference ? *reference : judge_run_reference(job, error);
        if (!*reference)
            return false;
        comparison = compare_pair(job, *reference, pair);
        const Comparison *by_both = comparison->passed ? NULL : compare_both(job, *reference, *pair);
        comparison = by_both ? by_both : comparison;
    }
    /* A pass must not hide what the comparison with the reference counted. */
    const Comparison *earlier = job->result.outputs[pair->index].comparison;
    return (earlier && comparison->passed) || note_comparison(job, pair->index, comparison, "as expected", error);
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
        Tensor want;
        /* People type 0 for either zero. */
        Pairing pair = {i, &got[i], &want, tolerance_merge(job->settings->tolerance, expectation->tolerance),
                        expectation->source.kind != SOURCE_FILE};
        if (!load_expected(job, i, &got[i], &want, error))
            return false;
        if (job->problem.op->judge && uses_own_judge(pair.tolerance) && !pair.tolerance.rtol.given &&
            dtype_in(want.dtype, DTYPES_INEXACT)) {
            as_a_whole[i] = want;
            any_as_a_whole = true;
        } else if (!judge_expected(job, &reference, &pair, error)) {
            return error_locate(error, expectation->source.place);
        }
    }
    if (!any_as_a_whole)
        return true;
    reference = reference ? reference : judge_run_reference(job, error);
    return reference && judge_both(job, reference, got, as_a_whole, error);
}
