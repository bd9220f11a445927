/* Conversions by table: an element gives a key, and the table has the result for each key. */
#pragma once

#include <stdint.h>

/* A float's key is its top bits, rounded to odd. They keep two more bits of fraction than any minifloat has, so all
 * floats of one key round to one code. */
enum { FLOAT_KEY_SHIFT = 18, FLOAT_KEYS = 1 << (32 - FLOAT_KEY_SHIFT), BYTE_KEYS = 256, LOOKUP_SIZES = 5 };

typedef void LookupLoop(void *restrict to, const void *restrict from, int64_t count, const void *restrict table);

typedef struct {
    LookupLoop *by_byte[LOOKUP_SIZES];              /* by the logarithm of a result's size */
    LookupLoop *by_float32, *by_float64, *by_int32; /* these give bytes; an integer's key is its low byte */
    LookupLoop *by_whole_part;                      /* of a float64, as an int32; 0 if it is none */
} LookupKernels;
