#include "ops/family.h"

#include "ops/definition/catalogue.h"

#include <string.h>

static const char *folder_title(const char *folder) {
    static const char *const titles[][2] = {{"algebra", "Tensor algebra over named modes"},
                                            {"histogram", "Histograms and counts"},
                                            {"join", "Joining and splitting"},
                                            {"layout", "Changes of shape and order"},
                                            {"qr", "QR factorisation"},
                                            {"reductions", "Reductions over axes"}};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (g_str_equal(titles[i][0], folder))
            return titles[i][1];
    return folder;
}

/* The first sentence of the file's opening comment or docstring. */
static char *file_title(const char *text) {
    text += strspn(text, "#\" ");
    char *title = g_strndup(text, strcspn(text, "\n\""));
    char *stop = strstr(title, ". ");
    if (stop || g_str_has_suffix(title, "."))
        *(stop ? stop : strrchr(title, '.')) = '\0';
    return title;
}

static char *family_name(const OpDef *op) {
    const EmbeddedFile *file = catalogue_file(op);
    g_autofree char *path =
        file ? g_strndup(file->path, strlen(file->path) - strlen(".op")) : g_path_get_dirname(op_group(op)->file);
    return g_path_get_basename(path);
}

static OpFamily *find_family(const GPtrArray *families, const char *name) {
    for (guint i = 0; i < families->len; i++) {
        OpFamily *family = families->pdata[i];
        if (family && g_str_equal(family->name, name))
            return family;
    }
    return NULL;
}

static int by_name(gconstpointer a, gconstpointer b) {
    const OpFamily *first = *(const OpFamily *const *)a, *second = *(const OpFamily *const *)b;
    return strcmp(first->name, second->name);
}

static const GPtrArray *all_families(void) {
    static GPtrArray *families;
    if (families)
        return families;
    families = g_ptr_array_new();
    for (const OpDef *const *op = op_all(); *op; op++) {
        g_autofree char *name = family_name(*op);
        OpFamily *family = find_family(families, name);
        if (!family) {
            const EmbeddedFile *file = catalogue_file(*op);
            family = g_new(OpFamily, 1);
            *family = (OpFamily){.name = g_strdup(name), .ops = g_ptr_array_new()};
            family->title = file ? file_title(file->text) : folder_title(family->name);
            g_ptr_array_add(families, family);
        }
        g_ptr_array_add(family->ops, (gpointer)*op);
    }
    g_ptr_array_sort(families, by_name);
    g_ptr_array_add(families, NULL);
    return families;
}

const OpFamily *const *op_families(void) {
    return (const OpFamily *const *)all_families()->pdata;
}

const OpFamily *op_family(const OpDef *op) {
    g_autofree char *name = family_name(op);
    return find_family(all_families(), name);
}
