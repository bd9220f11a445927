/* Shrinks the best case so far by its inputs' extents, guessing how they are related from what the operator refuses. */
#pragma once

#include "harness/shrink/tries.h"

void extents_shrink(Tries *tries);
