/* Finds which of an example's extents may change, and which must change together. */
#pragma once

#include "harness/draft/form.h"

/* Gives the form its symbols and its two points. It asks inference about concrete sizes, so it also serves a function
 * that loops over an extent. */
void extents_find_symbols(Form *form);
