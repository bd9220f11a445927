/* Formulas written as text, such as "select(x2 == 0, 0, x1 / x2)".
 *
 * The text has numbers, names, brackets, calls of any primitive by its name in primitive.c, square(x), a leading minus
 * and these operators, from the loosest to the tightest:   == != < <= > >=   then   & | ^   then   + -   then   * /
 * A semicolon ends the formula, and what follows it is for people. */
#pragma once

#include "kernels/formula/formula.h"

/* The term that a name stands for. It is asked once for each name. */
typedef const Term *NameLookup(Formula *formula, const char *name, const void *context);

/* The text is part of the program, never a user's: a mistake in it aborts. */
const Term *formula_parse(Formula *formula, const char *text, NameLookup *lookup, const void *context);
