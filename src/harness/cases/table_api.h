/* A row that names an aclnn API. It runs as an operator where the API is just that kernel, and otherwise as the API's
 * own function in ops/api/. */
#pragma once

#include "core/case.h"

/* Makes the row a call of that function, or rejects it. False if it is left for table_api_translate. */
bool table_api_call(Arena *arena, Case *spec);

/* Gives an API's row its operator, and its attributes their names there. Any other row is unsupported. */
bool table_api_translate(Arena *arena, Case *spec, GError **error);
