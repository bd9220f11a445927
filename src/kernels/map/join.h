/* The join engine: copies between a matrix and the dense matrices that lie side by side in it, in either direction. */
#pragma once

#include "core/tensor.h"
#include "platform/isa.h"

typedef struct {
    DType dtype;
    int64_t rows, pitch;   /* of the whole */
    const int64_t *widths; /* of the parts; none is 0 */
    int count;
    bool splits; /* the parts are written */
} JoinPass;

typedef struct Joiner Joiner;

/* Call it while preparing. */
const Joiner *joiner_new(Arena *arena, const JoinPass *pass, Isa isa, int threads);

/* Keeps every bit, and allocates nothing. */
void joiner_run(const Joiner *joiner, void *whole, void *const *parts);
