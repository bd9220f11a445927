/* Built for: float16 bfloat16 float32 float64 */
#include "ops/kernel_tmpl.h"

#include "ops/engines/formula/primitive_loop.h"

#include <math.h>

static ALWAYS_INLINE number identity_of(number x) {
    return x;
}
static void identity_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){1, .unary = identity_of}, to, arguments, scales, count);
}

static ALWAYS_INLINE number neg_of(number x) {
    return -x;
}
static void neg_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){1, .unary = neg_of}, to, arguments, scales, count);
}

static ALWAYS_INLINE number abs_of(number x) {
    return _Generic(x, float : fabsf, double : fabs)(x);
}
static void abs_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){1, .unary = abs_of}, to, arguments, scales, count);
}

static ALWAYS_INLINE number relu_of(number x) {
    return x < 0 ? 0 : x;
}
static void relu_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){1, .unary = relu_of}, to, arguments, scales, count);
}

static ALWAYS_INLINE number add_of(number x, number y) {
    return x + y;
}
static void add_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){2, .binary = add_of}, to, arguments, scales, count);
}

static ALWAYS_INLINE number sub_of(number x, number y) {
    return x - y;
}
static void sub_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){2, .binary = sub_of}, to, arguments, scales, count);
}

static ALWAYS_INLINE number mul_of(number x, number y) {
    return x * y;
}
static void mul_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){2, .binary = mul_of}, to, arguments, scales, count);
}

static ALWAYS_INLINE number div_of(number x, number y) {
    return x / y;
}
static void div_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){2, .binary = div_of}, to, arguments, scales, count);
}

static ALWAYS_INLINE number max_of(number x, number y) {
    return x > y || isnan(x) ? x : y;
}
static void max_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){2, .binary = max_of}, to, arguments, scales, count);
}

static ALWAYS_INLINE number min_of(number x, number y) {
    return x < y || isnan(x) ? x : y;
}
static void min_loop(void *restrict to, const void *const *arguments, const void *scales, int64_t count) {
    apply((Function){2, .binary = min_of}, to, arguments, scales, count);
}

static const PrimitiveKernels kernels = {{
    [PRIMITIVE_IDENTITY] = identity_loop,
    [PRIMITIVE_NEG] = neg_loop,
    [PRIMITIVE_ABS] = abs_loop,
    [PRIMITIVE_RELU] = relu_loop,
    [PRIMITIVE_ADD] = add_loop,
    [PRIMITIVE_SUB] = sub_loop,
    [PRIMITIVE_MUL] = mul_loop,
    [PRIMITIVE_DIV] = div_loop,
    [PRIMITIVE_MAX] = max_loop,
    [PRIMITIVE_MIN] = min_loop,
}};
EXPORT_KERNELS(PrimitiveKernels, kernels);
