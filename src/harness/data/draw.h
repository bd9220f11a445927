/* Random numbers from Philox, made only of operations that IEEE 754 fixes, so every machine draws the same ones. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { DRAW_BLOCK = 1024 };

/* A position in the sequence that belongs to one block of one stream. */
typedef struct {
    uint64_t seed, stream, block, counter;
} Draw;

/* Built for float64. All but `word` write a whole block of values. */
typedef struct {
    uint64_t (*word)(Draw *draw);

    /* Each value gets `bytes` random bytes: 2, 4 or 8. */
    void (*uniform)(Draw *draw, double values[DRAW_BLOCK], double low, double high, size_t bytes);
    void (*normal)(Draw *draw, double values[DRAW_BLOCK]);

    /* From `low` to `low + span` inclusive, in wrapping arithmetic. */
    void (*integers)(Draw *draw, uint64_t values[DRAW_BLOCK], uint64_t low, uint64_t span);

    /* Moves standard normal values so that three deviations either side span the range. The rest are not clipped. */
    void (*stretch)(double values[DRAW_BLOCK], double low, double high);
    void (*clip)(double values[DRAW_BLOCK], double low, double high);

    /* In place, to the nearest whole numbers in wrapping arithmetic. No size may exceed MOST_ROUNDED. */
    void (*round)(void *values);

    /* first, first + 1, and so on, all below 2^53. */
    void (*count_reals)(double values[DRAW_BLOCK], int64_t first);
    void (*count_wholes)(uint64_t values[DRAW_BLOCK], int64_t first);
} DrawKernels;

#define MOST_ROUNDED 0x1p50
