#include "harness/judge/pairing.h"

#include "ops/op.h"

#include <math.h>
#include <stdatomic.h>

bool uses_own_judge(Tolerance tolerance) {
    return tolerance.rule <= RULE_STRICT && !tolerance.atol.given;
}

bool is_judged_as_a_whole(const Job *job, Tolerance tolerance) {
    return job->problem.op->judge && uses_own_judge(tolerance) && !tolerance.rtol.given;
}

Criteria pairing_criteria(const Job *job, const Reference *reference, const Pairing *pair) {
    const Problem *problem = &job->problem;
    const Operand *output = &problem->outputs[pair->index];
    DType want = (pair->expected ? pair->expected : &reference_plan(reference)->outputs[pair->index])->dtype;
    Tolerance tolerance = pair->tolerance;
    if (output->exact && uses_own_judge(tolerance) && !tolerance.rtol.given && dtype_holds(pair->got->dtype, want))
        tolerance.rule = output->either_zero || pair->either_zero ? RULE_EXACT : RULE_BINARY_EQUAL;
    return (Criteria){.tolerance = tolerance,
                      .want = want,
                      .isa = job->settings->plan.isa,
                      .threads = job->settings->plan.threads,
                      .has_reference = reference != NULL,
                      .leeways = reference ? output->leeways : (LeewayTraits){0},
                      .compute = output->exact || problem->graph ? DTYPE_NONE : problem->compute,
                      .leeway_suffices = problem->graph && !pair->expected && pair->got->dtype == output->dtype,
                      .wants_other = pair->expected != NULL};
}

/* One look at a pair. */
typedef struct {
    const Pairing *pair;
    Comparator *comparator;
    Weakness *weakness;
    bool is_glance;     /* its leeways may be too small, so it ends at the first miss */
    atomic_bool failed; /* for that reason */
} Look;

static const void *element_of(const Tensor *tensor, int64_t index) {
    return (const char *)tensor->data + index * dtype_size(tensor->dtype);
}

static bool view(void *context, int worker, const GoldenRun *run) {
    Look *look = context;
    GoldenRun want = *run;
    if (look->pair->expected)
        want.values = element_of(look->pair->expected, run->first);
    if (!comparator_feed(look->comparator, worker, element_of(look->pair->got, run->first), &want) && look->is_glance)
        look->failed = true;
    if (look->weakness)
        weakness_feed(look->weakness, worker, run);
    return !look->failed;
}

static Look look_at(const Job *job, const Reference *reference, const Pairing *pair) {
    Criteria criteria = pairing_criteria(job, reference, pair);
    return (Look){pair, comparator_new(job->arena, pair->got, &criteria), .weakness = pair->weakness};
}

/* Replaces the look and its comparison. */
static bool appeal(Job *job, Reference *reference, Look *look, Comparison **comparison, GError **error) {
    const Pairing *pair = look->pair;
    Look second = look_at(job, reference, pair);
    second.weakness = NULL;
    bool heard = false, not_finite = (*comparison)->special_disagreements + (*comparison)->unjudged > 0;
    bool ran =
        reference_show_appeal(reference, pair->index, pair->got, not_finite, (Viewer){view, &second}, &heard, error);
    comparator_free((heard ? look : &second)->comparator);
    if (heard) {
        *look = second;
        *comparison = comparator_finish(second.comparator);
    }
    return ran;
}

static double value_at(const void *tensor, int64_t index) {
    return (double)creall(tensor_get(tensor, index));
}

static const Comparison *settle(Job *job, Reference *reference, Look *look, GError **error) {
    const Pairing *pair = look->pair;
    Comparison *comparison = comparator_finish(look->comparator);
    if (job->problem.graph && !pair->expected && uses_own_judge(pair->tolerance) &&
        comparison->mismatches + comparison->unjudged > 0 && !appeal(job, reference, look, &comparison, error))
        return NULL;
    if (pairing_criteria(job, reference, pair).tolerance.rule != pair->tolerance.rule)
        comparison->rule = "exact";
    if (comparison->passed || !comparison->mismatches)
        return comparison;
    const Tensor *goldens = pair->expected ? NULL : reference_outputs(reference, error);
    if (!pair->expected && !goldens)
        return NULL;
    comparison->kind =
        comparator_diagnose(look->comparator, value_at, goldens ? &goldens[pair->index] : pair->expected);
    return comparison;
}

/* Most right results pass at a glance. Otherwise the looks that have a viewer start again. */
static bool passes_at_a_glance(const Job *job, Reference *reference, const Viewer *viewers) {
    const Viewer *end = viewers + job->problem.output_count;
    for (const Viewer *viewer = viewers; viewer < end; viewer++) {
        Look *look = viewer->context;
        if (look)
            look->is_glance = uses_own_judge(look->pair->tolerance);
    }
    bool passed = reference_glance(reference, viewers);
    for (const Viewer *viewer = viewers; viewer < end; viewer++)
        passed &= !viewer->context || !((Look *)viewer->context)->failed;
    for (const Viewer *viewer = viewers; !passed && viewer < end; viewer++) {
        Look *look = viewer->context;
        if (!look)
            continue;
        comparator_free(look->comparator);
        *look = look_at(job, reference, look->pair);
        if (look->weakness)
            weakness_restart(look->weakness);
    }
    return passed;
}

bool pairings_compare(Job *job, Reference *reference, Pairing *pairs, int count, GError **error) {
    Look *looks = ARENA_NEW(job->arena, Look, count);
    Viewer *viewers = ARENA_NEW(job->arena, Viewer, job->problem.output_count);
    bool needs_reference = false;
    for (int i = 0; i < count; i++) {
        const Tensor *expected = pairs[i].expected;
        looks[i] = look_at(job, reference, &pairs[i]);
        if (!expected || (reference && uses_own_judge(pairs[i].tolerance))) {
            viewers[pairs[i].index] = (Viewer){view, &looks[i]};
            needs_reference = true;
        } else {
            show_in_pieces(&(GoldenRun){.count = tensor_count(expected), .values = expected->data}, expected->dtype,
                           (Viewer){view, &looks[i]}, job->settings->plan.threads);
        }
    }
    bool compared =
        !needs_reference || passes_at_a_glance(job, reference, viewers) || reference_show(reference, viewers, error);
    for (int i = 0; i < count; i++) {
        pairs[i].comparison = compared ? settle(job, reference, &looks[i], error) : NULL;
        compared = pairs[i].comparison != NULL;
        comparator_free(looks[i].comparator);
    }
    return compared;
}

bool pairing_conclude(Job *job, int index, const Comparison *comparison, const char *wanted_as, GError **error) {
    job->result.outputs[index].comparison = comparison;
    return comparison->passed || fail(error, STATUS_FAILED, "%s is not %s: %s", job->problem.outputs[index].name,
                                      wanted_as, comparison_text(job->arena, comparison));
}

/* Such a judge counts only what it could not settle. */
bool judge_as_a_whole(Job *job, const Reference *reference, const Tensor *got, GError **error) {
    Comparison *counts = ARENA_NEW(job->arena, Comparison, job->problem.output_count);
    bool passed = job->problem.op->judge(reference_plan(reference), got, counts, error);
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
