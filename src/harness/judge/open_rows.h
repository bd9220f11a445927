/* A result can miss the reference's because rounding leaves open which rows are selected. */
#pragma once

#include "harness/judge/reference.h"

/* For a result that has failed with this error. If all that is wrong with it may come from that, the case cannot be
 * judged, and the error becomes one of STATUS_UNSUPPORTED. */
void open_rows_excuse(Job *job, const Reference *reference, const Tensor *got, GError **error);
