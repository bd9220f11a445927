#include "io/pattern/rule.h"

#include "io/pattern/conditions.h"

#include <math.h>
#include <string.h>

/* What a rule must save over a list, and what joining two conditions costs. */
static const double bits_saved = 1, bits_to_join = 3;

typedef struct {
    Arena *arena;
    const uint64_t *failed;
    guint words;
    double bits_per_axis; /* to say which one a condition is about */
    double bits;          /* of the best rule so far, or the most that one may take */
    const char *best;
} Search;

static bool fits(const Search *search, const Condition *a, const Condition *b, bool both) {
    for (guint i = 0; i < search->words; i++)
        if ((both ? a->holds[i] & b->holds[i] : a->holds[i] | b->holds[i]) != search->failed[i])
            return false;
    return true;
}

static void try_singly(Search *search, const GArray *conditions) {
    for (guint i = 0; i < conditions->len; i++) {
        const Condition *one = &g_array_index(conditions, Condition, i);
        if (one->bits + search->bits_per_axis < search->bits && fits(search, one, one, true)) {
            search->bits = one->bits + search->bits_per_axis;
            search->best = one->alone ? one->alone : arena_printf(search->arena, "fails when %s", one->text);
        }
    }
}

static void try_pairs(Search *search, const GArray *conditions, bool both) {
    for (guint i = 0; i < conditions->len; i++)
        for (guint j = i + 1; j < conditions->len; j++) {
            const Condition *a = &g_array_index(conditions, Condition, i), *b = a + (j - i);
            double bits = a->bits + b->bits + 2 * search->bits_per_axis + bits_to_join;
            if (bits >= search->bits || !fits(search, a, b, both))
                continue;
            const char *joint = both ? " and" : " or";
            if (strstr(a->text, " or ") || strstr(b->text, " or "))
                joint = both ? ", and" : ", or when";
            search->bits = bits;
            search->best = arena_printf(search->arena, "fails when %s%s %s", a->text, joint, b->text);
        }
}

const char *rule_find(Arena *arena, const Trials *trials) {
    g_autoptr(Arena) scratch = arena_new();
    guint words = trials->count / 64 + 1, failures = 0;
    uint64_t *failed = ARENA_NEW(scratch, uint64_t, words);
    for (guint i = 0; i < trials->count; i++) {
        failed[i / 64] |= (uint64_t)trials->failed[i] << i % 64;
        failures += trials->failed[i];
    }
    Search search = {scratch, failed, words,
                     .bits = bits_to_choose(trials->count, failures) - bits_saved - log2(trials->chances)};
    if (search.bits <= 0)
        return NULL;
    g_autoptr(GArray) necessary = g_array_new(FALSE, FALSE, sizeof(Condition));
    g_autoptr(GArray) sufficient = g_array_new(FALSE, FALSE, sizeof(Condition));
    int axes = 0;
    for (const Trait *trait = trials->traits; trait < trials->traits + trials->trait_count; trait++)
        axes +=
            conditions_add(&(Conditions){necessary, sufficient}, scratch, trials, trait, search.bits) && trait->is_axis;
    search.bits_per_axis = log2(MAX(axes, 1));
    try_singly(&search, necessary);
    if (!search.best) {
        try_pairs(&search, necessary, true);
        try_pairs(&search, sufficient, false);
    }
    return search.best ? arena_text(arena, search.best) : NULL;
}
