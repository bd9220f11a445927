#include "harness/actions.h"

#include "harness/external/delivery.h"
#include "harness/external/dump.h"
#include "harness/judge/verify.h"
#include "harness/save.h"
#include "harness/timing/roofline.h"
#include "harness/timing/sampler.h"
#include "harness/timing/statistics.h"
#include "ops/op.h"

#include <string.h>

bool action_describe(Job *job G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    return true;
}

static Plan *own_plan(Job *job, GError **error) {
    PlanOptions options = job->settings->plan;
    if (job->settings->bundle && !options.solution)
        options.solution = "reference";
    Plan *plan = job_plan(job, &options, error);
    job->result.solution = plan ? plan->solution->name : NULL;
    return plan;
}

static bool time_own_kernel(Job *job, Plan *plan, CallStyle style, Delivery *delivery, GError **error) {
    if (!job_load_inputs(job, plan, error) || !job_allocate_outputs(job, plan, error))
        return false;
    Plan *rival = job->settings->rival ? job_plan_rival(job, plan, NULL, error) : NULL;
    if (job->settings->rival && !(rival && job_allocate_workspace(job, rival, error)))
        return false;
    delivery->timing = style == CALL_TIMED ? time_repeatedly(job, plan, rival, error) : time_once(plan, error);
    /* The two share their outputs, and the rival wrote last. */
    if (!delivery->timing || (rival && !plan_execute(plan, error)))
        return false;
    delivery->outputs = plan->outputs;
    return true;
}

/* These get no other data: the kernel checker holds them to that. */
static bool call_own_kernel(Job *job, CallStyle style, Reference *reference, Delivery *delivery, GError **error) {
    Plan *plan = own_plan(job, error);
    if (!plan)
        return false;
    if (!(style == CALL_GUARDED ? trial_arm(job, plan, error) && trial_call(job, plan, delivery, error)
                                : time_own_kernel(job, plan, style, delivery, error))) {
        verify_for_the_record(job, reference, delivery);
        return false;
    }
    job->result.hazards = op_hazards(&job->problem, plan, &job->result.hazard_count);
    return verify_case(job, reference, delivery, error);
}

/* Gets outputs from wherever the settings say: opsrun's kernels, the user's, or files. With a `reference`, they are
 * held against it and against the case's expectations. */
static bool obtain(Job *job, CallStyle style, Reference *reference, Delivery *delivery, GError **error) {
    *delivery = (Delivery){0};
    if (delivery_is_wanted(job->settings))
        return delivery_fetch(job, style, reference, delivery, error);
    if (!job->settings->got)
        return call_own_kernel(job, style, reference, delivery, error);
    job->result.solution = "got";
    delivery->outputs = job_reserve_tensors(job, error) ? dump_read(job, error) : NULL;
    return delivery->outputs && verify_case(job, reference, delivery, error);
}

/* For a bundle, or for the reference that an expectation is judged by. */
static bool needs_inputs_again(const Job *job) {
    for (int i = 0; i < job->problem.output_count; i++)
        if (job->expectations[i].node)
            return true;
    return job->settings->bundle;
}

bool action_run(Job *job, GError **error) {
    Delivery delivery;
    if (!save_check(job, error) || !obtain(job, CALL_ONCE, NULL, &delivery, error))
        return false;
    job->result.timing = delivery.timing;
    /* The system's copy of the output files then takes the inputs' place, and needs no fresh memory. */
    if (!needs_inputs_again(job))
        job_unload_inputs(job);
    return save_results(job, delivery.outputs, error) && verify_expectations(job, NULL, &delivery, error);
}

static bool judge_rivalry(Job *job, const Timing *timing, GError **error) {
    const Settings *settings = job->settings;
    Ratio ratio = ratio_of_pairs(timing->samples, timing->rival_samples, timing->sample_count);
    Verdict verdict = gate_verdict(&settings->gate, ratio);
    Versus versus = {settings->rival, verdict_names[verdict],
                     summarise(timing->rival_samples, timing->sample_count).median, ratio};
    job->result.versus = arena_copy(job->arena, &versus, sizeof versus);
    return !gate_fails(&settings->gate, verdict) ||
           fail(error, STATUS_FAILED,
                "the verdict against %s is '%s', which --fail-on lists: it takes %.3f times as long (%.3f to %.3f)",
                settings->rival, versus.verdict, ratio.value, ratio.interval[0], ratio.interval[1]);
}

bool action_bench(Job *job, GError **error) {
    bool checked = delivery_is_wanted(job->settings);
    Reference *reference = checked ? reference_new(job, error) : NULL;
    Delivery delivery;
    if ((checked && !reference) || !obtain(job, CALL_TIMED, reference, &delivery, error) ||
        (!checked && !verify_expectations(job, NULL, &delivery, error)))
        return false;
    Timing *timing = arena_copy(job->arena, delivery.timing, sizeof *timing);
    if (job->settings->limits)
        roofline_apply(job->settings->limits, job->problem.compute, timing);
    job->result.timing = timing;
    return !timing->rival_samples || judge_rivalry(job, timing, error);
}

bool action_check(Job *job, GError **error) {
    Reference *reference = reference_new(job, error);
    if (!reference)
        return false;
    Delivery delivery;
    if (obtain(job, CALL_GUARDED, reference, &delivery, error))
        return true;
    if (error_status(*error) != STATUS_FAILED)
        return false;
    g_autofree char *id = g_shell_quote(job->spec->id);
    job->result.reproduce = arena_printf(job->arena, "%s --filter=%s", job->settings->command_line, id);
    g_autoptr(GError) trouble = NULL;
    const Tensor *goldens = reference_outputs(reference, &trouble);
    bool saved = goldens && save_failure(job, delivery.outputs, goldens, &trouble);
    if (!saved && !strstr((*error)->message, trouble->message)) {
        g_prefix_error(&trouble, "%s; also, ", (*error)->message);
        g_clear_error(error);
        *error = g_steal_pointer(&trouble);
    }
    return false;
}
