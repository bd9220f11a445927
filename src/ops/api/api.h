/* The aclnn APIs, as functions over torch in the *.op files beside this. They are no part of the catalogue, and no file
 * is read until one is asked for.
 *
 * A function has its API's parameters, by name and in order, less the outputs. Each is annotated as Tensor, Tensors (a
 * list), Scalar (an aclScalar), dtype, list[int], int, float or bool. `@launches("Mul")` says that the API runs that
 * kernel on the result's dtype, unless an alpha scales an input. */
#pragma once

#include "lang/trace.h"
#include "ops/op.h"

#define API_PREFIX "aclnn"
#define API_IN_PLACE_PREFIX "aclnnInplace"

/* NULL if there is none. aclnnInplaceNAME is aclnnNAME, unless it has a function of its own. The result lives as long
 * as the program. */
const Signature *api_find(const char *name);

/* Of those with a function of their own, in the order of the files; NULL-terminated. */
const char *const *api_names(Arena *arena);

/* The resolve_dtypes of a user_definition that calls an API: casts each result to its output's dtype as the API does.
 */
bool api_resolve_dtypes(Problem *problem, GError **error);

/* If the problem calls an API whose kernel has a route for the promoted dtype, that becomes its route. */
void api_take_route(Problem *problem);
