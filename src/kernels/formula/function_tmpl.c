/* Built for: float32 float64 */
/* The transcendental functions of real numbers, but for those of inline_functions.h and float_tmpl.c. */
#include "kernels/kernel_tmpl.h"

#include "kernels/formula/function_loop.h"
#include "kernels/formula/primitive.h"

#include <math.h>

Vector vector_log(Vector) __asm__(SYMBOL("v", "log"));
static void log_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_log}, to, arguments, count);
}

Vector vector_log2(Vector) __asm__(SYMBOL("v", "log2"));
static void log2_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_log2}, to, arguments, count);
}

Vector vector_log10(Vector) __asm__(SYMBOL("v", "log10"));
static void log10_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_log10}, to, arguments, count);
}

Vector vector_sin(Vector) __asm__(SYMBOL("v", "sin"));
static void sin_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_sin}, to, arguments, count);
}

Vector vector_cos(Vector) __asm__(SYMBOL("v", "cos"));
static void cos_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_cos}, to, arguments, count);
}

Vector vector_tan(Vector) __asm__(SYMBOL("v", "tan"));
static void tan_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_tan}, to, arguments, count);
}

Vector vector_sinh(Vector) __asm__(SYMBOL("v", "sinh"));
static void sinh_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_sinh}, to, arguments, count);
}

Vector vector_cosh(Vector) __asm__(SYMBOL("v", "cosh"));
static void cosh_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_cosh}, to, arguments, count);
}

Vector vector_tanh(Vector) __asm__(SYMBOL("v", "tanh"));
static void tanh_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_tanh}, to, arguments, count);
}

Vector vector_asin(Vector) __asm__(SYMBOL("v", "asin"));
static void asin_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_asin}, to, arguments, count);
}

Vector vector_acos(Vector) __asm__(SYMBOL("v", "acos"));
static void acos_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_acos}, to, arguments, count);
}

Vector vector_atan(Vector) __asm__(SYMBOL("v", "atan"));
static void atan_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_atan}, to, arguments, count);
}

Vector vector_expm1(Vector) __asm__(SYMBOL("v", "expm1"));
static void expm1_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_expm1}, to, arguments, count);
}

Vector vector_log1p(Vector) __asm__(SYMBOL("v", "log1p"));
static void log1p_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_log1p}, to, arguments, count);
}

Vector vector_erfc(Vector) __asm__(SYMBOL("v", "erfc"));
static void erfc_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_erfc}, to, arguments, count);
}

Vector vector_asinh(Vector) __asm__(SYMBOL("v", "asinh"));
static void asinh_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_asinh}, to, arguments, count);
}

Vector vector_acosh(Vector) __asm__(SYMBOL("v", "acosh"));
static void acosh_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_acosh}, to, arguments, count);
}

Vector vector_atanh(Vector) __asm__(SYMBOL("v", "atanh"));
static void atanh_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_atanh}, to, arguments, count);
}

Vector vector_atan2(Vector, Vector) __asm__(SYMBOL("vv", "atan2"));
static void atan2_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.binary = vector_atan2}, to, arguments, count);
}

Vector vector_pow(Vector, Vector) __asm__(SYMBOL("vv", "pow"));
static void pow_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.binary = vector_pow}, to, arguments, count);
}

#ifdef ELEM_float32
#include "kernels/formula/gelu.h"
#else
Vector vector_erf(Vector) __asm__(SYMBOL("v", "erf"));
static void erf_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){.unary = vector_erf}, to, arguments, count);
}

/* 1 + erf would cancel in the negative tail, where erfc keeps its digits. */
static void gelu_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    enum { CHUNK = 256 };
    const double *x = arguments->of[0], scale = arguments->scales ? *(const double *)arguments->scales : 1;
    for (int64_t done = 0; done < count; done += CHUNK) {
        double turned[CHUNK], *results = (double *)to + done;
        const int64_t length = MIN(CHUNK, count - done);
        for (int64_t i = 0; i < length; i++)
            turned[i] = -(scale * x[done + i]) * M_SQRT1_2;
        apply((Function){.unary = vector_erfc}, results, &(Arguments){.of = {turned}}, length);
        for (int64_t i = 0; i < length; i++)
            results[i] *= scale * x[done + i] / 2;
    }
}
#endif

static const FunctionKernels kernels = {{
    [PRIMITIVE_LOG] = log_loop,     [PRIMITIVE_LOG2] = log2_loop,   [PRIMITIVE_LOG10] = log10_loop,
    [PRIMITIVE_SIN] = sin_loop,     [PRIMITIVE_COS] = cos_loop,     [PRIMITIVE_TAN] = tan_loop,
    [PRIMITIVE_SINH] = sinh_loop,   [PRIMITIVE_COSH] = cosh_loop,   [PRIMITIVE_TANH] = tanh_loop,
    [PRIMITIVE_ASIN] = asin_loop,   [PRIMITIVE_ACOS] = acos_loop,   [PRIMITIVE_ATAN] = atan_loop,
    [PRIMITIVE_EXPM1] = expm1_loop, [PRIMITIVE_LOG1P] = log1p_loop, [PRIMITIVE_ERFC] = erfc_loop,
    [PRIMITIVE_ASINH] = asinh_loop, [PRIMITIVE_ACOSH] = acosh_loop, [PRIMITIVE_ATANH] = atanh_loop,
    [PRIMITIVE_ATAN2] = atan2_loop, [PRIMITIVE_POW] = pow_loop,     [PRIMITIVE_GELU] = gelu_loop,
#ifdef ELEM_float64
    [PRIMITIVE_ERF] = erf_loop,
#endif
}};
EXPORT_KERNELS(FunctionKernels, kernels);
