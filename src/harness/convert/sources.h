/* Finds the tensors that a conversion reads, and what each is to become. */
#pragma once

#include "harness/convert/request.h"

/* With `takes_all`, a container that is named alone gives all its tensors. */
bool sources_describe(Arena *arena, const ConvertRequest *request, bool takes_all, Converted *converted,
                      GError **error);
