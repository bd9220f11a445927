#include "harness/judge/trial.h"

#include "harness/judge/poison.h"
#include "harness/timing/sampler.h"

#include <string.h>

enum { FENCE_BYTES = 4096 };

static bool allocate_fenced(Job *job, void **data, size_t bytes, GError **error) {
    unsigned char *block = job_allocate(job, bytes + 2 * (size_t)FENCE_BYTES, error);
    if (!block)
        return false;
    poison_fill(&poison_nan, block, bytes + 2 * (size_t)FENCE_BYTES);
    *data = block + FENCE_BYTES;
    return true;
}

static bool arm_input(Job *job, Plan *plan, int index, GError **error) {
    JobInput *input = &job->inputs[index];
    Tensor window, copy = input->storage;
    size_t bytes = tensor_bytes(&copy);
    if (!input->fenced_copy) {
        if (!job_reserve(job, bytes, error) || !job_load_input(job, index, &window, error) ||
            !allocate_fenced(job, &input->fenced_copy, bytes, error))
            return false;
        memcpy(input->fenced_copy, input->storage.data, bytes);
    }
    copy.data = input->fenced_copy;
    plan_set_input(plan, index, source_window(&input->source, &copy).data);
    return true;
}

static bool allocate_kept_outputs(Job *job, const Plan *plan, GError **error) {
    Tensor *kept = ARENA_NEW(job->arena, Tensor, job->problem.output_count);
    for (int i = 0; i < job->problem.output_count; i++) {
        size_t bytes = job_output_bytes(plan, i);
        kept[i].data = job_reserve(job, bytes, error) ? job_allocate(job, bytes, error) : NULL;
        if (!kept[i].data)
            return false;
    }
    job->kept_outputs = kept;
    return true;
}

bool trial_arm_workspace(Job *job, Plan *plan, GError **error) {
    return allocate_fenced(job, &plan->workspace, plan->workspace_bytes, error);
}

bool trial_arm(Job *job, Plan *plan, GError **error) {
    if (!job->kept_outputs && !allocate_kept_outputs(job, plan, error))
        return false;
    for (int i = 0; i < job->problem.input_count; i++)
        if (!arm_input(job, plan, i, error))
            return false;
    for (int i = 0; i < job->problem.output_count; i++)
        if (!allocate_fenced(job, &plan->outputs[i].data, job_output_bytes(plan, i), error))
            return false;
    job_start_threads(job);
    return trial_arm_workspace(job, plan, error);
}

static bool fences_stand(const char *name, const char *data, size_t bytes, GError **error) {
    bool before = poison_remains(&poison_nan, data - FENCE_BYTES, 0, FENCE_BYTES);
    return (before && poison_remains(&poison_nan, data, bytes, FENCE_BYTES)) ||
           fail(error, STATUS_FAILED, "the kernel wrote %s of %s, which has %zu bytes",
                before ? "past the end" : "before the start", name, bytes);
}

static bool inspect_input(Job *job, const Plan *plan, int index, GError **error) {
    const JobInput *input = &job->inputs[index];
    const char *name = job->problem.inputs[index].name;
    Tensor fenced = input->storage, dense;
    fenced.data = input->fenced_copy;
    bool packed = plan->inputs[index].data != source_window(&input->source, &fenced).data;
    if (!fences_stand(name, fenced.data, tensor_bytes(&fenced), error) ||
        (packed && !job_dense_input(job, index, &dense, error)))
        return false;
    return (memcmp(fenced.data, input->storage.data, tensor_bytes(&fenced)) == 0 &&
            (!packed || memcmp(plan->inputs[index].data, dense.data, tensor_bytes(&dense)) == 0)) ||
           fail(error, STATUS_FAILED, "the kernel changed its input %s", name);
}

bool trial_inspect(Job *job, const Plan *plan, GError **error) {
    const Problem *problem = &job->problem;
    for (int i = 0; i < problem->output_count; i++)
        if (!fences_stand(problem->outputs[i].name, plan->outputs[i].data, job_output_bytes(plan, i), error))
            return false;
    for (int i = 0; i < problem->input_count; i++)
        if (!inspect_input(job, plan, i, error))
            return false;
    return fences_stand("the workspace", plan->workspace, plan->workspace_bytes, error);
}

/* Its sign changes with the data, since a running maximum forgives one sign and a running minimum the other. */
static Poison second_poison(const Job *job, int index) {
    return poison_number(job->problem.outputs[index].dtype, job->variation ? 1 : -1);
}

static bool compare_calls(Job *job, const Plan *plan, Delivery *delivery, GError **error) {
    const Problem *problem = &job->problem;
    for (int i = 0; i < problem->output_count; i++) {
        const Tensor *first = &delivery->outputs[i], *second = &plan->outputs[i];
        if (first->dtype == second->dtype && memcmp(first->data, second->data, tensor_bytes(first)) == 0)
            continue;
        delivery->repeated = plan->outputs;
        bool rounded =
            dtype_in(first->dtype, DTYPES_INEXACT) || (!problem->exact && dtype_in(problem->compute, DTYPES_INEXACT));
        OutputTwice output = {problem->outputs[i].name, first, second, second_poison(job, i), rounded};
        if (!poison_check(job->arena, &output, error))
            return false;
    }
    return true;
}

bool trial_call(Job *job, const Plan *plan, Delivery *delivery, GError **error) {
    poison_fill(&poison_nan, plan->workspace, plan->workspace_bytes);
    for (int i = 0; i < job->problem.output_count; i++)
        poison_fill(&poison_nan, plan->outputs[i].data, job_output_bytes(plan, i));
    *delivery = (Delivery){.timing = time_once(plan, error)};
    if (!delivery->timing)
        return false;
    for (int i = 0; i < job->problem.output_count; i++) {
        void *kept = memcpy(job->kept_outputs[i].data, plan->outputs[i].data, job_output_bytes(plan, i));
        job->kept_outputs[i] = plan->outputs[i];
        job->kept_outputs[i].data = kept;
        Poison poison = second_poison(job, i);
        poison_fill(&poison, plan->outputs[i].data, job_output_bytes(plan, i));
    }
    delivery->outputs = job->kept_outputs;
    return trial_inspect(job, plan, error) && plan_execute(plan, error) && trial_inspect(job, plan, error) &&
           compare_calls(job, plan, delivery, error);
}
