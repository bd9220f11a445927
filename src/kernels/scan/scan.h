/* The scan engine: the running fold along one axis of strided data, each element included. */
#pragma once

#include "kernels/map/map.h"

typedef struct {
    int rank;
    int64_t extents[MAP_MAX_RANK]; /* any may be 0 */
    int axis;
    MapOperand output, input; /* of any dtypes, converted as by convert(); they do not overlap */
    DType compute;            /* bool, an integer, float32 or wider */

    /* PRIMITIVE_ADD or PRIMITIVE_MUL of numbers; PRIMITIVE_MAX or PRIMITIVE_MIN of reals or bools. */
    Primitive combine;
    bool finds_index; /* the output is the place of the running MAX or MIN: of the latest NaN, or the last of equals */
} ScanPass;

typedef struct Scanner Scanner;

/* Call it while preparing. Its results do not depend on `threads`. */
const Scanner *scanner_new(Arena *arena, const ScanPass *pass, Isa isa, int threads);

/* For all threads together. */
size_t scanner_scratch_bytes(const Scanner *scanner);

/* The pointers are as for map_run. Allocates nothing. */
void scanner_run(const Scanner *scanner, void *output, const void *input, void *scratch);
