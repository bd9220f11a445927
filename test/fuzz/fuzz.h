/* What the libFuzzer targets share. */
#pragma once

#include "core/case.h"

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file in memory that holds these bytes, until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);

/* Lists a file with this ending and these bytes, and reads its small tensors. */
void fuzz_container(const char *ending, const uint8_t *data, size_t size);

/* Takes parsed cases through naming, sweeps, binding, inference, routing and the report, and executes small ones. */
void fuzz_cases(Arena *arena, GPtrArray *cases);
