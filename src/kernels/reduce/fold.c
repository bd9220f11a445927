#include "kernels/reduce/fold.h"

#include <string.h>

/* Leaves one packed row for every FOLD_WAYS. Packed rows are taken many at a time, so narrow ones fill vectors too. */
static Block shrink(Fold fold, char *to, Block block) {
    int64_t groups = block.rows / FOLD_WAYS, to_bytes = block.width * fold.size, from_bytes = block.pitch * fold.size;
    if (block.pitch == block.width)
        fold.loops->many_rows(to, block.data, groups * block.width, groups * block.width);
    else
        for (int64_t group = 0; group < groups; group++)
            fold.loops->many_rows(to + group * to_bytes, block.data + group * FOLD_WAYS * from_bytes, block.pitch,
                                  block.width);
    for (int64_t row = groups * FOLD_WAYS; row < block.rows; row++) {
        char *target = to + row % groups * to_bytes;
        fold.loops->two_rows(target, target, block.data + row * from_bytes, block.width);
    }
    return (Block){to, block.width, groups, block.width};
}

void fold_columns(Fold fold, void *to, Block block, char *spare) {
    while (block.rows >= FOLD_WAYS)
        block = shrink(fold, block.rows / FOLD_WAYS == 1 ? to : spare, block);
    if (block.rows == 1 && block.data != to)
        memcpy(to, block.data, (size_t)(block.width * fold.size));
    for (int64_t row = 1; row < block.rows; row++)
        fold.loops->two_rows(to, row == 1 ? block.data : to, block.data + row * block.pitch * fold.size, block.width);
}

void fold_rows(Fold fold, char *to, Block block, char *spare) {
    if (block.width >= FOLD_SHORTEST_ROW) {
        fold.loops->each_row(to, block.data, block.pitch, block.rows, block.width);
        return;
    }
    /* The few terms that long rows leave over. */
    for (int64_t row = 0; row < block.rows; row++)
        fold_columns(fold, to + row * fold.size, (Block){block.data + row * block.pitch * fold.size, 1, block.width, 1},
                     spare);
}
