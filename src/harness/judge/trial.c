#include "harness/judge/trial.h"

#include "harness/judge/fence.h"
#include "harness/judge/poison.h"
#include "harness/timing/sampler.h"

#include <string.h>

static int buffer_count(const Job *job) {
    return job->problem.output_count + job->problem.input_count + 1;
}

/* The outputs, the inputs, and then the workspace. */
static FencedBuffer buffer_at(const Job *job, const Plan *plan, int position) {
    const Problem *problem = &job->problem;
    int input = position - problem->output_count;
    if (input < 0)
        return (FencedBuffer){BUFFER_OUTPUT, position, problem->outputs[position].name, plan->outputs[position].data,
                              job_output_bytes(plan, position)};
    if (input < problem->input_count)
        return (FencedBuffer){BUFFER_INPUT, input, problem->inputs[input].name, job->inputs[input].fenced_copy,
                              tensor_bytes(&job->inputs[input].storage)};
    return (FencedBuffer){BUFFER_WORKSPACE, 0, "the workspace", plan->workspace, plan->workspace_bytes};
}

/* They are FENCE_NAN at all times but during a trial's second call. */
static void raise_fences(const Job *job, const Plan *plan, FenceKind kind) {
    for (int i = 0; i < buffer_count(job); i++) {
        FencedBuffer buffer = buffer_at(job, plan, i);
        fence_raise(&buffer, kind);
    }
}

static bool allocate_fenced(Job *job, void **data, size_t bytes, GError **error) {
    unsigned char *block = job_allocate(job, bytes + 2 * (size_t)FENCE_BYTES, error);
    if (!block)
        return false;
    *data = block + FENCE_BYTES;
    poison_fill(&poison_nan, *data, bytes);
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
    if (!allocate_fenced(job, &plan->workspace, plan->workspace_bytes, error))
        return false;
    raise_fences(job, plan, FENCE_NAN);
    return true;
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

static bool inspect_input(Job *job, const Plan *plan, int index, GError **error) {
    const JobInput *input = &job->inputs[index];
    const char *name = job->problem.inputs[index].name;
    Tensor fenced = input->storage, dense;
    fenced.data = input->fenced_copy;
    bool packed = plan->inputs[index].data != source_window(&input->source, &fenced).data;
    if (packed && !job_dense_input(job, index, &dense, error))
        return false;
    return (memcmp(fenced.data, input->storage.data, tensor_bytes(&fenced)) == 0 &&
            (!packed || memcmp(plan->inputs[index].data, dense.data, tensor_bytes(&dense)) == 0)) ||
           fail(error, STATUS_FAILED, "the kernel changed its input %s", name);
}

static bool inspect(Job *job, const Plan *plan, FenceKind fences, GError **error) {
    for (int i = 0; i < buffer_count(job); i++) {
        FencedBuffer buffer = buffer_at(job, plan, i);
        if (!fence_stands(&buffer, fences, error) ||
            (buffer.role == BUFFER_INPUT && !inspect_input(job, plan, buffer.index, error)))
            return false;
    }
    return true;
}

bool trial_inspect(Job *job, const Plan *plan, GError **error) {
    return inspect(job, plan, FENCE_NAN, error);
}

/* Its sign changes with the data, since a running maximum forgives one sign and a running minimum the other. */
static Poison second_poison(const Job *job, int index) {
    return poison_number(job->problem.outputs[index].dtype, job->variation ? 1 : -1);
}

/* An end of the data's dtype, which no data can beat. Read as a wider type of its kind, it is still far out. */
static Poison workspace_poison(const Job *job) {
    const Problem *problem = &job->problem;
    DType part = dtype_traits((problem->input_count ? problem->inputs : problem->outputs)->dtype)->component;
    _Alignas(double) Poison poison;
    for (int i = 0; i < (int)sizeof poison / dtype_size(part); i++)
        dtype_store(part, poison.bytes, i, job->variation ? dtype_traits(part)->lowest : dtype_traits(part)->highest);
    return poison;
}

/* A comparison passes over a NaN, so this time whatever the kernel must not read is a number. */
static bool call_again(Job *job, const Plan *plan, GError **error) {
    for (int i = 0; i < job->problem.output_count; i++) {
        Poison poison = second_poison(job, i);
        poison_fill(&poison, plan->outputs[i].data, job_output_bytes(plan, i));
    }
    Poison poison = workspace_poison(job);
    poison_fill(&poison, plan->workspace, plan->workspace_bytes);
    FenceKind fences = job->variation ? FENCE_LOW : FENCE_HIGH;
    raise_fences(job, plan, fences);
    bool passed = plan_execute(plan, error) && inspect(job, plan, fences, error);
    raise_fences(job, plan, FENCE_NAN);
    return passed;
}

static bool compare_calls(Job *job, const Plan *plan, Delivery *delivery, GError **error) {
    const Problem *problem = &job->problem;
    for (int i = 0; i < problem->output_count; i++) {
        const Tensor *first = &delivery->outputs[i], *second = &plan->outputs[i];
        if (first->dtype == second->dtype && memcmp(first->data, second->data, tensor_bytes(first)) == 0)
            continue;
        delivery->repeated = plan->outputs;
        bool rounded = dtype_in(first->dtype, DTYPES_INEXACT) || dtype_in(problem->compute, DTYPES_INEXACT);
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
    }
    delivery->outputs = job->kept_outputs;
    return trial_inspect(job, plan, error) && call_again(job, plan, error) && compare_calls(job, plan, delivery, error);
}
