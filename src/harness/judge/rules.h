/* The rules that a result can be judged by, and their constants for each dtype. */
#pragma once

#include "core/typed.h"

typedef enum { RULE_DEFAULT, RULE_STRICT, RULE_EXACT, RULE_MIXED, RULE_MERE_MARE, RULE_CLOSE, RULE_COUNT } Rule;

/* From RULE_STRICT on, NULL-terminated. */
extern const char *const rule_names[];

/* What a user asked for. Zero leaves everything to the defaults. */
typedef struct {
    Rule rule;
    bool has_rtol, has_atol;
    double rtol, atol;
} Tolerance;

/* Sets the parts whose node is not NULL. */
bool tolerance_read(const Node *rule, const Node *rtol, const Node *atol, Tolerance *tolerance, GError **error);

/* `preferred`, with whatever it leaves open taken from `fallback`. */
Tolerance tolerance_merge(Tolerance preferred, Tolerance fallback);

/* An element matches if abs(got - want) <= rtol * (abs(want) + floor) + atol. */
typedef struct {
    const char *name;
    bool exact;       /* only equal values match */
    bool rounds_want; /* to the dtype of got, first */
    double rtol, floor, atol;
    bool scaled; /* atol is one subnormal step, to which the caller adds what suits the data */

    /* On the whole tensor. */
    double allowed_share; /* of elements that may miss */
    double largest_error, largest_mean_relative_error;
    bool needs_same_specials; /* NaN and infinities must agree, whatever the share */
} Limits;

/* `coarse` is the least precise dtype that the result has been through. */
Limits rule_limits(Tolerance tolerance, DType coarse, bool both_integers);
