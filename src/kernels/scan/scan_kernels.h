#pragma once

#include "kernels/formula/primitive.h"

/* What a line's elements so far leave for the next. */
typedef struct {
    int64_t count;
    int64_t place; /* of the extreme, where that is wanted */
    _Alignas(double complex) char fold[sizeof(double complex)];
} Carry;

/* Scans `count` contiguous elements, at least one, and brings the carry up to date but for its count. */
typedef void ScanLoop(void *restrict to, const void *restrict from, int64_t count, Carry *restrict carry);

/* Takes the elements at `position` of `count` lines: one that is as extreme as its line's leader, or NaN, takes over.
 */
typedef void ChallengeLoop(void *restrict leaders, int64_t *restrict places, const void *restrict terms, int64_t count,
                           int64_t position);

typedef struct {
    ScanLoop *loops[PRIMITIVE_COUNT];
    ScanLoop *place_loops[PRIMITIVE_COUNT]; /* write int64 */
    ChallengeLoop *challenges[PRIMITIVE_COUNT];
} ScanKernels;
