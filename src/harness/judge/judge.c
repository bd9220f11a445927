#include "harness/judge/judge.h"

#include "harness/external/delivery.h"
#include "harness/judge/pairing.h"
#include "harness/judge/weakness.h"
#include "ops/op.h"

/* With nothing to round, the fast reference is opsrun's own kernel, and cannot judge it. */
static bool needs_naive_reference(const Job *job) {
    bool needs = job->problem.graph && !job->settings->got && !delivery_is_wanted(job->settings);
    for (int i = 0; i < job->problem.output_count; i++)
        needs &= job->problem.outputs[i].exact;
    return needs;
}

const Plan *judge_run_reference(Job *job, GError **error) {
    if (!job_reserve_tensors(job, error) || !pairing_prepare(job, error))
        return NULL;
    PlanOptions options = {.isa = job->settings->plan.isa,
                           .threads = job->settings->plan.threads,
                           .solution = needs_naive_reference(job) ? "naive" : "reference",
                           .judges = true};
    Plan *plan = job_plan(job, &options, error);
    if (!plan)
        return NULL;
    if (!job_load_inputs(job, plan, error) || !job_allocate_outputs(job, plan, error) || !plan_execute(plan, error))
        return NULL;
    job->result.hazards = op_hazards(&job->problem, plan, &job->result.hazard_count);
    return plan;
}

static Pairing against_reference(const Job *job, const Plan *reference, const Tensor *got, int index,
                                 Tolerance tolerance) {
    /* An output's own rule and tolerances are for its `expect`. */
    Tolerance of_output = job->expectations[index].tolerance;
    of_output.rule = RULE_DEFAULT;
    of_output.rtol = of_output.atol = (Bound){0};
    return (Pairing){index, got, &reference->outputs[index], tolerance_merge(tolerance, of_output), false};
}

/* An operator that reads no data has none that could be better. */
static void note_weakness(Job *job, const Plan *reference) {
    for (int i = 0; !job->result.weak && i < job->problem.output_count; i++) {
        Pairing pair = against_reference(job, reference, &reference->outputs[i], i, job->settings->tolerance);
        Criteria criteria = pairing_criteria(job, reference, &pair);
        if (plan_reads_data(reference))
            job->result.weak = weakness_of(job->arena, job->problem.outputs[i].name, pair.want, &criteria);
    }
}

static bool judge_by(Job *job, const Plan *reference, const Tensor *got, Tolerance tolerance, GError **error) {
    if (is_judged_as_a_whole(job, tolerance))
        return judge_as_a_whole(job, reference, got, error);
    bool passed = true;
    for (int i = 0; i < job->problem.output_count; i++) {
        Pairing pair = against_reference(job, reference, &got[i], i, tolerance);
        const Comparison *comparison = pairing_compare(job, reference, &pair, passed ? error : NULL);
        if (!comparison)
            return false;
        passed &= pairing_conclude(job, i, pairing_diagnose(job, reference, &pair, comparison), "the reference's",
                                   passed ? error : NULL);
    }
    return passed;
}

/* The toolchain's verdict stands, since it was asked for. */
static void note_disagreement(Job *job, const Plan *reference, const Tensor *got, bool passed) {
    Result kept = job->result;
    job->result.outputs = arena_copy(job->arena, kept.outputs, (size_t)kept.output_count * sizeof *kept.outputs);
    g_autoptr(GError) fault = NULL;
    bool right = judge_by(job, reference, got, (Tolerance){0}, &fault);
    job->result = kept;
    if (right == passed || (!right && error_status(fault) != STATUS_FAILED))
        return;
    const char *start = "opsrun's own judge disagrees with this rule";
    for (const char *const *note = kept.notes; note && *note; note++)
        if (g_str_has_prefix(*note, start))
            return;
    job->result.notes = arena_append_text(
        job->arena, kept.notes,
        arena_printf(job->arena, "%s: %s", start, right ? "rounding explains every difference" : fault->message));
}

bool judge_outputs(Job *job, const Plan *reference, const Tensor *got, GError **error) {
    note_weakness(job, reference);
    bool passed = judge_by(job, reference, got, job->settings->tolerance, error);
    if (job->settings->tolerance.rule >= RULE_BINARY_EQUAL)
        note_disagreement(job, reference, got, passed);
    return passed;
}
