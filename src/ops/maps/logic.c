/* Comparisons, and logic on bools and on bits. */
#include "ops/maps/maps.h"

static const OpDef operators[] = {
    {.name = "Equal", .summary = "x1 == x2", MAP_OF_X1_X2(DTYPES_ALL)},
    {.name = "NotEqual", .summary = "x1 != x2", MAP_OF_X1_X2(DTYPES_ALL)},
    {.name = "Greater", .summary = "x1 > x2", MAP_OF_X1_X2(DTYPES_ORDERED)},
    {.name = "GreaterEqual", .summary = "x1 >= x2", MAP_OF_X1_X2(DTYPES_ORDERED)},
    {.name = "Less", .summary = "x1 < x2", MAP_OF_X1_X2(DTYPES_ORDERED)},
    {.name = "LessEqual", .summary = "x1 <= x2", MAP_OF_X1_X2(DTYPES_ORDERED)},
    {.name = "LogicalAnd", .summary = "x1 & x2; true where both are", MAP_OF_X1_X2(DTYPES(BOOL))},
    {.name = "LogicalOr", .summary = "x1 | x2; true where either is", MAP_OF_X1_X2(DTYPES(BOOL))},
    {.name = "LogicalNot", .summary = "x == 0; true where x is false", MAP_OF_X(DTYPES(BOOL))},
    {.name = "BitwiseAnd", .summary = "x1 & x2", MAP_OF_X1_X2(DTYPES_BITS)},
    {.name = "BitwiseOr", .summary = "x1 | x2", MAP_OF_X1_X2(DTYPES_BITS)},
    {.name = "BitwiseXor", .summary = "x1 ^ x2; exclusive or", MAP_OF_X1_X2(DTYPES_BITS)},
};
REGISTER_OPERATORS(operators);
