/* Reads reports back, merges them, and writes them out again. */
#pragma once

#include "core/error.h"
#include "io/json.h"

#include <stdio.h>

/* A parsed entry takes ten times the room of its text, so each stays text until it is needed. */
typedef struct {
    const char *text;
    size_t length;
    const char *id, *arch; /* arch may be NULL */
    bool invalid;
} ReportCase;

typedef struct {
    cJSON *head;         /* every field but `cases` */
    GArray *cases;       /* of ReportCase */
    const char *clock;   /* the first `measured_on`, or NULL */
    bool has_checksums;  /* of saved outputs, as in a bundle */
    GPtrArray *contents; /* of the files, as GBytes */
    GPtrArray *names;    /* a GStringChunk for each file */
} Report;

/* Refuses a truncated or foreign file, and a newer schema. In what it returns, `command`, `version` and `host.cpu` are
 * text; each case has text for `id` and a known `status`; and a `timing` that is not null has text for `measured_on`,
 * a `median_ns` above 0 and at least one sample, all above 0. Any other field may be missing or of any type, so read
 * it with json_get. */
Report *report_file_read(const char *path, GError **error);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

static inline const ReportCase *report_case(const Report *report, guint index) {
    return &g_array_index(report->cases, ReportCase, index);
}

/* The caller frees it. */
cJSON *report_case_parse(const ReportCase *entry);

/* What a case is known by: its id and its architecture. The caller frees it. */
char *report_case_key(const ReportCase *entry);

/* Refuses two reports whose times cannot be set side by side: of other CPUs, thread counts or `measured_on`. */
bool report_files_alike(const Report *a, const char *a_path, const Report *b, const char *b_path, GError **error);

/* One report with the cases of all `paths` (NULL-terminated), shards in their original order. They must come from
 * one command and, if that is bench and unless `force`, from like hosts, and hold no case twice. If shards are missing
 * or a run was interrupted, the result has `"incomplete": "text"`. */
Report *report_files_merge(const char *const *paths, bool force, GError **error);

/* Writes a report out in some form, a piece at a time. */
typedef void ReportFormat(FILE *stream, const Report *report);

/* As opsrun writes a report: one case to a line. */
ReportFormat report_format_json;

/* For a format: writes the text so far, and empties it. */
void report_emit(FILE *stream, GString *text);

bool report_file_write(const char *path, ReportFormat *format, const Report *report, GError **error);
