/* How far long work has come, for whoever shows it. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* The worker sets `total`, in any unit, and `label`, while no thread advances it. */
typedef struct Meter Meter;
struct Meter {
    int64_t total;
    const char *label;
    _Atomic int64_t done;

    void (*show)(const Meter *meter);
    _Atomic int64_t due; /* by g_get_monotonic_time() */
};

/* `show` is called once half a second has passed, ten times a second at most, and by one thread at a time. */
Meter meter_start(void (*show)(const Meter *meter));

/* Threads may call it at once. `meter` may be NULL. */
void meter_advance(Meter *meter, int64_t amount);
