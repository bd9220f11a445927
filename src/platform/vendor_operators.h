/* The names of the vendor's operators, which tell one that opsrun lacks from a mistake. */
#pragma once

/* NULL-terminated. */
const char *const *vendor_operator_names(void);

/* The name that `word` spells, or NULL. */
const char *vendor_operator(const char *word);
