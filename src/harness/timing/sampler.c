#include "harness/timing/sampler.h"

#include "harness/timing/statistics.h"
#include "platform/host.h"

#include <math.h>

enum {
    FEWEST_SAMPLES = 3,
    FEWEST_TO_CONVERGE = 20,
    MOST_SAMPLES = 1000,
};

/* Long enough that reading the clock is under a ten-thousandth of a sample. */
static const double sample_ns = 1e6;
static const double longest_warm_up_ns = 50e6;
static const double tight_interval = 0.02; /* its width over the median */

static bool time_calls(const Plan *plan, int64_t calls, double *per_call, GError **error) {
    int64_t start = host_clock_ns();
    for (int64_t call = 0; call < calls; call++)
        if (!plan_execute(plan, error))
            return false;
    *per_call = (double)MAX(host_clock_ns() - start, 1) / (double)calls;
    return true;
}

const Timing *timing_complete(const Plan *plan, Timing timing) {
    Summary summary = summarise(timing.samples, timing.sample_count);
    timing.samples = arena_copy(plan->arena, timing.samples, (size_t)timing.sample_count * sizeof *timing.samples);
    timing.median = summary.median;
    timing.minimum = summary.minimum;
    timing.interval[0] = summary.interval[0];
    timing.interval[1] = summary.interval[1];
    timing.bytes = plan_bytes(plan);
    timing.flops = plan_flops(plan);
    return arena_copy(plan->arena, &timing, sizeof timing);
}

static const Timing *timing_of(const Plan *plan, const double *samples, int count, int64_t calls, const char *stopped) {
    return timing_complete(plan, (Timing){.measured_on = "host-cpu",
                                          .samples = samples,
                                          .sample_count = count,
                                          .calls_per_sample = calls,
                                          .stopped = stopped});
}

const Timing *time_once(const Plan *plan, GError **error) {
    double sample;
    return time_calls(plan, 1, &sample, error) ? timing_of(plan, &sample, 1, 1, "single") : NULL;
}

/* Runs for a tenth of the budget, and learns how many calls make a sample. */
static bool warm_up(const Plan *plan, double budget_ns, int64_t *calls, GError **error) {
    double sample_target = fmin(sample_ns, fmax(budget_ns / 50, sample_ns / 50)), fastest = INFINITY, spent = 0;
    *calls = 1;
    for (int round = 0; spent < fmin(budget_ns / 10, longest_warm_up_ns) || (round < 2 && spent < budget_ns); round++) {
        double per_call;
        if (!time_calls(plan, *calls, &per_call, error))
            return false;
        spent += per_call * (double)*calls;
        fastest = fmin(fastest, per_call);
        *calls = (int64_t)ceil(sample_target / fastest);
    }
    return true;
}

static bool converged(const double *samples, int count) {
    if (count < FEWEST_TO_CONVERGE || count % 5)
        return false;
    Summary summary = summarise(samples, count);
    return summary.interval[1] - summary.interval[0] <= tight_interval * summary.median;
}

const Timing *time_repeatedly(const Plan *plan, double seconds, GError **error) {
    double deadline = (double)host_clock_ns() + seconds * 1e9, samples[MOST_SAMPLES];
    int64_t calls;
    if (!warm_up(plan, seconds * 1e9, &calls, error))
        return NULL;
    for (int count = 1;; count++) {
        if (!time_calls(plan, calls, &samples[count - 1], error))
            return NULL;
        samples[count - 1] = round(samples[count - 1] * 100) / 100;
        const char *stopped = converged(samples, count)                                        ? "converged"
                              : count >= FEWEST_SAMPLES && (double)host_clock_ns() >= deadline ? "time"
                              : count == MOST_SAMPLES                                          ? "samples"
                                                                                               : NULL;
        if (stopped)
            return timing_of(plan, samples, count, calls, stopped);
    }
}
