/* The status of each point of a run's sweeps, gathered as the cases run or from their report. */
#pragma once

#include "core/result.h"

typedef struct {
    const char *op, *arch;   /* either may be NULL */
    const char *name;        /* of its sweep */
    const char *const *axes; /* names and values alternate, NULL-terminated; NULL outside a sweep */
    DType dtype;             /* of its first input, or 0 */
    int64_t size;            /* that input's elements, or -1 */
    Status status;
} CaseOutcome;

/* Equal texts are one pointer, here and in a SweepOutcomes. */
typedef struct {
    const char **values; /* one for each axis */
    const char *size;    /* or NULL */
    DType dtype;
    Status status;
    guint row; /* its place among all the cases, from 1 */
} PointOutcome;

/* The cases of one operator on one architecture. */
typedef struct {
    const char *op, *arch;
    guint judged; /* ok or failed, in a sweep or not */
} OpOutcomes;

typedef struct {
    const OpOutcomes *of;
    const char *name, **axes;
    int axis_count;
    GArray *points; /* of PointOutcome */
    guint passed, failed;
} SweepOutcomes;

typedef struct {
    GPtrArray *sweeps; /* of SweepOutcomes, in order of first appearance */
    bool several_archs;

    Arena *arena;
    GStringChunk *texts;
    GHashTable *ops, *by_key;
    const char *first_arch;
    guint count;
} Outcomes;

Outcomes *outcomes_new(void);
void outcomes_free(Outcomes *outcomes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcomes, outcomes_free)

/* Takes every case, in order, and copies what it keeps. */
void outcomes_add(Outcomes *outcomes, const CaseOutcome *outcome);
void outcomes_add_result(Outcomes *outcomes, const Result *result);

static inline const PointOutcome *sweep_point(const SweepOutcomes *sweep, guint index) {
    return &g_array_index(sweep->points, PointOutcome, index);
}
