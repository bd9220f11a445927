#include "io/ttk/chip.h"

#include "core/node_list.h"
#include "core/typed.h"
#include "platform/profile.h"

#include <string.h>

/* The two digits of the nearest such folder, or NULL. */
static const char *folder_generation(Arena *arena, const char *file) {
    g_autofree char *path = g_canonicalize_filename(file, NULL);
    const char *digits = NULL;
    for (const char *next = path; (next = strstr(next, "/arch")); next++) {
        const char *end = next + strlen("/arch");
        if (strspn(end, G_CSET_DIGITS) == 2 && end[2] == '/')
            digits = end;
    }
    return digits ? arena_printf(arena, "%.2s", digits) : NULL;
}

static const Profile *folder_profile(const Row *row, Case *spec) {
    const char *digits = folder_generation(row->arena, row->place.file);
    for (Arch arch = 0; digits && arch < ARCH_COUNT; arch++)
        if (g_str_has_prefix(profile_of(arch)->name + strlen("DAV_"), digits))
            return profile_of(arch);
    if (digits)
        case_note(spec, row->arena, "opsrun knows no chip for the folder arch%s; name one with --arch", digits);
    return profile_default();
}

bool row_read_chip(const Row *row, Case *spec, GError **error) {
    const Node *chips = node_as_list(row->arena, row->values[COLUMN_CHIPS]), *first_wanted = NULL;
    ArchSet wanted = 0, excluded = 0;
    for (int i = 0; chips && i < chips->count; i++) {
        const char *name;
        if (!node_to_text(chips->items[i], "a chip in soc_series", &name, error))
            return false;
        bool excludes = name[0] == '-';
        /* Tables name families, so their Ascend910B is the one that opsrun spells in lower case. */
        g_autofree char *family = g_ascii_strdown(name + excludes, -1);
        const Profile *profile = profile_find(family, row->place, NULL);
        *(excludes ? &excluded : &wanted) |= profile ? 1U << profile->arch : 0;
        first_wanted = first_wanted || excludes ? first_wanted : chips->items[i];
    }
    ArchSet allowed = first_wanted ? wanted : ARCHS_ALL & ~excluded;
    const Profile *chosen = folder_profile(row, spec);
    if (!profile_in(chosen, allowed))
        chosen = profile_default();
    for (int arch = ARCH_COUNT - 1; arch >= 0 && !profile_in(chosen, allowed); arch--)
        chosen = profile_of((Arch)arch);
    /* Binding refuses a name that it does not know, unless --arch stands in for it. */
    spec->fields[CASE_ARCH] = allowed ? node_new_scalar(row->arena, row->place, chosen->name) : first_wanted;
    if (!spec->fields[CASE_ARCH])
        spec->status = STATUS_SKIPPED;
    return true;
}
