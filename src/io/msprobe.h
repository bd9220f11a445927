/* msprobe's dump.json: the calls that a model made, with their arguments and results. */
#pragma once

#include "core/tensor.h"

typedef enum { STATISTIC_MAX, STATISTIC_MIN, STATISTIC_MEAN, STATISTIC_NORM, STATISTIC_COUNT } Statistic;

extern const char *const statistic_names[STATISTIC_COUNT];

typedef struct {
    const char *name; /* "input.0", "kwargs.dim" or "output.0" */
    bool is_input;

    const char *text; /* of a value that is no tensor; else NULL */
    double real;      /* if that is a float; else NaN */

    Tensor tensor; /* float32 stands in for a dtype that opsrun lacks */
    bool has[STATISTIC_COUNT];
    double statistics[STATISTIC_COUNT];
    const char *checksum, *file; /* each may be NULL; `file` is the data_name, unchecked */
} DumpedValue;

typedef struct {
    const char *name;
    GArray *values; /* of DumpedValue, with lists and mappings flattened */
} DumpedCall;

/* Of DumpedCall, in the file's order; the caller frees it. Its texts live in `arena`. */
GArray *msprobe_read(Arena *arena, const char *path, GError **error);
