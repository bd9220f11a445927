/* An axis of a sweep is a size if changing it alone changes an input's shape. The other axes tell series apart. */
#include "core/arena.h"
#include "io/formats/html/axes.h"
#include "io/formats/html/parts.h"

/* What the charts need of a case. */
typedef struct {
    ChartPoint place;
    const char *name, *arch;
    const char *shapes; /* of its inputs */
    const char **axes;  /* names and values alternate, NULL-terminated; a value that is not text is NULL */
    bool external;
} SweepPoint;

typedef struct {
    char *key;
    GPtrArray *points;
} Group;

/* Points by key, in order of first appearance. */
typedef struct {
    GPtrArray *list;
    GHashTable *by_key;
} Groups;

static void group_free(void *pointer) {
    Group *group = pointer;
    g_free(group->key);
    g_ptr_array_unref(group->points);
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

static void groups_add(Groups *groups, const char *key, const SweepPoint *point) {
    Group *group = g_hash_table_lookup(groups->by_key, key);
    if (!group) {
        group = g_new(Group, 1);
        *group = (Group){g_strdup(key), g_ptr_array_new()};
        g_ptr_array_add(groups->list, group);
        g_hash_table_insert(groups->by_key, group->key, group);
    }
    g_ptr_array_add(group->points, (gpointer)point);
}

static const SweepPoint *point_at(const Group *group, guint index) {
    return group->points->pdata[index];
}

/* A sweep has at most 64 axes, and a set of them is a bit for each, by position. */
typedef uint64_t AxisSet;

/* Groups a sweep's points by their values of all axes but the `ignored`, under keys like `T=float16, bins=4`. */
static Groups group_by_axes(const Group *sweep, AxisSet ignored) {
    Groups groups = groups_new();
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint i = 0; i < sweep->points->len; i++) {
        g_string_truncate(key, 0);
        const char **axis = point_at(sweep, i)->axes;
        for (AxisSet bit = 1; *axis; axis += 2, bit <<= 1)
            if (!(ignored & bit) && axis[1])
                g_string_append_printf(key, "%s%s=%s", key->len ? ", " : "", axis[0], axis[1]);
        groups_add(&groups, key->str, point_at(sweep, i));
    }
    return groups;
}

static bool is_size(const Group *sweep, AxisSet axis) {
    g_auto(Groups) lines = group_by_axes(sweep, axis);
    for (guint i = 0; i < lines.list->len; i++) {
        const Group *line = lines.list->pdata[i];
        for (guint j = 1; j < line->points->len; j++)
            if (!g_str_equal(point_at(line, j - 1)->shapes, point_at(line, j)->shapes))
                return true;
    }
    return false;
}

static int by_size(const void *a, const void *b) {
    double first = (*(const SweepPoint *const *)a)->place.x, second = (*(const SweepPoint *const *)b)->place.x;
    return (first > second) - (first < second);
}

static void append_line(GString *page, const Chart *chart, const Group *series, int color) {
    g_ptr_array_sort(series->points, by_size);
    g_string_append_printf(page, "<polyline class='s%d' points='", color);
    for (guint i = 0; i < series->points->len; i++)
        g_string_append_printf(page, "%.1f,%.1f ", chart_x(chart, point_at(series, i)->place.x),
                               chart_y(chart, point_at(series, i)->place.y));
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
            chart_point(page, &chart, &point_at(series, i)->place, color);
    }
    g_string_append(page, "</svg>\n");
    for (int color = 0; color < count; color++) {
        const Group *series = all_series->pdata[first + color];
        if (*series->key)
            chart_key(page, series->key, color);
    }
}

static void append_sweep(GString *page, const Group *sweep) {
    const SweepPoint *sample = point_at(sweep, 0);
    const char **axis = sample->axes;
    g_autoptr(GString) size_names = g_string_new(NULL);
    AxisSet sizes = 0;
    for (AxisSet bit = 1; *axis && bit; axis += 2, bit <<= 1) {
        if (is_size(sweep, bit)) {
            html_wrap(size_names, sizes ? ", " : "", *axis, "");
            sizes |= bit;
        }
    }
    if (!sizes)
        return;

    Chart chart = {chart_axis("size of inputs and outputs", html_bytes),
                   chart_axis(sample->external ? "external time" : "host CPU time", html_duration)};
    for (guint i = 0; i < sweep->points->len; i++) {
        chart_cover(&chart.x, point_at(sweep, i)->place.x);
        chart_cover(&chart.y, point_at(sweep, i)->place.y);
    }
    g_auto(Groups) series = group_by_axes(sweep, sizes);
    for (guint first = 0; first < series.list->len; first += CHART_COLORS) {
        html_wrap(page, "<figure class='sweep'><figcaption><b>", sample->name, "</b>");
        g_string_append_printf(page, " over %s", size_names->str);
        html_wrap(page, " · ", sample->arch, "");
        g_string_append(page, "</figcaption>\n");
        append_chart(page, chart, series.list, first, !(sizes & (sizes - 1)));
        g_string_append(page, "</figure>\n");
    }
}

static const char **copy_axes(Arena *arena, const cJSON *sweep) {
    const char **axes = ARENA_NEW(arena, const char *, 2 * cJSON_GetArraySize(sweep) + 1), **next = axes;
    for (const cJSON *axis = sweep->child; axis; axis = axis->next) {
        *next++ = arena_text(arena, axis->string);
        *next++ = cJSON_IsString(axis) ? arena_text(arena, axis->valuestring) : NULL;
    }
    return axes;
}

static const char *input_shapes(Arena *arena, const cJSON *entry) {
    g_autoptr(GString) shapes = g_string_new(NULL);
    const cJSON *inputs = html_list(entry, "inputs"), *input;
    cJSON_ArrayForEach(input, inputs) {
        html_shape(shapes, input);
    }
    return arena_text(arena, shapes->str);
}

void html_sweeps(GString *page, const Report *report) {
    g_autoptr(Arena) arena = arena_new();
    g_auto(Groups) sweeps = groups_new();
    for (guint i = 0; i < report->cases->len; i++) {
        g_autoptr(cJSON) entry = report_case_parse(report_case(report, i));
        const cJSON *timing = html_timing(entry), *sweep = json_get(entry, "sweep");
        const char *name = json_get_text(entry, "name"), *arch = report_case(report, i)->arch;
        double bytes = json_get_number(timing, "bytes"), median = json_get_number(timing, "median_ns");
        if (!name || !cJSON_IsObject(sweep) || !chart_can_show(bytes) || !chart_can_show(median))
            continue;
        SweepPoint point = {.place = {report_case(report, i)->id, i + 1, median, bytes, median},
                            .name = arena_text(arena, name),
                            .arch = arch,
                            .shapes = input_shapes(arena, entry),
                            .axes = copy_axes(arena, sweep),
                            .external = html_is_external(timing)};
        g_autofree char *key = g_strdup_printf("%d %s %s", point.external, arch ? arch : "", name);
        groups_add(&sweeps, key, arena_copy(arena, &point, sizeof point));
    }
    for (guint i = 0; i < sweeps.list->len; i++)
        append_sweep(page, sweeps.list->pdata[i]);
}
