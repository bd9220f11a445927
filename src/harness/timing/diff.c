#include "harness/timing/diff.h"

#include "io/report_file.h"

#include <math.h>

static const cJSON *timing_if_ok(const cJSON *entry) {
    const cJSON *timing = json_get(entry, "timing");
    return cJSON_IsObject(timing) && g_str_equal(json_get_text(entry, "status"), "ok") ? timing : NULL;
}

static double *samples_of(const cJSON *timing, int *count) {
    const cJSON *list = json_get(timing, "samples_ns");
    double *samples = g_new(double, cJSON_GetArraySize(list));
    *count = 0;
    for (const cJSON *sample = list->child; sample; sample = sample->next)
        samples[(*count)++] = sample->valuedouble;
    return samples;
}

static Change change_between(const cJSON *old_entry, const cJSON *new_entry, const Gate *gate) {
    const cJSON *entry = old_entry ? old_entry : new_entry, *before = timing_if_ok(old_entry),
                *after = timing_if_ok(new_entry);
    Change change = {json_get_text(entry, "id"),
                     json_get_text(entry, "arch"),
                     before ? VERDICT_MISSING : VERDICT_NEW,
                     json_get_number(before, "median_ns"),
                     json_get_number(after, "median_ns"),
                     {NAN, {NAN, NAN}}};
    if (before && after) {
        int old_count, new_count;
        g_autofree double *old_samples = samples_of(before, &old_count), *new_samples = samples_of(after, &new_count);
        change.ratio = ratio_of_runs(new_samples, new_count, old_samples, old_count, gate->drift);
        change.verdict = gate_verdict(gate, change.ratio);
    }
    return change;
}

static bool is_cold(const cJSON *entry) {
    return cJSON_IsTrue(json_get(json_get(entry, "timing"), "cold"));
}

GArray *diff_reports(const cJSON *old_report, const cJSON *new_report, const Gate *gate, bool force, GError **error) {
    g_autoptr(GHashTable) unpaired = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
    for (const cJSON *entry = json_get(new_report, "cases")->child; entry; entry = entry->next)
        g_hash_table_insert(unpaired, report_case_key(entry), (gpointer)entry);
    for (const cJSON *entry = json_get(old_report, "cases")->child; entry; entry = entry->next) {
        if (!timing_if_ok(entry))
            continue;
        g_autofree char *key = report_case_key(entry);
        const cJSON *partner = g_hash_table_lookup(unpaired, key);
        if (timing_if_ok(partner) && is_cold(entry) != is_cold(partner) && !force) {
            error_set(error, STATUS_INVALID, (Place){0},
                      "only one report timed '%s' with --cold; measure both alike, or give --force",
                      json_get_text(entry, "id"));
            return NULL;
        }
        Change change = change_between(entry, partner, gate);
        g_array_append_val(changes, change);
        g_hash_table_remove(unpaired, key);
    }
    for (const cJSON *entry = json_get(new_report, "cases")->child; entry; entry = entry->next) {
        g_autofree char *key = report_case_key(entry);
        if (g_hash_table_lookup(unpaired, key) == entry) {
            Change change = change_between(NULL, entry, gate);
            g_array_append_val(changes, change);
        }
    }
    return g_steal_pointer(&changes);
}

double diff_geometric_mean(const GArray *changes) {
    double sum = 0, count = 0;
    for (guint i = 0; i < changes->len; i++) {
        double ratio = g_array_index(changes, Change, i).ratio.value;
        sum += isnan(ratio) ? 0 : log(ratio);
        count += !isnan(ratio);
    }
    return count > 0 ? exp(sum / count) : NAN;
}
