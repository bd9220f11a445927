#include "harness/judge/scrutiny.h"

#include <stdatomic.h>

enum { STRETCH = 1024, FEW_RUNS = 8 };

struct Scrutiny {
    Arena *arena;
    Comparator *comparator;
    const Tensor *got, *expected;
    Weakness *weakness;
    const atomic_bool *pending; /* by stretch; NULL until a look has ended */

    Look look;
    atomic_bool *doubted; /* by stretch */
    atomic_bool any_not_finite, gave_up;
    _Atomic int64_t runs, doubted_runs;
};

Scrutiny *scrutiny_new(Arena *arena, Comparator *comparator, const Tensor *got, const Tensor *expected,
                       Weakness *weakness) {
    return arena_copy(arena, &(Scrutiny){arena, comparator, got, expected, .weakness = weakness}, sizeof(Scrutiny));
}

static bool wants(const void *context, int64_t first, int64_t count) {
    const Scrutiny *self = context;
    for (int64_t stretch = first / STRETCH; self->pending && stretch * STRETCH < first + count; stretch++)
        if (self->pending[stretch])
            return true;
    return !self->pending;
}

static const void *element_of(const Tensor *tensor, int64_t index) {
    return (const char *)tensor->data + index * dtype_size(tensor->dtype);
}

/* Returns whether it leaves a doubt. */
static bool look_at_stretch(Scrutiny *self, int worker, const GoldenRun *run, int64_t first, int64_t end) {
    GoldenRun want = golden_run_part(run, first, end - first);
    if (self->expected) {
        want.dtype = self->expected->dtype;
        want.values = element_of(self->expected, first);
    }
    const void *got = element_of(self->got, first);
    if (self->look == LOOK_LAST) {
        comparator_feed(self->comparator, worker, got, &want);
        return false;
    }
    Doubt doubt = comparator_screen(self->comparator, worker, got, &want);
    if (doubt != DOUBT_NONE)
        atomic_store_explicit(&self->doubted[first / STRETCH], true, memory_order_relaxed);
    if (doubt == DOUBT_NOT_FINITE)
        self->any_not_finite = true;
    return doubt != DOUBT_NONE;
}

static bool view(void *context, int worker, const GoldenRun *run) {
    Scrutiny *self = context;
    bool doubted = false;
    for (int64_t first = run->first, end; first < run->first + run->count; first = end) {
        end = MIN((first / STRETCH + 1) * STRETCH, run->first + run->count);
        doubted |= wants(self, first, end - first) && look_at_stretch(self, worker, run, first, end);
    }
    if (self->weakness && !self->pending)
        weakness_feed(self->weakness, worker, run);
    int64_t runs = ++self->runs;
    if (doubted && ++self->doubted_runs > MAX(FEW_RUNS, runs / 2) && self->look == LOOK_HASTY)
        self->gave_up = true;
    return !self->gave_up;
}

Viewer scrutiny_begin(Scrutiny *scrutiny, Look look) {
    scrutiny->look = look;
    scrutiny->doubted = ARENA_NEW(scrutiny->arena, atomic_bool, divide_up(tensor_count(scrutiny->got), STRETCH));
    scrutiny->any_not_finite = scrutiny->gave_up = false;
    scrutiny->runs = scrutiny->doubted_runs = 0;
    comparator_forget_counts(scrutiny->comparator);
    if (scrutiny->weakness && !scrutiny->pending)
        weakness_restart(scrutiny->weakness);
    return (Viewer){view, scrutiny, wants};
}

bool scrutiny_gave_up(const Scrutiny *scrutiny) {
    return scrutiny->gave_up;
}

Doubt scrutiny_end(Scrutiny *scrutiny) {
    scrutiny->pending = scrutiny->doubted;
    return scrutiny->any_not_finite ? DOUBT_NOT_FINITE : scrutiny->doubted_runs ? DOUBT_FINITE : DOUBT_NONE;
}
