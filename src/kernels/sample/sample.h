/* The sample engine: reads a table at positions between its elements, along several axes at once. */
#pragma once

#include "kernels/map/map.h"
#include "kernels/sample/reading.h"

typedef struct {
    int rank;
    int64_t extents[MAP_MAX_RANK]; /* of the output, none of them 0; and those of the table that are read */
    Readings readings;             /* of the latter, along which only the table has strides */
    bool of_sizes;                 /* it reads the absolute values */

    /* The table has any float dtype that the output's holds. The output and the coordinates, which are in the order of
     * the readings, are all float32 or all float64. */
    MapOperand output, table;
    const MapOperand *coordinates;
    int coordinate_count;
} SamplePass;

typedef struct Sampling Sampling;

/* Call it while preparing. */
const Sampling *sampling_new(Arena *arena, const SamplePass *pass, Isa isa, int threads);

/* For all threads together. */
size_t sampling_scratch_bytes(const Sampling *sampling);

/* `inputs` are the table and then the coordinates. The pointers are as for map_run. Allocates nothing. */
void sampling_run(const Sampling *sampling, void *output, const void *const *inputs, void *scratch);
