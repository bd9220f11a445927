#include "kernels/reduce/widen.h"

static const uint16_t *row_of(Block block, int64_t row) {
    return (const uint16_t *)block.data + row * block.pitch;
}

Block widen_columns(Widening widening, float *to, Block block) {
    int64_t rows = block.width >= WIDENED_CHUNK ? block.rows / FOLD_WAYS : 0, added = rows * FOLD_WAYS;
    widening.kernels->add_rows(to, (Block){block.data, block.pitch, added, block.width});
    for (int64_t row = added; row < block.rows; row++, rows++)
        convert(widening.conversion, to + rows * block.width, row_of(block, row), block.width);
    return (Block){(const char *)to, block.width, rows, block.width};
}

static Block extremes_of_rows(Widening widening, float *to, Block block) {
    for (int64_t row = 0; row < block.rows; row++) {
        uint16_t extremes[EXTREMES];
        widening.kernels->pick_extremes(extremes, row_of(block, row), block.width);
        convert(widening.conversion, to + row * EXTREMES, extremes, EXTREMES);
    }
    return (Block){(const char *)to, EXTREMES, block.rows, EXTREMES};
}

/* A row is seen as a narrow block, so that it is still read in order. */
static Block sums_of_rows(Widening widening, float *to, Block block) {
    int64_t rest = block.width % WIDENED_RUN, added = block.width - rest, width = added / FOLD_WAYS + rest;
    for (int64_t row = 0; row < block.rows; row++) {
        const uint16_t *from = row_of(block, row);
        widening.kernels->add_rows(to + row * width,
                                   (Block){(const char *)from, WIDENED_CHUNK, added / WIDENED_CHUNK, WIDENED_CHUNK});
        convert(widening.conversion, to + (row + 1) * width - rest, from + added, rest);
    }
    return (Block){(const char *)to, width, block.rows, width};
}

Block widen_rows(Widening widening, float *to, Block block) {
    return (widening.adds ? sums_of_rows : extremes_of_rows)(widening, to, block);
}
