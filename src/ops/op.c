#include "ops/op.h"

#include "core/names.h"

/* The linker defines these around the section that REGISTER_OPERATORS fills. */
extern const OpGroup *const first_group[] __asm__("__start_opsrun_operators");
extern const OpGroup *const end_of_groups[] __asm__("__stop_opsrun_operators");

struct Hazards {
    Arena *arena;
    GArray *found;
};

static int by_name(gconstpointer a, gconstpointer b) {
    return g_ascii_strcasecmp((*(const OpDef *const *)a)->name, (*(const OpDef *const *)b)->name);
}

const OpDef *const *op_all(void) {
    static GPtrArray *all;
    if (!all) {
        all = g_ptr_array_new();
        for (const OpGroup *const *group = first_group; group != end_of_groups; group++)
            for (size_t i = 0; i < (*group)->count; i++)
                g_ptr_array_add(all, (gpointer)((*group)->records + i));
        g_ptr_array_sort(all, by_name);
        g_ptr_array_add(all, NULL);
    }
    return (const OpDef *const *)all->pdata;
}

const OpDef *op_find(const char *name, Place place, GError **error) {
    for (const OpDef *const *op = op_all(); *op; op++)
        if (name_equal(name, (*op)->name))
            return *op;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const OpDef *const *op = op_all(); *op; op++)
        g_ptr_array_add(names, (gpointer)(*op)->name);
    g_ptr_array_add(names, NULL);
    name_unknown("operator", name, (const char *const *)names->pdata, place, error);
    return NULL;
}

int op_input_slots(const OpDef *op) {
    int count = 0;
    while (op_inputs(op)[count].name)
        count++;
    return count;
}

int op_output_slots(const OpDef *op) {
    int count = 0;
    while (op_outputs(op)[count].name)
        count++;
    return count;
}

int op_attr_count(const OpDef *op) {
    int count = 0;
    while (op->attrs && op->attrs[count].name)
        count++;
    return count;
}

int op_solution_count(const OpDef *op) {
    int count = 0;
    while (count < MAX_SOLUTIONS && op->solutions[count])
        count++;
    return count;
}

void hazard_add(Hazards *hazards, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Hazard hazard = {code, arena_adopt(hazards->arena, g_strdup_vprintf(format, arguments))};
    va_end(arguments);
    g_array_append_val(hazards->found, hazard);
}

const Hazard *op_hazards(const Problem *problem, const Plan *executed, int *count) {
    Hazards hazards = {problem->arena, g_array_new(FALSE, FALSE, sizeof(Hazard))};
    if (problem->op->hazards)
        problem->op->hazards(problem, executed, &hazards);
    *count = (int)hazards.found->len;
    return arena_adopt(problem->arena, g_array_free(hazards.found, FALSE));
}
