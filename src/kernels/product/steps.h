/* A short list of runs of the other engines, each from some arrays into another. */
#pragma once

#include "kernels/product/space.h"

typedef struct Steps Steps;

Steps *steps_new(Arena *arena, const ProductSpace *space, Isa isa, int threads);

/* Reserves an array in the scratch that is dense in this order. */
ModeArray steps_reserve(Steps *steps, DType dtype, ModeOrder order);

/* The formula of the inputs, for each element of the output. */
void steps_map(Steps *steps, const Formula *formula, const ModeArray *output, const ModeArray *inputs, int count);

/* Sums `terms` over the depth. That sum is input `count` of `finish`. */
void steps_sum(Steps *steps, const Formula *terms, const Formula *finish, const ModeArray *output,
               const ModeArray *inputs, int count);

/* `arrays` holds the problem's operands. */
bool steps_gemm(Steps *steps, const GemmProblem *problem, const ModeArray *arrays, GError **error);

/* These two are as for a contractor. */
size_t steps_scratch_bytes(const Steps *steps);
void steps_run(const Steps *steps, void *output, const void *const *inputs, void *scratch);
