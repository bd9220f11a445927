/* The writing and hashing of tensors, spread over threads. */
#pragma once

#include "io/atomic_file.h"
#include "io/report.h"

/* A file to write or, with no path, a checksum to take. */
typedef struct {
    Tensor tensor;
    const char *name, *path;
    TensorResult *result;
    bool on_loan; /* the tensor was loaded for this alone */

    /* The outcome. */
    AtomicFile *file; /* not yet committed */
    char *sha256;
    GError *error;
} Chore;

/* An array of Chore, which frees their outcomes. */
GArray *chores_new(void);

void chores_do(GArray *chores, int threads);
