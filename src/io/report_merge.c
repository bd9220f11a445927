/* Joins reports, such as the shards of one run. */
#include "io/report_file.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    cJSON *report;
    long shard, shards; /* 0 if it is no shard */
} Part;

static void clear_part(gpointer part) {
    cJSON_Delete(((Part *)part)->report);
}

static int by_shard(gconstpointer a, gconstpointer b) {
    long first = ((const Part *)a)->shard, second = ((const Part *)b)->shard;
    return (first > second) - (first < second);
}

static bool add_part(GArray *parts, const char *path, bool force, GError **error) {
    Part part = {.path = path, .report = report_file_read(path, error)};
    if (!part.report)
        return false;
    const char *shard = json_get_text(part.report, "shard");
    if (shard && strchr(shard, '/')) {
        part.shard = strtol(shard, NULL, 10);
        part.shards = strtol(strchr(shard, '/') + 1, NULL, 10);
    }
    g_array_append_val(parts, part);
    const Part *first = &g_array_index(parts, Part, 0);
    const char *command = json_get_text(part.report, "command"), *expected = json_get_text(first->report, "command");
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
        for (const cJSON *entry = json_get(part->report, "cases")->child; entry; entry = entry->next) {
            /* Cases that were given one name are all invalid, and all reported. */
            if (strcmp(json_get_text(entry, "status"), "invalid") == 0)
                continue;
            g_autofree char *key = report_case_key(entry);
            const Part *holder = g_hash_table_lookup(holders, key);
            if (holder)
                return fail(error, STATUS_INVALID,
                            "the case '%s' is in both %s and %s; merge parts of one run, without any .prev.json, or "
                            "compare runs with diff",
                            json_get_text(entry, "id"), holder->path, part->path);
            g_hash_table_insert(holders, g_steal_pointer(&key), (gpointer)part);
        }
    }
    return true;
}

/* Shards were dealt a case at a time, so they are gathered the same way. */
static cJSON *gather_cases(const GArray *parts, bool dealt) {
    cJSON *cases = cJSON_CreateArray();
    for (bool any = true; any;) {
        any = false;
        for (guint i = 0; i < parts->len; i++) {
            cJSON *own = cJSON_GetObjectItemCaseSensitive(g_array_index(parts, Part, i).report, "cases");
            /* Under --arch all, one case has several entries. */
            const char *id = json_get_text(own->child, "id");
            for (; own->child && (!dealt || strcmp(json_get_text(own->child, "id"), id) == 0); any = true)
                cJSON_AddItemToArray(cases, cJSON_DetachItemViaPointer(own, own->child));
        }
    }
    return cases;
}

static char *find_gap(const GArray *parts) {
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        if (json_get_text(part->report, "incomplete"))
            return g_strdup(json_get_text(part->report, "incomplete"));
        /* The parts are in order, so each shard must be followed by the next. */
        const Part *next = i + 1 < parts->len ? part + 1 : NULL;
        bool starts = part->shard <= 1 || (i > 0 && part[-1].shard == part->shard - 1);
        if (!starts ||
            (part->shard < part->shards && !(next && next->shard == part->shard + 1 && next->shards == part->shards)))
            return g_strdup_printf("shard %ld of %ld is missing", part->shard + (starts ? 1 : -1), part->shards);
    }
    return NULL;
}

cJSON *report_files_merge(const char *const *paths, bool force, GError **error) {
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
    cJSON *cases = gather_cases(parts, first->shard > 0), *merged = g_steal_pointer(&first->report);
    cJSON_ReplaceItemInObjectCaseSensitive(merged, "cases", cases);
    cJSON_DeleteItemFromObjectCaseSensitive(merged, "incomplete");
    if (parts->len > 1 || !gap)
        cJSON_DeleteItemFromObjectCaseSensitive(merged, "shard");
    if (gap)
        json_add(merged, "incomplete", json_text(gap));
    return merged;
}
