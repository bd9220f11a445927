/* Built for: float32 float64 */
#include "kernels/vector.h"

#include "harness/timing/roofline.h"

enum { CHAINS = 12, STREAMS = 4, LINE = 64, AHEAD = 1024 };

/* Read and written so that the compiler can neither fold the work nor drop it. */
static _Thread_local volatile elem opaque = 1;

/* Enough independent chains to hide the latency of both units. */
static double spin(int rounds) {
    Vector zero = {0}, half = zero + opaque / 2, chains[CHAINS];
    for (int chain = 0; chain < CHAINS; chain++)
        chains[chain] = zero + opaque * (elem)chain;
    for (int round = 0; round < rounds; round++)
#pragma GCC unroll 12
        for (int chain = 0; chain < CHAINS; chain++)
            chains[chain] = multiply_add(chains[chain], half, half);
    for (int chain = 1; chain < CHAINS; chain++)
        chains[0] += chains[chain];
    elem total = 0;
    for (int i = 0; i < LANES; i++)
        total += chains[0][i];
    opaque = total / (CHAINS * LANES);
    return 2.0 * rounds * CHAINS * LANES;
}

static void read_lines(const void *data, size_t bytes) {
    const volatile char *start = data;
    for (size_t line = 0; line < bytes / STREAMS; line += LINE)
        for (size_t stream = 0; stream < STREAMS; stream++) {
            __builtin_prefetch((const char *)data + stream * (bytes / STREAMS) + line + AHEAD);
            (void)start[stream * (bytes / STREAMS) + line];
        }
}

static const ProbeKernels kernels = {spin, read_lines};
EXPORT_KERNELS(ProbeKernels, kernels);
