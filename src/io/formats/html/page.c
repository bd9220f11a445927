/* The page's frame: the host, what the times mean, and a summary that leads to the cases in trouble. */
#include <math.h>

#include "io/formats/html/parts.h"

enum { MOST_TROUBLES_LISTED = 8 };

/* A check of more cases than LONG_CHECK lists only some: see choose_rows. */
enum { LONG_CHECK = 300, ROWS_PER_REASON = 100 };

static void append_head(GString *page, const char *command) {
    g_string_append(page, "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'/>\n"
                          "<meta name='viewport' content='width=device-width, initial-scale=1'/>\n"
                          "<link rel='icon' href='data:,'/>\n");
    html_wrap(page, "<title>opsrun ", command, " report</title>\n");
    g_string_append_printf(page, "<style>\n%s%s</style></head>\n", html_style, html_failure_style);
}

static void append_limit(GString *page, const char *title, double value, const char *unit) {
    if (!isfinite(value))
        return;
    g_string_append_printf(page, "<div><dt>%s</dt><dd>", title);
    html_number(page, value);
    g_string_append_printf(page, " %s</dd></div>\n", unit);
}

static void append_host(GString *page, const cJSON *head) {
    const cJSON *host = json_get(head, "host"), *limits = json_get(host, "limits");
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
    html_wrap(page, "<div><dt>opsrun</dt><dd>", json_get_text(head, "version"), "</dd></div>\n");
    html_wrap(page, "<div><dt>Shard</dt><dd>", json_get_text(head, "shard"), "</dd></div>\n");
    g_string_append(page, "</dl>\n");
}

static void append_time_source(GString *page, bool on_host, bool external) {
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

static const char *weakness_of(const cJSON *entry) {
    return json_get_text(entry, "weak") ? "weak" : NULL;
}

static const struct {
    const char *word, *(*of)(const cJSON *entry);
} tallies[] = {
    {"ok", status_of},           {"failed", status_of},  {"invalid", status_of}, {"unsupported", status_of},
    {"slower", verdict_of},      {"faster", verdict_of}, {"same", verdict_of},   {"inconclusive", verdict_of},
    {"with hazards", hazard_of}, {"weak", weakness_of},
};

/* What the top of the page says of all the cases. Rows count from 1. */
typedef struct {
    guint counts[G_N_ELEMENTS(tallies)], first_rows[G_N_ELEMENTS(tallies)];
    bool on_host, external;
    GString *troubles;
    GHashTable *listed_errors;
    int unlisted;
    bool *listed; /* by row: whether the table has it, as it must if anything links to it */
} Survey;

/* Only the first case with each error is listed, and of a sweep's failures only the first. */
static void note_trouble(Survey *survey, const cJSON *entry, guint row) {
    const char *error = json_get_text(entry, "error"), *sweep = json_get_text(entry, "name");
    const char *key = sweep && g_str_equal(status_of(entry), "failed") ? sweep : error;
    if (g_hash_table_size(survey->listed_errors) == MOST_TROUBLES_LISTED ||
        !g_hash_table_add(survey->listed_errors, g_strdup(key ? key : ""))) {
        survey->unlisted++;
        return;
    }
    survey->listed[row] = true;
    g_string_append_printf(survey->troubles, "<p class='trouble'><a href='#case%u'>", row);
    html_wrap(survey->troubles, "", json_get_text(entry, "id"), "</a> ");
    html_wrap(survey->troubles, "", status_of(entry), "");
    html_wrap(survey->troubles, ": ", error, "");
    g_string_append(survey->troubles, "</p>\n");
}

static void survey_cases(Survey *survey, const Report *report) {
    for (guint row = 1; row <= report->cases->len; row++) {
        g_autoptr(cJSON) entry = report_case_parse(report_case(report, row - 1));
        for (size_t i = 0; i < G_N_ELEMENTS(tallies); i++)
            if (g_strcmp0(tallies[i].of(entry), tallies[i].word) == 0 && survey->counts[i]++ == 0)
                survey->first_rows[i] = row;
        const cJSON *timing = html_timing(entry);
        survey->on_host |= timing && !html_is_external(timing);
        survey->external |= timing && html_is_external(timing);
        if (g_strcmp0(status_of(entry), "ok") != 0)
            note_trouble(survey, entry, row);
    }
    if (survey->unlisted)
        g_string_append_printf(survey->troubles, "<p class='trouble'>and %d more that are not ok</p>\n",
                               survey->unlisted);
}

/* For a long check: the first case under each count, the first failure of each sweep, the first failures of all, and
 * the first of the other cases that have something to say. */
static void choose_rows(const Survey *survey, const Report *report) {
    for (size_t i = 0; i < G_N_ELEMENTS(tallies); i++)
        survey->listed[survey->first_rows[i]] = true;
    g_autoptr(GHashTable) sweeps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint failures = 0, others = 0;
    for (guint row = 1; row <= report->cases->len; row++) {
        g_autoptr(cJSON) entry = report_case_parse(report_case(report, row - 1));
        const char *name = json_get_text(entry, "name");
        if (g_str_equal(status_of(entry), "failed")) {
            survey->listed[row] |= failures++ < ROWS_PER_REASON;
            survey->listed[row] |= g_hash_table_size(sweeps) < ROWS_PER_REASON &&
                                   g_hash_table_add(sweeps, g_strdup(name ? name : report_case(report, row - 1)->id));
        } else if (json_get_text(entry, "error") || weakness_of(entry) || hazard_of(entry)) {
            survey->listed[row] |= others++ < ROWS_PER_REASON;
        }
    }
}

/* Each count links to its first case. */
static void append_summary(GString *page, const Survey *survey, guint total) {
    g_string_append_printf(page, "<p class='summary'><a href='#results'>%u case%s</a>\n", total, total == 1 ? "" : "s");
    for (size_t i = 0; i < G_N_ELEMENTS(tallies); i++)
        if (survey->counts[i])
            g_string_append_printf(page, "<a class='badge' data-is='%s' href='#case%u'>%u %s</a>\n", tallies[i].word,
                                   survey->first_rows[i], survey->counts[i], tallies[i].word);
    g_string_append(page, "</p>\n");
}

void report_format_html(FILE *stream, const Report *report) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) troubles = g_string_new(NULL);
    g_autoptr(GHashTable) errors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *command = json_get_text(report->head, "command");
    bool is_check = g_str_equal(command, "check"), abridged = is_check && report->cases->len > LONG_CHECK;
    g_autofree bool *listed = g_new(bool, report->cases->len + 1);
    for (guint row = 0; row <= report->cases->len; row++)
        listed[row] = !abridged;
    Survey survey = {.troubles = troubles, .listed_errors = errors, .listed = listed};
    survey_cases(&survey, report);
    if (abridged)
        choose_rows(&survey, report);
    append_head(text, command);
    html_wrap(text, "<body><header><h1>opsrun ", command, "</h1>\n");
    append_summary(text, &survey, report->cases->len);
    g_string_append(text, "</header>\n");
    append_host(text, report->head);
    append_time_source(text, survey.on_host, survey.external);
    html_wrap(text, "<p class='notice incomplete'><b>Incomplete:</b> ", json_get_text(report->head, "incomplete"),
              "</p>\n");
    if (is_check)
        html_grids(text, report, listed);
    /* A short table can be taken in at a glance. */
    if (report->cases->len > MOST_TROUBLES_LISTED)
        g_string_append(text, troubles->str);
    g_string_append(text, "<div class='charts'>");
    html_roofline(text, report);
    html_sweeps(text, report);
    report_emit(stream, g_string_append(text, "</div>\n"));
    html_results(stream, report, listed);
    fputs("</body></html>\n", stream);
}
