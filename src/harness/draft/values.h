/* Chooses data that suits the operator, by trying some and looking at the golden. */
#pragma once

#include "harness/draft/form.h"

/* Sets each generated input's data, for `dtype` and those of its family. What the example gave stands. */
void values_choose(Form *form, DType dtype);

/* Dtypes that one `range` can serve. */
DTypeSet values_family(DType dtype);

/* Each changes the data of the first `most` inputs of the swept dtype, and says whether there was one to change. The
 * first plants the dtype's limits, infinities and NaN. The second draws from a few finite values, and leaves alone an
 * input whose domain is narrow. */
bool values_use_edges(Form *form, DType dtype, int most);
bool values_use_ties(Form *form, DType dtype, int most);
