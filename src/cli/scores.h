#pragma once

#include "io/json.h"

/* A report's `scores`, as a table of operators and a line of totals. */
void scores_print(const cJSON *scores);
