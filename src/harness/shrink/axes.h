/* Shrinks a point of a sweep by its axes, which keeps every relation that the case spells out. */
#pragma once

#include "harness/shrink/tries.h"

void axes_shrink(Tries *tries);

/* The same text for those points of a sweep that differ only in their sizes. */
const char *axes_apart_from_sizes(const Job *job);
