/* Built for: uint8 uint16 uint32 uint64 */
/* Shifts. Read as unsigned, a negative count is the width or more. */
#include "kernels/kernel_tmpl.h"

#include "kernels/formula/loop_tables.h"
#include "kernels/formula/primitive_loop.h"

enum { WIDTH = 8 * ELEM_BYTES };

static ALWAYS_INLINE number left_of(number x, number y) {
    return (number)(y < WIDTH ? (ring)x << y : 0);
}
static void left_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){2, .binary = left_of}, to, arguments, count);
}

static ALWAYS_INLINE number right_of(number x, number y) {
    return (number)(y < WIDTH ? (ring)x >> y : 0);
}
static void right_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){2, .binary = right_of}, to, arguments, count);
}

static ALWAYS_INLINE number signed_right_of(number x, number y) {
    number signs = (number)(0 - (ring)(x >> (WIDTH - 1)));
    return right_of(x ^ signs, y) ^ signs;
}
static void signed_right_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){2, .binary = signed_right_of}, to, arguments, count);
}

static const ShiftKernels kernels = {left_loop, right_loop, signed_right_loop};
EXPORT_KERNELS(ShiftKernels, kernels);
