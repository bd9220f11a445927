/* How results show a blocked layout. A shape may be symbolic here. */
#pragma once

#include "core/layout.h"
#include "core/shape.h"

/* False while an extent is not known. */
bool layout_stored_shape(Layout layout, DType dtype, const Shape *logical, Shape *stored);

/* "FRACTAL_NZ with c0 16, stored as [3, 2, 16, 16]" */
const char *layout_text(Arena *arena, Layout layout, DType dtype, const Shape *logical);
