/* CANN Bench's totals per operator and level. They come from a report's entries, so merged shards have them too. */
#pragma once

#include "io/json.h"

/* Adds an entry to `*tasks`, which starts as NULL, and stays so until one has a score. */
void score_totals_add(cJSON **tasks, const cJSON *entry);

/* A report's `scores`. */
cJSON *score_totals(const cJSON *tasks);
