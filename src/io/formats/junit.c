/* JUnit XML: one suite, and a test for each case. */
#include "io/formats/formats.h"

#include <math.h>

typedef enum { OUTCOME_PASSED, OUTCOME_FAILURE, OUTCOME_ERROR, OUTCOME_SKIPPED, OUTCOME_COUNT } Outcome;

static const char *const outcome_elements[OUTCOME_COUNT] = {
    [OUTCOME_FAILURE] = "failure", [OUTCOME_ERROR] = "error", [OUTCOME_SKIPPED] = "skipped"};

static Outcome outcome_of(const char *status) {
    if (g_str_equal(status, "ok"))
        return OUTCOME_PASSED;
    if (g_str_equal(status, "failed"))
        return OUTCOME_FAILURE;
    return g_str_equal(status, "invalid") ? OUTCOME_ERROR : OUTCOME_SKIPPED;
}

static void append_attribute(GString *text, const char *name, const char *value) {
    g_string_append_printf(text, " %s=\"", name);
    append_markup_text(text, value);
    g_string_append_c(text, '"');
}

/* CI servers group tests by the dotted parts of the class name. */
static void open_test(GString *text, const char *name, const char *command, const char *arch, const char *op) {
    g_autofree char *class_name = arch ? g_strjoin(".", command, arch, op, NULL) : g_strjoin(".", command, op, NULL);
    g_string_append(text, "    <testcase");
    append_attribute(text, "name", name);
    append_attribute(text, "classname", class_name);
}

static void append_shrunk(GString *text, const cJSON *shrunk) {
    const char *reproduce = json_get_text(shrunk, "reproduce"), *separator = " ";
    if (!reproduce)
        return;
    g_autoptr(GString) line = g_string_new("Shrunk to");
    const cJSON *inputs = json_get(shrunk, "inputs"), *input;
    cJSON_ArrayForEach(input, inputs) {
        const char *name = json_get_text(input, "name");
        g_string_append_printf(line, "%s%s ", separator, name ? name : "");
        if (json_get(input, "shape"))
            json_append(line, json_get(input, "shape"));
        separator = ", ";
    }
    g_string_append_printf(line, ": %s", reproduce);
    append_markup_text(g_string_append_c(text, '\n'), line->str);
}

/* Some servers show only the attribute and others only the body, so both hold the message. */
static void append_trouble(GString *text, Outcome outcome, const char *type, const char *message, const cJSON *entry) {
    const char *reproduce = json_get_text(entry, "reproduce");
    g_string_append_printf(text, "      <%s", outcome_elements[outcome]);
    if (outcome != OUTCOME_SKIPPED)
        append_attribute(text, "type", type);
    append_attribute(text, "message", message);
    g_string_append_c(text, '>');
    append_markup_text(text, message);
    if (reproduce) {
        g_string_append(text, "\nTo reproduce: ");
        append_markup_text(text, reproduce);
    }
    append_shrunk(text, json_get(entry, "shrunk"));
    g_string_append_printf(text, "</%s>\n", outcome_elements[outcome]);
}

static void append_remarks(GString *text, const GPtrArray *remarks) {
    g_string_append(text, "      <system-out>");
    for (guint i = 0; i < remarks->len; i++) {
        append_markup_text(text, remarks->pdata[i]);
        g_string_append_c(text, '\n');
    }
    g_string_append(text, "</system-out>\n");
}

static Outcome append_case(GString *text, const cJSON *entry, const char *command) {
    open_test(text, json_get_text(entry, "id"), command, json_get_text(entry, "arch"), json_get_text(entry, "op"));
    double median_ns = json_get_number(json_get(entry, "timing"), "median_ns");
    if (isfinite(median_ns))
        g_string_append_printf(text, " time=\"%.9f\"", median_ns * 1e-9);

    const char *status = json_get_text(entry, "status");
    const char *error = json_get_text(entry, "error");
    Outcome outcome = outcome_of(status);
    g_autoptr(GPtrArray) remarks = entry_remarks(entry);
    bool empty = outcome == OUTCOME_PASSED && !remarks->len;
    g_string_append(text, empty ? "/>\n" : ">\n");
    if (outcome != OUTCOME_PASSED) {
        g_autofree char *message = g_strjoin(": ", status, error, NULL);
        append_trouble(text, outcome, status, message, entry);
    }
    if (remarks->len)
        append_remarks(text, remarks);
    g_string_append(text, empty ? "" : "    </testcase>\n");
    return outcome;
}

static void append_properties(GString *text, const cJSON *host) {
    static const char *const keys[] = {"cpu", "isa", "blas"};
    g_string_append(text, "    <properties>\n");
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_string_append_printf(text, "      <property name=\"host.%s\"", keys[i]);
        append_attribute(text, "value", json_get_text(host, keys[i]));
        g_string_append(text, "/>\n");
    }
    g_string_append(text, "    </properties>\n");
}

void report_format_junit(FILE *stream, const Report *report) {
    const char *command = json_get_text(report->head, "command");
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) tests = g_string_new(NULL);
    int counts[OUTCOME_COUNT] = {0};
    guint total = report->cases->len;
    for (guint i = 0; i < report->cases->len; i++) {
        g_autoptr(cJSON) entry = report_case_parse(report_case(report, i));
        counts[append_case(tests, entry, command)]++;
    }

    /* Cases that never ran must not leave the suite green. */
    const char *incomplete = json_get_text(report->head, "incomplete");
    if (incomplete) {
        open_test(tests, "the report is complete", command, NULL, NULL);
        append_trouble(g_string_append(tests, ">\n"), OUTCOME_ERROR, "incomplete", incomplete, NULL);
        g_string_append(tests, "    </testcase>\n");
        counts[OUTCOME_ERROR]++;
        total++;
    }

    g_string_append(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"opsrun ");
    append_markup_text(text, command);
    g_string_append_printf(text, "\" tests=\"%u\" failures=\"%d\" errors=\"%d\" skipped=\"%d\">\n", total,
                           counts[OUTCOME_FAILURE], counts[OUTCOME_ERROR], counts[OUTCOME_SKIPPED]);
    append_properties(text, json_get(report->head, "host"));
    report_emit(stream, text);
    report_emit(stream, g_string_append(tests, "  </testsuite>\n</testsuites>\n"));
}
