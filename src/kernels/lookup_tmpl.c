/* Built for: uint8 */
#include "kernels/kernel_tmpl.h"

#include "core/half.h"
#include "kernels/lookup_kernels.h"

#include <math.h>

enum { BLOCK = 256 };

static ALWAYS_INLINE void by_byte(char *restrict to, const uint8_t *restrict from, int64_t count,
                                  const char *restrict table, int64_t size) {
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * size, table + from[i] * size, (size_t)size);
}

static void to_1_byte(void *restrict to, const void *restrict from, int64_t count, const void *restrict table) {
    by_byte(to, from, count, table, 1);
}

static void to_2_bytes(void *restrict to, const void *restrict from, int64_t count, const void *restrict table) {
    by_byte(to, from, count, table, 2);
}

static void to_4_bytes(void *restrict to, const void *restrict from, int64_t count, const void *restrict table) {
    by_byte(to, from, count, table, 4);
}

static void to_8_bytes(void *restrict to, const void *restrict from, int64_t count, const void *restrict table) {
    by_byte(to, from, count, table, 8);
}

static void to_16_bytes(void *restrict to, const void *restrict from, int64_t count, const void *restrict table) {
    by_byte(to, from, count, table, 16);
}

typedef uint32_t KeyOf(const void *from, int64_t index);

static ALWAYS_INLINE uint32_t key_of_bits(uint32_t bits) {
    const uint32_t dropped = (1U << FLOAT_KEY_SHIFT) - 1;
    return (bits | ((bits & dropped) + dropped)) >> FLOAT_KEY_SHIFT;
}

static ALWAYS_INLINE uint32_t key_of_float32(const void *from, int64_t index) {
    return key_of_bits(float_to_bits(((const float *)from)[index]));
}

static ALWAYS_INLINE uint32_t key_of_float64(const void *from, int64_t index) {
    const double value = ((const double *)from)[index];
    const float nearest = (float)value;
    return key_of_bits((float_to_bits(nearest) - (fabs((double)nearest) > fabs(value))) | ((double)nearest != value));
}

static ALWAYS_INLINE uint32_t key_of_int32(const void *from, int64_t index) {
    return ((const uint32_t *)from)[index] % BYTE_KEYS;
}

static ALWAYS_INLINE uint32_t key_of_whole_part(const void *from, int64_t index) {
    const double value = ((const double *)from)[index];
    return (uint32_t)(int32_t)(fabs(value) < 0x1p31 ? value : 0) % BYTE_KEYS;
}

/* The keys have a loop of their own, which vectorises. */
static ALWAYS_INLINE void by_key(uint8_t *restrict to, const void *restrict from, int64_t count,
                                 const uint8_t *restrict table, KeyOf *key_of) {
    uint32_t keys[BLOCK];
    for (int64_t done = 0; done < count; done += BLOCK) {
        const int64_t length = MIN(BLOCK, count - done);
        for (int64_t i = 0; i < length; i++)
            keys[i] = key_of(from, done + i);
#pragma GCC unroll 8
        for (int64_t i = 0; i < length; i++)
            to[done + i] = table[keys[i]];
    }
}

static void by_float32(void *restrict to, const void *restrict from, int64_t count, const void *restrict table) {
    by_key(to, from, count, table, key_of_float32);
}

static void by_float64(void *restrict to, const void *restrict from, int64_t count, const void *restrict table) {
    by_key(to, from, count, table, key_of_float64);
}

static void by_int32(void *restrict to, const void *restrict from, int64_t count, const void *restrict table) {
    by_key(to, from, count, table, key_of_int32);
}

static void by_whole_part(void *restrict to, const void *restrict from, int64_t count, const void *restrict table) {
    by_key(to, from, count, table, key_of_whole_part);
}

static const LookupKernels kernels = {
    {to_1_byte, to_2_bytes, to_4_bytes, to_8_bytes, to_16_bytes}, by_float32, by_float64, by_int32, by_whole_part};
EXPORT_KERNELS(LookupKernels, kernels);
