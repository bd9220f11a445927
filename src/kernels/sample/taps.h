/* The elements that a reading of one axis takes, and their weights. */
#pragma once

#include "kernels/sample/reading.h"

#include <math.h>
#include <stdint.h>

typedef struct {
    int64_t index;
    double weight;
} Tap;

/* A mean takes each element at most twice: with a weight of 0, and with the sum of its others. */
static inline int64_t most_taps(Read read, int64_t extent) {
    return read == READ_MEAN ? 2 * extent : read == READ_LINEAR ? 2 : 1;
}

static inline double mirrored(double position, double low, double span) {
    double distance = fabs(position - low);
    if (!(distance <= 2 * span))
        distance = fmod(distance, 2 * span);
    return low + (distance > span ? 2 * span - distance : distance);
}

static inline double within_edges(double position, Edge edge, double last) {
    if (edge == EDGE_ZEROS)
        return position;
    if (edge == EDGE_MIRROR_CENTRES || edge == EDGE_MIRROR_BORDERS)
        position = edge == EDGE_MIRROR_CENTRES ? mirrored(position, 0, last) : mirrored(position, -0.5, last + 1);
    double highest = edge == EDGE_REPEAT ? last + 0.5 : last;
    position = position < highest ? position : highest;
    return position > 0 ? position : 0;
}

/* Both are for an extent of at least 1, and return how many taps they wrote. */
static inline int taps_at(Tap *taps, Read read, Edge edge, int64_t extent, double position) {
    position = within_edges(position, edge, (double)(extent - 1));
    if (!(position >= -1 && position < (double)extent))
        return 0;
    int64_t low = position < 0 ? -1 : (int64_t)position;
    double part = position - (double)low;
    if (read != READ_LINEAR) {
        taps[0] = (Tap){low + ((part > 0.5) | ((part == 0.5) & low)), 1};
        return taps[0].index >= 0 && taps[0].index < extent;
    }
    int count = low >= 0;
    taps[0] = (Tap){low, 1 - part};
    taps[count] = (Tap){low + (low + 1 < extent), part};
    return count + (low + 1 < extent || edge == EDGE_REPEAT);
}

int64_t taps_of_mean(Tap *taps, Edge edge, int64_t extent, double start, double width, double parts);

static inline int64_t taps_of(Tap *taps, AxisReading reading, int64_t extent, const double *coordinates) {
    if (extent == 0)
        return 0;
    return reading.read == READ_MEAN
               ? taps_of_mean(taps, reading.edge, extent, coordinates[0], coordinates[1], coordinates[2])
               : taps_at(taps, reading.read, reading.edge, extent, coordinates[0]);
}
