/* Python's arithmetic on whole numbers: + - * // % ** and parentheses. */
#pragma once

#include <stddef.h>

/* Works out the expression at the start of `text`, and returns its length. Returns 0 if there is none, if it is only a
 * number, or if it has no whole value within 127 bits. */
size_t python_arithmetic(const char *text, long double *value);
