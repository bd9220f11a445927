#include "harness/settings.h"

#include "ops/engines/blas.h"
#include "platform/host.h"
#include "platform/parallel.h"

Settings settings_default(void) {
    int cpus = host_cpu_count();
    return (Settings){
        .plan = {.isa = isa_of_host(), .threads = MIN(cpus, PARALLEL_MAX_THREADS)},
        .max_memory = host_available_memory() / 5 * 4,
        .seconds = 0.5,
        .out = "opsrun-out",
    };
}

void settings_describe_host(const Settings *settings, HostResult *host) {
    *host = (HostResult){
        .cpu = host_cpu_name(),
        .isa = isa_names[settings->plan.isa],
        .threads = settings->plan.threads,
        .blas = blas_description() ? blas_description() : "not used",
    };
}
