#include "harness/actions.h"

#include "harness/external/delivery.h"
#include "harness/judge/judge.h"
#include "harness/judge/trial.h"
#include "harness/save.h"
#include "harness/timing/sampler.h"
#include "ops/op.h"

bool action_describe(Job *job G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    return true;
}

typedef enum { CALL_ONCE, CALL_GUARDED, CALL_TIMED } CallStyle;

static bool call_own_kernel(Job *job, CallStyle style, Delivery *delivery, GError **error) {
    PlanOptions options = job->settings->plan;
    if (job->settings->bundle && !options.solution)
        options.solution = "reference";
    Plan *plan = job_plan(job, &options, error);
    if (!plan || !(style == CALL_GUARDED ? trial_arm(job, plan, error)
                                         : job_load_inputs(job, plan, error) && job_allocate_outputs(job, plan, error)))
        return false;
    job->result.solution = plan->solution->name;
    delivery->timing =
        style == CALL_TIMED ? time_repeatedly(plan, job->settings->seconds, error) : time_once(plan, error);
    if (!delivery->timing)
        return false;
    delivery->outputs = plan->outputs;
    job->result.hazards = op_hazards(&job->problem, plan, &job->result.hazard_count);
    return style != CALL_GUARDED || trial_inspect(job, plan, error);
}

/* A single case's files may also lie in the folder itself. */
static const char *got_folder(const Job *job) {
    const char *own = arena_adopt(job->arena, g_build_filename(job->settings->got, job->spec->folder, NULL));
    return job->suite->cases->len == 1 && !g_file_test(own, G_FILE_TEST_IS_DIR) ? job->settings->got : own;
}

/* Gets outputs from wherever the settings say: opsrun's kernels, the user's, or files. */
static bool obtain(Job *job, CallStyle style, Delivery *delivery, GError **error) {
    *delivery = (Delivery){0};
    bool obtained;
    if (job->settings->got) {
        job->result.solution = "got";
        delivery->outputs = job_reserve_tensors(job, error) ? delivery_read_outputs(job, got_folder(job), error) : NULL;
        obtained = delivery->outputs != NULL;
    } else if (delivery_is_wanted(job->settings)) {
        obtained = delivery_fetch(job, style == CALL_TIMED, delivery, error);
    } else {
        obtained = call_own_kernel(job, style, delivery, error);
    }
    for (int i = 0; delivery->outputs && i < job->problem.output_count; i++)
        job->result.outputs[i].dtype = delivery->outputs[i].dtype;
    return obtained;
}

bool action_run(Job *job, GError **error) {
    Delivery delivery;
    if (!save_check(job, error) || !obtain(job, CALL_ONCE, &delivery, error))
        return false;
    job->result.timing = delivery.timing;
    return save_results(job, delivery.outputs, error) && judge_expectations(job, delivery.outputs, error);
}

bool action_bench(Job *job, GError **error) {
    bool checked = delivery_is_wanted(job->settings);
    const Plan *reference = checked ? judge_run_reference(job, error) : NULL;
    Delivery delivery;
    if ((checked && !reference) || !obtain(job, CALL_TIMED, &delivery, error) ||
        (delivery.before_timing && !judge_outputs(job, reference, delivery.before_timing, error)))
        return false;
    if (checked && !judge_outputs(job, reference, delivery.outputs, error)) {
        g_prefix_error(error, "%s", delivery.before_timing ? "right at first, but after timing, " : "");
        return false;
    }
    job->result.timing = delivery.timing;
    return true;
}

bool action_check(Job *job, GError **error) {
    const Plan *reference = judge_run_reference(job, error);
    if (!reference)
        return false;
    Delivery delivery;
    if (obtain(job, CALL_GUARDED, &delivery, error) && judge_outputs(job, reference, delivery.outputs, error))
        return true;
    if (error_status(*error) != STATUS_FAILED)
        return false;
    g_autofree char *id = g_shell_quote(job->spec->id);
    job->result.reproduce = arena_printf(job->arena, "%s --filter=%s", job->settings->command_line, id);
    /* Files that --got named are the user's, and may be the very ones this would write. */
    g_autoptr(GError) trouble = NULL;
    if (!save_failure(job, job->settings->got ? NULL : delivery.outputs, reference->outputs, &trouble)) {
        g_prefix_error(&trouble, "%s; also, ", (*error)->message);
        g_clear_error(error);
        *error = g_steal_pointer(&trouble);
    }
    return false;
}
