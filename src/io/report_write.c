/* Writes out a report that was read. */
#include "io/atomic_file.h"
#include "io/report_file.h"

#include <string.h>

/* The reader kept each number's text, which cJSON would print inexactly. */
static void use_number_texts(cJSON *item) {
    if (cJSON_IsNumber(item) && item->valuestring)
        item->type = cJSON_Raw;
    for (cJSON *child = item->child; child; child = child->next)
        use_number_texts(child);
}

void report_emit(FILE *stream, GString *text) {
    fwrite(text->str, 1, text->len, stream);
    g_string_truncate(text, 0);
}

void report_format_json(FILE *stream, const Report *report) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(cJSON) head = cJSON_Duplicate(report->head, true);
    use_number_texts(head);
    json_append(text, head);
    g_string_append(g_string_truncate(text, text->len - strlen("}")), ",\"cases\":[");
    for (guint i = 0; i < report->cases->len; i++) {
        g_autoptr(cJSON) entry = report_case_parse(report_case(report, i));
        use_number_texts(entry);
        json_append(g_string_append(text, i ? ",\n" : "\n"), entry);
        report_emit(stream, text);
    }
    report_emit(stream, g_string_append(text, "\n]}\n"));
}

bool report_file_write(const char *path, ReportFormat *format, const Report *report, GError **error) {
    g_autoptr(AtomicFile) file = atomic_file_open(path, error);
    FILE *stream = file ? atomic_file_stream(file, error) : NULL;
    if (stream)
        format(stream, report);
    return stream && atomic_file_commit(file, error);
}
