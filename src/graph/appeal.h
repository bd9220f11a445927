/* A second look at what misses its tolerance, by the rules that are too rare and costly for the first. */
#pragma once

#include "graph/golden.h"

/* As golden_graph for one result, with rulings on a kernel's values for it, which are one more input, number
 * `got_input`. Looking for what an overflow leaves costs the most, and needs `not_finite`. */
Graph *appeal_graph(const Judged *judged, int result, int got_input, DType got, bool not_finite, Golden *golden);

/* The same leeways with no rulings, for where those cannot be computed. */
Graph *unappealed_graph(const Judged *judged, int result, Golden *golden);
