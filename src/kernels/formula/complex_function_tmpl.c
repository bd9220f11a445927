/* Built for: complex64 complex128 */
/* Complex arithmetic, and the functions of complex numbers, which go an element at a time in double precision. */
#include "kernels/kernel_tmpl.h"

#include "kernels/formula/complex_arithmetic.h"
#include "kernels/formula/complex_power.h"
#include "kernels/formula/primitive.h"

static ALWAYS_INLINE void apply(double complex (*function)(double complex), elem *restrict to, const elem *x,
                                int64_t count) {
    for (int64_t i = 0; i < count; i++)
        to[i] = (elem)function(x[i]);
}

/* The exponential is taken on the side where it cannot overflow. */
static double complex sigmoid(double complex x) {
    double complex small = cexp(creal(x) < 0 ? x : -x);
    double complex over = creal(x) < 0 ? small : 1, under = 1 + small;
    /* That also keeps the divisor moderate, so the division needs no scaling. */
    return over * conj(under) / (creal(under) * creal(under) + cimag(under) * cimag(under));
}

/* Far out, exp(x) underflows before its product with x does. */
static double complex silu(double complex x) {
    if (creal(x) < -700)
        return x * cexp(x / 2) * cexp(x / 2);
    return x * sigmoid(x);
}

/* The error of exp(y log x) grows with y log x, so it needs more digits than the result has. */
static elem power(elem x, elem y) {
    Scalar whole_power;
    if (complex_whole_power(x, y, &whole_power))
        return (elem)whole_power;
    return sizeof(component) < sizeof(double) && cabs(y) < 0x1p16 ? (elem)cpow(x, y) : (elem)cpowl(x, y);
}

static void pow_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    const elem *x = arguments->of[0], *y = arguments->of[1];
    for (int64_t i = 0; i < count; i++)
        ((elem *)to)[i] = power(x[i], y[i]);
}

static void conj_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(conj, to, arguments->of[0], count);
}

static void sqrt_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(csqrt, to, arguments->of[0], count);
}

static double complex reciprocal_root(double complex x) {
    return 1 / csqrt(x);
}
static void rsqrt_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(reciprocal_root, to, arguments->of[0], count);
}

static void exp_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(cexp, to, arguments->of[0], count);
}

/* Most of clog's time goes into squaring without error. The squares of float32 parts are exact in double, and near
 * the unit circle so is the larger one less 1. */
static double complex logarithm(double complex x) {
    double real = creal(x) * creal(x), imaginary = cimag(x) * cimag(x), norm = real + imaginary;
    if (sizeof(component) == sizeof(double) || !isfinite(norm))
        return clog(x);
    double twice = fabs(norm - 1) < 0x1p-8 ? log1p(MAX(real, imaginary) - 1 + MIN(real, imaginary)) : log(norm);
    return __builtin_complex(twice / 2, carg(x));
}
static void log_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(logarithm, to, arguments->of[0], count);
}

static void sin_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(csin, to, arguments->of[0], count);
}

static void cos_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(ccos, to, arguments->of[0], count);
}

static void tan_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(ctan, to, arguments->of[0], count);
}

static void sinh_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(csinh, to, arguments->of[0], count);
}

static void cosh_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(ccosh, to, arguments->of[0], count);
}

static void tanh_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(ctanh, to, arguments->of[0], count);
}

static void asin_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(casin, to, arguments->of[0], count);
}

static void acos_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(cacos, to, arguments->of[0], count);
}

static void atan_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(catan, to, arguments->of[0], count);
}

static void sigmoid_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(sigmoid, to, arguments->of[0], count);
}

static void silu_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply(silu, to, arguments->of[0], count);
}

static const FunctionKernels kernels = {{
    [PRIMITIVE_ABS] = abs_loop,   [PRIMITIVE_ADD] = add_loop,         [PRIMITIVE_SUB] = sub_loop,
    [PRIMITIVE_MUL] = mul_loop,   [PRIMITIVE_DIV] = div_loop,         [PRIMITIVE_CONJ] = conj_loop,
    [PRIMITIVE_RCP] = rcp_loop,   [PRIMITIVE_SQRT] = sqrt_loop,       [PRIMITIVE_EXP] = exp_loop,
    [PRIMITIVE_LOG] = log_loop,   [PRIMITIVE_SIN] = sin_loop,         [PRIMITIVE_COS] = cos_loop,
    [PRIMITIVE_TAN] = tan_loop,   [PRIMITIVE_SINH] = sinh_loop,       [PRIMITIVE_COSH] = cosh_loop,
    [PRIMITIVE_TANH] = tanh_loop, [PRIMITIVE_ASIN] = asin_loop,       [PRIMITIVE_ACOS] = acos_loop,
    [PRIMITIVE_ATAN] = atan_loop, [PRIMITIVE_SIGMOID] = sigmoid_loop, [PRIMITIVE_SILU] = silu_loop,
    [PRIMITIVE_POW] = pow_loop,   [PRIMITIVE_RSQRT] = rsqrt_loop,
}};
EXPORT_KERNELS(FunctionKernels, kernels);
