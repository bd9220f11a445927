/* Joining and splitting are one copy, in opposite directions, between a whole tensor and its parts along an axis. */
#pragma once

#include "ops/plan.h"

typedef struct {
    const Tensor *whole, *parts; /* the plan's own */
    int count;
    int axis;     /* of the whole; Pack's parts lack it */
    bool joining; /* the parts are the inputs */
} Partition;

Partition partition_of(const Plan *plan);

/* How much of the whole's axis a part covers. */
static inline int64_t part_length(const Partition *partition, int index) {
    const Tensor *part = &partition->parts[index];
    return part->rank < partition->whole->rank ? 1 : part->shape[partition->axis];
}

extern const Solution join_rows, join_strided, join_reference;
