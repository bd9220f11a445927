/* Sweeps of one operator that share an axis are tried together, since their dtypes may be what matters; then alone. */
#include "io/pattern/pattern.h"

#include "io/pattern/rule.h"

enum { MOST_SWEEPS_NAMED = 3 };

typedef struct {
    Arena *arena;
    GPtrArray *patterns;
    GHashTable *by_rule, *explained, *tried;
} Finder;

static int axis_index(const SweepOutcomes *sweep, const char *name) {
    for (int axis = 0; axis < sweep->axis_count; axis++)
        if (sweep->axes[axis] == name)
            return axis;
    return -1;
}

static bool is_judged(const PointOutcome *point) {
    return point->status == STATUS_OK || point->status == STATUS_FAILED;
}

/* Fills in the axis's value at each judged point. False if a sweep lacks it. */
static bool read_axis(const GPtrArray *sweeps, const Trait *trait) {
    const char **next = trait->values;
    for (guint i = 0; i < sweeps->len; i++) {
        const SweepOutcomes *sweep = sweeps->pdata[i];
        int axis = axis_index(sweep, trait->name);
        if (axis < 0)
            return false;
        for (guint j = 0; j < sweep->points->len; j++)
            if (is_judged(sweep_point(sweep, j)))
                *next++ = sweep_point(sweep, j)->values[axis];
    }
    return true;
}

static const char *rule_of(Arena *arena, const GPtrArray *sweeps, guint count, guint chances) {
    g_autoptr(Arena) scratch = arena_new();
    bool *failed = ARENA_NEW(scratch, bool, count), typed = true, sized = true, widths_differ = false;
    int *widths = ARENA_NEW(scratch, int, count);
    const char **dtypes = ARENA_NEW(scratch, const char *, count), **sizes = ARENA_NEW(scratch, const char *, count);
    for (guint i = 0, at = 0; i < sweeps->len; i++) {
        const SweepOutcomes *sweep = sweeps->pdata[i];
        for (guint j = 0; j < sweep->points->len; j++) {
            const PointOutcome *point = sweep_point(sweep, j);
            if (!is_judged(point))
                continue;
            typed = typed && point->dtype;
            dtypes[at] = typed ? dtype_name(point->dtype) : NULL;
            widths[at] = typed ? dtype_size(point->dtype) : 0;
            widths_differ |= widths[at] != widths[0];
            sized = sized && point->size;
            sizes[at] = point->size;
            failed[at++] = point->status == STATUS_FAILED;
        }
    }
    const SweepOutcomes *first = sweeps->pdata[0];
    Trait *traits = ARENA_NEW(scratch, Trait, first->axis_count + 2), *next = traits;
    for (int axis = 0; axis < first->axis_count; axis++) {
        *next = (Trait){first->axes[axis], ARENA_NEW(scratch, const char *, count), true, NULL};
        next += read_axis(sweeps, next);
    }
    if (typed)
        *next++ = (Trait){"dtype", dtypes, false, NULL};
    if (sized)
        *next++ = (Trait){"the first input's size", sizes, false, "element"};
    return rule_find(
        arena, &(Trials){count, failed, typed && widths_differ ? widths : NULL, traits, (int)(next - traits), chances});
}

static void pattern_free(void *pattern) {
    g_ptr_array_unref(((Pattern *)pattern)->sweeps);
}

/* Sweeps of one operator that come to the same rule share a pattern. */
static void record(Finder *finder, const GPtrArray *sweeps, const char *rule) {
    const SweepOutcomes *first = sweeps->pdata[0];
    char *key = arena_printf(finder->arena, "%p %s", (const void *)first->of, rule);
    Pattern *pattern = g_hash_table_lookup(finder->by_rule, key);
    if (!pattern) {
        pattern = arena_copy(finder->arena, &(Pattern){.sweeps = g_ptr_array_new(), .rule = rule}, sizeof *pattern);
        g_hash_table_insert(finder->by_rule, key, pattern);
        g_ptr_array_add(finder->patterns, pattern);
    }
    for (guint i = 0; i < sweeps->len; i++) {
        SweepOutcomes *sweep = sweeps->pdata[i];
        g_ptr_array_add(pattern->sweeps, sweep);
        g_hash_table_add(finder->explained, sweep);
        pattern->failed += sweep->failed;
        pattern->judged += sweep->failed + sweep->passed;
    }
}

/* Looks for one rule for those of the sweeps that have none yet and, if `mixed`, both pass and fail. */
static void try_together(Finder *finder, SweepOutcomes **sweeps, guint count, bool mixed, guint chances) {
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    guint passed = 0, failed = 0;
    for (guint i = 0; i < count; i++) {
        SweepOutcomes *sweep = sweeps[i];
        if (g_hash_table_contains(finder->explained, sweep) ||
            !(mixed ? sweep->passed && sweep->failed : sweep->passed || sweep->failed))
            continue;
        g_ptr_array_add(chosen, sweep);
        passed += sweep->passed;
        failed += sweep->failed;
    }
    if (!passed || !failed ||
        !g_hash_table_add(finder->tried, g_bytes_new(chosen->pdata, chosen->len * sizeof *chosen->pdata)))
        return;
    const char *rule = rule_of(finder->arena, chosen, passed + failed, chances);
    if (rule)
        record(finder, chosen, rule);
}

static void try_each_alone(Finder *finder, SweepOutcomes **sweeps, guint count) {
    g_autoptr(GHashTable) chances = g_hash_table_new(NULL, NULL); /* by operator */
    for (guint i = 0; i < count; i++) {
        guint so_far = GPOINTER_TO_UINT(g_hash_table_lookup(chances, sweeps[i]->of));
        if (sweeps[i]->passed && sweeps[i]->failed && !g_hash_table_contains(finder->explained, sweeps[i]))
            g_hash_table_insert(chances, (void *)sweeps[i]->of, GUINT_TO_POINTER(so_far + 1));
    }
    for (guint i = 0; i < count; i++)
        try_together(finder, &sweeps[i], 1, true, GPOINTER_TO_UINT(g_hash_table_lookup(chances, sweeps[i]->of)));
}

/* A list of sweeps for each operator and name of an axis. */
static GPtrArray *sweeps_by_axis(const Outcomes *outcomes) {
    GPtrArray *pools = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < outcomes->sweeps->len; i++) {
        SweepOutcomes *sweep = outcomes->sweeps->pdata[i];
        for (int axis = 0; axis < sweep->axis_count; axis++) {
            if (axis_index(sweep, sweep->axes[axis]) != axis)
                continue;
            char *key = g_strdup_printf("%p %s", (const void *)sweep->of, sweep->axes[axis]);
            GPtrArray *pool = g_hash_table_lookup(by_key, key);
            if (!pool)
                g_ptr_array_add(pools, pool = g_ptr_array_new());
            g_hash_table_insert(by_key, key, pool);
            g_ptr_array_add(pool, sweep);
        }
    }
    return pools;
}

static const char *subject_of(const Outcomes *outcomes, const Pattern *pattern) {
    const SweepOutcomes *const *sweeps = (const SweepOutcomes *const *)pattern->sweeps->pdata;
    const OpOutcomes *op = sweeps[0]->of;
    guint count = pattern->sweeps->len, named = count > MOST_SWEEPS_NAMED ? MOST_SWEEPS_NAMED - 1 : count;
    g_autoptr(GString) text = g_string_new(sweeps[0]->name);
    for (guint i = 1; i < named; i++)
        g_string_append_printf(text, "%s%s", i + 1 == count ? " and " : ", ", sweeps[i]->name);
    if (named < count)
        g_string_append_printf(text, " and %u more sweeps", count - named);
    if (count > 1 && op->op && pattern->judged == op->judged)
        g_string_assign(text, op->op);
    if (outcomes->several_archs && op->arch)
        g_string_append_printf(text, " on %s", op->arch);
    return arena_text(outcomes->arena, text->str);
}

static int most_failures_first(const void *a, const void *b) {
    guint first = (*(const Pattern *const *)a)->failed, second = (*(const Pattern *const *)b)->failed;
    return (first < second) - (first > second);
}

GPtrArray *patterns_find(const Outcomes *outcomes) {
    g_autoptr(GHashTable) by_rule = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) explained = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) tried =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    Finder finder = {outcomes->arena, g_ptr_array_new_with_free_func(pattern_free), by_rule, explained, tried};
    g_autoptr(GPtrArray) pools = sweeps_by_axis(outcomes);
    for (int mixed = 0; mixed < 2; mixed++)
        for (guint i = 0; i < pools->len; i++) {
            const GPtrArray *pool = pools->pdata[i];
            try_together(&finder, (SweepOutcomes **)pool->pdata, pool->len, mixed, 1);
        }
    try_each_alone(&finder, (SweepOutcomes **)outcomes->sweeps->pdata, outcomes->sweeps->len);
    for (guint i = 0; i < finder.patterns->len; i++) {
        Pattern *pattern = finder.patterns->pdata[i];
        pattern->subject = subject_of(outcomes, pattern);
    }
    g_ptr_array_sort(finder.patterns, most_failures_first);
    return finder.patterns;
}
