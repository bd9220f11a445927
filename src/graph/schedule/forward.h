/* Removes temporaries whose only reader is a map: that becomes the epilogue of the fold that wrote one, or, if it is a
 * copy, the writers go straight to its destination. */
#pragma once

#include "graph/schedule/operation.h"

void forward_results(Operations *operations);
