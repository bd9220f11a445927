/* The steps that formulas are made of. A new one needs a name here, a row in primitive.c and a loop in
 * primitive_tmpl.c. */
#pragma once

#include "core/dtype.h"

enum { MAX_ARITY = 3 };

typedef enum {
    PRIMITIVE_IDENTITY,
    PRIMITIVE_NEG,
    PRIMITIVE_ABS,
    PRIMITIVE_RELU,
    PRIMITIVE_ADD,
    PRIMITIVE_SUB,
    PRIMITIVE_MUL,
    PRIMITIVE_DIV,
    PRIMITIVE_MAX,
    PRIMITIVE_MIN,
    PRIMITIVE_COUNT
} Primitive;

/* A true value, and how far from it a right kernel's may lie. */
typedef struct {
    Scalar value;
    long double error;
} Estimate;

typedef struct {
    const char *name;
    int arity;
    DTypeSet dtypes; /* the compute dtypes on which it has a meaning */
    Scalar (*meaning)(const Estimate *arguments);

    /* How much error the result inherits from the arguments. */
    long double (*inherited_error)(const Estimate *arguments);

    int roundings; /* the error that it adds, in halves of an ulp of the result */
} PrimitiveDef;

const PrimitiveDef *primitive_def(Primitive primitive);

/* The name must be a primitive's. */
Primitive primitive_named(const char *name);

/* Computes `count` contiguous elements. Unless `scales` is NULL, each argument is first multiplied by its scale,
 * which has the compute dtype. `to` overlaps no argument. */
typedef void PrimitiveLoop(void *restrict to, const void *const *arguments, const void *scales, int64_t count);

/* The builds for float16 and bfloat16 load and store that dtype, and compute in float32. */
typedef struct {
    PrimitiveLoop *loops[PRIMITIVE_COUNT];
} PrimitiveKernels;
