/* The search of misreading.h, on a tensor file. */
#pragma once

#include "harness/judge/misreading.h"
#include "io/tensors/reader.h"

Elements values_in_file(const TensorReader *reader);

/* `file` has its header's shape or, for a .bin, one axis. `inquiry` needs only what is wanted, and `declared`. On
 * success, `reread` is the file as the misreading has it. */
bool misreading_find_in_file(Inquiry inquiry, const TensorFile *file, Isa isa, Misreading *found, TensorFile *reread);
