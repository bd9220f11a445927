/* Built for: int8 int16 int32 int64 uint8 uint16 uint32 uint64 */
/* Euclid's algorithm on a chunk of pairs at once, in floats, since their division vectorises. */
#include "kernels/kernel_tmpl.h"

#include "kernels/formula/number.h"
#include "kernels/formula/primitive.h"

#include <float.h>

/* A quotient's product with its divisor is exact for sizes below 2^EXACT_BITS. */
#if ELEM_BYTES <= 2
typedef float Exact;
typedef int32_t Integral;
enum { EXACT_BITS = FLT_MANT_DIG - 2 };
#else
typedef double Exact;
typedef int64_t Integral;
enum { EXACT_BITS = DBL_MANT_DIG - 2 };
#endif

/* Enough vectors to hide a division's delay, and few enough that the slowest pair does not keep many waiting. */
enum { CHUNK = 8 * (VECTOR_BYTES / sizeof(Exact)) };

static ALWAYS_INLINE ring size_of(number x) {
    return is_negative(x) ? 0 - (ring)x : (ring)x;
}

static ALWAYS_INLINE Exact exact_size(Exact x) {
    return _Generic(x, float : fabsf, double : fabs)(x);
}

/* The remainder that is nearest to 0, of either sign; x itself if y is 0. */
static ALWAYS_INLINE Exact nearest_remainder(Exact x, Exact y) {
    const Exact rounder = (Exact)((Integral)3 << EXACT_BITS);
    return x - (x / (y == 0 ? 1 : y) + rounder - rounder) * y;
}

/* Ends with a 0 in each pair. */
static ALWAYS_INLINE void run_euclid(Exact *restrict a, Exact *restrict b) {
    for (Integral unfinished = 1; unfinished;) {
        unfinished = 0;
#pragma omp simd
        for (int i = 0; i < CHUNK; i++)
            a[i] = nearest_remainder(a[i], b[i]);
#pragma omp simd reduction(| : unfinished)
        for (int i = 0; i < CHUNK; i++) {
            b[i] = nearest_remainder(b[i], a[i]);
            unfinished |= a[i] * b[i] != 0;
        }
    }
}

/* Takes integer steps until floats hold the pair, or its second member is 0. */
static ALWAYS_INLINE void shorten(ring *a, ring *b) {
    while (ELEM_BYTES == 8 && *b && (uint64_t)(*a | *b) >> EXACT_BITS) {
        ring rest = *a % *b;
        *a = *b;
        *b = rest;
    }
}

static ALWAYS_INLINE void gcd_chunk(elem *restrict to, const elem *x, const elem *y, int count) {
    Exact a[CHUNK] = {0}, b[CHUNK] = {0};
    ring first[CHUNK], second[CHUNK], bits = 0;
    for (int i = 0; i < count; i++) {
        first[i] = size_of(x[i]);
        second[i] = size_of(y[i]);
        bits |= first[i] | second[i];
    }
    for (int i = 0; i < count && (uint64_t)bits >> EXACT_BITS; i++)
        shorten(&first[i], &second[i]);
    for (int i = 0; i < count; i++) {
        a[i] = (Exact)(Integral)(second[i] ? first[i] : 0);
        b[i] = (Exact)(Integral)second[i];
    }
    run_euclid(a, b);
    for (int i = 0; i < count; i++)
        to[i] = (elem)(second[i] ? (ring)(Integral)exact_size(a[i] + b[i]) : first[i]);
}

static void gcd_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    const elem *x = arguments->of[0], *y = arguments->of[1];
    for (int64_t done = 0; done < count; done += CHUNK)
        gcd_chunk((elem *)to + done, x + done, y + done, (int)MIN(CHUNK, count - done));
}

static const FunctionKernels kernels = {{[PRIMITIVE_GCD] = gcd_loop}};
EXPORT_KERNELS(FunctionKernels, kernels);
