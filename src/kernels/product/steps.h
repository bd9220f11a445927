/* A contractor is a short list of runs of the other engines, each from some arrays into another. */
#pragma once

#include "kernels/product/space.h"

/* With no steps. */
Contractor *steps_new(Arena *arena, const ProductSpace *space, Isa isa, int threads);

/* Reserves an array in the scratch that is dense in this order. */
ModeArray steps_reserve(Contractor *steps, DType dtype, ModeOrder order);

/* The formula of the inputs, for each element of the output. */
void steps_map(Contractor *steps, const Formula *formula, const ModeArray *output, const ModeArray *inputs, int count);

/* Sums `terms` over the depth. That sum is input `count` of `finish`. */
void steps_sum(Contractor *steps, const Formula *terms, const Formula *finish, const ModeArray *output,
               const ModeArray *inputs, int count);

/* `arrays` holds the problem's operands. */
bool steps_gemm(Contractor *steps, const GemmProblem *problem, const ModeArray arrays[GEMM_OPERANDS], GError **error);
