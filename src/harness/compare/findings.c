#include "harness/compare/findings.h"

#include <math.h>
#include <string.h>

static const Comparison *copy_comparison(Arena *arena, const Comparison *comparison) {
    Comparison *copy = arena_copy(arena, comparison, sizeof *comparison);
    const char **texts[] = {&copy->verdict,    &copy->first.got, &copy->first.want, &copy->worst.got,
                            &copy->worst.want, &copy->where,     &copy->kind};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = *texts[i] ? arena_text(arena, *texts[i]) : NULL;
    if (comparison->map) {
        const guint rows = g_strv_length((char **)comparison->map);
        const char **map = ARENA_NEW(arena, const char *, rows + 1);
        for (guint row = 0; row < rows; row++)
            map[row] = arena_text(arena, comparison->map[row]);
        copy->map = map;
    }
    return copy;
}

TensorFinding finding_of_pair(Arena *arena, const char *name, const Origin origins[2], const CompareOptions *options) {
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GError) error = NULL;
    double severity;
    const Comparison *comparison = compare_pair(scratch, origins, options, &severity, &error);
    if (!comparison)
        return finding_of_trouble(name, error_status(error), arena_text(arena, error->message));
    comparison = copy_comparison(arena, comparison);
    return (TensorFinding){name, comparison->passed ? STATUS_OK : STATUS_FAILED, comparison->verdict, comparison,
                           severity};
}

TensorFinding finding_of_trouble(const char *name, Status status, const char *error) {
    return (TensorFinding){name, status, error, .severity = INFINITY};
}

TensorFinding finding_of_absence(const char *name, int lacking_side) {
    return finding_of_trouble(name, STATUS_FAILED,
                              lacking_side == GOT ? "missing from GOT: only WANT has it"
                                                  : "missing from WANT: only GOT has it");
}

int finding_order(const void *one, const void *other) {
    const TensorFinding *a = one, *b = other;
    if (a->status != b->status)
        return a->status > b->status ? -1 : 1;
    if (a->severity > b->severity || a->severity < b->severity)
        return a->severity > b->severity ? -1 : 1;
    return strcmp(a->name, b->name);
}
