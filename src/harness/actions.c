#include "harness/actions.h"

#include "harness/save.h"
#include "harness/timing/sampler.h"

bool action_describe(Job *job G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    return true;
}

static Plan *ready_plan(Job *job, GError **error) {
    Plan *plan = job_plan(job, &job->settings->plan, error);
    return plan && job_load_inputs(job, plan, error) && job_allocate_outputs(job, plan, error) ? plan : NULL;
}

static bool record_timing(Job *job, const Plan *plan, const Timing *timing) {
    job->result.solution = plan->solution->name;
    job->result.timing = timing;
    if (timing)
        job_record_execution(job, plan);
    return timing != NULL;
}

bool action_run(Job *job, GError **error) {
    Plan *plan = save_check(job, error) ? ready_plan(job, error) : NULL;
    return plan && record_timing(job, plan, time_once(plan, error)) && save_outputs(job, plan, error);
}

bool action_bench(Job *job, GError **error) {
    Plan *plan = ready_plan(job, error);
    return plan && record_timing(job, plan, time_repeatedly(plan, job->settings->seconds, error));
}
