/* Arithmetic on two tensors. */
#include "ops/maps/maps.h"

static bool is_float32_with_half(DType a, DType b) {
    return (a == DTYPE_FLOAT32 && dtype_in(b, DTYPES_HALF)) || (b == DTYPE_FLOAT32 && dtype_in(a, DTYPES_HALF));
}

static bool retype_real_div(Problem *problem, G_GNUC_UNUSED GError **error) {
    Operand *y = &problem->outputs[0];
    if (y->kernel_dtype == DTYPE_BOOL)
        problem->compute = y->kernel_dtype = DTYPE_FLOAT32;
    else if (dtype_in(y->kernel_dtype, DTYPES_INTEGER) && dtype_in(y->requested, DTYPES_INEXACT))
        problem->compute = DTYPE_FLOAT64;
    return true;
}

static const char *choose_floor_mod(const Problem *problem) {
    bool marks_zero = dtype_in(problem->compute, DTYPES(INT32) | DTYPES(INT64));
    return marks_zero ? "select(x2 == 0, -1, floor_mod(x1, x2))" : NULL;
}

static const MapDetails add = {.on_bools = "x1 | x2", .mixes = is_float32_with_half};
static const MapDetails sub = {.on_bools = "x1 ^ x2"};
static const MapDetails mul = {.mixes = is_float32_with_half};
static const MapDetails real_div = {.retype = retype_real_div, .divides = true};
static const MapDetails legacy_div = {.on_integers = "floor_div(x1, x2)", .divides = true};
static const MapDetails division = {.divides = true};
static const MapDetails floor_mod = {.choose_formula = choose_floor_mod, .divides = true};
static const MapDetails power = {.on_integers = "whole_pow(x1, x2)"};

static const OpDef operators[] = {
    {.name = "Add", .summary = "x1 + x2; OR for bool", MAP_OF_X1_X2(DTYPES_ALL), .details = &add},
    {.name = "Sub", .summary = "x1 - x2; XOR for bool", MAP_OF_X1_X2(DTYPES_ALL), .details = &sub},
    {.name = "Mul", .summary = "x1 * x2; AND for bool", MAP_OF_X1_X2(DTYPES_ALL), .details = &mul},
    {.name = "RealDiv",
     .summary = "x1 / x2; integers truncate, unless y is asked for as a float",
     MAP_OF_X1_X2(DTYPES_ALL),
     .details = &real_div},
    {.name = "Div", .summary = "x1 / x2; integers round down", MAP_OF_X1_X2(DTYPES_NUMBER), .details = &legacy_div},
    {.name = "DivNoNan", .summary = "select(x2 == 0, 0, x1 / x2); integers truncate", MAP_OF_X1_X2(DTYPES_NUMBER)},
    {.name = "FloorDiv",
     .summary = "floor_div(x1, x2); the floor of the rounded quotient",
     MAP_OF_X1_X2(DTYPES_REAL),
     .details = &division},
    {.name = "FloorMod",
     .summary = "floor_mod(x1, x2); has the sign of x2, and is -1 for an int32 or int64 x2 of 0",
     MAP_OF_X1_X2(DTYPES_REAL),
     .details = &floor_mod},
    {.name = "Mod", .summary = "mod(x1, x2); has the sign of x1", MAP_OF_X1_X2(DTYPES_REAL), .details = &division},
    {.name = "Pow", .summary = "pow(x1, x2); integers truncate", MAP_OF_X1_X2(DTYPES_NUMBER), .details = &power},
    {.name = "Maximum", .summary = "max(x1, x2); NaN if either is", MAP_OF_X1_X2(DTYPES_ORDERED)},
    {.name = "Minimum", .summary = "min(x1, x2); NaN if either is", MAP_OF_X1_X2(DTYPES_ORDERED)},
    {.name = "SquaredDifference", .summary = "square(x1 - x2)", MAP_OF_X1_X2(DTYPES_NUMBER)},
};
REGISTER_OPERATORS(operators);
