#include "harness/cases/ranges.h"

#include <stdint.h>

/* Wide enough for a seed and for a negative attribute. */
typedef struct {
    long double first, last;
} Range;

static const char *read_end(const char *text, long double *end) {
    const char *digits = text + (text[0] == '-' || text[0] == '+'), *next = digits;
    for (*end = 0; g_ascii_isdigit(*next); next++)
        *end = *end * 10 + (*next - '0');
    *end = text[0] == '-' ? 0 - *end : *end;
    return next > digits ? next : NULL;
}

static bool read_range(const Node *value, Range *range) {
    const char *rest = value->kind == NODE_SCALAR && !value->quoted ? read_end(value->text, &range->first) : NULL;
    rest = rest && g_str_has_prefix(rest, "..") ? read_end(rest + 2, &range->last) : NULL;
    return rest && !*rest;
}

static bool check_range(const Node *value, Range range, int most, GError **error) {
    if (range.first > range.last)
        return invalid_at(error, value->place, "the range %.60s runs backward; put the low end first", value->text);
    if (range.first < (long double)INT64_MIN || range.last > (long double)UINT64_MAX)
        return invalid_at(error, value->place, "the range %.60s goes beyond 64 bits; use smaller numbers", value->text);
    return range.last - range.first < most ||
           invalid_at(error, value->place, "the range %.60s has %.0Lf values, over the limit of %d; narrow it",
                      value->text, range.last - range.first + 1, most);
}

bool axis_count_values(const CaseAxis *axis, int most, int64_t *count, GError **error) {
    *count = axis->count;
    for (int i = 0; i < axis->count; i++) {
        Range range;
        if (!read_range(axis->values[i], &range))
            continue;
        if (!check_range(axis->values[i], range, most, error))
            return false;
        *count += (int64_t)(range.last - range.first);
    }
    return true;
}

CaseAxis axis_expand_ranges(Arena *arena, CaseAxis axis) {
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (int i = 0; i < axis.count; i++) {
        const Node *value = axis.values[i];
        Range range;
        if (!read_range(value, &range))
            g_ptr_array_add(values, (gpointer)value);
        else
            for (int step = 0; step <= range.last - range.first; step++)
                g_ptr_array_add(values,
                                node_new_scalar(arena, value->place, arena_printf(arena, "%.0Lf", range.first + step)));
    }
    return (CaseAxis){axis.name, arena_copy(arena, values->pdata, values->len * sizeof(gpointer)), (int)values->len};
}
