/* Carries a run of elements between a strided operand and a loop that wants them side by side, in its own dtype. */
#pragma once

#include "kernels/convert.h"
#include "kernels/map/move.h"

typedef struct {
    int64_t size, stride;         /* of the operand's elements */
    const Conversion *conversion; /* NULL if the dtypes are equal */
    const MoveKernels *move;
    bool streams; /* stores bypass the cache */

    /* In the worker's scratch: the run as the operand has it, and as the loop does. */
    size_t raw_offset, buffer_offset;
} Passage;

typedef struct {
    DType operand, loop;
    int64_t stride;
    int64_t longest; /* run */
} PassageEnds;

/* Both add their buffers to `scratch_bytes`. */
Passage passage_in(Arena *arena, PassageEnds ends, Isa isa, size_t *scratch_bytes);
Passage passage_out(Arena *arena, PassageEnds ends, bool is_large, Isa isa, size_t *scratch_bytes);

/* Returns where the loop finds the run: in place, or in the scratch. */
const void *passage_load(const Passage *passage, const void *from, int64_t count, char *scratch);

/* Where the loop writes a run that passage_store will bring to `to`. */
void *passage_target(const Passage *passage, void *to, char *scratch);
void passage_store(const Passage *passage, void *to, int64_t count, char *scratch);

/* Call it after a task's last store. */
void passage_finish(const Passage *passage);
