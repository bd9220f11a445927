#include "cli/options.h"

#include "cli/option_table.h"
#include "core/names.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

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
    const char *names[MOST_OPTIONS] = {0};
    char *given = arena_adopt(arena, g_strndup(argument, strcspn(argument, "=")));
    for (int i = 0, count = 0; options[i].name; i++) {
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

static void append_word(GString *line, const char *word) {
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./=,:+";
    g_autofree char *quoted = word[0] && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
}

/* Leaves out the options that select cases or the output's form, so that one case's --filter can be added. */
static const char *command_line(const Invocation *invocation, char **const *values, const gboolean *flags) {
    static const char *const left_out[] = {"filter", "shard", "json", NULL};
    GString *line = g_string_new(NULL);
    append_word(line, program_invocation_name);
    append_word(line, invocation->command);
    for (const char *const *operand = invocation->operands; *operand; operand++)
        append_word(line, arena_printf(invocation->arena, "%s%s", **operand == '-' ? "./" : "", *operand));
    for (int i = 0; options[i].name; i++) {
        if (g_strv_contains(left_out, options[i].name))
            continue;
        if (flags[i])
            g_string_append_printf(line, " --%s", options[i].name);
        for (char **text = values[i]; text && *text; text++) {
            g_string_append_printf(line, " --%s", options[i].name);
            append_word(line, *text);
        }
    }
    return arena_adopt(invocation->arena, g_string_free(line, FALSE));
}

bool options_parse(char **arguments, OptionGroups groups, Invocation *invocation, GError **error) {
    Arena *arena = invocation->arena;
    static const char *const with_short_form[] = {"help", "output", NULL};
    GOptionEntry entries[MOST_OPTIONS] = {0};
    gboolean flags[MOST_OPTIONS] = {0};
    char **values[MOST_OPTIONS] = {0};
    for (int i = 0, count = 0; options[i].name; i++)
        if (options[i].groups & groups)
            entries[count++] = (GOptionEntry){
                .long_name = options[i].name,
                .short_name = (char)(g_strv_contains(with_short_form, options[i].name) ? options[i].name[0] : 0),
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
    if (parsed)
        invocation->settings.command_line = command_line(invocation, values, flags);
    for (int i = 0; options[i].name; i++) {
        if (flags[i])
            *((bool *)((char *)invocation + options[i].offset)) = true;
        for (char **text = values[i]; parsed && text && *text; text++)
            parsed = apply(&options[i], node_new_scalar(arena, (Place){0}, *text), invocation, error);
        g_strfreev(values[i]);
    }
    return parsed && settings_check(&invocation->settings, error);
}

void options_print_help(OptionGroups groups) {
    for (const Option *option = options; option->name; option++)
        if (option->groups & groups) {
            g_autofree char *usage = g_strjoin(" ", option->name, option->value, NULL);
            printf("  --%-18s %s\n", usage, option->help);
        }
}
