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

static const SortKernels kernels = {make_keys, scratch_bytes, sort};
EXPORT_KERNELS(SortKernels, kernels);
