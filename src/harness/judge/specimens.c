#include "harness/judge/specimens.h"

#include <stdbool.h>

enum { MOST_KEPT = 4096 };

/* Multiples of the golden ratio fall in with no block's size. */
static bool survives(int64_t index, int halvings) {
    return (uint64_t)(index + 1) * UINT64_C(0x9e3779b97f4a7c15) <= UINT64_MAX >> halvings;
}

static void thin_to(Specimens *specimens, int halvings) {
    specimens->halvings = halvings;
    for (guint i = specimens->kept ? specimens->kept->len : 0; i-- > 0;)
        if (!survives(g_array_index(specimens->kept, Specimen, i).index, halvings))
            g_array_remove_index_fast(specimens->kept, i);
}

void specimens_offer(Specimens *specimens, const Specimen *one) {
    if (!survives(one->index, specimens->halvings))
        return;
    if (!specimens->kept)
        specimens->kept = g_array_new(FALSE, FALSE, sizeof *one);
    g_array_append_vals(specimens->kept, one, 1);
    while (specimens->kept->len > MOST_KEPT)
        thin_to(specimens, specimens->halvings + 1);
}

static int by_index(const void *a, const void *b) {
    int64_t first = ((const Specimen *)a)->index, second = ((const Specimen *)b)->index;
    return (first > second) - (first < second);
}

void specimens_merge(Specimens *specimens, const Specimens *more) {
    if (!more->kept)
        return;
    thin_to(specimens, MAX(specimens->halvings, more->halvings));
    for (guint i = 0; i < more->kept->len; i++)
        specimens_offer(specimens, &g_array_index(more->kept, Specimen, i));
    if (specimens->kept)
        g_array_sort(specimens->kept, by_index);
}

void specimens_clear(Specimens *specimens) {
    g_clear_pointer(&specimens->kept, g_array_unref);
}
