/* Random numbers from Philox, made only of operations that IEEE 754 fixes, so every machine draws the same ones. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { DRAW_BLOCK = 1024 };

/* A position in the sequence that belongs to one block of one stream. */
typedef struct {
    uint64_t seed, stream, block, counter;
} Draw;

uint64_t draw_word(Draw *draw);

/* Each writes a whole block of values. A uniform one gets `bytes` random bytes: 2, 4 or 8. */
void draw_uniform(Draw *draw, double values[DRAW_BLOCK], double low, double high, size_t bytes);
void draw_normal(Draw *draw, double values[DRAW_BLOCK]);

/* From `low` to `low + span` inclusive, in wrapping arithmetic. */
void draw_integers(Draw *draw, uint64_t values[DRAW_BLOCK], uint64_t low, uint64_t span);
