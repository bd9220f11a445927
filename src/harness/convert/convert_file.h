/* Rewrites tensors as a .npy, a .bin or a .safetensors, in little memory. */
#pragma once

#include "harness/convert/request.h"

/* The file appears whole or not at all. */
bool convert_file(Arena *arena, const ConvertRequest *request, Converted *converted, GError **error);
