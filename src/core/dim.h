/* Dimensions: integer expressions over symbols that stand for integers from 0 up.
 *
 * Every function returns a canonical form that equals the plain formula for each binding that the formula is defined
 * for. `//` and `%` round as in Python. A constant never allocates. */
#pragma once

#include "core/tensor.h"

enum { DIM_MAX_TERMS = 4096, DIM_MAX_DEPTH = 64 };

typedef struct DimSum DimSum;

typedef struct {
    int64_t constant;
    const DimSum *sum; /* the terms that hold symbols; NULL if there is none */
} Dim;

/* Owns the expressions of one case. Arithmetic does not return errors: the first overflow, division by zero or
 * expression past the limits is kept in `fault`, and results mean nothing from then on. */
typedef struct {
    Arena *arena;
    const char *fault;
    int64_t work;
} DimPool;

static inline Dim dim_constant(int64_t value) {
    return (Dim){.constant = value};
}

/* Whether the dimension is a known number, and which. `value` may be NULL. */
static inline bool dim_is_constant(Dim dim, int64_t *value) {
    if (value)
        *value = dim.constant;
    return !dim.sum;
}

static inline bool dim_is(Dim dim, int64_t value) {
    return !dim.sum && dim.constant == value;
}

Dim dim_symbol(DimPool *pool, const char *name);

/* Whether they have the same form. Equal values may have different forms. */
bool dim_identical(Dim a, Dim b);

Dim dim_add(DimPool *pool, Dim a, Dim b);
Dim dim_subtract(DimPool *pool, Dim a, Dim b);
Dim dim_multiply(DimPool *pool, Dim a, Dim b);
Dim dim_floor_divide(DimPool *pool, Dim a, Dim b);
Dim dim_modulo(DimPool *pool, Dim a, Dim b);
Dim dim_min(DimPool *pool, Dim a, Dim b);
Dim dim_max(DimPool *pool, Dim a, Dim b);

/* b if a is 1, else a. */
Dim dim_broadcast(DimPool *pool, Dim a, Dim b);

/* Faster than adding them one by one. */
Dim dim_sum(DimPool *pool, const Dim *dims, int count);
Dim dim_product(DimPool *pool, const Dim *dims, int count);

/* Divides both by the factors that they share, symbols too. That keeps `a // b`, and whether `a % b` is 0, only
 * where b is not 0: the caller must have required that. */
void dim_cancel(DimPool *pool, Dim *a, Dim *b);

/* True only if a >= b for every binding. */
bool dim_always_at_least(Dim a, Dim b);

Dim dim_substitute(DimPool *pool, Dim dim, const char *symbol, int64_t value);

/* If `dim` is `factor * symbol + constant`, gives the symbol and the factor; else NULL. */
const char *dim_as_linear(Dim dim, int64_t *factor);

/* In Python's syntax. */
const char *dim_text(Arena *arena, Dim dim);
