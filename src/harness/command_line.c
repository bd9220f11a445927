#include "harness/command_line.h"

#include <string.h>

void command_line_append(GString *line, const char *word) {
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./=,:+";
    g_autofree char *quoted = word[0] && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
}

void command_line_append_path(GString *line, const char *path) {
    g_autofree char *word = g_strconcat(path[0] == '-' ? "./" : "", path, NULL);
    command_line_append(line, word);
}
