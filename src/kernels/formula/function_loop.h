/* For function_tmpl.c: loops over the math library's vector functions. The last few elements are padded to a whole
 * vector, since the scalar functions round differently and a result must not depend on its position. */
#pragma once

#include "kernels/kernel_tmpl.h"

#include "kernels/formula/primitive.h"

#include <string.h>

/* The symbols follow the x86-64 vector function ABI. Without libmvec a vector is one number, and they are libm's. */
#ifdef HAVE_LIBMVEC
typedef elem Vector __attribute__((vector_size(VECTOR_BYTES)));
#if VECTOR_BYTES == 64
#define FLOAT_SYMBOL(arguments, name) "_ZGVeN16" arguments "_" name "f"
#define DOUBLE_SYMBOL(arguments, name) "_ZGVeN8" arguments "_" name
#elif VECTOR_BYTES == 32
#define FLOAT_SYMBOL(arguments, name) "_ZGVdN8" arguments "_" name "f"
#define DOUBLE_SYMBOL(arguments, name) "_ZGVdN4" arguments "_" name
#else
#define FLOAT_SYMBOL(arguments, name) "_ZGVbN4" arguments "_" name "f"
#define DOUBLE_SYMBOL(arguments, name) "_ZGVbN2" arguments "_" name
#endif
#else
typedef elem Vector;
#define FLOAT_SYMBOL(arguments, name) name "f"
#define DOUBLE_SYMBOL(arguments, name) name
#endif

#ifdef ELEM_float32
#define SYMBOL FLOAT_SYMBOL
#else
#define SYMBOL DOUBLE_SYMBOL
#endif

enum { LANES = sizeof(Vector) / ELEM_BYTES };

/* One of the two is set. */
typedef struct {
    Vector (*unary)(Vector);
    Vector (*binary)(Vector, Vector);
} Function;

/* Pads with 1, which sends no function down its slow path. */
static ALWAYS_INLINE Vector load_argument(const Arguments *arguments, int index, int64_t first, size_t bytes) {
    Vector x = (Vector){0} + 1;
    memcpy(&x, (const elem *)arguments->of[index] + first, bytes);
    return arguments->scales ? ((const elem *)arguments->scales)[index] * x : x;
}

static ALWAYS_INLINE void apply_once(Function function, elem *restrict to, const Arguments *arguments, int64_t first,
                                     size_t bytes) {
    Vector x = load_argument(arguments, 0, first, bytes);
    Vector result = function.unary ? function.unary(x) : function.binary(x, load_argument(arguments, 1, first, bytes));
    memcpy(to + first, &result, bytes);
}

/* The body of a PrimitiveLoop. */
static ALWAYS_INLINE void apply(Function function, void *restrict to, const Arguments *arguments, int64_t count) {
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        apply_once(function, to, arguments, i, sizeof(Vector));
    if (i < count)
        apply_once(function, to, arguments, i, (size_t)(count - i) * sizeof(elem));
}
