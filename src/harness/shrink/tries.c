#include "harness/shrink/tries.h"

#include "harness/actions.h"
#include "platform/interrupt.h"

#include <math.h>
#include <string.h>

enum { MOST_RUNS = 100, MOST_TIME_OUTS = 3, MOST_OPERANDS_DESCRIBED = 20000 };

Tries *tries_new(Job *original, Symptom symptom, double seconds, GError **error) {
    Scratch *scratch = scratch_new(error);
    if (!scratch)
        return NULL;
    Tries *tries = g_new(Tries, 1);
    /* A smaller case that takes far longer than the original is no use, whatever it would come to. */
    *tries = (Tries){.arena = arena_new(),
                     .original = original,
                     .symptom = symptom,
                     .scratch = scratch,
                     .timeout = fmin(original->settings->timeout, 5 + 10 * seconds),
                     .outcomes = g_hash_table_new(g_str_hash, g_str_equal)};
    return tries;
}

void tries_free(Tries *tries) {
    if (tries->best != tries->source)
        g_clear_pointer(&tries->best, job_free);
    g_clear_pointer(&tries->source, job_free);
    g_hash_table_unref(tries->outcomes);
    scratch_free(tries->scratch);
    arena_free(tries->arena);
    g_free(tries);
}

bool tries_are_spent(const Tries *tries) {
    return tries->runs >= MOST_RUNS || tries->time_outs >= MOST_TIME_OUTS ||
           tries->operands_described >= MOST_OPERANDS_DESCRIBED || interrupt_requested();
}

Job *tries_keep_best(Tries *tries) {
    tries->source = tries->best;
    return tries->best ? tries->best : tries->original;
}

/* It is the same before and after the case has run. */
static const Shape *room_of(const TensorResult *operand) {
    return operand->largest ? operand->largest : &operand->shape;
}

const char *operand_shapes_text(Arena *arena, const TensorResult *operands, int count) {
    GString *text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s %s", i ? ", " : "", operands[i].name,
                               shape_text(arena, room_of(&operands[i])));
    return arena_adopt(arena, g_string_free(text, FALSE));
}

static const char *key_of(const Job *job) {
    const Result *result = &job->result;
    return arena_printf(job->arena, "%s; %s", operand_shapes_text(job->arena, result->inputs, result->input_count),
                        operand_shapes_text(job->arena, result->outputs, result->output_count));
}

/* With an extent of 0 as 1, so that an empty case can shrink too. */
static double input_size(const Job *job) {
    double total = 0;
    for (int i = 0; i < job->result.input_count; i++) {
        double size = 1;
        for (int axis = 0; axis < job->result.inputs[i].shape.rank; axis++)
            size *= (double)MAX(job->result.inputs[i].shape.dims[axis].constant, 1);
        total += size;
    }
    return total;
}

static int count_empty(const TensorResult *operands, int count) {
    int empty = 0;
    for (int i = 0; i < count; i++) {
        Tensor tensor = tensor_of_shape(operands[i].dtype, room_of(&operands[i]));
        empty += tensor_count(&tensor) == 0;
    }
    return empty;
}

static int empty_operands(const Result *result) {
    return count_empty(result->inputs, result->input_count) + count_empty(result->outputs, result->output_count);
}

/* NULL unless the operator takes the case. */
static Job *describe(Tries *tries, const Case *spec) {
    const Job *original = tries->original;
    tries->operands_described += 1 + original->problem.input_count;
    g_autoptr(Job) job = job_perform(original->suite, spec, original->settings, action_describe);
    bool taken = job->result.status == STATUS_OK && job_require_bound(job, NULL) &&
                 empty_operands(&job->result) <= empty_operands(&original->result);
    return taken ? g_steal_pointer(&job) : NULL;
}

bool tries_may_take(Tries *tries, const Case *spec) {
    g_autoptr(Job) job = describe(tries, spec);
    return job != NULL;
}

Outcome tries_foresee(Tries *tries, const Case *spec) {
    g_autoptr(Job) job = describe(tries, spec);
    if (!job || input_size(job) >= input_size(tries->best ? tries->best : tries->original))
        return OUTCOME_REFUSED;
    const Outcome *known = g_hash_table_lookup(tries->outcomes, key_of(job));
    return known ? *known : OUTCOME_UNKNOWN;
}

/* The jobs that are kept count against --max-memory too. */
static size_t memory_left(const Tries *tries) {
    size_t used = tries->original->reserved_bytes + (tries->source ? tries->source->reserved_bytes : 0) +
                  (tries->best != tries->source ? tries->best->reserved_bytes : 0);
    return tries->original->settings->max_memory - MIN(used, tries->original->settings->max_memory);
}

static bool holds_one_value(const Tensor *tensor) {
    size_t bytes = tensor_bytes(tensor), size = (size_t)dtype_size(tensor->dtype);
    return !tensor->data || bytes <= size || memcmp(tensor->data, (char *)tensor->data + size, bytes - size) == 0;
}

/* A failure on other data needs other data again when it is rerun, and a saved tensor of one value has none. */
static bool would_fail_when_saved(const Tries *tries, const Job *job) {
    for (int i = 0; job->variation && i < MIN(job->problem.input_count, tries->original->problem.input_count); i++)
        if (holds_one_value(&job->inputs[i].storage) && !holds_one_value(&tries->original->inputs[i].storage))
            return false;
    return true;
}

static Outcome outcome_of(const Tries *tries, const Job *job, bool timed_out) {
    const Result *result = &job->result;
    if (result->status != STATUS_FAILED)
        return result->status == STATUS_OK ? OUTCOME_OTHER : OUTCOME_REFUSED;
    if (result->saved && !interrupt_requested() && would_fail_when_saved(tries, job) &&
        symptoms_agree(tries->symptom, symptom_of(job->arena, job, result->error)))
        return OUTCOME_FAILS;
    return timed_out ? OUTCOME_HANGS : OUTCOME_OTHER;
}

Outcome tries_run(Tries *tries, const Case *spec) {
    const Job *original = tries->original;
    Settings *settings = arena_copy(tries->arena, original->settings, sizeof *settings);
    settings->out = tries->scratch->path;
    settings->timeout = tries->timeout;
    settings->max_memory = memory_left(tries);
    Case *named = arena_copy(tries->arena, spec, sizeof *spec);
    named->id = arena_printf(tries->arena, "%s-shrunk", original->spec->folder);
    /* Two folders take turns, so that the best's stays. */
    named->folder = tries->best && g_str_equal(tries->best->spec->folder, "a") ? "b" : "a";

    gint64 start = g_get_monotonic_time();
    g_autoptr(Job) job = job_perform(original->suite, named, settings, action_check);
    bool timed_out =
        job->result.status == STATUS_FAILED && (double)(g_get_monotonic_time() - start) >= 1e6 * tries->timeout;
    tries->runs++;
    tries->time_outs += timed_out;
    Outcome outcome = outcome_of(tries, job, timed_out);
    g_hash_table_insert(tries->outcomes, arena_text(tries->arena, key_of(job)),
                        arena_copy(tries->arena, &outcome, sizeof outcome));
    if (outcome == OUTCOME_FAILS) {
        if (tries->best != tries->source)
            job_free(tries->best);
        tries->best = g_steal_pointer(&job);
    }
    return outcome;
}
