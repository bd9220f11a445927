/* Built for: float32 float64 complex64 complex128 int8 int16 int32 int64 uint8 uint16 uint32 uint64 */
#include "kernels/kernel_tmpl.h"

#include "kernels/combiners.h"
#include "kernels/scan/scan_kernels.h"

static ALWAYS_INLINE void scan_in_order(Combiner *combine, elem *restrict to, const elem *restrict from, int64_t count,
                                        elem *restrict carry, bool starts) {
    elem running = starts ? from[0] : combine(*carry, from[0]);
    to[0] = running;
    for (int64_t i = 1; i < count; i++)
        to[i] = running = combine(running, from[i]);
    *carry = running;
}

#if NUMBER_IS_INTEGER
static void add_loop(void *restrict to, const void *restrict from, int64_t count, void *restrict carry, bool starts) {
    scan_in_order(sum_of, to, from, count, carry, starts);
}
#else
/* Returns the sum of the terms. */
static ALWAYS_INLINE elem add_group(elem *restrict to, const elem *restrict from, int64_t count, elem before) {
    elem sum = from[0];
    to[0] = before + sum;
#pragma GCC unroll 8
    for (int64_t i = 1; i < count; i++) {
        sum += from[i];
        to[i] = before + sum;
    }
    return sum;
}

/* Sums of groups, and of runs, keep the chains of additions short: for accuracy, and so that groups overlap in time. */
static void add_loop(void *restrict to, const void *restrict from, int64_t count, void *restrict carry, bool starts) {
    enum { GROUP = 8 };
    const elem nothing = -(elem)0, before = starts ? nothing : *(elem *)carry;
    elem sum = nothing;
    int64_t done = 0;
    for (; done + GROUP <= count; done += GROUP)
        sum += add_group((elem *)to + done, (const elem *)from + done, GROUP, before + sum);
    if (done < count)
        sum += add_group((elem *)to + done, (const elem *)from + done, count - done, before + sum);
    *(elem *)carry = before + sum;
}
#endif

static void mul_loop(void *restrict to, const void *restrict from, int64_t count, void *restrict carry, bool starts) {
    scan_in_order(product_of, to, from, count, carry, starts);
}

#ifndef ELEM_IS_COMPLEX
static void max_loop(void *restrict to, const void *restrict from, int64_t count, void *restrict carry, bool starts) {
    scan_in_order(max_of, to, from, count, carry, starts);
}

static void min_loop(void *restrict to, const void *restrict from, int64_t count, void *restrict carry, bool starts) {
    scan_in_order(min_of, to, from, count, carry, starts);
}
#endif

static const ScanKernels kernels = {{
    [PRIMITIVE_ADD] = add_loop,
    [PRIMITIVE_MUL] = mul_loop,
#ifndef ELEM_IS_COMPLEX
    [PRIMITIVE_MAX] = max_loop,
    [PRIMITIVE_MIN] = min_loop,
#endif
}};
EXPORT_KERNELS(ScanKernels, kernels);
