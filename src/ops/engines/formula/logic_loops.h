/* For primitive_tmpl.c: the loops that write or read bools. */
#pragma once

#include "ops/engines/formula/number.h"

/* Moves elements as they are stored, so every bit is kept. Loading both lets the compiler blend. */
static void select_loop(void *restrict to, const void *const *arguments, G_GNUC_UNUSED const void *scales,
                        int64_t count) {
    const uint8_t *condition = arguments[0];
    const elem *x = arguments[1], *y = arguments[2];
    for (int64_t i = 0; i < count; i++) {
        elem if_true = x[i], if_false = y[i];
        ((elem *)to)[i] = condition[i] ? if_true : if_false;
    }
}

#ifndef ELEM_IS_HALF
static ALWAYS_INLINE void compare(bool (*holds)(number, number), uint8_t *restrict to, const number *x, const number *y,
                                  int64_t count) {
    for (int64_t i = 0; i < count; i++)
        to[i] = holds(x[i], y[i]);
}

static ALWAYS_INLINE bool is_equal(number x, number y) {
    return x == y;
}
static void equal_loop(void *restrict to, const void *const *arguments, G_GNUC_UNUSED const void *scales,
                       int64_t count) {
    compare(is_equal, to, arguments[0], arguments[1], count);
}

static ALWAYS_INLINE bool is_not_equal(number x, number y) {
    return x != y;
}
static void not_equal_loop(void *restrict to, const void *const *arguments, G_GNUC_UNUSED const void *scales,
                           int64_t count) {
    compare(is_not_equal, to, arguments[0], arguments[1], count);
}
#endif

#if NUMBER_IS_INTEGER || defined(ELEM_IS_FLOAT)
static ALWAYS_INLINE bool is_less(number x, number y) {
    return x < y;
}
static void less_loop(void *restrict to, const void *const *arguments, G_GNUC_UNUSED const void *scales,
                      int64_t count) {
    compare(is_less, to, arguments[0], arguments[1], count);
}

static ALWAYS_INLINE bool is_less_equal(number x, number y) {
    return x <= y;
}
static void less_equal_loop(void *restrict to, const void *const *arguments, G_GNUC_UNUSED const void *scales,
                            int64_t count) {
    compare(is_less_equal, to, arguments[0], arguments[1], count);
}
#endif
