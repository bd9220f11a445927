/* The JSON report that every command on cases gives. It keeps each case as one line of text, and nothing else of it. */
#pragma once

#include "core/result.h"
#include "io/json.h"

enum { REPORT_SCHEMA = 1 };

typedef struct Report Report;

Report *report_new(void);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* One case's entry. */
cJSON *report_entry(const Result *result);

cJSON *report_comparison(const Comparison *comparison);

void report_add(Report *report, const Result *result);

/* Completes the report and gives its text, which the report owns. */
const GString *report_finish(Report *report, const char *command, const HostResult *host);
