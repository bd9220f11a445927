/* The header of NumPy's .npy format, versions 1 to 3. */
#pragma once

#include "core/error.h"
#include "core/tensor.h"

#include <stdio.h>

typedef struct {
    Tensor tensor; /* row-major, without data. Two opaque bytes, which is how NumPy saves bfloat16, are DTYPE_NONE. */
    bool big_endian;
    bool column_major;
    size_t data_offset;
} NpyHeader;

/* Messages continue a sentence that the caller begins with the file's name. */
bool npy_read_header(FILE *stream, NpyHeader *header, GError **error);

/* The bytes that precede this tensor's row-major data. */
GString *npy_format_header(const Tensor *tensor);
