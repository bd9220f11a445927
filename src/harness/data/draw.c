#include "harness/data/draw.h"

#include <Random123/philox.h>
#include <math.h>
#include <string.h>

__extension__ typedef unsigned __int128 Product;

/* `bytes` is a multiple of 64. */
static void draw_bytes(Draw *draw, void *bits, size_t bytes) {
    philox4x64_key_t key = {{draw->seed, draw->stream}};
    philox4x64_ctr_t counter = {{draw->counter, draw->block, 0, 0}};
    /* A round waits on the one before, so two counters side by side take little longer than one. */
    for (size_t offset = 0; offset < bytes; offset += 2 * sizeof counter, counter.v[0] += 2) {
        philox4x64_ctr_t words[2] = {counter, counter};
        philox4x64_key_t round_key = key;
        words[1].v[0]++;
#pragma GCC unroll 10
        for (int round = 0; round < philox4x64_rounds; round++) {
            words[0] = philox4x64_R(1, words[0], round_key);
            words[1] = philox4x64_R(1, words[1], round_key);
            round_key.v[0] += PHILOX_W64_0;
            round_key.v[1] += PHILOX_W64_1;
        }
        memcpy((char *)bits + offset, words, sizeof words);
    }
    draw->counter = counter.v[0];
}

uint64_t draw_word(Draw *draw) {
    uint64_t words[8];
    draw_bytes(draw, words, sizeof words);
    return words[0];
}

void draw_uniform(Draw *draw, double values[DRAW_BLOCK], double low, double high, size_t bytes) {
    /* Halving first keeps the widest range finite. */
    double middle = low / 2 + high / 2, radius = high / 2 - low / 2;
    union {
        int16_t of_2[DRAW_BLOCK];
        int32_t of_4[DRAW_BLOCK];
        int64_t of_8[DRAW_BLOCK];
    } bits;
    draw_bytes(draw, &bits, bytes * DRAW_BLOCK);
    if (bytes == 2)
        for (int i = 0; i < DRAW_BLOCK; i++)
            values[i] = (bits.of_2[i] + 0.5) * 0x1p-15;
    else if (bytes == 4)
        for (int i = 0; i < DRAW_BLOCK; i++)
            values[i] = (bits.of_4[i] + 0.5) * 0x1p-31;
    else
        for (int i = 0; i < DRAW_BLOCK; i++)
            values[i] = (double)bits.of_8[i] * 0x1p-63;
    for (int i = 0; i < DRAW_BLOCK; i++) {
        double value = middle + radius * values[i];
        value = value > low ? value : low;
        values[i] = value < high ? value : high;
    }
}

/* libm's log differs between machines in the last bit. For normal, positive x. */
static inline double portable_log(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    /* Splits x into 2^exponent times a fraction within a factor sqrt(2) of 1. */
    int32_t exponent = (int32_t)((uint32_t)(bits >> 32) - 0x3fe6a09eU) >> 20;
    bits -= (uint64_t)exponent << 52;
    double fraction;
    memcpy(&fraction, &bits, sizeof fraction);
    double ratio = (fraction - 1) / (fraction + 1), series = 0;
#pragma GCC unroll 8
    for (int odd = 15; odd > 0; odd -= 2)
        series = series * (ratio * ratio) + 1.0 / odd;
    return 2 * ratio * series + exponent * M_LN2;
}

/* Marsaglia's polar method: points inside the unit disc give two values each. */
void draw_normal(Draw *draw, double values[DRAW_BLOCK]) {
    enum { POINTS = DRAW_BLOCK / 2, BATCH = 64 };
    double x[POINTS + BATCH], y[POINTS + BATCH];
    for (int inside = 0; inside < POINTS;) {
        int32_t bits[BATCH][2];
        draw_bytes(draw, bits, sizeof bits);
        for (int i = 0; i < BATCH; i++) {
            x[inside] = (bits[i][0] + 0.5) * 0x1p-31;
            y[inside] = (bits[i][1] + 0.5) * 0x1p-31;
            inside += x[inside] * x[inside] + y[inside] * y[inside] < 1;
        }
    }
    for (int i = 0; i < POINTS; i++) {
        double square = x[i] * x[i] + y[i] * y[i];
        double scale = sqrt(-2 * portable_log(square) / square);
        values[i] = x[i] * scale;
        values[POINTS + i] = y[i] * scale;
    }
}

/* Scaling random bits favours some values, by at most one part in 2^bits / span. */
void draw_integers(Draw *draw, uint64_t values[DRAW_BLOCK], uint64_t low, uint64_t span) {
    if (span <= UINT8_MAX) {
        uint16_t bits[DRAW_BLOCK];
        draw_bytes(draw, bits, sizeof bits);
        for (int i = 0; i < DRAW_BLOCK; i++)
            values[i] = low + (uint16_t)((uint32_t)bits[i] * (uint16_t)(span + 1) >> 16);
        return;
    }
    if (span <= UINT16_MAX) {
        uint32_t bits[DRAW_BLOCK];
        draw_bytes(draw, bits, sizeof bits);
        for (int i = 0; i < DRAW_BLOCK; i++)
            values[i] = low + ((uint64_t)bits[i] * (uint32_t)(span + 1) >> 32);
        return;
    }
    draw_bytes(draw, values, DRAW_BLOCK * sizeof *values);
    for (int i = 0; i < DRAW_BLOCK; i++)
        values[i] = low + (uint64_t)(((Product)values[i] * span + values[i]) >> 64);
}
