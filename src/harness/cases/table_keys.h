/* What the keys in a row's attributes stand for. */
#pragma once

#include "core/case.h"
#include "ops/op.h"

/* The values that a row gives, NULL where it gives none. */
typedef struct {
    const Node **inputs, **attrs; /* parallel to the operator's */
} KeyValues;

/* Refuses a key that looks meant for a parameter, and keys that disagree. Other stray keys become a note. */
bool table_keys_sort(Arena *arena, const OpDef *op, Case *spec, KeyValues *values, GError **error);

/* The one value that a table's range leaves to draw, or NULL. `range` may be any node. */
const Node *range_only_value(const Node *range);
