/* Says where someone else's failed output would be right in another layout, or transposed. No verdict changes. */
#pragma once

#include "harness/judge/pairing.h"

/* Gives a failed comparison its `kind`, if that is the fault. */
void misread_explain(Job *job, Reference *reference, Pairing *pair);

/* Adds to the error about an output's file of the wrong size or shape. `reference` may be NULL. */
void misread_explain_file(Job *job, Reference *reference, int output, const char *path, GError **error);
