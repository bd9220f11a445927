/* What a right kernel may give for each element of an output, beside the reference's own value. */
#pragma once

#include <stdbool.h>

/* A kernel's rounding, the golden's, and one more on the way: two, and a margin for where a binade ends. */
static const double rounding_ulp = 2.2;

/* Row-major arrays of how far rounding can move each value; infinite where that leaves nothing to judge it by. */
typedef struct {
    double *errors;  /* upwards; NULL if the output is exact */
    double *below;   /* downwards, where that differs; else NULL */
    bool rounds;     /* to the output's dtype besides, which may move a value by rounding_ulp */
    bool keeps_sign; /* no rounding gives a value the other sign */
} Leeway;

/* On a second look at an element that is outside its leeway. */
typedef enum { RULING_WRONG, RULING_UNJUDGED, RULING_EXCUSED, RULING_RIGHT } Ruling;
