#include "fuzz.h"

#include "harness/cases/table_case.h"
#include "io/msopst/cases.h"
#include "io/yaml_tree.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    const Node *documents = yaml_tree_parse(arena, "fuzz.json", text, size, &error);
    if (!documents || documents->count == 0 || !msopst_recognises(documents->items[0]))
        return 0;
    msopst_read(arena, documents->items[0], cases);
    for (guint i = 0; i < cases->len; i++)
        if (((const Case *)cases->pdata[i])->row)
            table_case_adapt(arena, cases->pdata[i]);
    fuzz_cases(arena, cases);
    return 0;
}
