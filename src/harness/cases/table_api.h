/* The aclnn APIs that mean the same as one of opsrun's operators, and when they do. */
#pragma once

#include "core/case.h"

/* Gives an API's row that operator, and its attributes their names there. Any other row is unsupported. */
bool table_api_translate(Arena *arena, Case *spec, GError **error);
