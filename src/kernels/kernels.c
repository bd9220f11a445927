#include "kernels/kernels.h"

/* The linker defines these around the section that EXPORT_KERNELS fills. */
extern const KernelBuild *const first_build[] __asm__("__start_opsrun_kernels");
extern const KernelBuild *const end_of_builds[] __asm__("__stop_opsrun_kernels");

/* From a table's type name to a GSList of its builds. */
static void *index_builds(void *unused G_GNUC_UNUSED) {
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (const KernelBuild *const *entry = first_build; entry != end_of_builds; entry++) {
        void *type = (void *)(*entry)->table_type;
        g_hash_table_insert(index, type, g_slist_prepend(g_hash_table_lookup(index, type), (void *)*entry));
    }
    return index;
}

const void *kernels_find(const char *table_type, DType dtype, Isa isa) {
    static GOnce once = G_ONCE_INIT;
    const KernelBuild *best = NULL;
    for (GSList *entry = g_hash_table_lookup(g_once(&once, index_builds, NULL), table_type); entry;
         entry = entry->next) {
        const KernelBuild *build = entry->data;
        if (build->dtype != dtype || build->isa > isa)
            continue;
        /* Two templates must not give their tables one type name. */
        g_assert(!best || best->isa != build->isa);
        if (!best || build->isa > best->isa)
            best = build;
    }
    return best ? best->table : NULL;
}
