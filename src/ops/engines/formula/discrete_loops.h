/* For primitive_tmpl.c: whole quotients, remainders and the primitives that only integers have. */
#pragma once

#include "ops/engines/formula/primitive_loop.h"

#if NUMBER_IS_INTEGER
static ALWAYS_INLINE number mod_of(number x, number y) {
    return (number)(y == 0 ? 0 : (ring)x - (ring)div_of(x, y) * (ring)y);
}

/* Whether truncating x / y rounds it up. */
static ALWAYS_INLINE bool truncates_up(number x, number y) {
    number rest = mod_of(x, y);
    return (rest != 0) & (is_negative(rest) != is_negative(y));
}

static ALWAYS_INLINE number floor_div_of(number x, number y) {
    return (number)((ring)div_of(x, y) - truncates_up(x, y));
}

static ALWAYS_INLINE number floor_mod_of(number x, number y) {
    return (number)((ring)mod_of(x, y) + truncates_up(x, y) * (ring)y);
}

/* Under a negative exponent, only 1 and -1 do not truncate to 0. */
static ALWAYS_INLINE number whole_pow_of(number x, number y) {
    if (is_negative(y))
        return (number)(abs_of(x) != 1 ? 0 : (y & 1) ? x : 1);
    ring power = 1;
    for (ring square = (ring)x, bits = (ring)y; bits != 0; bits /= 2, square *= square)
        power *= (bits & 1) ? square : 1;
    return (number)power;
}
static void whole_pow_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){2, .binary = whole_pow_of}, to, arguments, scales, count);
}

static ALWAYS_INLINE number and_of(number x, number y) {
    return (number)(x & y);
}
static void and_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){2, .binary = and_of}, to, arguments, scales, count);
}

static ALWAYS_INLINE number or_of(number x, number y) {
    return (number)(x | y);
}
static void or_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){2, .binary = or_of}, to, arguments, scales, count);
}

static ALWAYS_INLINE number xor_of(number x, number y) {
    return (number)(x ^ y);
}
static void xor_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){2, .binary = xor_of}, to, arguments, scales, count);
}
#elif defined(ELEM_IS_FLOAT)
static ALWAYS_INLINE number mod_of(number x, number y) {
    return _Generic(x, float : fmodf, double : fmod)(x, y);
}

static ALWAYS_INLINE number floor_div_of(number x, number y) {
    return _Generic(x, float : floorf, double : floor)(x / y);
}

static ALWAYS_INLINE number floor_mod_of(number x, number y) {
    number rest = mod_of(x, y);
    return _Generic(x, float : copysignf, double : copysign)(rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest, y);
}
#endif

#if NUMBER_IS_INTEGER || defined(ELEM_IS_FLOAT)
static void mod_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){2, .binary = mod_of}, to, arguments, scales, count);
}

static void floor_div_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){2, .binary = floor_div_of}, to, arguments, scales, count);
}

static void floor_mod_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){2, .binary = floor_mod_of}, to, arguments, scales, count);
}
#endif
