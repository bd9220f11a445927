/* Reads a scalar node as the type that its field takes, with YAML 1.2 spellings. `what` names it in messages. */
#pragma once

#include "core/dtype.h"
#include "core/node.h"

/* A whole number of up to 64 bits is exact; any other is the nearest float64. */
bool text_to_real(const char *text, long double *value);

bool node_to_text(const Node *node, const char *what, const char **value, GError **error);
bool node_to_bool(const Node *node, const char *what, bool *value, GError **error);
bool node_to_integer(const Node *node, const char *what, int64_t *value, GError **error);
bool node_to_unsigned(const Node *node, const char *what, uint64_t *value, GError **error);
bool node_to_real(const Node *node, const char *what, long double *value, GError **error);
bool node_to_complex(const Node *node, const char *what, Scalar *value, GError **error);
bool node_to_dtype(const Node *node, const char *what, DType *value, GError **error);

/* The index in the NULL-terminated `choices`. */
bool node_to_choice(const Node *node, const char *what, const char *const *choices, int *value, GError **error);

/* A value for an element of `dtype`. Refuses one that storing would change by more than a float's rounding. */
bool node_to_element(const Node *node, const char *what, DType dtype, Scalar *value, GError **error);
