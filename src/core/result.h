/* What became of one case: plain data for reports and tables. A NULL text is a value that is not known. */
#pragma once

#include "core/error.h"
#include "core/shape.h"

typedef struct {
    const char *name;
    DType dtype, kernel_dtype;
    Shape shape;
    const char *file; /* relative to the report */
} TensorResult;

typedef struct {
    const char *code, *text;
} Hazard;

/* Times are nanoseconds per call. */
typedef struct {
    const char *measured_on;
    const double *samples;
    int sample_count;
    int64_t calls_per_sample;
    double median, minimum;
    double interval[2]; /* 95%, of the median; NaN for a single sample */
    const char *stopped;
    double bytes, flops;
} Timing;

typedef struct {
    const char *id, *description, *op;
    Status status;
    const char *error;
    uint64_t seed;
    const char *arch, *core, *kernel, *rule, *source, *suggestion, *solution;
    const char *const *constraints; /* NULL-terminated, or NULL */
    const Hazard *hazards;
    TensorResult *inputs, *outputs;
    int hazard_count, input_count, output_count;
    const Timing *timing;
} Result;

/* The machine that ran the cases. */
typedef struct {
    const char *cpu, *isa, *blas;
    int threads;
} HostResult;
