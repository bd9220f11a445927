/* Greedy non-maximum suppression, in float64 and with no step contracted. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* One box suppresses another if their overlap, over the area of their union plus `epsilon`, is above `threshold`. */
typedef struct {
    double threshold, epsilon;
    bool nan_suppresses;
} SuppressionRule;

enum { BOX_CORNERS = 4, SUPPRESSION_SCRATCH_PER_BOX = BOX_CORNERS + 1 /* doubles */ };

typedef struct {
    /* Each box is x1, y1, x2, y2. It is kept unless an earlier one that was kept suppresses it. */
    void (*suppress)(uint8_t *kept, const double *boxes, int64_t count, SuppressionRule rule, double *scratch);
} SuppressionKernels;
