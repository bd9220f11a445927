/* The grid of the core that each chip gives an operator, for each dtype. */
#pragma once

#include "io/json.h"
#include "ops/op.h"

/* `json` is as for listing_begin. */
void list_routes(Arena *arena, cJSON *json, const OpDef *op);
