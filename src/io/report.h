/* The JSON report that every command on cases gives. It keeps each case as one line of text, and nothing else of it. */
#pragma once

#include "core/result.h"
#include "io/json.h"

enum { REPORT_SCHEMA = 1 };

/* One case's entry. */
cJSON *report_entry(const Result *result);

cJSON *report_comparison(const Comparison *comparison);

/* A case's entry in `diff`, and its `versus`. */
cJSON *report_verdict(const char *id, const char *arch, const char *verdict, Ratio ratio);

/* A report is built in a string: first its entries, and then the head is put around them. */
void report_append_entry(GString *entries, const cJSON *entry);
cJSON *report_head(const char *command, const HostResult *host);
void report_enclose(GString *entries, cJSON *head);
