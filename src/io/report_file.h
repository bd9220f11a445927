/* Reads reports back, and merges them. */
#pragma once

#include "core/error.h"
#include "io/json.h"

/* Refuses a truncated or foreign file, and a newer schema. In what it returns, `command`, `version` and `host.cpu` are
 * text and `cases` is an array; each case has text for `id` and a known `status`; and a `timing` that is not null has
 * text for `measured_on`, a `median_ns` above 0 and at least one sample, all above 0. Any other field may be missing
 * or of any type, so read it with json_get. The caller frees it. */
cJSON *report_file_read(const char *path, GError **error);

/* Refuses two reports whose times cannot be set side by side: of other CPUs, thread counts or `measured_on`. */
bool report_files_alike(const cJSON *a, const char *a_path, const cJSON *b, const char *b_path, GError **error);

/* One report with the cases of all `paths` (NULL-terminated), shards in their original order. They must come from
 * one command and, if that is bench and unless `force`, from like hosts, and hold no case twice. If shards are missing
 * or a run was interrupted, the result has `"incomplete": "text"`. */
cJSON *report_files_merge(const char *const *paths, bool force, GError **error);

/* What a case is known by: its id and its architecture. The caller frees it. */
char *report_case_key(const cJSON *entry);

/* As opsrun writes a report: one case to a line. */
void report_format_json(GString *text, const cJSON *report);
