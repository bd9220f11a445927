/* The cases of a long run, counted by status and reason instead of listed. */
#pragma once

#include "core/result.h"

typedef struct Digest Digest;

Digest *digest_new(void);
void digest_free(Digest *digest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Digest, digest_free)

/* Counts the case under its error, or else under `remark` if there is one, and under each hazard and note. True if its
 * error is of a kind that is worth showing in full: one of the first few, and not seen before. */
bool digest_add(Digest *digest, const Result *result, const char *remark);

/* Prints nothing if there is nothing to say. */
void digest_print(Digest *digest);
