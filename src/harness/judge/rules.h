/* The rules that a result can be judged by, and their constants for each dtype. */
#pragma once

#include "core/typed.h"

typedef enum {
    RULE_DEFAULT,
    RULE_STRICT,
    RULE_EXACT,
    RULE_BINARY_EQUAL,
    RULE_MIXED,
    RULE_MERE_MARE,
    RULE_CLOSE,
    RULE_CANN_BENCH,
    RULE_MSOPST,
    RULE_COUNT
} Rule;

typedef struct {
    bool given;
    double value;
} Bound;

/* What a user asked for. Zero leaves everything to the defaults. */
typedef struct {
    Rule rule;
    Bound rtol, atol;
    Bound close_rtol, close_share, close_atol; /* an output's constants for the rules `close` and `msopst` */
} Tolerance;

/* Sets the parts whose node is not NULL. */
bool tolerance_read(const Node *rule, const Node *rtol, const Node *atol, Tolerance *tolerance, GError **error);

/* Reads {rtol, ptol, atol}, as a table gives them. `node` may be NULL. */
bool tolerance_read_close(const Node *node, Tolerance *tolerance, GError **error);

/* `preferred`, with whatever it leaves open taken from `fallback`. */
Tolerance tolerance_merge(Tolerance preferred, Tolerance fallback);

/* An element matches if abs(got - want) <= rtol * (abs(want) + floor) + atol. */
typedef struct {
    const char *name;
    bool exact;        /* only equal values match */
    bool signed_zeros; /* and -0 is not 0 */
    bool rounds_want;  /* to the dtype of got, first */
    double rtol, floor, atol;
    bool by_larger; /* instead: if the error is within atol, or within rtol of the larger of the two sizes */
    bool scaled;    /* atol is one subnormal step, to which the caller adds what suits the data */

    /* On the whole tensor. */
    double allowed_share; /* of elements that may miss */
    double largest_error, largest_mean_relative_error;
    bool needs_same_specials; /* NaN and infinities must agree, whatever the share */
    double census_threshold;  /* if above 0, the verdict is that of census.h */
} Limits;

/* 0 for a minifloat, whose codes must agree. */
double strict_rtol(DType dtype);

/* `coarse` is the least precise dtype that the result has been through. */
Limits rule_limits(Tolerance tolerance, DType got, DType want, DType coarse);
