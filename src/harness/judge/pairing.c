#include "harness/judge/pairing.h"

#include "harness/judge/diagnosis.h"
#include "ops/graph_op.h"
#include "ops/op.h"

#include <math.h>
#include <string.h>

bool uses_own_judge(Tolerance tolerance) {
    return tolerance.rule <= RULE_STRICT && !tolerance.atol.given;
}

bool is_judged_as_a_whole(const Job *job, Tolerance tolerance) {
    return job->problem.op->judge && uses_own_judge(tolerance) && !tolerance.rtol.given;
}

bool pairing_prepare(Job *job, GError **error) {
    Problem *problem = &job->problem;
    if (problem->graph)
        return job_require_bound(job, error) && graph_op_describe_outputs(problem, error);
    for (int i = 0; i < problem->output_count; i++)
        problem->outputs[i].exact = problem->exact;
    return true;
}

Criteria pairing_criteria(const Job *job, const Plan *reference, const Pairing *pair) {
    const Problem *problem = &job->problem;
    const Operand *output = &problem->outputs[pair->index];
    Tolerance tolerance = pair->tolerance;
    bool own_judge = uses_own_judge(tolerance),
         wants_other = !reference || pair->want != &reference->outputs[pair->index];
    if (output->exact && own_judge && !tolerance.rtol.given && dtype_holds(pair->got->dtype, pair->want->dtype))
        tolerance.rule = output->either_zero || pair->either_zero ? RULE_EXACT : RULE_BINARY_EQUAL;
    return (Criteria){.tolerance = tolerance,
                      .want = pair->want->dtype,
                      .isa = job->settings->plan.isa,
                      .leeway = reference ? &reference->leeways[pair->index] : NULL,
                      .compute = output->exact || problem->graph ? DTYPE_NONE : problem->compute,
                      .leeway_suffices = problem->graph && !wants_other && pair->got->dtype == output->dtype,
                      .wants_other = wants_other};
}

static Comparison *compare(const Job *job, const Pairing *pair, const Criteria *criteria) {
    Comparator *comparator = comparator_new(job->arena, pair->got, criteria);
    comparator_feed(comparator, pair->got->data, pair->want->data, tensor_count(pair->got));
    Comparison *comparison = arena_copy(job->arena, comparator_finish(comparator), sizeof *comparison);
    if (criteria->tolerance.rule != pair->tolerance.rule)
        comparison->rule = "exact";
    return comparison;
}

static const Comparison *compare_on_appeal(Job *job, const Plan *reference, const Pairing *pair, Criteria criteria,
                                           bool not_finite, GError **error) {
    const Evaluation *appeal = graph_op_appeal(reference, pair->index, pair->got, not_finite, error);
    if (!appeal)
        return NULL;
    int count = job->problem.input_count;
    Tensor *inputs = ARENA_NEW(job->arena, Tensor, count + 1), rulings = *pair->got;
    memcpy(inputs, reference->inputs, (size_t)count * sizeof *inputs);
    inputs[count] = *pair->got;
    rulings.dtype = DTYPE_UINT8;
    size_t reserved = job->reserved_bytes, bytes = size_add(appeal->workspace_bytes, tensor_bytes(&rulings));
    char *memory = job_reserve(job, bytes, error) ? job_allocate(job, bytes, error) : NULL;
    job->reserved_bytes = reserved;
    if (!memory)
        return NULL;
    criteria.rulings = rulings.data = memory + appeal->workspace_bytes;
    /* Other values may lead to a bad index, and then no kernel gets that far. */
    if (!appeal->run(appeal, inputs, &rulings, memory, NULL))
        criteria.rulings = NULL;
    const Comparison *comparison = compare(job, pair, &criteria);
    job_release(job, memory);
    return comparison;
}

const Comparison *pairing_compare(Job *job, const Plan *reference, const Pairing *pair, GError **error) {
    Criteria criteria = pairing_criteria(job, reference, pair);
    const Comparison *first = compare(job, pair, &criteria);
    if (!job->problem.graph || criteria.wants_other || !uses_own_judge(pair->tolerance) ||
        first->mismatches + first->unjudged == 0)
        return first;
    return compare_on_appeal(job, reference, pair, criteria, first->special_disagreements + first->unjudged > 0, error);
}

const Comparison *pairing_diagnose(const Job *job, const Plan *reference, const Pairing *pair,
                                   const Comparison *comparison) {
    if (comparison->passed || !comparison->mismatches)
        return comparison;
    Criteria criteria = pairing_criteria(job, reference, pair);
    Comparison *told = arena_copy(job->arena, comparison, sizeof *told);
    told->kind = diagnose(job->arena, pair->got, pair->want, &criteria);
    return told;
}

bool pairing_conclude(Job *job, int index, const Comparison *comparison, const char *wanted_as, GError **error) {
    job->result.outputs[index].comparison = comparison;
    return comparison->passed || fail(error, STATUS_FAILED, "%s is not %s: %s", job->problem.outputs[index].name,
                                      wanted_as, comparison_text(job->arena, comparison));
}

/* Such a judge counts only what it could not settle. */
bool judge_as_a_whole(Job *job, const Plan *reference, const Tensor *got, GError **error) {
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
            passed = pairing_conclude(job, i, one, "shown to be right", error);
    }
    return passed;
}
