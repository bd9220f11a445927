/* How one tensor differs from the one it should be. */
#pragma once

#include "core/tensor.h"

enum { MAP_ROWS = 16, MAP_COLUMNS = 32 }; /* at most */

typedef struct {
    int64_t index[MAX_RANK];
    const char *got, *want;
} Mismatch;

typedef struct {
    bool passed;
    const char *rule;
    const char *verdict; /* why it failed, as a sentence; NULL if it passed */
    int rank;
    int64_t count, mismatches;
    int64_t nan_disagreements, special_disagreements; /* about being NaN; about that, or being infinite */
    int64_t excused;                                  /* not the wanted value, but another that is accepted beside it */
    int64_t unjudged;                                 /* rounding leaves it no digit to judge */
    double max_abs, max_rel, max_ulp;                 /* over the elements that are finite on both sides */

    /* Set if there are mismatches. */
    Mismatch first, worst;
    const char *where;
    const char *kind;       /* of fault that it looks like; or NULL */
    const char *const *map; /* as docs/reports.md has it, NULL-terminated; or NULL */

    const char *advice; /* or NULL */
} Comparison;
