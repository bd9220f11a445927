/* The tables of routes, and the words that they are written in. */
#pragma once

#include "platform/routes.h"

/* Short names, so that a list reads as one line. */
enum {
    F16 = DTYPES(FLOAT16),
    BF16 = DTYPES(BFLOAT16),
    F32 = DTYPES(FLOAT32),
    F64 = DTYPES(FLOAT64),
    I8 = DTYPES(INT8),
    I16 = DTYPES(INT16),
    I32 = DTYPES(INT32),
    I64 = DTYPES(INT64),
    U8 = DTYPES(UINT8),
    U16 = DTYPES(UINT16),
    U32 = DTYPES(UINT32),
    U64 = DTYPES(UINT64),
    BOOL = DTYPES(BOOL),
    C64 = DTYPES(COMPLEX64),
    C128 = DTYPES(COMPLEX128),
    INTS = DTYPES_INTEGER,
    ANY = DTYPES_ALL,
};

enum { NEWER = ARCHS(2201) | ARCHS(3510), OTHERS = ARCHS_ALL };
enum { FIRST = 1 << 0, SECOND = 1 << 1, THIRD = 1 << 2 };

#define OPS_MATH(folder, file) "ops-math: " folder "/op_api/" file ".cpp"
#define MATH(name) OPS_MATH("math/" name, name)
#define CONVERSION(name) OPS_MATH("conversion/" name, name)

/* Each ends at a row with no operator. */
extern const RouteRow routes_of_every_chip[], routes_of_three_chips[];
