/* float16 and bfloat16, held as their bits. Narrowing rounds to nearest even. Branch-free, so loops vectorise. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint32_t float_to_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t double_to_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float bfloat16_to_float(uint16_t half) {
    return float_from_bits((uint32_t)half << 16);
}

/* To a bfloat16 in the upper half. A NaN may become another value. */
static inline uint32_t round_to_upper_half(float value) {
    uint32_t bits = float_to_bits(value);
    return bits + 0x7fffU + ((bits >> 16) & 1U);
}

/* The result is in the upper half. */
static inline uint32_t round_to_bfloat16(float value) {
    uint32_t rounded = round_to_upper_half(value);
    return value != value ? float_to_bits(value) | 0x400000U : rounded;
}

static inline uint16_t bfloat16_from_float(float value) {
    return (uint16_t)(round_to_bfloat16(value) >> 16);
}

static inline float float16_to_float(uint16_t half) {
    uint32_t magnitude = half & 0x7fffU;
    uint32_t normal = (magnitude << 13) + (magnitude >= 0x7c00U ? 224U << 23 : 112U << 23);
    uint32_t subnormal = float_to_bits((float)(int32_t)magnitude * 0x1p-24F);
    return float_from_bits((magnitude < 0x400U ? subnormal : normal) | (uint32_t)(half & 0x8000U) << 16);
}

static inline uint16_t float16_from_float(float value) {
    uint32_t bits = float_to_bits(value), magnitude = bits & 0x7fffffffU;
    /* One ulp of 0.5 is float16's subnormal step, so this addition does the rounding. */
    uint32_t subnormal = float_to_bits(float_from_bits(magnitude) + 0.5F) - float_to_bits(0.5F);
    uint32_t normal = (magnitude - (112U << 23) + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
    uint32_t special = magnitude > 0x7f800000U ? 0x7e00U | ((magnitude >> 13) & 0x3ffU) : 0x7c00U;
    uint32_t half = magnitude < 113U << 23 ? subnormal : magnitude < 143U << 23 ? normal : special;
    return (uint16_t)(half | ((bits >> 16) & 0x8000U));
}
