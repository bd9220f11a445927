/* For product_tmpl.c: loads and stores at the ragged end of a row. */
#pragma once

#include "ops/vector.h"

/* Up to LANES elements, in moves of fixed sizes, which cost less than a call of memcpy. */
static ALWAYS_INLINE void copy_few(component *to, const component *from, int64_t count) {
#pragma GCC unroll 8
    for (int piece = LANES; piece > 0; piece /= 2) {
        if (count & piece) {
            memcpy(to, from, piece * sizeof(component));
            to += piece;
            from += piece;
        }
    }
}

static ALWAYS_INLINE void store(component *to, Vector value, int64_t count, bool accumulates) {
    if (count >= LANES) {
        if (accumulates)
            value += *(Unaligned *)to;
        *(Unaligned *)to = value;
        return;
    }
    if (accumulates) {
        Vector former = {0};
        copy_few((component *)&former, to, count);
        value += former;
    }
    copy_few(to, (const component *)&value, count);
}

/* Zeros follow, if `count` does not fill a vector. */
static ALWAYS_INLINE Vector load(const component *from, int64_t count) {
    if (count >= LANES)
        return *(const Unaligned *)from;
    Vector value = {0};
    copy_few((component *)&value, from, count);
    return value;
}
