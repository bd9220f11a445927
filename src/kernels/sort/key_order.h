/* For sort_tmpl.c: a stable sort of keys, by counting. */
#pragma once

#include "kernels/kernel_tmpl.h"

#include <string.h>

enum {
    KEY_BITS = 8 * ELEM_BYTES,
    LONGEST_RANKED = 2 * VECTOR_BYTES, /* keys; beyond it, comparing all pairs costs more than digits do */
    NARROW_DIGIT = 8,                  /* bits */
    WIDE_DIGIT = 11,
    SHORTEST_FOR_WIDE_DIGITS = 2048,
};

typedef struct {
    elem key, index;
} Entry;

/* A key's place is the number that come before it, which takes no branch to find. */
static void order_by_rank(Entry *restrict to, const elem *restrict keys, int count) {
    enum { LANES = VECTOR_BYTES / ELEM_BYTES };
    typedef elem Keys __attribute__((vector_size(VECTOR_BYTES)));
    for (int first = 0; first < count; first += LANES) {
        const int lanes = MIN(LANES, count - first);
        Keys own = {0}, ranks = {0}, indices;
        memcpy(&own, keys + first, (size_t)lanes * sizeof(elem));
        for (int lane = 0; lane < LANES; lane++)
            indices[lane] = (elem)(first + lane);
        for (int i = 0; i < first; i++)
            ranks -= (Keys)(keys[i] <= own);
        for (int i = first; i < first + lanes; i++)
            ranks -= (Keys)((keys[i] < own) | ((keys[i] == own) & ((elem)i < indices)));
        for (int i = first + lanes; i < count; i++)
            ranks -= (Keys)(keys[i] < own);
        for (int lane = 0; lane < lanes; lane++)
            to[ranks[lane]] = (Entry){own[lane], indices[lane]};
    }
}

/* The bits in which keys differ, once the least is taken from each. Those of a narrow dtype are few. */
typedef struct {
    elem least;
    int first, end;
} KeyBits;

static KeyBits differing_bits(const elem *keys, int64_t count) {
    elem least = keys[0], most = keys[0], changes = 0;
    for (int64_t i = 0; i < count; i++) {
        least = MIN(least, keys[i]);
        most = MAX(most, keys[i]);
        changes |= keys[i] ^ keys[0];
    }
    if (!changes)
        return (KeyBits){least, 0, 1};
    return (KeyBits){least, __builtin_ctzll(changes), 64 - __builtin_clzll(most - least)};
}

/* One pass, by the digit of these many bits at `shift`. Kept out of line, so that its loops keep their registers. */
__attribute__((noinline)) static void distribute(Entry *restrict to, const Entry *restrict from, int64_t count,
                                                 int shift, int bits) {
    elem places[1 << WIDE_DIGIT];
    const elem mask = ((elem)1 << bits) - 1;
    memset(places, 0, sizeof(elem) << bits);
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        places[from[i].key >> shift & mask]++;
    for (elem digit = 0, place = 0; digit <= mask; digit++) {
        elem entries = places[digit];
        places[digit] = place;
        place += entries;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        to[places[from[i].key >> shift & mask]++] = from[i];
}

/* `room` holds twice `count` entries. Returns those in order; only their indices mean anything. */
static const Entry *order_keys(const elem *keys, int64_t count, Entry *room) {
    if (count <= LONGEST_RANKED) {
        order_by_rank(room, keys, (int)count);
        return room;
    }
    const KeyBits bits = differing_bits(keys, count);
    const int span = bits.end - bits.first, widest = count < SHORTEST_FOR_WIDE_DIGITS ? NARROW_DIGIT : WIDE_DIGIT;
    const int passes = (span + widest - 1) / widest, digit = (span + passes - 1) / passes;
    for (int64_t i = 0; i < count; i++)
        room[i] = (Entry){keys[i] - bits.least, (elem)i};
    for (int pass = 0; pass < passes; pass++)
        distribute(room + (1 - pass % 2) * count, room + pass % 2 * count, count, bits.first + pass * digit, digit);
    return room + passes % 2 * count;
}
