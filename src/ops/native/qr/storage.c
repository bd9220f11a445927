/* How a factorisation's columns are cut up, laid out in the workspace, loaded and stored. */
#include "ops/native/qr/factor.h"

#include <string.h>

/* A tensor of another dtype is converted through a tile of at most this many bytes. */
enum { TILE_ROWS = 16, TILE_BYTES = 16384 };

static int64_t round_up(int64_t count, int64_t unit) {
    return divide_up(count, unit) * unit;
}

/* Columns a large power of two apart would share too few cache sets. */
static int64_t column_stride(const QrMethod *method, int64_t rows) {
    int64_t line = QR_COLUMN_ALIGNMENT / method->size, lines = divide_up(rows, line);
    return (lines + (lines % 8 == 0)) * line;
}

bool qr_is_small(const QrShape *shape, Isa isa) {
    enum { NEAR_BYTES = 60000, SMALL_FLOP_BYTES = 28000000 };
    if (shape->m <= QR_NARROWEST_PANEL)
        return true;
    /* Our own kernel needs no loading, and repays all but the thinnest products. */
    if (own_kernel_suffices(isa))
        return shape->k < QR_BASE_WIDTH / 2;
    if (shape->k <= QR_BASE_WIDTH)
        return true;
    int component_size = dtype_size(dtype_traits(shape->dtype)->component);
    /* Once a real matrix outgrows L1, a pass for each reflector waits for memory. Complex ones compute for longer. */
    bool stays_near = dtype_in(shape->dtype, DTYPES_COMPLEX) || shape->m * shape->k <= NEAR_BYTES / shape->size;
    return stays_near && qr_matrix_flops(shape) * component_size < SMALL_FLOP_BYTES;
}

bool qr_method_init(QrMethod *method, const Plan *plan, int64_t rows, int64_t columns, bool with_products,
                    GError **error) {
    QrShape shape = qr_shape(plan);
    *method = (QrMethod){
        .kernels = FIND_KERNELS(QrColumnKernels, shape.dtype, plan->isa),
        .transposer = FIND_KERNELS(QrTransposeKernels, shape.dtype, plan->isa),
        .size = shape.size,
        .panel_width = QR_NARROWEST_PANEL,
    };
    if (with_products) {
        method->multiplier = multiplier_new(plan->arena, shape.dtype, plan->isa, own_kernel_suffices(plan->isa),
                                            column_stride(method, rows), error);
        if (!method->multiplier)
            return false;
        method->panel_width = columns > 512 ? 64 : columns > 160 || rows > 512 ? 32 : QR_NARROWEST_PANEL;
    }
    method->strip_width = rows <= QR_NARROWEST_PANEL ? 2048 : rows < 64 ? 512 : 128;
    return true;
}

QrThreads qr_spread_threads(const Plan *plan, int64_t tasks_within) {
    QrShape shape = qr_shape(plan);
    int across = MIN(qr_threads(plan, plan_flops(plan), shape.count), BLAS_MAX_CALLERS);
    int within = MIN(qr_threads(plan, qr_matrix_flops(&shape), tasks_within), BLAS_MAX_CALLERS);
    double speedup_across = (double)shape.count / (double)divide_up(shape.count, across);
    return speedup_across >= 0.8 * within ? (QrThreads){across, 1} : (QrThreads){1, within};
}

static void *take(char *memory, size_t *bytes, int64_t rows, int64_t columns, int64_t size) {
    size_t offset = qr_layout_add(bytes, rows, columns, (size_t)size);
    return memory ? memory + offset : NULL;
}

QrColumns qr_columns_at(const QrMethod *method, int64_t rows, int64_t count, char *memory, size_t *bytes) {
    QrColumns columns = {.rows = rows, .count = count, .stride = column_stride(method, rows)};
    columns.data = take(memory, bytes, columns.stride, count, method->size);
    columns.scales = take(memory, bytes, 1, count, sizeof(double));
    return columns;
}

QrFactor qr_factor_at(const QrMethod *method, int64_t rows, int64_t count, char *memory, size_t *bytes) {
    QrFactor factor = {.method = method, .columns = qr_columns_at(method, rows, count, memory, bytes)};
    factor.heads = take(memory, bytes, method->panel_width, count, method->size);
    factor.t = take(memory, bytes, method->panel_width, count, method->size);
    return factor;
}

QrScratch qr_scratch_at(const QrMethod *method, int64_t rows, int64_t columns, char *memory, size_t *bytes) {
    int64_t width = MIN(columns, method->strip_width);
    QrScratch scratch = {.products = take(memory, bytes, 2 * method->panel_width, width, method->size)};
    scratch.strip = qr_columns_at(method, rows, width, memory, bytes);
    return scratch;
}

QrColumns qr_strip(const QrMethod *method, QrColumns columns, int64_t index) {
    int64_t first = index * method->strip_width;
    columns.data = qr_element(method, &columns, 0, first);
    columns.scales += first;
    columns.count = MIN(method->strip_width, columns.count - first);
    return columns;
}

/* Converts the rows of a tile from or to the tensor, in one run if they are adjacent there. */
static void convert_tile(const QrMethod *method, bool inwards, char *tile, QrWindow window, int64_t rows,
                         int64_t width) {
    int64_t runs = width == window.stride ? 1 : rows, run = rows * width / runs;
    for (int64_t i = 0; i < runs; i++) {
        char *stored = qr_port_at(window.port, window.start + i * window.stride), *ours = tile + i * run * method->size;
        convert(window.port->conversion, inwards ? ours : stored, inwards ? stored : ours, run);
    }
}

static void move_converted(const QrMethod *method, bool inwards, const QrColumns *columns, QrWindow window) {
    _Alignas(QR_COLUMN_ALIGNMENT) char tile[TILE_BYTES];
    int64_t capacity = TILE_BYTES / method->size, tile_width = MIN(columns->count, capacity / TILE_ROWS);
    int64_t tile_rows = capacity / tile_width / TILE_ROWS * TILE_ROWS;
    for (int64_t i = 0; i < columns->rows; i += tile_rows)
        for (int64_t j = 0; j < columns->count; j += tile_width) {
            int64_t rows = MIN(tile_rows, columns->rows - i), width = MIN(tile_width, columns->count - j);
            char *corner = qr_element(method, columns, i, j);
            if (!inwards)
                method->transposer->transpose(tile, width, corner, columns->stride, width, rows);
            convert_tile(method, inwards, tile,
                         (QrWindow){window.port, window.start + i * window.stride + j, window.stride}, rows, width);
            if (inwards)
                method->transposer->transpose(corner, columns->stride, tile, width, rows, width);
        }
}

void qr_load(const QrMethod *method, const QrColumns *columns, QrWindow from) {
    int64_t line = QR_COLUMN_ALIGNMENT / method->size, last_line = round_up(columns->rows, line) - line;
    for (int64_t j = 0; j < columns->count; j++)
        memset(qr_element(method, columns, last_line, j), 0, QR_COLUMN_ALIGNMENT);
    if (from.port->conversion)
        move_converted(method, true, columns, from);
    else
        method->transposer->transpose(columns->data, columns->stride, qr_port_at(from.port, from.start), from.stride,
                                      columns->rows, columns->count);
    for (int64_t j = 0; j < columns->count; j++)
        columns->scales[j] = method->kernels->balance(qr_element(method, columns, 0, j), columns->rows);
}

void qr_store(const QrMethod *method, const QrColumns *columns, QrWindow to) {
    if (to.port->conversion) {
        move_converted(method, false, columns, to);
        return;
    }
    /* A few rows at a time, each of which is then finished while it is in the cache. */
    int64_t band = MAX(TILE_ROWS, TILE_BYTES / method->size / columns->count / TILE_ROWS * TILE_ROWS);
    for (int64_t i = 0; i < columns->rows; i += band)
        method->transposer->transpose(qr_port_at(to.port, to.start + i * to.stride), to.stride,
                                      qr_element(method, columns, i, 0), columns->stride, columns->count,
                                      MIN(band, columns->rows - i));
}
