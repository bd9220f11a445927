/* One row of a TTK table, with its cells sorted by meaning. */
#pragma once

#include "core/case.h"

typedef enum {
    COLUMN_NAME,
    COLUMN_REMARK,
    COLUMN_ENABLED,
    COLUMN_OP,
    COLUMN_API,
    COLUMN_SHAPES, /* this one and those after it hold Python literals */
    COLUMN_DTYPES,
    COLUMN_FORMATS,
    COLUMN_RANGES,
    COLUMN_OUTPUT_DTYPES,
    COLUMN_OUTPUT_FORMATS,
    COLUMN_OUTPUT_INDEXES,
    COLUMN_LIST_SIZES,
    COLUMN_ATTRS,
    COLUMN_MORE_ATTRS,
    COLUMN_COUNT
} Column;

typedef struct {
    Arena *arena;
    Place place;
    bool as_graph;
    const char *headings[COLUMN_COUNT];
    const Node *cells[COLUMN_COUNT]; /* scalars; NULL where empty or absent */
} Row;

/* Fills in the case's fields. Inputs and outputs are lists in the table's order, and `attrs` still holds whatever the
 * table put there: see Case.from_table. */
bool row_to_case(const Row *row, Case *spec, GError **error);
