/* What a right kernel may give for each element of an output, beside the reference's own value. */
#pragma once

#include <stdbool.h>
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

/* Row-major arrays of how far rounding can move each value; infinite where that leaves nothing to judge it by. */
typedef struct {
    double *errors;  /* upwards; NULL if the output is exact */
    double *below;   /* downwards, where that differs; else NULL */
    bool keeps_sign; /* no rounding gives a value the other sign */
    Specials *specials;
} Leeway;

/* On a second look at an element that is outside its leeway. */
typedef enum { RULING_WRONG, RULING_UNJUDGED, RULING_EXCUSED, RULING_RIGHT } Ruling;
