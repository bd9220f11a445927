/* Chooses data that suits the operator, by trying some and looking at the golden. */
#pragma once

#include "harness/draft/form.h"

/* Sets each generated input's data, for `dtype` and those of its family. What the example gave stands. */
void values_choose(Form *form, DType dtype);

/* Dtypes that one `range` can serve. */
DTypeSet values_family(DType dtype);

/* Changes the data of the first `most` inputs of the swept dtype, and says whether there was one to change. */
typedef bool ValuesUse(Form *form, DType dtype, int most);

/* Plants the dtype's limits, infinities and NaN. */
ValuesUse values_use_edges;

/* Draws from a few finite values, and leaves alone an input whose domain is narrow. */
ValuesUse values_use_ties;

/* Each narrows a range that holds 0 to the part well to one side of it. */
ValuesUse values_use_negative, values_use_positive;
