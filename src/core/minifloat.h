/* The floats of 4 and 8 bits, one value at a time. */
#pragma once

#include "core/dtype.h"

/* A 4-bit code is the low nibble. */
float minifloat_value(DType dtype, uint8_t code);

/* Rounds once, as the vendor's goldens do: see docs/tensors.md. */
uint8_t minifloat_code(DType dtype, long double value);
