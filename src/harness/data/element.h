#pragma once

#include <string.h>

/* Copies one element of any dtype. The common sizes take no call. */
static inline void element_copy(void *to, const void *from, size_t size) {
    if (size == 2)
        memmove(to, from, 2);
    else if (size == 4)
        memmove(to, from, 4);
    else if (size == 1)
        memmove(to, from, 1);
    else if (size == 8)
        memmove(to, from, 8);
    else
        memmove(to, from, size);
}
