#include "io/pattern/outcomes.h"

static void release_points(void *sweep) {
    g_array_unref(((SweepOutcomes *)sweep)->points);
}

Outcomes *outcomes_new(void) {
    Outcomes *outcomes = g_new(Outcomes, 1);
    *outcomes = (Outcomes){.sweeps = g_ptr_array_new_with_free_func(release_points),
                           .arena = arena_new(),
                           .texts = g_string_chunk_new(4096),
                           .ops = g_hash_table_new(NULL, NULL),
                           .by_key = g_hash_table_new(NULL, NULL)};
    return outcomes;
}

void outcomes_free(Outcomes *outcomes) {
    g_ptr_array_unref(outcomes->sweeps);
    g_hash_table_unref(outcomes->ops);
    g_hash_table_unref(outcomes->by_key);
    g_string_chunk_free(outcomes->texts);
    arena_free(outcomes->arena);
    g_free(outcomes);
}

static char *intern(Outcomes *outcomes, const char *text) {
    return text ? g_string_chunk_insert_const(outcomes->texts, text) : NULL;
}

static OpOutcomes *op_of(Outcomes *outcomes, const CaseOutcome *outcome) {
    const char *name = intern(outcomes, outcome->op), *arch = intern(outcomes, outcome->arch);
    g_autofree char *key = g_strdup_printf("%p %p", (const void *)name, (const void *)arch);
    OpOutcomes *op = g_hash_table_lookup(outcomes->ops, intern(outcomes, key));
    if (op)
        return op;
    op = arena_copy(outcomes->arena, &(OpOutcomes){.op = name, .arch = arch}, sizeof *op);
    g_hash_table_insert(outcomes->ops, intern(outcomes, key), op);
    outcomes->first_arch = outcomes->first_arch ? outcomes->first_arch : arch;
    outcomes->several_archs |= arch && arch != outcomes->first_arch;
    return op;
}

static const char **every_other(Outcomes *outcomes, const char *const *texts, int count) {
    const char **copy = ARENA_NEW(outcomes->arena, const char *, count);
    for (int i = 0; i < count; i++, texts += 2)
        copy[i] = intern(outcomes, *texts);
    return copy;
}

static SweepOutcomes *sweep_of(Outcomes *outcomes, const OpOutcomes *op, const CaseOutcome *outcome) {
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%p %p", (const void *)op, (void *)intern(outcomes, outcome->name));
    int count = 0;
    for (const char *const *axis = outcome->axes; *axis; axis += 2, count++)
        g_string_append_printf(key, " %p", (void *)intern(outcomes, *axis));
    SweepOutcomes *sweep = g_hash_table_lookup(outcomes->by_key, intern(outcomes, key->str));
    if (sweep)
        return sweep;
    sweep = ARENA_NEW(outcomes->arena, SweepOutcomes, 1);
    *sweep = (SweepOutcomes){.of = op,
                             .name = intern(outcomes, outcome->name),
                             .axes = every_other(outcomes, outcome->axes, count),
                             .axis_count = count,
                             .points = g_array_new(FALSE, FALSE, sizeof(PointOutcome))};
    g_hash_table_insert(outcomes->by_key, intern(outcomes, key->str), sweep);
    g_ptr_array_add(outcomes->sweeps, sweep);
    return sweep;
}

void outcomes_add(Outcomes *outcomes, const CaseOutcome *outcome) {
    OpOutcomes *op = op_of(outcomes, outcome);
    op->judged += outcome->status == STATUS_OK || outcome->status == STATUS_FAILED;
    outcomes->count++;
    if (!outcome->name || !outcome->axes || !outcome->axes[0])
        return;
    SweepOutcomes *sweep = sweep_of(outcomes, op, outcome);
    g_autofree char *size = outcome->size < 0 ? NULL : g_strdup_printf("%" G_GINT64_FORMAT, outcome->size);
    PointOutcome point = {every_other(outcomes, outcome->axes + 1, sweep->axis_count), intern(outcomes, size),
                          outcome->dtype, outcome->status, outcomes->count};
    g_array_append_val(sweep->points, point);
    sweep->passed += outcome->status == STATUS_OK;
    sweep->failed += outcome->status == STATUS_FAILED;
}

static int64_t size_of(const Shape *shape) {
    double size = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent;
        if (!dim_is_constant(shape->dims[axis], &extent))
            return -1;
        size *= (double)extent;
    }
    return size < 0x1p53 ? (int64_t)size : -1;
}

void outcomes_add_result(Outcomes *outcomes, const Result *result) {
    const TensorResult *input = result->input_count ? result->inputs : NULL;
    outcomes_add(outcomes,
                 &(CaseOutcome){result->op, result->arch, result->name, result->axes, input ? input->dtype : 0,
                                input ? size_of(&input->shape) : -1, result->status});
}
