#include "harness/judge/verify.h"

#include "harness/judge/expectations.h"
#include "harness/judge/judge.h"
#include "harness/judge/misses.h"

#include <inttypes.h>

static bool check_bools(Arena *arena, const char *name, const Tensor *tensor, GError **error) {
    const unsigned char *bytes = tensor->data;
    int64_t count = tensor->dtype == DTYPE_BOOL ? tensor_count(tensor) : 0, first[MAX_RANK];
    unsigned char bits = 0;
#pragma omp simd reduction(| : bits)
    for (int64_t i = 0; i < count; i++)
        bits |= bytes[i];
    Misses misses = {0};
    for (int64_t i = 0; bits > 1 && i < count; i++)
        if (bytes[i] > 1)
            misses_add(&misses, tensor, &(Miss){.index = i});
    if (!misses.count)
        return true;
    tensor_position(tensor, misses.first.index, first);
    return fail(error, STATUS_FAILED,
                "%" PRId64 " of %" PRId64 " elements of %s are no bools, %s; first at %s: the byte %d, not 0 or 1",
                misses.count, count, name, misses_where(arena, &misses, tensor),
                extents_text(arena, tensor->rank, first), bytes[misses.first.index]);
}

static bool verify_outputs(Job *job, Reference *reference, const Tensor *outputs, GError **error) {
    bool sound = true;
    for (int i = 0; i < job->problem.output_count; i++) {
        job->result.outputs[i].dtype = outputs[i].dtype;
        job->result.outputs[i].shape = shape_from_extents(outputs[i].rank, outputs[i].shape);
        sound = sound && check_bools(job->arena, job->problem.outputs[i].name, &outputs[i], error);
    }
    g_autoptr(GError) lesser = NULL;
    return (!reference || judge_outputs(job, reference, outputs, sound ? error : &lesser)) && sound;
}

static bool blame_second_call(Delivery *delivery, GError **error) {
    delivery->outputs = delivery->repeated;
    g_prefix_error(error, "on a second call, ");
    return false;
}

bool verify_delivery(Job *job, Reference *reference, Delivery *delivery, GError **error) {
    return verify_outputs(job, reference, delivery->outputs, error) &&
           (!delivery->repeated || verify_outputs(job, reference, delivery->repeated, error) ||
            blame_second_call(delivery, error));
}

bool verify_expectations(Job *job, Reference *reference, Delivery *delivery, GError **error) {
    return judge_expectations(job, reference, delivery->outputs, error) &&
           (!delivery->repeated || judge_expectations(job, reference, delivery->repeated, error) ||
            blame_second_call(delivery, error));
}

void verify_for_the_record(Job *job, Reference *reference, Delivery *delivery) {
    g_autoptr(GError) lesser = NULL;
    if (delivery->outputs)
        verify_delivery(job, reference, delivery, &lesser);
}

Result verify_keep_result(const Job *job) {
    Result kept = job->result;
    kept.outputs = arena_copy(job->arena, kept.outputs, (size_t)kept.output_count * sizeof *kept.outputs);
    return kept;
}

bool verify_case(Job *job, Reference *reference, Delivery *delivery, GError **error) {
    return verify_delivery(job, reference, delivery, error) &&
           (!reference || verify_expectations(job, reference, delivery, error));
}
