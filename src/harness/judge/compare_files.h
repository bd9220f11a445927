/* Judges one tensor file against another, streaming both, and knowing no operator. */
#pragma once

#include "harness/judge/comparator.h"
#include "harness/settings.h"
#include "io/tensors/tensor_file.h"

/* `claim` describes a .bin, or a bfloat16 .npy; what it leaves open is as in the other file. NULL, with the error set,
 * if a file cannot be read. Different shapes are a comparison that failed. */
const Comparison *compare_files(Arena *arena, const char *got, const char *want, const TensorClaim *claim,
                                const Settings *settings, GError **error);
