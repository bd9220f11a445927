#include "harness/judge/trial.h"

#include <string.h>

enum { FENCE_BYTES = 4096 };

/* Repeated, these two bytes are a NaN of 16, 32 or 64 bits. */
static const unsigned char poison[2] = {0xfd, 0x7f};

static void fill_with_poison(unsigned char *start, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        start[i] = poison[i % 2];
}

/* `from` counts bytes from the start of a buffer, or of its first fence. */
static bool holds_poison(const unsigned char *start, size_t from, size_t bytes) {
    for (size_t i = from; i < from + bytes; i++)
        if (start[i] != poison[i % 2])
            return false;
    return true;
}

static bool allocate_fenced(Job *job, void **data, size_t bytes, GError **error) {
    unsigned char *block = job_allocate(job, bytes + 2 * (size_t)FENCE_BYTES, error);
    if (!block)
        return false;
    fill_with_poison(block, bytes + 2 * (size_t)FENCE_BYTES);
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

bool trial_arm(Job *job, Plan *plan, GError **error) {
    for (int i = 0; i < job->problem.input_count; i++)
        if (!arm_input(job, plan, i, error))
            return false;
    for (int i = 0; i < job->problem.output_count; i++)
        if (!allocate_fenced(job, &plan->outputs[i].data, job_output_bytes(plan, i), error))
            return false;
    job_start_threads(job);
    return allocate_fenced(job, &plan->workspace, plan->workspace_bytes, error);
}

void trial_poison(const Plan *plan) {
    fill_with_poison(plan->workspace, plan->workspace_bytes);
    for (int i = 0; i < plan->problem->output_count; i++)
        fill_with_poison(plan->outputs[i].data, job_output_bytes(plan, i));
}

static bool fences_stand(const char *name, const unsigned char *data, size_t bytes, GError **error) {
    bool before = holds_poison(data - FENCE_BYTES, 0, FENCE_BYTES);
    return (before && holds_poison(data, bytes, FENCE_BYTES)) ||
           fail(error, STATUS_FAILED, "the kernel wrote %s of %s, which has %zu bytes",
                before ? "past the end" : "before the start", name, bytes);
}

bool trial_inspect(const Job *job, const Plan *plan, GError **error) {
    const Problem *problem = &job->problem;
    for (int i = 0; i < problem->output_count; i++)
        if (!fences_stand(problem->outputs[i].name, plan->outputs[i].data, job_output_bytes(plan, i), error))
            return false;
    for (int i = 0; i < problem->input_count; i++) {
        const JobInput *input = &job->inputs[i];
        size_t bytes = tensor_bytes(&input->storage);
        if (!fences_stand(problem->inputs[i].name, input->fenced_copy, bytes, error))
            return false;
        if (memcmp(input->fenced_copy, input->storage.data, bytes) != 0)
            return fail(error, STATUS_FAILED, "the kernel changed its input %s", problem->inputs[i].name);
    }
    return fences_stand("the workspace", plan->workspace, plan->workspace_bytes, error);
}

bool trial_is_unwritten(const Tensor *tensor, int64_t index) {
    size_t size = (size_t)dtype_size(tensor->dtype);
    return holds_poison(tensor->data, (size_t)index * size, size);
}
