#include "kernels/kernels.h"

#include <string.h>

/* The linker defines these around the section that EXPORT_KERNELS fills. */
extern const KernelBuild *const first_build[] __asm__("__start_opsrun_kernels");
extern const KernelBuild *const end_of_builds[] __asm__("__stop_opsrun_kernels");

const void *kernels_find(const char *table_type, DType dtype, Isa isa) {
    const KernelBuild *best = NULL;
    for (const KernelBuild *const *entry = first_build; entry != end_of_builds; entry++) {
        const KernelBuild *build = *entry;
        if (build->dtype != dtype || build->isa > isa || strcmp(build->table_type, table_type) != 0)
            continue;
        /* Two templates must not give their tables one type name. */
        g_assert(!best || best->isa != build->isa);
        if (!best || build->isa > best->isa)
            best = build;
    }
    return best ? best->table : NULL;
}
