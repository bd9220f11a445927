/* Finds the cases in a YAML file: one, a list, several documents, or `cases:` under shared defaults. */
#pragma once

#include "core/case.h"

/* NULL-terminated. */
extern const char *const yaml_case_keys[];

/* Appends a Case, owned by `arena` and with no id yet, for each. A bad case is appended with its error; a file that
 * cannot be parsed, or holds no case, is an error. */
bool yaml_cases_parse(Arena *arena, const char *file, GBytes *text, GPtrArray *cases, GError **error);

/* Text that yaml_cases_parse reads back as this case. */
char *yaml_cases_format(const Case *spec);
