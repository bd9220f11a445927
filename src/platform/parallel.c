#include "platform/parallel.h"

#include <omp.h>
#include <sched.h>

/* Linux may leave a new thread on its parent's CPU for longer than a short run lasts. Visiting another CPU moves it
 * there, and restoring the mask leaves the scheduler free when several processes share the machine. */
static void move_off_cpu(int parent_cpu, int worker) {
    cpu_set_t allowed, target;
    if (parent_cpu < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    int cpu = parent_cpu;
    for (int steps = worker; steps > 0; steps -= CPU_ISSET(cpu, &allowed) != 0)
        cpu = (cpu + 1) % CPU_SETSIZE;
    CPU_ZERO(&target);
    CPU_SET(cpu, &target);
    if (sched_setaffinity(0, sizeof target, &target) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

void parallel_warm_up(int threads) {
    static int started = 1;
    if (threads <= started)
        return;
    started = threads;
    int parent_cpu = sched_getcpu();
#pragma omp parallel num_threads(threads)
    if (omp_get_thread_num() > 0)
        move_off_cpu(parent_cpu, omp_get_thread_num());
}

void parallel_for(int threads, int64_t count, ParallelTask *task, const void *context) {
    /* An OpenMP region costs about 0.4 us even with one thread, so branch around it. */
    if (threads <= 1 || count <= 1) {
        for (int64_t index = 0; index < count; index++)
            task(context, index, 0);
        return;
    }
    parallel_warm_up(threads);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int64_t index = 0; index < count; index++)
        task(context, index, omp_get_thread_num());
}
