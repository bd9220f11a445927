/* Checks smaller cases in place of one that failed, within a budget, and keeps the smallest that fails as it did. They
 * write only to a temporary folder. */
#pragma once

#include "harness/external/scratch.h"
#include "harness/shrink/symptom.h"

typedef enum {
    OUTCOME_UNKNOWN,
    OUTCOME_REFUSED, /* invalid, unsupported, empty, or no smaller than the best */
    OUTCOME_OTHER,   /* it passes, or fails in another way */
    OUTCOME_HANGS,   /* and the original did not */
    OUTCOME_FAILS,
} Outcome;

typedef struct {
    Arena *arena;
    Job *original;
    Symptom symptom;
    Scratch *scratch;
    double timeout;
    Job *best;   /* NULL while none is smaller than the original */
    Job *source; /* an earlier best that is kept for its data; or NULL */

    GHashTable *outcomes; /* by the operands' shapes */
    int runs, time_outs, operands_described;
} Tries;

/* `seconds` is how long the original took. NULL, with the error set, if there is no temporary folder to be had. */
Tries *tries_new(Job *original, Symptom symptom, double seconds, GError **error);
void tries_free(Tries *tries);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tries, tries_free)

bool tries_are_spent(const Tries *tries);

/* The best so far, which then lives as long as the tries. Call it once. */
Job *tries_keep_best(Tries *tries);

/* Whether the operator takes the case. Nothing is run. */
bool tries_may_take(Tries *tries, const Case *spec);

/* What is known of a case with these shapes without running it. */
Outcome tries_foresee(Tries *tries, const Case *spec);

/* For a case whose outcome is unknown. Its nodes must live as long as the tries. */
Outcome tries_run(Tries *tries, const Case *spec);

/* "x [2, 3], y [3]" */
const char *operand_shapes_text(Arena *arena, const TensorResult *operands, int count);
