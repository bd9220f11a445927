/* Says in words which points of a run's sweeps fail. Only cases that are ok or failed count. */
#pragma once

#include "io/pattern/outcomes.h"

typedef struct {
    GPtrArray *sweeps;   /* of SweepOutcomes: those that it is true of */
    const char *subject; /* their names, or their operator's if they hold all its cases */
    const char *rule;    /* "fails when N is not a multiple of 16" */
    guint failed, judged;
} Pattern;

/* Of Pattern, the one with most failures first. A sweep is in at most one. They need `outcomes` to live. */
GPtrArray *patterns_find(const Outcomes *outcomes);
