#include "cli/cells.h"

#include <math.h>

void cell_duration(Table *table, double nanoseconds) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    double value = nanoseconds;
    for (; value >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        value /= 1000;
    if (isnan(value))
        table_cell(table, TONE_PLAIN, NULL);
    else
        table_cellf(table, "%.*f %s", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value, units[unit]);
}

void cell_tensors(Table *table, const TensorResult *tensors, int count) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s %s%s", i ? ", " : "", tensors[i].name, dtype_name(tensors[i].dtype),
                               shape_text(arena, &tensors[i].shape));
    table_cell(table, TONE_PLAIN, count ? text->str : NULL);
}

void print_counts(const char *const *names, const int *counts) {
    bool any = false;
    for (int i = 0; names[i]; i++)
        if (counts[i]) {
            printf("%s%d %s", any ? ", " : "\n", counts[i], names[i]);
            any = true;
        }
    puts(any ? "." : "\nNo cases.");
}
