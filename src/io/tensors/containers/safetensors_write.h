/* Lays out a .safetensors file. A dtype that the format lacks is written as the bytes or float16 that stand in for it.
 */
#pragma once

#include "core/tensor.h"

typedef struct {
    const char *name;
    Tensor tensor; /* row-major, without data */
    size_t offset; /* of its packed data in the file; set by safetensors_format_header */
} SafetensorsEntry;

bool safetensors_names_dtype(const Tensor *tensor);

/* The bytes that precede the data. `metadata` is the text of a JSON object, or NULL. */
GString *safetensors_format_header(SafetensorsEntry *entries, int count, const char *metadata, GError **error);
