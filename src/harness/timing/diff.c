#include "harness/timing/diff.h"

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

static Change change_between(const ReportCase *name, const cJSON *old_entry, const cJSON *new_entry, const Gate *gate) {
    const cJSON *before = timing_if_ok(old_entry), *after = timing_if_ok(new_entry);
    Change change = {name->id,
                     name->arch,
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

GArray *diff_reports(const Report *old_report, const Report *new_report, const Gate *gate, bool force, GError **error) {
    g_autoptr(GHashTable) unpaired = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
    for (guint i = 0; i < new_report->cases->len; i++)
        g_hash_table_insert(unpaired, report_case_key(report_case(new_report, i)),
                            (gpointer)report_case(new_report, i));
    for (guint i = 0; i < old_report->cases->len; i++) {
        g_autoptr(cJSON) entry = report_case_parse(report_case(old_report, i));
        if (!timing_if_ok(entry))
            continue;
        g_autofree char *key = report_case_key(report_case(old_report, i));
        const ReportCase *paired = g_hash_table_lookup(unpaired, key);
        g_autoptr(cJSON) partner = paired ? report_case_parse(paired) : NULL;
        if (timing_if_ok(partner) && is_cold(entry) != is_cold(partner) && !force) {
            error_set(error, STATUS_INVALID, (Place){0},
                      "only one report timed '%s' with --cold; measure both alike, or give --force",
                      json_get_text(entry, "id"));
            return NULL;
        }
        Change change = change_between(report_case(old_report, i), entry, partner, gate);
        g_array_append_val(changes, change);
        g_hash_table_remove(unpaired, key);
    }
    for (guint i = 0; i < new_report->cases->len; i++) {
        g_autofree char *key = report_case_key(report_case(new_report, i));
        if (g_hash_table_lookup(unpaired, key) == report_case(new_report, i)) {
            g_autoptr(cJSON) entry = report_case_parse(report_case(new_report, i));
            Change change = change_between(report_case(new_report, i), NULL, entry, gate);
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
