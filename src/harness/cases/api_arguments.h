/* Turns an API's row into the arguments of a call. */
#pragma once

#include "core/case.h"
#include "lang/trace.h"

/* Settles the aclScalars, whose names are NULL-terminated and in the API's order. Each that the attributes do not give
 * is drawn as the scalar columns say, and each is converted to its dtype. */
bool api_settle_scalars(Arena *arena, const char *const *names, Case *spec, GError **error);

/* Names the row's tensors and attributes as the function of ops/api/ does. A row that does not fit it is unsupported.
 */
bool api_fit_arguments(Arena *arena, const Signature *function, Case *spec, GError **error);
