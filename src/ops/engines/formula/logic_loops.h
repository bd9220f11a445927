/* For primitive_tmpl.c: the loops that write or read bools. */
#pragma once

#include "ops/engines/formula/chunks.h"
#include "ops/engines/formula/number.h"

/* Moves elements as they are stored, so every bit is kept. Loading both lets the compiler blend. */
static void select_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    const uint8_t *condition = arguments->of[0];
    const elem *x = arguments->of[1], *y = arguments->of[2];
    for (int64_t i = 0; i < count; i++) {
        elem if_true = x[i], if_false = y[i];
        ((elem *)to)[i] = condition[i] ? if_true : if_false;
    }
}

#ifndef ELEM_IS_HALF
static ALWAYS_INLINE void compare_some(bool (*holds)(number, number), uint8_t *restrict to, const number *x,
                                       const number *y, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        to[i] = holds(x[i], y[i]);
}

static ALWAYS_INLINE void compare(bool (*holds)(number, number), uint8_t *restrict to, const Arguments *arguments,
                                  int64_t count) {
    elem copies[2][CHUNK];
    for (int64_t row = 0; row < rows_to_walk(arguments, 2); row++) {
        Source x = source_of(arguments, 2, 0, row, copies[0]), y = source_of(arguments, 2, 1, row, copies[1]);
        uint8_t *results = to + row * arguments->to_pitch;
        if (count < CHUNK)
            compare_some(holds, results, x.data, y.data, count);
        for (int64_t next = 0; count >= CHUNK && next < count; next += CHUNK) {
            int64_t at = MIN(next, count - CHUNK);
            compare_some(holds, results + at, source_at(x, at), source_at(y, at), CHUNK);
        }
    }
}

static ALWAYS_INLINE bool is_equal(number x, number y) {
    return x == y;
}
static void equal_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    compare(is_equal, to, arguments, count);
}

static ALWAYS_INLINE bool is_not_equal(number x, number y) {
    return x != y;
}
static void not_equal_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    compare(is_not_equal, to, arguments, count);
}
#endif

#if NUMBER_IS_INTEGER || defined(ELEM_IS_FLOAT)
static ALWAYS_INLINE bool is_less(number x, number y) {
    return x < y;
}
static void less_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    compare(is_less, to, arguments, count);
}

static ALWAYS_INLINE bool is_less_equal(number x, number y) {
    return x <= y;
}
static void less_equal_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    compare(is_less_equal, to, arguments, count);
}
#endif
