#include "cli/options.h"

#include "core/dim/parse.h"
#include "core/names.h"
#include "core/typed.h"
#include "io/yaml_tree.h"
#include "ops/op.h"
#include "ops/route.h"
#include "platform/parallel.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { OPTIONS_EVERY = ~0 };

/* A value arrives as a node, so that options are typed and refused in the same words as a case's fields. */
typedef bool OptionReader(const Node *value, Invocation *invocation, GError **error);

typedef struct {
    const char *name;
    const char *value; /* its placeholder in the help; NULL for a flag */
    int groups;
    OptionReader *read; /* if NULL, the flag or text is stored at `offset` */
    size_t offset;
    const char *help;
} Option;

static bool read_arch(const Node *value, Invocation *invocation, GError **error) {
    invocation->all_archs = name_equal(value->text, "all");
    if (invocation->all_archs)
        return strcmp(invocation->command, "explain") == 0 ||
               fail(error, STATUS_INVALID, "--arch all is for explain; name one architecture here");
    invocation->settings.profile = profile_find(value->text, value->place, error);
    return invocation->settings.profile != NULL;
}

static bool read_core(const Node *value, Invocation *invocation, GError **error) {
    int core = CORE_AUTO;
    invocation->settings.core_given = node_to_choice(value, "core", wanted_core_names, &core, error);
    invocation->settings.core = (Core)core;
    return invocation->settings.core_given;
}

static bool read_seed(const Node *value, Invocation *invocation, GError **error) {
    invocation->settings.seed_given = true;
    return node_to_unsigned(value, "--seed", &invocation->settings.seed, error);
}

/* The values are read as the inside of a YAML list, so one may be a whole shape. */
static bool read_set(const Node *value, Invocation *invocation, GError **error) {
    size_t length = symbol_length(value->text);
    const char *list =
        length && value->text[length] == '=' ? arena_printf(invocation->arena, "[%s]", value->text + length + 1) : "";
    const Node *documents = yaml_tree_parse(invocation->arena, NULL, list, strlen(list), NULL);
    if (!documents || documents->count != 1 || documents->items[0]->kind != NODE_LIST ||
        documents->items[0]->count == 0)
        return node_refuse(value, "--set", "NAME=V[,V...], such as N=1,64 or 'S=[2,3],[4]'", error);
    Settings *settings = &invocation->settings;
    AxisOverride *axis = ARENA_NEW(invocation->arena, AxisOverride, 1);
    *axis =
        (AxisOverride){arena_printf(invocation->arena, "%.*s", (int)length, value->text), documents->items[0], NULL};
    AxisOverride **end = &settings->overrides;
    while (*end)
        end = &(*end)->next;
    *end = axis;
    return true;
}

static bool read_threads(const Node *value, Invocation *invocation, GError **error) {
    int64_t threads;
    if (!node_to_integer(value, "--threads", &threads, NULL) || threads < 1 || threads > PARALLEL_MAX_THREADS)
        return node_refuse(value, "--threads", "a whole number from 1 to 1024", error);
    invocation->settings.plan.threads = (int)threads;
    return true;
}

static bool read_isa(const Node *value, Invocation *invocation, GError **error) {
    int cap;
    if (!node_to_choice(value, "instruction set", isa_names, &cap, error))
        return false;
    invocation->settings.plan.isa = MIN((Isa)cap, isa_of_host());
    return true;
}

/* A name that no operator has is a mistake in the command, not in each case. */
static bool read_solution(const Node *value, Invocation *invocation, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const OpDef *const *op = op_all(); *op; op++)
        for (int i = 0; i < op_solution_count(*op); i++)
            if (!g_ptr_array_find_with_equal_func(names, (*op)->solutions[i]->name, g_str_equal, NULL))
                g_ptr_array_add(names, (gpointer)(*op)->solutions[i]->name);
    g_ptr_array_add(names, NULL);
    int index;
    invocation->settings.plan.solution = value->text;
    return node_to_choice(value, "solution", (const char *const *)names->pdata, &index, error);
}

static bool read_size(const Node *value, Invocation *invocation, GError **error) {
    static const char *const endings[] = {"", "B", "iB", NULL};
    static const char units[] = "KMGT";
    char *rest;
    double size = g_ascii_strtod(value->text, &rest);
    const char *unit = *rest ? strchr(units, g_ascii_toupper(*rest)) : NULL;
    if (!g_ascii_isdigit(value->text[0]) || name_index(rest + (unit != NULL), endings) < 0)
        return node_refuse(value, "--max-memory", "a size such as 512M or 4G", error);
    invocation->settings.max_memory = (size_t)fmin(ldexp(size, unit ? 10 * (int)(unit - units + 1) : 0), 0x1p62);
    return true;
}

static bool read_seconds(const Node *value, const char *what, double *seconds, GError **error) {
    long double number;
    if (!text_to_real(value->text, &number) || !(number > 0 && number <= 1e6))
        return node_refuse(value, what, "a number of seconds above 0, such as 0.5", error);
    *seconds = (double)number;
    return true;
}

static bool read_time(const Node *value, Invocation *invocation, GError **error) {
    return read_seconds(value, "--time", &invocation->settings.seconds, error);
}

#define STORED_IN(field) NULL, offsetof(Invocation, field)

static const Option options[] = {
    {"arch", "A", OPTIONS_CASES, read_arch, 0, "Architecture or SoC, over the case's (default DAV_2201)"},
    {"core", "C", OPTIONS_CASES, read_core, 0, "auto, aicore or aicpu, over the case's"},
    {"seed", "N", OPTIONS_CASES, read_seed, 0, "Seed for generated inputs, over the case's"},
    {"set", "NAME=V,...", OPTIONS_CASES, read_set, 0, "Add or replace a sweep axis; repeatable"},
    {"filter", "GLOB", OPTIONS_CASES, STORED_IN(settings.filter), "Only the cases whose id matches"},
    {"out", "DIR", OPTIONS_CASES, STORED_IN(settings.out), "Folder for outputs and reports (default opsrun-out)"},
    {"threads", "N", OPTIONS_CASES, read_threads, 0, "Threads (default: the CPUs this process may use)"},
    {"isa", "NAME", OPTIONS_CASES, read_isa, 0, "Highest instruction set to use: baseline or avx2"},
    {"max-memory", "SIZE", OPTIONS_CASES, read_size, 0, "Memory per case, such as 16M (default: 80% of what is free)"},
    {"solution", "NAME", OPTIONS_EXECUTE, read_solution, 0, "Force one solution, such as reference"},
    {"time", "SECONDS", OPTIONS_BENCH, read_time, 0, "Sampling budget per case (default 0.5)"},
    {"json", NULL, OPTIONS_JSON, STORED_IN(json), "Print JSON instead of a table"},
    {"help", NULL, OPTIONS_EVERY, STORED_IN(help), "Show this help"},
};

enum { OPTION_COUNT = G_N_ELEMENTS(options) };

static bool apply(const Option *option, const Node *value, Invocation *invocation, GError **error) {
    if (!value->text[0])
        return fail(error, STATUS_INVALID, "--%s is empty; give it a %s", option->name, option->value);
    if (option->read)
        return option->read(value, invocation, error);
    memcpy((char *)invocation + option->offset, &value->text, sizeof value->text);
    return true;
}

static bool refuse_option(Arena *arena, const char *argument, const char *command, OptionGroups groups,
                          GError **error) {
    const char *names[OPTION_COUNT + 1] = {0};
    char *given = arena_adopt(arena, g_strndup(argument, strcspn(argument, "=")));
    for (int i = 0, count = 0; i < OPTION_COUNT; i++) {
        const char *name = arena_printf(arena, "--%s", options[i].name);
        if (options[i].groups & groups)
            names[count++] = name;
        else if (strcmp(name, given) == 0)
            return fail(error, STATUS_INVALID, "%s does not take %s; see opsrun %s --help", command, name, command);
    }
    return name_unknown("option", given, names, (Place){0}, error);
}

/* GOption leaves behind the operands, unknown options and any "--". */
static bool take_operands(Arena *arena, char **rest, OptionGroups groups, Invocation *invocation, GError **error) {
    const char **operands = ARENA_NEW(arena, const char *, g_strv_length(rest) + 1);
    invocation->operands = operands;
    for (bool literal = false; *rest; rest++) {
        if (!literal && strcmp(*rest, "--") == 0)
            literal = true;
        else if (!literal && (*rest)[0] == '-')
            return refuse_option(arena, *rest, invocation->command, groups, error);
        else
            *operands++ = *rest;
    }
    return true;
}

bool options_parse(char **arguments, OptionGroups groups, Invocation *invocation, GError **error) {
    Arena *arena = invocation->arena;
    GOptionEntry entries[OPTION_COUNT + 1] = {0};
    gboolean flags[OPTION_COUNT] = {0};
    char **values[OPTION_COUNT] = {0};
    for (int i = 0, count = 0; i < OPTION_COUNT; i++)
        if (options[i].groups & groups)
            entries[count++] = (GOptionEntry){
                .long_name = options[i].name,
                .short_name = options[i].groups == OPTIONS_EVERY ? 'h' : 0,
                /* File names, because GOption would refuse other text that is not ASCII. */
                .arg = options[i].value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
                .arg_data = options[i].value ? (gpointer)&values[i] : (gpointer)&flags[i],
            };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    g_option_context_add_main_entries(context, entries, NULL);
    int count = (int)g_strv_length(arguments);
    bool parsed = g_option_context_parse(context, &count, &arguments, error) &&
                  take_operands(arena, arguments + 1, groups, invocation, error);
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (flags[i])
            *((bool *)((char *)invocation + options[i].offset)) = true;
        for (char **text = values[i]; parsed && text && *text; text++)
            parsed = apply(&options[i], node_new_scalar(arena, (Place){0}, *text), invocation, error);
        g_strfreev(values[i]);
    }
    return parsed;
}

void options_print_help(OptionGroups groups) {
    for (const Option *option = options; option < options + OPTION_COUNT; option++)
        if (option->groups & groups) {
            g_autofree char *usage = g_strjoin(" ", option->name, option->value, NULL);
            printf("  --%-18s %s\n", usage, option->help);
        }
}
