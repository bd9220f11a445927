/* How a case ends, and the errors that carry that verdict and its place up to the command line. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* In order of precedence: the greatest status of a run decides its exit code. */
typedef enum { STATUS_OK, STATUS_SKIPPED, STATUS_UNSUPPORTED, STATUS_FAILED, STATUS_INVALID, STATUS_COUNT } Status;

/* Lines and columns count from 1. A NULL file is no place at all. */
typedef struct {
    const char *file;
    int line, column;
} Place;

/* Indexed by Status, NULL-terminated. */
extern const char *const status_names[STATUS_COUNT + 1];
const char *status_name(Status status);

/* Messages read "what is wrong; what would be right". `error` may be NULL. */
void error_set(GError **error, Status status, Place place, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Each sets the error and is false, for `return fail(...)`. */
#define fail_at(error, status, place, ...) (error_set(error, status, place, __VA_ARGS__), false)
#define fail(error, status, ...) fail_at(error, status, (Place){0}, __VA_ARGS__)
#define invalid_at(error, place, ...) fail_at(error, STATUS_INVALID, place, __VA_ARGS__)

/* Gives a place to an error that has none yet. Returns false, for `return step(error) || error_locate(...)`. */
bool error_locate(GError **error, Place place);

Status error_status(const GError *error);

/* A message as valid UTF-8, to show or save. A precision such as %.80s counts bytes, so it may have left the start of
 * a character; that becomes an ellipsis. Any other stray byte becomes U+FFFD. The caller frees it. */
char *message_mend(const char *text);
