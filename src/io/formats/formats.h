/* Other forms of a report. Each takes one that report_file.h has checked, and keeps users' text as text. */
#pragma once

#include "io/report_file.h"

ReportFormat report_format_csv;
ReportFormat report_format_junit;
ReportFormat report_format_gbench;
ReportFormat report_format_html;

/* Safe in XML and HTML, between tags and inside quoted attributes. Characters that XML forbids are replaced. */
void append_markup_text(GString *text, const char *plain);

/* What an entry says beside its status, as a sentence each: why it is weak, its notes, and the elements that were
 * excused or not judged. */
GPtrArray *entry_remarks(const cJSON *entry);
