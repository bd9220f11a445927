#include "harness/judge/typical_size.h"

#include <math.h>
#include <string.h>

/* Sizes are counted by their exponent and three more bits. */
enum { DROPPED_BITS = 49, BUCKETS = 1 << (63 - DROPPED_BITS), BUCKETS_PER_DOUBLING = 8 };

struct SizeCounts {
    int64_t buckets[BUCKETS];
};

SizeCounts *size_counts_new(Arena *arena) {
    return ARENA_NEW(arena, SizeCounts, 1);
}

void size_counts_add(SizeCounts *counts, const double *sizes, int64_t count) {
    const uint64_t infinity = UINT64_C(0x7ff) << 52;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &sizes[i], sizeof bits);
        bits &= INT64_MAX;
        counts->buckets[bits >> DROPPED_BITS] += bits - 1 < infinity - 1; /* neither 0 nor beyond the finite */
    }
}

void size_counts_merge(SizeCounts *counts, const SizeCounts *more) {
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        counts->buckets[bucket] += more->buckets[bucket];
}

static double size_of_bucket(int bucket) {
    uint64_t bits = (uint64_t)bucket << DROPPED_BITS;
    double size;
    memcpy(&size, &bits, sizeof size);
    return size;
}

/* How many values lie below the first gap that is no accident. Among cancelled values, k empty doublings follow the
 * smallest n with a chance of 2^-(k n). */
static int64_t count_before_gap(const SizeCounts *counts) {
    enum { UNLIKELY_BITS = 12 };
    int64_t below = 0, empty = 0;
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
        empty = counts->buckets[bucket] ? 0 : empty + 1;
        below += counts->buckets[bucket];
        if (empty / BUCKETS_PER_DOUBLING * MIN(below, UNLIKELY_BITS) >= UNLIKELY_BITS)
            break;
    }
    return below;
}

double typical_size(const SizeCounts *counts) {
    double half = (double)count_before_gap(counts) / 2, below = 0, typical = INFINITY;
    for (int bucket = 0; below < half; bucket++) {
        if (!counts->buckets[bucket])
            continue;
        below += (double)counts->buckets[bucket];
        /* The few smallest say little: by chance they may lie well under their share. */
        double chance = 1 + 64 / (below * below);
        typical = fmin(typical, size_of_bucket(bucket) * (below < half ? chance * half / below : 1));
    }
    return isinf(typical) ? 0 : typical;
}
