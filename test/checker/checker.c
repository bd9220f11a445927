/* The kernel checker: `checker CASES` holds every solution that applies to a case, on every instruction set this
 * machine has, against the reference. Outputs and workspace are poisoned and fenced, inputs must stay unchanged, and
 * neither the thread count nor a second call may change a bit. */
#include "harness/judge/judge.h"
#include "harness/judge/trial.h"
#include "ops/op.h"

#include <stdio.h>
#include <string.h>

static long trials;

typedef struct {
    Job *job;
    const Plan *reference;
} Checker;

static bool execute_guarded(const Checker *checker, Plan *plan, int calls, GError **error) {
    bool ran = trial_arm(checker->job, plan, error);
    for (int call = 0; ran && call < calls; call++)
        ran = plan_execute(plan, error);
    trials++;
    return ran && trial_inspect(checker->job, plan, error);
}

static bool same_bits(const Plan *first, const Plan *second, GError **error) {
    for (int i = 0; i < first->problem->output_count; i++) {
        const Tensor *output = &first->outputs[i];
        if (output->dtype != second->outputs[i].dtype ||
            memcmp(output->data, second->outputs[i].data, tensor_bytes(output)) != 0)
            return fail(error, STATUS_FAILED, "%s changes with the thread count or on a second call",
                        first->problem->outputs[i].name);
    }
    return true;
}

static bool check_solution(const Checker *checker, PlanOptions options, GError **error) {
    options.threads = 1;
    Plan *serial = plan_create(&checker->job->problem, &options, NULL);
    if (!serial)
        return true; /* It does not apply to this case. */
    options.threads = 3;
    Plan *threaded = plan_create(&checker->job->problem, &options, error);
    bool passed = threaded && execute_guarded(checker, serial, 1, error) &&
                  judge_outputs(checker->job, checker->reference, serial->outputs, error) &&
                  execute_guarded(checker, threaded, 2, error) && same_bits(serial, threaded, error);
    if (!passed)
        g_prefix_error(error, "solution %s on %s: ", options.solution, isa_names[options.isa]);
    return passed;
}

static bool check_case(Job *job, GError **error) {
    const Plan *reference = judge_run_reference(job, error);
    if (!reference)
        return false;
    const OpDef *op = job->problem.op;
    for (int i = 0; i < op_solution_count(op) - 1; i++)
        for (Isa isa = ISA_BASELINE; isa <= isa_of_host(); isa++)
            if (!check_solution(&(Checker){job, reference},
                                (PlanOptions){.isa = isa, .solution = op->solutions[i]->name}, error))
                return false;
    return true;
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    Settings settings = settings_default();
    g_autoptr(GError) error = NULL;
    g_autoptr(Suite) suite = suite_load((const char *const *)argv + 1, &settings, &error);
    if (!suite) {
        fprintf(stderr, "%s\n", error->message);
        return 2;
    }
    guint failures = 0;
    for (guint i = 0; i < suite->cases->len; i++) {
        g_autoptr(Job) job = job_perform(suite, suite->cases->pdata[i], &settings, check_case);
        if (job->result.status != STATUS_OK) {
            printf("%s: %s\n", job->result.id, job->result.error);
            failures++;
        }
    }
    printf("%u cases, %ld trials, %u wrong\n", suite->cases->len, trials, failures);
    return failures > 0 || trials == 0;
}
