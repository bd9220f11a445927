/* What a buffer is filled with before a call, and what two calls on different poison show of a kernel. */
#pragma once

#include "core/tensor.h"

/* Repeated from the start of a buffer. */
typedef struct {
    unsigned char bytes[8];
} Poison;

/* A NaN in every float dtype, and no likely integer. */
extern const Poison poison_nan;

/* poison_nan, or as much of it as an element of 4 bits or 1 bit holds. */
Poison poison_first(DType dtype);

/* A number of that sign, or the nearest that the dtype has. In every element it differs from poison_first. */
Poison poison_number(DType dtype, int sign);

void poison_fill(const Poison *poison, void *buffer, size_t bytes);

/* `from` counts bytes from the start of the buffer. */
bool poison_remains(const Poison *poison, const void *buffer, size_t from, size_t bytes);

/* One output after each of two calls on the same inputs. */
typedef struct {
    const char *name;
    const Tensor *first;  /* which began as poison_first */
    const Tensor *second; /* which began as `number` */
    Poison number;
    bool rounded; /* so that a right kernel whose threads race may give either of two close values */
} OutputTwice;

/* An element that was left unwritten, or that depends on what it held before, is a STATUS_FAILED error. */
bool poison_check(Arena *arena, const OutputTwice *output, GError **error);
