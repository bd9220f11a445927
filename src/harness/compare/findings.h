/* What a comparison of many tensors finds about each. */
#pragma once

#include "harness/compare/pair.h"

typedef struct {
    const char *name;
    Status status;
    const char *error;            /* why it is not ok; or NULL */
    const Comparison *comparison; /* NULL unless its elements were compared, or its shapes differ */
    double severity;              /* as compare_streams has it */
} TensorFinding;

/* Keeps only the finding in `arena`. A tensor that cannot be read gives one too. */
TensorFinding finding_of_pair(Arena *arena, const char *name, const Origin origins[2], const CompareOptions *options);

/* About a tensor whose elements were not compared. */
TensorFinding finding_of_trouble(const char *name, Status status, const char *error);
TensorFinding finding_of_absence(const char *name, int lacking_side);

/* For qsort: the worst first, and equals by name. */
int finding_order(const void *one, const void *other);
