/* What a right kernel may give for each element of an output, beside the reference's own value. */
#pragma once

#include <stdint.h>

/* What an overflow on the way to a value can turn it into. For a complex value, any of the first three stands for any
 * infinity or NaN in either part. */
typedef uint8_t Specials;
enum {
    SPECIAL_PLUS_INFINITY = 1,
    SPECIAL_MINUS_INFINITY = 2,
    SPECIAL_NAN = 4,
    SPECIALS_NOT_FINITE = SPECIAL_PLUS_INFINITY | SPECIAL_MINUS_INFINITY | SPECIAL_NAN,
    SPECIAL_LARGEST = 8, /* the value overflows so narrowly that it may stay finite */
};

/* Row-major arrays that start as zero. */
typedef struct {
    double *errors; /* how far rounding can move the value; infinite where that leaves nothing to judge it by */
    Specials *specials;
} Leeway;
