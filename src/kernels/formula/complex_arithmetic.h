/* For complex_function_tmpl.c: complex arithmetic that vectorises. A quick formula serves ordinary values and gives
 * NaN for the others, which C's own operators then compute. */
#pragma once

#include "kernels/kernel_tmpl.h"

#include "kernels/formula/primitive.h"
#include "kernels/vector.h"

#include <math.h>

typedef struct {
    component real, imaginary;
} Parts;

static ALWAYS_INLINE Parts parts_at(const void *data, int64_t index) {
    return (Parts){((const component *)data)[2 * index], ((const component *)data)[2 * index + 1]};
}

/* The parts go to arrays of their own first: where they alternate, gcc 12 fuses products despite -ffp-contract=off. */
static ALWAYS_INLINE void apply_quickly(Parts (*quick)(Parts, Parts), elem (*careful)(elem, elem), elem *restrict to,
                                        const elem *x, const elem *y, int64_t count) {
    enum { CHUNK = 64 };
    component real[CHUNK], imaginary[CHUNK];
    for (int64_t done = 0; done < count; done += CHUNK) {
        int length = (int)MIN(CHUNK, count - done), any_nan = 0;
        for (int i = 0; i < length; i++) {
            Parts result = quick(parts_at(x + done, i), parts_at(y + done, i));
            real[i] = result.real;
            imaginary[i] = result.imaginary;
            any_nan |= isunordered(result.real, result.imaginary);
        }
        component *parts = (component *)(to + done);
        for (int64_t i = 0; i < length; i++) {
            parts[2 * i] = real[i];
            parts[2 * i + 1] = imaginary[i];
        }
        for (int i = 0; any_nan && i < length; i++)
            if (isunordered(real[i], imaginary[i]))
                to[done + i] = careful(x[done + i], y[done + i]);
    }
}

static void add_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    const component *x = arguments->of[0], *y = arguments->of[1];
    for (int64_t i = 0; i < 2 * count; i++)
        ((component *)to)[i] = x[i] + y[i];
}

static void sub_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    const component *x = arguments->of[0], *y = arguments->of[1];
    for (int64_t i = 0; i < 2 * count; i++)
        ((component *)to)[i] = x[i] - y[i];
}

/* The parts stay side by side, since a product is too quick to repay moving them apart. */
static ALWAYS_INLINE Vector multiply_some(elem *restrict to, const elem *x, const elem *y, size_t bytes) {
    Vector left = {0}, right = {0};
    memcpy(&left, x, bytes);
    memcpy(&right, y, bytes);
    Vector products = complex_product(left, right);
    memcpy(to, &products, bytes);
    return products;
}

static void mul_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    const elem *x = arguments->of[0], *y = arguments->of[1];
    elem *products = to;
    Vector sum = {0}; /* NaN if any product is */
    int64_t done = 0;
    for (; done + PER_VECTOR <= count; done += PER_VECTOR)
        sum += multiply_some(products + done, x + done, y + done, sizeof(Vector));
    for (; done < count; done++)
        sum += multiply_some(products + done, x + done, y + done, sizeof(elem));
    if (!isnan(sum_lanes(sum)))
        return;
    for (int64_t i = 0; i < count; i++)
        if (isunordered(creal(products[i]), cimag(products[i])))
            products[i] = x[i] * y[i];
}

#ifdef ELEM_complex64
/* In double, no product of floats rounds, overflows or underflows. */
static ALWAYS_INLINE Parts quick_quotient(Parts x, Parts y) {
    double real = y.real, imaginary = y.imaginary, norm = real * real + imaginary * imaginary;
    return (Parts){(float)((x.real * real + x.imaginary * imaginary) / norm),
                   (float)((x.imaginary * real - x.real * imaginary) / norm)};
}

static ALWAYS_INLINE Parts quick_size(Parts x, G_GNUC_UNUSED Parts unused) {
    return (Parts){(float)sqrt((double)x.real * x.real + (double)x.imaginary * x.imaginary), 0};
}
#else
/* The part itself, or NaN if a product of four like it could leave the normal range. */
static ALWAYS_INLINE double moderate(double part) {
    return (fabs(part) < 0x1p250) & ((fabs(part) > 0x1p-250) | (part == 0)) ? part : NAN;
}

/* Smith's method, which divides through by the larger part of y. */
static ALWAYS_INLINE Parts quick_quotient(Parts x, Parts y) {
    double a = moderate(x.real), b = moderate(x.imaginary), c = moderate(y.real), d = moderate(y.imaginary);
    bool steep = fabs(c) < fabs(d);
    double small = steep ? c : d, large = steep ? d : c, ratio = small / large, scale = small * ratio + large;
    double a_ratio = a * ratio, b_ratio = b * ratio;
    return (Parts){(steep ? a_ratio + b : b_ratio + a) / scale, (steep ? b_ratio - a : b - a_ratio) / scale};
}

static ALWAYS_INLINE Parts quick_size(Parts x, G_GNUC_UNUSED Parts unused) {
    double real = moderate(x.real), imaginary = moderate(x.imaginary);
    return (Parts){sqrt(real * real + imaginary * imaginary), 0};
}
#endif

static elem size(elem x, G_GNUC_UNUSED elem unused) {
    return (component)cabs(x);
}
static void abs_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply_quickly(quick_size, size, to, arguments->of[0], arguments->of[0], count);
}

static elem quotient(elem x, elem y) {
    return x / y;
}
static void div_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply_quickly(quick_quotient, quotient, to, arguments->of[0], arguments->of[1], count);
}

static ALWAYS_INLINE Parts quick_reciprocal(Parts x, G_GNUC_UNUSED Parts unused) {
    return quick_quotient((Parts){1, 0}, x);
}
static elem reciprocal(elem x, G_GNUC_UNUSED elem unused) {
    return 1 / x;
}
static void rcp_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply_quickly(quick_reciprocal, reciprocal, to, arguments->of[0], arguments->of[0], count);
}
