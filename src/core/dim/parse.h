/* Reads a dimension: numbers, symbols, + - * // %, parentheses, min, max and bcast, with Python's precedence. */
#pragma once

#include "core/constraint.h"
#include "core/error.h"

typedef struct {
    DimPool *pool;
    Constraints *constraints; /* told that each divisor is not 0 */
    bool (*resolve)(void *context, const char *symbol, Dim *value, GError **error);
    void *context;
} DimScope;

bool dim_parse(const DimScope *scope, const char *text, Dim *dim, GError **error);

/* The length of the symbol's name at the start of `text`, or 0. */
size_t symbol_length(const char *text);
