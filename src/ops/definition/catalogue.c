#include "ops/definition/catalogue.h"

#include "core/case.h"
#include "ops/definition/built_in.h"

#include <string.h>

static const char word_letters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";

typedef struct {
    const EmbeddedFile *file;
    Script *script; /* once it is parsed */
} Family;

typedef struct {
    Family *family;
    const char *function;
    const OpDef *op; /* once it is declared */
} Entry;

static struct {
    Arena *arena;
    GPtrArray *names;
    GArray *entries; /* parallel to the names */
} catalogue;

static const char *operator_name(const char *function) {
    static const struct { const char *mark, *prefix; } meanings[] = {{"Bench", BENCH_PREFIX}, {"Ir", IR_PREFIX}};
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++) {
        size_t length = strlen(meanings[i].mark);
        if (g_str_has_prefix(function, meanings[i].mark) && g_ascii_isupper(function[length]))
            return arena_printf(catalogue.arena, "%s%s", meanings[i].prefix, function + length);
    }
    return function;
}

static void index_family(const EmbeddedFile *file) {
    static const char keyword[] = "\ndef ";
    Entry entry = {.family = arena_copy(catalogue.arena, &(Family){.file = file}, sizeof(Family))};
    for (const char *name = file->text; (name = strstr(name, keyword));) {
        name += strlen(keyword);
        if (!g_ascii_isupper(*name))
            continue;
        entry.function = arena_printf(catalogue.arena, "%.*s", (int)strspn(name, word_letters), name);
        g_ptr_array_add(catalogue.names, (gpointer)operator_name(entry.function));
        g_array_append_val(catalogue.entries, entry);
    }
}

const char *const *catalogue_names(void) {
    if (!catalogue.arena) {
        catalogue.arena = arena_new();
        catalogue.names = g_ptr_array_new();
        catalogue.entries = g_array_new(FALSE, FALSE, sizeof(Entry));
        for (const EmbeddedFile *file = embedded_files; file->path; file++)
            if (g_str_has_prefix(file->path, "ops/library/"))
                index_family(file);
        g_ptr_array_add(catalogue.names, NULL);
    }
    return (const char *const *)catalogue.names->pdata;
}

/* The text is part of the program, so a mistake in it aborts. */
static const Signature *function_of(Family *family, const char *name) {
    const EmbeddedFile *file = family->file;
    ScriptText text = {.text = file->text, .length = file->length, .start = {file->path, 1, 1}, .built_in = true};
    GError *error = NULL;
    if (!family->script)
        family->script = script_read(catalogue.arena, &text, &error);
    const Signature *function =
        family->script ? script_function(catalogue.arena, family->script, name, (Place){0}, &error) : NULL;
    if (!function)
        g_error("%s, %s: %s", file->path, name, error->message);
    return function;
}

const OpDef *catalogue_operator(int index) {
    const char *name = catalogue_names()[index];
    Entry *entry = &g_array_index(catalogue.entries, Entry, index);
    if (!entry->op)
        entry->op = built_in_declare(catalogue.arena, name, function_of(entry->family, entry->function));
    return entry->op;
}

static bool mentions(const char *text, const char *name) {
    g_autofree char *pattern = g_strdup_printf("(?<![\\w.])%s[(.]", name);
    return g_regex_match_simple(pattern, text, 0, 0);
}

static void prepend_imports(GString *text, const Family *family) {
    g_auto(GStrv) lines = g_strsplit(family->file->text, "\n", -1);
    g_autoptr(GString) imports = g_string_new(NULL);
    /* Importing torch also chooses PyTorch's rules for the operators. */
    for (char **line = lines; *line; line++)
        if ((g_str_has_prefix(*line, "import ") || g_str_has_prefix(*line, "from ")) &&
            (g_str_equal(*line, "import torch") || mentions(text->str, strrchr(*line, ' ') + 1)))
            g_string_append_printf(imports, "%s\n", *line);
    g_string_prepend(text, g_string_append(imports, "\n")->str);
}

const char *catalogue_text(Arena *arena, const OpDef *op) {
    const char *const *names = catalogue_names();
    int index = 0;
    while (names[index] && strcmp(names[index], op->name) != 0)
        index++;
    if (!names[index])
        return NULL;
    Family *family = g_array_index(catalogue.entries, Entry, index).family;
    const char *own = g_array_index(catalogue.entries, Entry, index).function;
    GString *text = g_string_new(g_strchomp(arena_text(arena, function_of(family, own)->source)));
    /* A function stands above those that call it. */
    const char *const *functions = script_function_names(arena, family->script);
    bool above = false;
    for (int i = (int)g_strv_length((char **)functions) - 1; i >= 0; above |= g_str_equal(functions[i--], own))
        if (above && mentions(text->str, functions[i])) {
            g_string_prepend(text, "\n\n");
            g_string_prepend(text, g_strchomp(arena_text(arena, function_of(family, functions[i])->source)));
        }
    prepend_imports(text, family);
    return arena_adopt(arena, g_string_free(g_string_append_c(text, '\n'), FALSE));
}
