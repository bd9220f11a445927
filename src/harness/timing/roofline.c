#include "harness/timing/roofline.h"

#include "kernels/kernels.h"
#include "kernels/map/move.h"
#include "platform/cache.h"
#include "platform/host.h"
#include "platform/memory.h"
#include "platform/parallel.h"

#include <math.h>
#include <string.h>

enum { PROBE_BYTES = 16 << 20, PASSES = 6, SPIN_ROUNDS = 200000 };

typedef struct {
    const ProbeKernels *kernels;
    const MoveKernels *moves;
    char *data;
    size_t share; /* of each thread */
} Probe;

static void read_task(const void *context, int64_t index, int worker G_GNUC_UNUSED) {
    const Probe *probe = context;
    probe->kernels->read(probe->data + (size_t)index * probe->share, probe->share);
}

static void copy_task(const void *context, int64_t index, int worker G_GNUC_UNUSED) {
    const Probe *probe = context;
    char *from = probe->data + (size_t)index * probe->share;
    probe->moves->stream(from + probe->share / 2, from, probe->share / 2);
    probe->moves->fence();
}

static void spin_task(const void *context, int64_t index G_GNUC_UNUSED, int worker G_GNUC_UNUSED) {
    ((const Probe *)context)->kernels->spin(SPIN_ROUNDS);
}

static double shortest_pass_ns(const Probe *probe, ParallelTask *task, int threads) {
    double shortest = INFINITY;
    for (int pass = 0; pass < PASSES; pass++) {
        cache_evict(probe->data, probe->share * (size_t)threads);
        parallel_wake(threads);
        int64_t start = host_clock_ns();
        parallel_for(threads, threads, task, probe);
        shortest = fmin(shortest, (double)(host_clock_ns() - start));
    }
    return shortest;
}

static double peak_gflops(DType dtype, const PlanOptions *options) {
    Probe probe = {.kernels = FIND_KERNELS(ProbeKernels, dtype, options->isa)};
    return probe.kernels->spin(1) * SPIN_ROUNDS * options->threads /
           shortest_pass_ns(&probe, spin_task, options->threads);
}

/* The better of reading and of copying past the cache. The buffer is evicted, since it would fit in most caches. */
static double bandwidth_gbs(const PlanOptions *options) {
    int threads = options->threads;
    Memory memory = memory_allocate(PROBE_BYTES, 0);
    Probe probe = {FIND_KERNELS(ProbeKernels, DTYPE_FLOAT32, options->isa), move_kernels(DTYPE_FLOAT32, options->isa),
                   memory.data, (size_t)PROBE_BYTES / (size_t)threads / 4096 * 4096};
    if (!probe.data)
        return NAN;
    memset(probe.data, 1, PROBE_BYTES);
    double ns = fmin(shortest_pass_ns(&probe, read_task, threads), shortest_pass_ns(&probe, copy_task, threads));
    memory_free(&memory);
    return (double)probe.share * threads / ns;
}

HostLimits roofline_measure(const PlanOptions *options) {
    return (HostLimits){bandwidth_gbs(options), peak_gflops(DTYPE_FLOAT32, options),
                        peak_gflops(DTYPE_FLOAT64, options)};
}

void roofline_apply(const HostLimits *limits, DType compute, Timing *timing) {
    bool wide = dtype_size(dtype_traits(compute)->component) == sizeof(double);
    double memory_ns = timing->bytes / limits->bandwidth_gbs;
    double compute_ns = timing->flops / (wide ? limits->float64_gflops : limits->float32_gflops);
    timing->bound = compute_ns > memory_ns ? "compute" : "memory";
    timing->share = fmax(memory_ns, compute_ns) / timing->median;
}
