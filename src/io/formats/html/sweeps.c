/* An axis of a sweep is a size if changing it alone changes an input's shape. The other axes tell series apart. */
#include "io/formats/html/axes.h"
#include "io/formats/html/parts.h"

typedef struct {
    char *key;
    GArray *points;
} Group;

/* Points by key, in order of first appearance. */
typedef struct {
    GPtrArray *list;
    GHashTable *by_key;
} Groups;

static void group_free(void *pointer) {
    Group *group = pointer;
    g_free(group->key);
    g_array_unref(group->points);
    g_free(group);
}

static Groups groups_new(void) {
    return (Groups){g_ptr_array_new_with_free_func(group_free), g_hash_table_new(g_str_hash, g_str_equal)};
}

static void groups_clear(Groups *groups) {
    g_hash_table_unref(groups->by_key);
    g_ptr_array_unref(groups->list);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Groups, groups_clear)

static void groups_add(Groups *groups, const char *key, const ChartPoint *point) {
    Group *group = g_hash_table_lookup(groups->by_key, key);
    if (!group) {
        group = g_new(Group, 1);
        *group = (Group){g_strdup(key), g_array_new(FALSE, FALSE, sizeof(ChartPoint))};
        g_ptr_array_add(groups->list, group);
        g_hash_table_insert(groups->by_key, group->key, group);
    }
    g_array_append_vals(group->points, point, 1);
}

static const ChartPoint *point_at(const Group *group, guint index) {
    return &g_array_index(group->points, ChartPoint, index);
}

/* A sweep has at most 64 axes, and a set of them is a bit for each, by position. */
typedef uint64_t AxisSet;

/* Groups a sweep's points by their values of all axes but the `ignored`, under keys like `T=float16, bins=4`. */
static Groups group_by_axes(const Group *sweep, AxisSet ignored) {
    Groups groups = groups_new();
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint i = 0; i < sweep->points->len; i++) {
        g_string_truncate(key, 0);
        const cJSON *axis = json_get(point_at(sweep, i)->entry, "sweep")->child;
        for (AxisSet bit = 1; axis; axis = axis->next, bit <<= 1)
            if (!(ignored & bit) && cJSON_IsString(axis))
                g_string_append_printf(key, "%s%s=%s", key->len ? ", " : "", axis->string, axis->valuestring);
        groups_add(&groups, key->str, point_at(sweep, i));
    }
    return groups;
}

static bool same_input_shapes(const cJSON *entry, const cJSON *other) {
    const cJSON *inputs = html_list(entry, "inputs"), *others = html_list(other, "inputs");
    const cJSON *a = inputs ? inputs->child : NULL, *b = others ? others->child : NULL;
    while (a && b && cJSON_Compare(html_list(a, "shape"), html_list(b, "shape"), true)) {
        a = a->next;
        b = b->next;
    }
    return !a && !b;
}

static bool is_size(const Group *sweep, AxisSet axis) {
    g_auto(Groups) lines = group_by_axes(sweep, axis);
    for (guint i = 0; i < lines.list->len; i++) {
        const Group *line = lines.list->pdata[i];
        for (guint j = 1; j < line->points->len; j++)
            if (!same_input_shapes(point_at(line, j - 1)->entry, point_at(line, j)->entry))
                return true;
    }
    return false;
}

static int by_size(const void *a, const void *b) {
    double first = ((const ChartPoint *)a)->x, second = ((const ChartPoint *)b)->x;
    return (first > second) - (first < second);
}

static void append_line(GString *page, const Chart *chart, const Group *series, int color) {
    g_array_sort(series->points, by_size);
    g_string_append_printf(page, "<polyline class='s%d' points='", color);
    for (guint i = 0; i < series->points->len; i++)
        g_string_append_printf(page, "%.1f,%.1f ", chart_x(chart, point_at(series, i)->x),
                               chart_y(chart, point_at(series, i)->y));
    g_string_append(page, "'/>\n");
}

/* Draws as many series as there are colours, from `first` on. Only points along a single size axis are `joined`. */
static void append_chart(GString *page, Chart chart, const GPtrArray *all_series, guint first, bool joined) {
    int count = (int)MIN(all_series->len - first, CHART_COLORS);
    chart_open(page, &chart);
    for (int color = 0; color < count; color++) {
        const Group *series = all_series->pdata[first + color];
        if (joined)
            append_line(page, &chart, series, color);
        for (guint i = 0; i < series->points->len; i++)
            chart_point(page, &chart, point_at(series, i), color);
    }
    g_string_append(page, "</svg>\n");
    for (int color = 0; color < count; color++) {
        const Group *series = all_series->pdata[first + color];
        if (*series->key)
            chart_key(page, series->key, color);
    }
}

static void append_sweep(GString *page, const Group *sweep) {
    const cJSON *first_entry = point_at(sweep, 0)->entry, *axis = json_get(first_entry, "sweep")->child;
    g_autoptr(GString) size_names = g_string_new(NULL);
    AxisSet sizes = 0;
    for (AxisSet bit = 1; axis && bit; axis = axis->next, bit <<= 1) {
        if (is_size(sweep, bit)) {
            html_wrap(size_names, sizes ? ", " : "", axis->string, "");
            sizes |= bit;
        }
    }
    if (!sizes)
        return;

    bool external = html_is_external(html_timing(first_entry));
    Chart chart = {chart_axis("size of inputs and outputs", html_bytes),
                   chart_axis(external ? "external time" : "host CPU time", html_duration)};
    for (guint i = 0; i < sweep->points->len; i++) {
        chart_cover(&chart.x, point_at(sweep, i)->x);
        chart_cover(&chart.y, point_at(sweep, i)->y);
    }
    g_auto(Groups) series = group_by_axes(sweep, sizes);
    for (guint first = 0; first < series.list->len; first += CHART_COLORS) {
        html_wrap(page, "<figure class='sweep'><figcaption><b>", json_get_text(first_entry, "name"), "</b>");
        g_string_append_printf(page, " over %s", size_names->str);
        html_wrap(page, " · ", json_get_text(first_entry, "arch"), "");
        g_string_append(page, "</figcaption>\n");
        append_chart(page, chart, series.list, first, !(sizes & (sizes - 1)));
        g_string_append(page, "</figure>\n");
    }
}

void html_sweeps(GString *page, const cJSON *report) {
    g_auto(Groups) sweeps = groups_new();
    const cJSON *cases = html_list(report, "cases"), *entry;
    int row = 0;
    cJSON_ArrayForEach(entry, cases) {
        const cJSON *timing = html_timing(entry);
        const char *name = json_get_text(entry, "name"), *arch = json_get_text(entry, "arch");
        ChartPoint point = {entry, ++row, json_get_number(timing, "bytes"), json_get_number(timing, "median_ns")};
        if (!name || !cJSON_IsObject(json_get(entry, "sweep")) || !chart_can_show(point.x) || !chart_can_show(point.y))
            continue;
        g_autofree char *key = g_strdup_printf("%d %s %s", html_is_external(timing), arch ? arch : "", name);
        groups_add(&sweeps, key, &point);
    }
    for (guint i = 0; i < sweeps.list->len; i++)
        append_sweep(page, sweeps.list->pdata[i]);
}
