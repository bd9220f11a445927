/* The .safetensors format: a length, that much JSON, and the data. */
#pragma once

#include "core/dtype.h"

/* "F32"; NULL for a dtype that the format lacks. F4 is packed, and its shape counts elements. */
const char *safetensors_dtype_name(DType dtype);
