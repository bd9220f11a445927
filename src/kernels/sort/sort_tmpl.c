/* Built for: uint32 uint64 */
#include "kernels/kernel_tmpl.h"

#include "kernels/scratch.h"
#include "kernels/sort/key_order.h"
#include "kernels/sort/sort_kernels.h"

typedef elem __attribute__((may_alias)) Bits;

static const elem sign_bit = (elem)1 << (KEY_BITS - 1);

/* Zeros meet in the middle, and every NaN lies just past infinity. A narrower float's low bits stay 0. */
static ALWAYS_INLINE elem key_of_float(elem bits) {
    const elem last_exponent_bit = (elem)1 << (ELEM_BYTES == 4 ? 23 : 52), size = bits & ~sign_bit;
    if (size > sign_bit - last_exponent_bit)
        return 0 - last_exponent_bit / 2;
    return bits & sign_bit ? sign_bit - size : sign_bit + size;
}

static void make_keys(void *restrict keys, const void *restrict values, int64_t count, KeyKind kind, bool descending) {
    const elem flips = (descending ? ~(elem)0 : 0) ^ (kind == KEYS_OF_SIGNED ? sign_bit : 0);
    for (int64_t i = 0; i < count; i++) {
        elem bits = ((const Bits *)values)[i];
        ((elem *)keys)[i] = (kind == KEYS_OF_FLOATS ? key_of_float(bits) : bits) ^ flips;
    }
}

enum { BLOCK = 16 }; /* keys that are tested together */

/* To find a few, the keys are dealt into this many piles, of which most will hold none of them. 0 if that cannot pay.
 */
static int64_t pile_count(int64_t length, int64_t count) {
    enum { PILES_FOR_EACH = 4 };
    int64_t piles = divide_up(count, BLOCK / PILES_FOR_EACH) * BLOCK;
    return piles <= length / 2 ? piles : 0;
}

/* A key that at least `count` do not exceed, and seldom many more: that of as many piles' least keys. */
static elem bound_of_first(const elem *restrict keys, int64_t length, int64_t count, elem *restrict least,
                           Entry *room) {
    const int64_t piles = pile_count(length, count);
    memcpy(least, keys, (size_t)piles * sizeof(elem));
    for (int64_t first = piles; first + piles <= length; first += piles)
        for (int64_t block = 0; block < piles; block += BLOCK)
#pragma omp simd
            for (int64_t i = block; i < block + BLOCK; i++)
                least[i] = MIN(least[i], keys[first + i]);
    return least[order_keys(least, piles, room)[count - 1].index];
}

static ALWAYS_INLINE bool any_within(const elem *keys, elem bound) {
    elem least = ~(elem)0;
#pragma omp simd reduction(min : least)
    for (int i = 0; i < 2 * BLOCK; i++)
        least = MIN(least, keys[i]);
    return least <= bound;
}

/* Moves the keys up to `bound` to the front, and notes where they were. Returns how many there are. */
static int64_t keep_within(elem *restrict keys, int64_t length, elem bound, elem *restrict origins) {
    int64_t kept = 0;
    for (int64_t first = 0; first < length; first += (int64_t)2 * BLOCK) {
        const int64_t end = first + (int64_t)2 * BLOCK;
        if (end <= length && !any_within(keys + first, bound))
            continue;
        for (int64_t i = first; i < MIN(end, length); i++) {
            origins[kept] = (elem)i;
            kept += keys[i] <= bound;
        }
    }
    for (int64_t i = 0; i < kept; i++)
        keys[i] = keys[origins[i]];
    return kept;
}

/* Two entries for each key; and, if there are piles, its origin. */
static size_t scratch_bytes(int64_t length, int64_t count) {
    return size_multiply((size_t)length, 2 * sizeof(Entry) + (pile_count(length, count) ? sizeof(elem) : 0));
}

static void sort(SortedIndices to, void *keys, int64_t length, char *scratch) {
    Entry *room = (Entry *)scratch;
    elem *origins = NULL;
    if (pile_count(length, to.count)) {
        origins = (elem *)(room + 2 * length);
        length = keep_within(keys, length, bound_of_first(keys, length, to.count, origins, room), origins);
    }
    const Entry *entries = order_keys(keys, length, room);
    for (int64_t i = 0; i < to.count; i++)
        to.data[i * to.stride] = (int64_t)(origins ? origins[entries[i].index] : entries[i].index);
}

/* A shortlist's scratch. Once it has been trimmed, its first `count` are in order. */
typedef struct {
    elem *keys, *origins;
    Entry *room;
} Candidates;

static int64_t most_candidates(int64_t count) {
    return 2 * count + SHORTLIST_RUN;
}

static size_t shortlist_bytes(int64_t count) {
    return (size_t)most_candidates(count) * (2 * sizeof(elem) + 2 * sizeof(Entry));
}

static Candidates candidates_of(const Shortlist *list) {
    const int64_t most = most_candidates(list->count);
    elem *keys = (elem *)list->scratch;
    return (Candidates){keys, keys + most, (Entry *)(keys + 2 * most)};
}

static void trim(Shortlist *list) {
    const Candidates held = candidates_of(list);
    Entry *first = (Entry *)order_keys(held.keys, list->held, held.room);
    for (int64_t i = 0; i < list->count; i++)
        first[i] = (Entry){held.keys[first[i].index], held.origins[first[i].index]};
    for (int64_t i = 0; i < list->count; i++) {
        held.keys[i] = first[i].key;
        held.origins[i] = first[i].index;
    }
    list->held = list->count;
}

/* Until the first trim it takes every key. After it, one that only equals the last in order comes too late. */
static void shortlist(Shortlist *list, const void *run, int64_t length) {
    const Candidates held = candidates_of(list);
    const bool is_trimmed = list->held < list->seen;
    const elem last = is_trimmed ? held.keys[list->count - 1] : 0;
    elem *keys = held.keys + list->held, *origins = held.origins + list->held;
    memcpy(keys, run, (size_t)length * sizeof(elem));
    const int64_t kept = is_trimmed && last == 0 ? 0 : keep_within(keys, length, last - 1, origins);
    for (int64_t i = 0; i < kept; i++)
        origins[i] += (elem)list->seen;
    list->held += kept;
    list->seen += length;
    if (list->held > 2 * list->count)
        trim(list);
}

static void conclude(Shortlist *list, SortedIndices to) {
    trim(list);
    for (int64_t i = 0; i < to.count; i++)
        to.data[i * to.stride] = (int64_t)candidates_of(list).origins[i];
}

static const SortKernels kernels = {make_keys, scratch_bytes, sort, shortlist_bytes, shortlist, conclude};
EXPORT_KERNELS(SortKernels, kernels);
