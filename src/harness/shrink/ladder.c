/* Failure need not be monotonic, so the search climbs from 1 through the sizes at which kernels change their ways: each
 * power of two, and one more. Then it halves the gap below the first that fails. */
#include "harness/shrink/ladder.h"

static int64_t next_rung(int64_t rung) {
    return rung & (rung - 1) ? 2 * (rung - 1) : rung + 1;
}

/* The number strictly between them with the most trailing zeros, which a kernel that wants whole blocks may take. */
static int64_t roundest_between(int64_t low, int64_t high) {
    int64_t size = high - 1;
    while ((size & (size - 1)) > low)
        size &= size - 1;
    return size;
}

int64_t ladder_lower(const Tries *tries, int64_t failing, TrySize *try_size, void *context) {
    enum { LEAP_AFTER_HANG = 8 };
    int64_t below = 0, hung = 0;
    for (int64_t rung = 1; rung < MIN(failing, INT64_MAX / 2) && !tries_are_spent(tries); rung = next_rung(rung)) {
        Outcome outcome = rung / LEAP_AFTER_HANG < hung ? OUTCOME_OTHER : try_size(context, rung);
        *(outcome == OUTCOME_FAILS ? &failing : &below) = rung;
        hung = outcome == OUTCOME_HANGS ? rung : hung;
    }
    while (below + 1 < failing && !hung && !tries_are_spent(tries)) {
        int64_t size = roundest_between(below, failing);
        *(try_size(context, size) == OUTCOME_FAILS ? &failing : &below) = size;
    }
    return failing;
}
