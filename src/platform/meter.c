#include "platform/meter.h"

#include <glib.h>

enum { QUIET_MICROSECONDS = 500000, FRAME_MICROSECONDS = 100000 };

Meter meter_start(void (*show)(const Meter *meter)) {
    return (Meter){.label = "", .show = show, .due = g_get_monotonic_time() + QUIET_MICROSECONDS};
}

void meter_advance(Meter *meter, int64_t amount) {
    if (!meter)
        return;
    meter->done += amount;
    int64_t due = meter->due;
    if (g_get_monotonic_time() < due || !atomic_compare_exchange_strong(&meter->due, &due, INT64_MAX))
        return;
    meter->show(meter);
    meter->due = g_get_monotonic_time() + FRAME_MICROSECONDS;
}
