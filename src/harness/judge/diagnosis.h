/* Says what kind of fault a failed comparison looks like, where the data supports one. */
#pragma once

#include "harness/judge/misses.h"
#include "harness/judge/specimens.h"

/* The wanted value with this row-major index. */
typedef double WantedAt(const void *context, int64_t index);

typedef struct {
    Arena *arena;
    const Tensor *got; /* row-major and real; its data is not read */
    const Misses *all;
    const Specimen *wrong; /* at least one of those, in order */
    int count;
    WantedAt *wanted_at;
    const void *context;
} Evidence;

/* A phrase such as "the wrong ones are all 0", or NULL. */
const char *diagnose(const Evidence *evidence);
