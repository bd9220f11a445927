#include "io/report_file.h"

#include "io/file.h"
#include "io/report.h"

#include <math.h>
#include <string.h>

enum { MAX_REPORT_MIB = 1024 };

static const char *next_number(const char *text) {
    for (bool quoted = false; *text && (quoted || !(*text == '-' || g_ascii_isdigit(*text))); text++) {
        quoted ^= *text == '"';
        text += quoted && *text == '\\';
    }
    return text;
}

/* cJSON holds numbers as doubles and prints them inexactly, so each keeps its text too. */
static const char *keep_number_texts(cJSON *item, const char *text) {
    if (cJSON_IsNumber(item)) {
        text = next_number(text);
        size_t length = strspn(text, "0123456789+-.eE");
        item->valuestring = cJSON_malloc(length + 1);
        memcpy(item->valuestring, text, length);
        item->valuestring[length] = '\0';
        item->type = g_strcmp0(item->string, "seed") == 0 ? cJSON_Raw : item->type;
        return text + length;
    }
    for (cJSON *child = item->child; child; child = child->next)
        text = keep_number_texts(child, text);
    return text;
}

static void use_number_texts(cJSON *item) {
    if (cJSON_IsNumber(item) && item->valuestring)
        item->type = cJSON_Raw;
    for (cJSON *child = item->child; child; child = child->next)
        use_number_texts(child);
}

static bool is_time(const cJSON *item) {
    return cJSON_IsNumber(item) && item->valuedouble > 0 && isfinite(item->valuedouble);
}

static const char *case_fault(const cJSON *entry) {
    const char *status = json_get_text(entry, "status");
    if (!json_get_text(entry, "id") || !status || !g_strv_contains(status_names, status))
        return "has no id or no known status";
    const cJSON *timing = json_get(entry, "timing"), *samples = json_get(timing, "samples_ns"), *sample;
    if (!timing || cJSON_IsNull(timing))
        return NULL;
    bool sound = json_get_text(timing, "measured_on") && is_time(json_get(timing, "median_ns")) &&
                 cJSON_IsArray(samples) && samples->child;
    cJSON_ArrayForEach(sample, samples) {
        sound = sound && is_time(sample);
    }
    return sound ? NULL : "has a timing without measured_on, a median or samples above 0";
}

static bool check_report(const cJSON *report, Place place, GError **error) {
    double schema = json_get_number(report, "schema");
    if (schema > REPORT_SCHEMA)
        return invalid_at(error, place, "the report has schema %g, newer than this opsrun's %d; upgrade opsrun", schema,
                          REPORT_SCHEMA);
    const cJSON *cases = json_get(report, "cases"), *entry;
    if (schema != REPORT_SCHEMA || !json_get_text(report, "command") || !json_get_text(report, "version") ||
        !json_get_text(json_get(report, "host"), "cpu") || !cJSON_IsArray(cases))
        return invalid_at(error, place, "this is not an opsrun report; name one that run, bench or check wrote");
    int number = 0;
    cJSON_ArrayForEach(entry, cases) {
        number++;
        if (case_fault(entry))
            return invalid_at(error, place, "case %d of the report %s; make the report again", number,
                              case_fault(entry));
    }
    return true;
}

cJSON *report_file_read(const char *path, GError **error) {
    g_autoptr(GBytes) bytes = file_read(path, MAX_REPORT_MIB, error);
    const char *text = bytes ? file_text(path, bytes, error) : NULL, *end;
    if (!text)
        return NULL;
    g_autoptr(cJSON) report = cJSON_ParseWithOpts(text, &end, true);
    if (!report) {
        error_set(error, STATUS_INVALID, place_in_text(path, text, end),
                  "the report is cut short or is not JSON; make or copy it again");
        return NULL;
    }
    keep_number_texts(report, text);
    return check_report(report, (Place){path, 1, 1}, error) ? g_steal_pointer(&report) : NULL;
}

/* Where its times were taken, or NULL if it has none. */
static const char *clock_of(const cJSON *report) {
    const cJSON *entry;
    cJSON_ArrayForEach(entry, json_get(report, "cases")) {
        const char *place = json_get_text(json_get(entry, "timing"), "measured_on");
        if (place)
            return place;
    }
    return NULL;
}

bool report_files_alike(const cJSON *a, const char *a_path, const cJSON *b, const char *b_path, GError **error) {
    const cJSON *reports[] = {a, b};
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < 2; i++) {
        const cJSON *host = json_get(reports[i], "host");
        g_ptr_array_add(hosts, g_strdup_printf("%s with %g threads%s%s", json_get_text(host, "cpu"),
                                               json_get_number(host, "threads"),
                                               clock_of(a) && clock_of(b) ? ", measured on " : "",
                                               clock_of(a) && clock_of(b) ? clock_of(reports[i]) : ""));
    }
    return strcmp(hosts->pdata[0], hosts->pdata[1]) == 0 ||
           fail(error, STATUS_INVALID,
                "%s is from %s, but %s is from %s; their times are not comparable, so measure both alike, or give "
                "--force",
                a_path, (char *)hosts->pdata[0], b_path, (char *)hosts->pdata[1]);
}

char *report_case_key(const cJSON *entry) {
    const char *arch = json_get_text(entry, "arch");
    return g_strconcat(arch ? arch : "", "\n", json_get_text(entry, "id"), NULL);
}

void report_format_json(GString *text, const cJSON *report) {
    g_autoptr(cJSON) head = cJSON_Duplicate(report, true);
    use_number_texts(head);
    g_autoptr(cJSON) cases = cJSON_DetachItemFromObjectCaseSensitive(head, "cases");
    for (const cJSON *entry = cases->child; entry; entry = entry->next)
        report_append_entry(text, entry);
    report_enclose(text, head);
}
