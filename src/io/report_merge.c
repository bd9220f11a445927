/* Joins reports, such as the shards of one run. */
#include "io/report_file.h"
#include "io/score_totals.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    Report *report;
    long shard, shards; /* 0 if it is no shard */
    guint gathered;     /* of its cases */
} Part;

static void clear_part(gpointer part) {
    g_clear_pointer(&((Part *)part)->report, report_free);
}

static int by_shard(gconstpointer a, gconstpointer b) {
    long first = ((const Part *)a)->shard, second = ((const Part *)b)->shard;
    return (first > second) - (first < second);
}

static bool add_part(GArray *parts, const char *path, bool force, GError **error) {
    Part part = {.path = path, .report = report_file_read(path, error)};
    if (!part.report)
        return false;
    const char *shard = json_get_text(part.report->head, "shard");
    if (shard && strchr(shard, '/')) {
        part.shard = strtol(shard, NULL, 10);
        part.shards = strtol(strchr(shard, '/') + 1, NULL, 10);
    }
    g_array_append_val(parts, part);
    const Part *first = &g_array_index(parts, Part, 0);
    const char *command = json_get_text(part.report->head, "command"),
               *expected = json_get_text(first->report->head, "command");
    if (strcmp(command, expected) != 0)
        return fail(error, STATUS_INVALID, "%s is from %s, but %s is from %s; merge one command's reports", first->path,
                    expected, path, command);
    return force || strcmp(command, "bench") != 0 ||
           report_files_alike(first->report, first->path, part.report, path, error);
}

static bool check_distinct(const GArray *parts, GError **error) {
    g_autoptr(GHashTable) holders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        for (guint j = 0; j < part->report->cases->len; j++) {
            const ReportCase *entry = report_case(part->report, j);
            /* Cases that were given one name are all invalid, and all reported. */
            if (entry->invalid)
                continue;
            g_autofree char *key = report_case_key(entry);
            const Part *holder = g_hash_table_lookup(holders, key);
            if (holder)
                return fail(error, STATUS_INVALID,
                            "the case '%s' is in both %s and %s; merge parts of one run, without any .prev.json, or "
                            "compare runs with diff",
                            entry->id, holder->path, part->path);
            g_hash_table_insert(holders, g_steal_pointer(&key), (gpointer)part);
        }
    }
    return true;
}

/* Shards were dealt a case at a time, so they are gathered the same way. */
static GArray *gather_cases(const GArray *parts, bool dealt) {
    GArray *cases = g_array_new(FALSE, FALSE, sizeof(ReportCase));
    for (bool any = true; any;) {
        any = false;
        for (guint i = 0; i < parts->len; i++) {
            Part *part = &g_array_index(parts, Part, i);
            /* Under --arch all, one case has several entries. */
            for (guint first = part->gathered; part->gathered < part->report->cases->len; part->gathered++) {
                const ReportCase *entry = report_case(part->report, part->gathered);
                if (dealt && strcmp(entry->id, report_case(part->report, first)->id) != 0)
                    break;
                g_array_append_vals(cases, entry, 1);
                any = true;
            }
        }
    }
    return cases;
}

static void move_items(GPtrArray *to, GPtrArray *from) {
    while (from->len)
        g_ptr_array_add(to, g_ptr_array_steal_index(from, 0));
}

static char *find_gap(const GArray *parts) {
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        if (json_get_text(part->report->head, "incomplete"))
            return g_strdup(json_get_text(part->report->head, "incomplete"));
        /* The parts are in order, so each shard must be followed by the next. */
        const Part *next = i + 1 < parts->len ? part + 1 : NULL;
        bool starts = part->shard <= 1 || (i > 0 && part[-1].shard == part->shard - 1);
        if (!starts ||
            (part->shard < part->shards && !(next && next->shard == part->shard + 1 && next->shards == part->shards)))
            return g_strdup_printf("shard %ld of %ld is missing", part->shard + (starts ? 1 : -1), part->shards);
    }
    return NULL;
}

static void total_scores_again(Report *merged) {
    g_autoptr(cJSON) tasks = NULL;
    for (guint i = 0; i < merged->cases->len; i++) {
        g_autoptr(cJSON) entry = report_case_parse(report_case(merged, i));
        score_totals_add(&tasks, entry);
    }
    cJSON_DeleteItemFromObjectCaseSensitive(merged->head, "scores");
    if (tasks)
        json_add(merged->head, "scores", score_totals(tasks));
}

Report *report_files_merge(const char *const *paths, bool force, GError **error) {
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_array_set_clear_func(parts, clear_part);
    for (; *paths; paths++)
        if (!add_part(parts, *paths, force, error))
            return NULL;
    if (!check_distinct(parts, error))
        return NULL;
    g_array_sort(parts, by_shard);
    Part *first = &g_array_index(parts, Part, 0);
    g_autofree char *gap = find_gap(parts);
    GArray *cases = gather_cases(parts, first->shard > 0);
    bool scored = false;
    for (const Part *part = first; part < first + parts->len; part++)
        scored |= json_get(part->report->head, "scores") != NULL;
    Report *merged = g_steal_pointer(&first->report);
    g_array_unref(merged->cases);
    merged->cases = cases;
    for (const Part *part = first + 1; part < first + parts->len; part++) {
        merged->has_checksums |= part->report->has_checksums;
        move_items(merged->contents, part->report->contents);
        move_items(merged->names, part->report->names);
    }
    if (scored && parts->len > 1)
        total_scores_again(merged);
    cJSON_DeleteItemFromObjectCaseSensitive(merged->head, "incomplete");
    if (parts->len > 1 || !gap)
        cJSON_DeleteItemFromObjectCaseSensitive(merged->head, "shard");
    if (gap)
        json_add(merged->head, "incomplete", json_text(gap));
    return merged;
}
