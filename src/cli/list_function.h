#pragma once

#include "harness/cases/functions.h"
#include "io/json.h"

/* A definition's name and parameters: as tables, or as members of `json` unless it is NULL. */
void list_function(Arena *arena, cJSON *json, const NamedFunction *function);
