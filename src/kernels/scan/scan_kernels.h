#pragma once

#include "kernels/formula/primitive.h"

/* Scans `count` contiguous elements, at least one. `carry` is the fold of those before, unless the line starts here,
 * and becomes that of these too. */
typedef void ScanLoop(void *restrict to, const void *restrict from, int64_t count, void *restrict carry, bool starts);

typedef struct {
    ScanLoop *loops[PRIMITIVE_COUNT];
} ScanKernels;
