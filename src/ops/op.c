#include "ops/op.h"

#include "core/case.h"
#include "core/names.h"
#include "ops/definition/catalogue.h"
#include "ops/float8_overflow.h"
#include "ops/solutions.h"
#include "platform/vendor_operators.h"

#include <string.h>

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

/* The records that are written in C, NULL-terminated. */
static const OpDef *const *registered(void) {
    static GPtrArray *all;
    if (!all) {
        all = g_ptr_array_new();
        for (const OpGroup *const *group = first_group; group != end_of_groups; group++)
            for (size_t i = 0; i < (*group)->count; i++)
                g_ptr_array_add(all, (gpointer)((*group)->records + i));
        g_ptr_array_add(all, NULL);
    }
    return (const OpDef *const *)all->pdata;
}

const OpDef *const *op_all(void) {
    static GPtrArray *all;
    if (!all) {
        all = g_ptr_array_new();
        for (const OpDef *const *op = registered(); *op; op++)
            g_ptr_array_add(all, (gpointer)*op);
        for (int i = 0; i < catalogue_count(); i++)
            g_ptr_array_add(all, (gpointer)catalogue_operator(i));
        g_ptr_array_sort(all, by_name);
        g_ptr_array_add(all, NULL);
    }
    return (const OpDef *const *)all->pdata;
}

const OpGroup *op_group(const OpDef *op) {
    for (const OpGroup *const *group = first_group; group != end_of_groups; group++)
        for (size_t i = 0; i < (*group)->count; i++)
            if ((*group)->records + i == op)
                return *group;
    return NULL;
}

/* Every point of a sweep asks again, so the answers are kept. */
static const char *likely_meant(const char *name) {
    static GHashTable *answers;
    answers = answers ? answers : g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(answers, name)) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (const OpDef *const *op = registered(); *op; op++)
            g_ptr_array_add(names, (gpointer)(*op)->name);
        for (int i = 0; i < catalogue_count(); i++)
            g_ptr_array_add(names, (gpointer)catalogue_name(i));
        for (const char *const *theirs = vendor_operator_names(); *theirs; theirs++)
            g_ptr_array_add(names, (gpointer)*theirs);
        g_ptr_array_add(names, NULL);
        g_hash_table_insert(answers, g_strdup(name), (gpointer)name_mistyped(name, (const char *const *)names->pdata));
    }
    return g_hash_table_lookup(answers, name);
}

static void refuse_name(const char *name, Place place, GError **error) {
    if (first_lookalike(name))
        refuse_lookalike(first_lookalike(name), place, error);
    else if (vendor_operator(name))
        error_set(error, STATUS_UNSUPPORTED, place,
                  "opsrun cannot compute the vendor's operator '%s'; FILE:FUNCTION names your own definition of it",
                  vendor_operator(name));
    else if (likely_meant(name))
        error_set(error, STATUS_INVALID, place, "unknown operator '%.80s'; did you mean '%s'?", name,
                  likely_meant(name));
    else
        error_set(error, STATUS_INVALID, place,
                  "unknown operator '%.80s'; `opsrun list` shows what exists, and FILE:FUNCTION names your own", name);
}

static const OpDef *named(const char *name) {
    int index = catalogue_index(name);
    if (index >= 0)
        return catalogue_operator(index);
    const OpDef *const *op = registered();
    while (*op && !name_equal(name, (*op)->name))
        op++;
    return *op;
}

const OpDef *op_find(const char *name, Place place, GError **error) {
    const char *plain = plain_operator_name(name);
    const OpDef *op = named(name);
    op = op || plain == name ? op : named(plain);
    if (!op && error)
        refuse_name(plain, place, error);
    return op;
}

static void add_solution_name(GPtrArray *names, const Solution *solution) {
    if (!g_ptr_array_find_with_equal_func(names, solution->name, g_str_equal, NULL))
        g_ptr_array_add(names, (gpointer)solution->name);
}

GPtrArray *op_solution_names(void) {
    static const Solution *const of_definitions[] = {&fused_solution.base, &map_solution.base, GRAPH_REFERENCES};
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(of_definitions); i++)
        add_solution_name(names, of_definitions[i]);
    for (const OpDef *const *op = registered(); *op; op++)
        for (int i = 0; i < op_solution_count(*op); i++)
            add_solution_name(names, (*op)->solutions[i]);
    g_ptr_array_add(names, NULL);
    return names;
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
    float8_overflow_hazard(problem, executed, &hazards);
    *count = (int)hazards.found->len;
    return arena_adopt(problem->arena, g_array_free(hazards.found, FALSE));
}
