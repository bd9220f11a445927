/* What the elementwise operators share. The summary of each is its formula (engines/formula/text.h), over the names of
 * its inputs and its real attributes, so most records are one line:
 *
 *     {.name = "Rsqrt", .summary = "1 / sqrt(x)", MAP_OF_X(DTYPES_INEXACT)},
 *
 * The inputs share a dtype, conditions aside. y has that dtype, or bool if the formula is a comparison. */
#pragma once

#include "ops/old/map_solutions.h"
#include "ops/op.h"

enum { DTYPES_BITS = DTYPES_INTEGER | DTYPES(BOOL) };

/* For OpDef.details, where an operator departs from the above. Every member is optional. */
typedef struct {
    /* Formulas that replace the summary's. Bools are computed as the integers 0 and 1. */
    const char *on_bools, *on_integers;
    const char *(*choose_formula)(const Problem *problem); /* NULL leaves the choice as it was */

    /* Whether inputs of two different dtypes may meet, giving float32. */
    bool (*mixes)(DType a, DType b);

    /* Changes the compute dtype or y's kernel_dtype, after both have their usual values. */
    bool (*retype)(Problem *problem, GError **error);

    /* Reshapes copies of the inputs so that they broadcast to y as in NumPy. */
    void (*line_up)(const Plan *plan, Tensor *inputs);

    /* Where no answer is the right one: see undefined.c. */
    bool divides;                                  /* by its second input */
    long double (*factor)(const Problem *problem); /* its result is its first input times this */
} MapDetails;

const MapDetails *maps_details(const Problem *problem);

bool maps_infer(InferContext *context, GError **error);
bool maps_resolve_dtypes(Problem *problem, GError **error);
double maps_flops(const Plan *plan);
void maps_hazards(const Problem *problem, const Plan *executed, Hazards *hazards);
bool maps_is_chips_answer(const Plan *reference, int64_t index, Scalar got);
extern const MapSolution maps_solution, maps_reference;

/* Members of a record: all but the name, the summary, the inputs and `infer`. */
#define MAP_OPERATOR                                                                                                   \
    .outputs = {{.name = "y", .dtypes = DTYPES_ALL}}, .resolve_dtypes = maps_resolve_dtypes,                           \
    .solutions = {&maps_solution.base, &maps_reference.base}, .flops = maps_flops, .hazards = maps_hazards,            \
    .is_chips_answer = maps_is_chips_answer

/* The same, with the usual inputs, which broadcast. */
#define MAP_OF_X(set) .inputs = {{.name = "x", .dtypes = (set)}}, .infer = maps_infer, MAP_OPERATOR
#define MAP_OF_X1_X2(set)                                                                                              \
    .inputs = {{.name = "x1", .dtypes = (set)}, {.name = "x2", .dtypes = (set)}}, .infer = maps_infer, MAP_OPERATOR

/* For line_up: gives a tensor this rank by adding axes of extent 1 after its own. */
void maps_append_axes(Tensor *tensor, int rank);
