/* The page's frame: the host, what the times mean, and a summary that leads to the cases in trouble. */
#include <math.h>

#include "io/formats/html/parts.h"

enum { MOST_TROUBLES_LISTED = 8 };

static void append_head(GString *page, const char *command) {
    g_string_append(page, "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'/>\n"
                          "<meta name='viewport' content='width=device-width, initial-scale=1'/>\n"
                          "<link rel='icon' href='data:,'/>\n");
    html_wrap(page, "<title>opsrun ", command, " report</title>\n");
    g_string_append_printf(page, "<style>\n%s</style></head>\n", html_style);
}

static void append_limit(GString *page, const char *title, double value, const char *unit) {
    if (!isfinite(value))
        return;
    g_string_append_printf(page, "<div><dt>%s</dt><dd>", title);
    html_number(page, value);
    g_string_append_printf(page, " %s</dd></div>\n", unit);
}

static void append_host(GString *page, const cJSON *report) {
    const cJSON *host = json_get(report, "host"), *limits = json_get(host, "limits");
    double threads = json_get_number(host, "threads");
    g_string_append(page, "<dl>");
    html_wrap(page, "<div><dt>Host</dt><dd>", json_get_text(host, "cpu"), "</dd></div>\n");
    html_wrap(page, "<div><dt>ISA</dt><dd>", json_get_text(host, "isa"), "</dd></div>\n");
    if (isfinite(threads))
        g_string_append_printf(page, "<div><dt>Threads</dt><dd>%.0f</dd></div>\n", threads);
    append_limit(page, "Memory", json_get_number(limits, "bandwidth_gbs"), "GB/s");
    append_limit(page, "float32 peak", json_get_number(limits, "float32_gflops"), "GFLOP/s");
    append_limit(page, "float64 peak", json_get_number(limits, "float64_gflops"), "GFLOP/s");
    html_wrap(page, "<div><dt>BLAS</dt><dd>", json_get_text(host, "blas"), "</dd></div>\n");
    html_wrap(page, "<div><dt>opsrun</dt><dd>", json_get_text(report, "version"), "</dd></div>\n");
    html_wrap(page, "<div><dt>Shard</dt><dd>", json_get_text(report, "shard"), "</dd></div>\n");
    g_string_append(page, "</dl>\n");
}

static void append_time_source(GString *page, const cJSON *cases) {
    bool on_host = false, external = false;
    for (const cJSON *entry = cases->child; entry; entry = entry->next) {
        const cJSON *timing = html_timing(entry);
        on_host |= timing && !html_is_external(timing);
        external |= timing && html_is_external(timing);
    }
    if (on_host)
        g_string_append_printf(page, "<p class='notice'>%s were measured on the host CPU, not on an Ascend chip.</p>\n",
                               external ? "Times not marked external" : "Times");
    if (external)
        g_string_append(page, "<p class='notice'>Times marked external were reported by an external command; "
                              "opsrun did not measure them.</p>\n");
}

static const char *status_of(const cJSON *entry) {
    return json_get_text(entry, "status");
}

static const char *verdict_of(const cJSON *entry) {
    return json_get_text(json_get(entry, "versus"), "verdict");
}

static const char *hazard_of(const cJSON *entry) {
    return cJSON_GetArrayItem(html_list(entry, "hazards"), 0) ? "with hazards" : NULL;
}

static const struct {
    const char *word, *(*of)(const cJSON *entry);
} tallies[] = {
    {"ok", status_of},          {"failed", status_of},        {"invalid", status_of},
    {"unsupported", status_of}, {"slower", verdict_of},       {"faster", verdict_of},
    {"same", verdict_of},       {"inconclusive", verdict_of}, {"with hazards", hazard_of},
};

/* Each count links to its first case. */
static void append_summary(GString *page, const cJSON *cases) {
    int total = cJSON_GetArraySize(cases);
    g_string_append_printf(page, "<p class='summary'><a href='#results'>%d case%s</a>\n", total, total == 1 ? "" : "s");
    for (size_t i = 0; i < G_N_ELEMENTS(tallies); i++) {
        int count = 0, first = 0, row = 1;
        for (const cJSON *entry = cases->child; entry; entry = entry->next, row++)
            if (g_strcmp0(tallies[i].of(entry), tallies[i].word) == 0 && count++ == 0)
                first = row;
        if (count)
            g_string_append_printf(page, "<a class='badge' data-is='%s' href='#case%d'>%d %s</a>\n", tallies[i].word,
                                   first, count, tallies[i].word);
    }
    g_string_append(page, "</p>\n");
}

/* For a table too long to take in at a glance. Only the first case with each error is listed. */
static void append_troubles(GString *page, const cJSON *cases) {
    if (cJSON_GetArraySize(cases) <= MOST_TROUBLES_LISTED)
        return;
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    int unlisted = 0, row = 1;
    for (const cJSON *entry = cases->child; entry; entry = entry->next, row++) {
        if (g_strcmp0(status_of(entry), "ok") == 0)
            continue;
        const char *error = json_get_text(entry, "error");
        if (g_hash_table_size(listed) == MOST_TROUBLES_LISTED ||
            !g_hash_table_add(listed, (char *)(error ? error : ""))) {
            unlisted++;
            continue;
        }
        g_string_append_printf(page, "<p class='trouble'><a href='#case%d'>", row);
        html_wrap(page, "", json_get_text(entry, "id"), "</a> ");
        html_wrap(page, "", status_of(entry), "");
        html_wrap(page, ": ", error, "");
        g_string_append(page, "</p>\n");
    }
    if (unlisted)
        g_string_append_printf(page, "<p class='trouble'>and %d more that are not ok</p>\n", unlisted);
}

void report_format_html(GString *text, const cJSON *report) {
    const cJSON *cases = html_list(report, "cases");
    const char *command = json_get_text(report, "command");
    append_head(text, command);
    html_wrap(text, "<body><header><h1>opsrun ", command, "</h1>\n");
    append_summary(text, cases);
    g_string_append(text, "</header>\n");
    append_host(text, report);
    append_time_source(text, cases);
    html_wrap(text, "<p class='notice incomplete'><b>Incomplete:</b> ", json_get_text(report, "incomplete"), "</p>\n");
    append_troubles(text, cases);
    g_string_append(text, "<div class='charts'>");
    html_roofline(text, report);
    html_sweeps(text, report);
    g_string_append(text, "</div>\n");
    html_results(text, report);
    g_string_append(text, "</body></html>\n");
}
