/* Gives the CSV writer one case at a time. */
#include "io/formats/formats.h"

void report_format_csv_rows(FILE *stream, const Report *report) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(cJSON) part = cJSON_Duplicate(report->head, true);
    cJSON_DeleteItemFromObjectCaseSensitive(part, "cases");
    cJSON *cases = json_add(part, "cases", cJSON_CreateArray());
    report_format_csv(text, part);
    gssize heading_length = (gssize)text->len;
    report_emit(stream, text);
    for (guint i = 0; i < report->cases->len; i++) {
        cJSON_AddItemToArray(cases, report_case_parse(report_case(report, i)));
        report_format_csv(text, part);
        report_emit(stream, g_string_erase(text, 0, heading_length));
        cJSON_DeleteItemFromArray(cases, 0);
    }
}
