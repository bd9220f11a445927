/* Each dtype converts to and from a few hub types, so the loops grow with the dtypes and not with their pairs. */
#pragma once

#include <stdint.h>

typedef enum {
    HUB_BOOL,
    HUB_INT32,
    HUB_INT64,
    HUB_FLOAT32,
    HUB_FLOAT64,
    HUB_FLOAT64_ODD, /* rounded to odd, so that narrowing it again counts as one rounding */
    HUB_COUNT
} Hub;

typedef void ConvertLoop(void *restrict to, const void *restrict from, int64_t count);

/* A slot is NULL where no conversion takes that way. */
typedef struct {
    ConvertLoop *to_hub[HUB_COUNT];
    ConvertLoop *from_hub[HUB_COUNT];
} ConvertKernels;
