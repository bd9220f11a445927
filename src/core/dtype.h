/* Element types, their traits, and slow but exact access to one element of any of them. */
#pragma once

#include "core/arena.h"

#include <complex.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    DTYPE_NONE,
    DTYPE_BOOL,
    DTYPE_INT8,
    DTYPE_UINT8,
    DTYPE_INT16,
    DTYPE_UINT16,
    DTYPE_INT32,
    DTYPE_UINT32,
    DTYPE_INT64,
    DTYPE_UINT64,
    DTYPE_FLOAT16,
    DTYPE_BFLOAT16,
    DTYPE_FLOAT32,
    DTYPE_FLOAT64,
    DTYPE_COMPLEX64,
    DTYPE_COMPLEX128,

    /* The narrow dtypes are storage only: they are converted and moved, and computed in their `arithmetic` dtype. In
     * memory an element has a byte of its own, of which it takes the low bits; complex32 has four. */
    DTYPE_FLOAT8_E4M3FN,
    DTYPE_FLOAT8_E5M2,
    DTYPE_FLOAT8_E8M0,
    DTYPE_HIFLOAT8,
    DTYPE_FLOAT4_E2M1,
    DTYPE_FLOAT4_E1M2,
    DTYPE_INT4,
    DTYPE_UINT1,
    DTYPE_COMPLEX32,
    DTYPE_COUNT
} DType;

typedef uint32_t DTypeSet;
#define DTYPES(name) (1 << DTYPE_##name)
enum {
    DTYPES_SIGNED = DTYPES(INT8) | DTYPES(INT16) | DTYPES(INT32) | DTYPES(INT64),
    DTYPES_UNSIGNED = DTYPES(UINT8) | DTYPES(UINT16) | DTYPES(UINT32) | DTYPES(UINT64),
    DTYPES_INTEGER = DTYPES_SIGNED | DTYPES_UNSIGNED,
    DTYPES_HALF = DTYPES(FLOAT16) | DTYPES(BFLOAT16),
    DTYPES_FLOAT = DTYPES_HALF | DTYPES(FLOAT32) | DTYPES(FLOAT64),
    DTYPES_COMPLEX = DTYPES(COMPLEX64) | DTYPES(COMPLEX128),
    DTYPES_INEXACT = DTYPES_FLOAT | DTYPES_COMPLEX,
    DTYPES_REAL = DTYPES_INTEGER | DTYPES_FLOAT,
    DTYPES_NUMBER = DTYPES_REAL | DTYPES_COMPLEX,
    DTYPES_ALL = DTYPES_NUMBER | DTYPES(BOOL), /* that engines compute in */

    DTYPES_FLOAT8 = DTYPES(FLOAT8_E4M3FN) | DTYPES(FLOAT8_E5M2) | DTYPES(FLOAT8_E8M0) | DTYPES(HIFLOAT8),
    DTYPES_FLOAT4 = DTYPES(FLOAT4_E2M1) | DTYPES(FLOAT4_E1M2),
    DTYPES_MINIFLOAT = DTYPES_FLOAT8 | DTYPES_FLOAT4,
    DTYPES_SMALL_INTEGER = DTYPES(INT4) | DTYPES(UINT1),
    DTYPES_NARROW = DTYPES_MINIFLOAT | DTYPES_SMALL_INTEGER | DTYPES(COMPLEX32),

    /* What a tensor may hold. */
    DTYPES_STORED_INTEGER = DTYPES_INTEGER | DTYPES_SMALL_INTEGER,
    DTYPES_STORED_FLOAT = DTYPES_FLOAT | DTYPES_MINIFLOAT,
    DTYPES_STORED_COMPLEX = DTYPES_COMPLEX | DTYPES(COMPLEX32),
    DTYPES_STORED_INEXACT = DTYPES_STORED_FLOAT | DTYPES_STORED_COMPLEX,
    DTYPES_STORED = DTYPES_ALL | DTYPES_NARROW,
};

/* Holds every value of every dtype exactly, 64-bit integers included. */
typedef long double complex Scalar;

typedef struct {
    const char *name;
    int size;                    /* bytes, in memory */
    DType component;             /* a complex dtype's real part; else the dtype itself */
    DType arithmetic;            /* what it is computed in: float32 for the 16-bit floats; else the dtype itself */
    int digits;                  /* bits of significand, or of magnitude for an integer */
    int min_exponent;            /* the smallest normal value is 2^min_exponent; 0 for an integer */
    long double lowest, highest; /* the finite limits of a component */
} DTypeTraits;

const DTypeTraits *dtype_traits(DType dtype);

static inline bool dtype_in(DType dtype, DTypeSet set) {
    return (set >> dtype) & 1U;
}
static inline const char *dtype_name(DType dtype) {
    return dtype_traits(dtype)->name;
}
static inline int dtype_size(DType dtype) {
    return dtype_traits(dtype)->size;
}

/* Of an element where neighbours share a byte, as in a .bin. */
static inline int dtype_packed_bits(DType dtype) {
    return dtype == DTYPE_UINT1 ? 1 : dtype_in(dtype, DTYPES_FLOAT4 | DTYPES(INT4)) ? 4 : 8 * dtype_size(dtype);
}

/* By NumPy's name or an alias, which may follow `torch.` or `DT_`; DTYPE_NONE if there is none. */
DType dtype_from_name(const char *name);

/* Every dtype's name, NULL-terminated. */
const char *const *dtype_names(Arena *arena);

/* "float16, float32", or "none". */
const char *dtype_set_text(Arena *arena, DTypeSet set);

/* Whether every value of `narrow` is a value of `wide`. */
bool dtype_holds(DType wide, DType narrow);

/* The gap between 0 and the next value. */
long double dtype_smallest_step(DType dtype);

/* `index` counts elements and may be negative. */
Scalar dtype_load(DType dtype, const void *data, int64_t index);

/* Rounds once, to nearest even or as core/minifloat.h says. Integers truncate and saturate, with NaN giving 0; a real
 * dtype drops the imaginary part; bool is `value != 0`. */
void dtype_store(DType dtype, void *data, int64_t index, Scalar value);

/* What dtype_store would keep of `value`. */
Scalar dtype_round(DType dtype, Scalar value);

/* The shortest text that reads back as the same value of `dtype`: "0.1", "-inf", "1+2j". */
const char *dtype_value_text(Arena *arena, DType dtype, Scalar value);

/* Unlike `real + imaginary * I`, keeps infinities and signed zeros. */
static inline Scalar scalar_from_parts(long double real, long double imaginary) {
    return __builtin_complex(real, imaginary);
}
