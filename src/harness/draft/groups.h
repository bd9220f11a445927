/* The cases of a suite: groups of sweeps, each of which has one thing to find. */
#pragma once

#include "harness/draft/form.h"

/* Appends the entries of `cases` for these dtypes, which the form's data must suit, and returns how many cases they
 * come to. Their names start with `name`, and join the set `names`. Only a `thorough` family gets more than its tails
 * and its edges. */
int groups_append(GString *text, GHashTable *names, Form *form, const char *name, DTypeSet dtypes, bool thorough);
