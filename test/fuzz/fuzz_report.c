#include "fuzz.h"

#include "harness/timing/diff.h"
#include "io/formats/formats.h"
#include "io/report_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static ReportFormat *const formats[] = {report_format_json, report_format_csv, report_format_junit,
                                            report_format_gbench, report_format_html};
    g_autoptr(GError) error = NULL;
    g_autoptr(Report) report = report_files_merge((const char *const[]){fuzz_file(data, size), NULL}, false, &error);
    if (!report)
        return 0;
    FILE *nowhere = fopen("/dev/null", "we");
    g_assert_nonnull(nowhere);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        formats[i](nowhere, report);
    fclose(nowhere);
    GArray *changes = diff_reports(report, report, &(Gate){0}, true, NULL);
    g_array_unref(changes);
    return 0;
}
