/* Finds the cases in a TTK table, the CSV format of the vendor's operator tests. */
#pragma once

#include "core/case.h"

/* As yaml_cases_parse. A place's column counts cells. */
bool ttk_cases_parse(Arena *arena, const char *file, GBytes *text, GPtrArray *cases, GError **error);
