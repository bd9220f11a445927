/* CSV text to records, such that one with broken quoting costs only its own line. */
#pragma once

#include "core/arena.h"

#include <stdbool.h>

typedef struct {
    int line;
    bool broken;    /* by its quotes; `cells` holds those before the fault */
    bool ends_file; /* with no line end */
    int count;
    char **cells; /* trimmed */
} Record;

/* An array of Record, without the blank ones. The cells live in `arena`. */
GArray *records_parse(Arena *arena, const char *text, char delimiter);
