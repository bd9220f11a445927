/* An example case from the words of a command line, such as x=8,4096 gamma=4096 epsilon=1e-5. */
#pragma once

#include "harness/cases/suite.h"

/* `words` are NULL-terminated. `shape`, such as "8,4096", is for the tensors that they leave out, and may be NULL.
 * Where a word may be a tensor or a number, or does not say its dtype, the first reading that the operator accepts
 * is taken. The case lives in the suite's arena. */
const Case *example_from_words(const Suite *suite, const Settings *settings, const char *op, const char *const *words,
                               const char *shape, GError **error);
