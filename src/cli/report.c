#include "cli/command.h"
#include "cli/terminal.h"
#include "core/names.h"
#include "io/atomic_file.h"
#include "io/file.h"
#include "io/formats/formats.h"
#include "io/report_file.h"

static const struct {
    const char *name, *ending;
    ReportFormat *write;
} formats[] = {
    {"json", ".json", report_format_json},     {"html", ".html", report_format_html},
    {"csv", ".csv", report_format_csv},        {"junit", ".xml", report_format_junit},
    {"gbench", ".json", report_format_gbench},
};

static ReportFormat *choose_format(const Invocation *invocation, GError **error) {
    const char *names[G_N_ELEMENTS(formats) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        names[i] = formats[i].name;
        if (invocation->format ? name_equal(invocation->format, names[i])
                               : invocation->output && path_has_suffix(invocation->output, formats[i].ending))
            return formats[i].write;
    }
    if (!invocation->format && !invocation->output)
        return report_format_json;
    if (invocation->format)
        name_unknown("format", invocation->format, names, (Place){0}, error);
    else
        error_set(error, STATUS_INVALID, (Place){0}, "the ending of %s names no format; give --format",
                  invocation->output);
    return NULL;
}

static bool check_output(const Invocation *invocation, GError **error) {
    g_autofree char *output = path_resolve(invocation->output);
    for (const char *const *path = invocation->operands; *path; path++) {
        g_autofree char *input = path_resolve(*path);
        if (g_str_equal(input, output))
            return fail(error, STATUS_INVALID,
                        "writing %s would replace a report that is being read; give -o another name",
                        invocation->output);
    }
    return atomic_file_prepare(invocation->output, error);
}

static bool execute(const Invocation *invocation, Status *status G_GNUC_UNUSED, GError **error) {
    if (!invocation->operands[0])
        return fail(error, STATUS_INVALID, "report needs one or more JSON reports; see opsrun report --help");
    ReportFormat *write = choose_format(invocation, error);
    if (!write || (invocation->output && !check_output(invocation, error)))
        return false;
    g_autoptr(Report) report = report_files_merge(invocation->operands, invocation->force, error);
    if (!report)
        return false;
    if (json_get_text(report->head, "incomplete"))
        terminal_message("opsrun: the report is incomplete: %s", json_get_text(report->head, "incomplete"));
    if (invocation->output) {
        g_autofree char *behind_links = path_resolve(invocation->output);
        return report_file_write(behind_links, write, report, error);
    }
    write(stdout, report);
    return true;
}

const Command command_report = {
    .name = "report",
    .operands = "REPORTS...",
    .summary = "Merge reports, and convert them to HTML, CSV, JUnit or Google Benchmark JSON",
    .example = "opsrun-out/bench.json --format html -o bench.html",
    .options = OPTIONS_REPORT,
    .execute = execute,
};
