/* A formula compiled for contiguous arrays: a short list of vector loops, run over blocks that stay in L1. */
#pragma once

#include "ops/engines/formula/formula.h"
#include "platform/isa.h"

enum { PROGRAM_BLOCK = 256 }; /* elements */

typedef struct Program Program;

/* `inputs` holds the dtype of each input that the formula reads. The program lives in the formula's arena. */
const Program *program_new(const Formula *formula, const DType *inputs, DType output, Isa isa);

/* A multiple of 64; each thread needs its own. */
size_t program_scratch_bytes(const Program *program);

/* The input whose bytes are the result, or -1 if there is anything to compute. */
int program_copied_input(const Program *program);

/* Computes elements [first, first + count) of the inputs into the start of `to`, which overlaps none of them. */
void program_run(const Program *program, void *to, const void *const *inputs, int64_t first, int64_t count,
                 void *scratch);
