/* The host's own limits, and how near a case comes to them. */
#pragma once

#include "core/result.h"
#include "ops/plan.h"

/* Takes some tens of milliseconds and 16 MiB. */
HostLimits roofline_measure(const PlanOptions *options);

/* Sets the timing's share and bound. */
void roofline_apply(const HostLimits *limits, DType compute, Timing *timing);

/* Built for float32 and float64. */
typedef struct {
    /* Does multiply-adds on registers, and returns how many operations that was. */
    double (*spin)(int rounds);

    /* Reads every cache line of a block whose size is a multiple of 4 KiB. */
    void (*read)(const void *data, size_t bytes);
} ProbeKernels;
