/* Panels of reflectors: making them, and applying them as I - V T V^H through matrix products. */
#include "ops/native/qr/factor.h"

#include "platform/parallel.h"

#include <string.h>

static QrPanel panel_at(const QrFactor *factor, int64_t first) {
    const QrMethod *method = factor->method;
    int64_t before = first * method->panel_width * method->size;
    return (QrPanel){
        .v = qr_element(method, &factor->columns, first, first),
        .rows = factor->columns.rows - first,
        .stride = factor->columns.stride,
        .width = MIN(method->panel_width, factor->columns.count - first),
        .heads = factor->heads + before,
        .t = factor->t + before,
        .small_stride = method->panel_width,
    };
}

static int64_t last_panel(const QrFactor *factor) {
    return (factor->columns.count - 1) / factor->method->panel_width * factor->method->panel_width;
}

/* A column-major matrix from its element (row, column) on. */
static BlasMatrix corner(const QrMethod *method, void *data, int64_t stride, int64_t row, int64_t column) {
    return (BlasMatrix){(char *)data + (column * stride + row) * method->size, stride, .transposed = true};
}

static BlasMatrix within(const QrMethod *method, BlasMatrix matrix, int64_t row, int64_t column) {
    return corner(method, matrix.data, matrix.stride, row, column);
}

/* products = V^H c, for `count` columns that are zero outside the rows [begin, end). */
static void project(const QrMethod *method, const QrPanel *panel, BlasMatrix c, int64_t count, int64_t begin,
                    int64_t end, char *products) {
    multiplier_run(method->multiplier,
                   &(Product){panel->width, count, end - begin,
                              blas_adjoint(corner(method, panel->v, panel->stride, begin, 0)),
                              within(method, c, begin, 0), corner(method, products, panel->width, 0, 0), .scale = 1});
}

/* c -= V T products, with T^H if `adjoint`. */
static void subtract(const QrMethod *method, const QrPanel *panel, bool adjoint, BlasMatrix c, int64_t count,
                     char *products) {
    BlasMatrix t = corner(method, panel->t, panel->small_stride, 0, 0);
    BlasMatrix weights = corner(method, products, panel->width, 0, count);
    multiplier_run(method->multiplier, &(Product){panel->width, count, panel->width, adjoint ? blas_adjoint(t) : t,
                                                  corner(method, products, panel->width, 0, 0), weights, .scale = 1});
    multiplier_run(method->multiplier,
                   &(Product){panel->rows, count, panel->width, corner(method, panel->v, panel->stride, 0, 0), weights,
                              c, .scale = -1, .accumulates = true});
}

/* Applies a panel to `count` columns that start at its first row and are zero from row `filled` of it down. */
static void apply(const QrMethod *method, const QrPanel *panel, bool adjoint, BlasMatrix c, int64_t count,
                  int64_t filled, char *products) {
    if (method->multiplier) {
        project(method, panel, c, count, 0, filled, products);
        subtract(method, panel, adjoint, c, count, products);
    } else {
        method->kernels->reflect(panel, adjoint, c.data, c.stride, count);
    }
}

/* The reflectors [first, first + count) of a panel as a panel, to be applied through products only. */
static QrPanel part_of(const QrMethod *method, QrPanel panel, int64_t first, int64_t count) {
    panel.v = corner(method, panel.v, panel.stride, first, first).data;
    panel.t = corner(method, panel.t, panel.small_stride, first, first).data;
    panel.rows -= first;
    panel.width = count;
    return panel;
}

/* Completes the T of two neighbouring parts with -T1 V1^H V2 T2. */
static void join(const QrMethod *method, const QrPanel *left, const QrPanel *right, char *products) {
    BlasMatrix t = corner(method, left->t, left->small_stride, 0, 0);
    BlasMatrix weights = corner(method, products, left->width, 0, right->width);
    project(method, left, corner(method, left->v, left->stride, 0, left->width), right->width, left->width, left->rows,
            products);
    multiplier_run(method->multiplier, &(Product){left->width, right->width, left->width, t,
                                                  corner(method, products, left->width, 0, 0), weights, .scale = 1});
    multiplier_run(method->multiplier, &(Product){left->width, right->width, right->width, weights,
                                                  within(method, t, left->width, left->width),
                                                  within(method, t, 0, left->width), .scale = -1});
}

/* NOLINTNEXTLINE(misc-no-recursion): halves a panel, so at most four calls deep. */
static void factor_halves(const QrMethod *method, const QrPanel *panel, int64_t first, int64_t count, char *products) {
    if (count <= QR_BASE_WIDTH) {
        method->kernels->factor(panel, first, count, true);
        return;
    }
    int64_t half = divide_up(count / 2, QR_BASE_WIDTH) * QR_BASE_WIDTH;
    QrPanel left = part_of(method, *panel, first, half), right = part_of(method, *panel, first + half, count - half);
    factor_halves(method, panel, first, left.width, products);
    apply(method, &left, true, corner(method, left.v, left.stride, 0, half), right.width, left.rows, products);
    factor_halves(method, panel, first + half, right.width, products);
    join(method, &left, &right, products);
}

static void factor_panel(const QrFactor *factor, int64_t first, char *products) {
    const QrMethod *method = factor->method;
    QrPanel panel = panel_at(factor, first);
    if (method->multiplier) {
        memset(panel.t, 0, (size_t)(panel.width * panel.small_stride * method->size));
        factor_halves(method, &panel, 0, panel.width, products);
    } else {
        method->kernels->factor(&panel, 0, panel.width, false);
    }
}

typedef struct {
    const QrFactor *factor;
    int64_t first; /* column of the panel to apply */
    char *scratch;
    size_t scratch_bytes;
} Update;

/* Task 0 updates the next panel and factors it at once, while the others update a strip each. */
static void update_columns(const void *context, int64_t task, int worker) {
    const Update *update = context;
    const QrMethod *method = update->factor->method;
    const QrColumns *columns = &update->factor->columns;
    char *products = update->scratch + (size_t)worker * update->scratch_bytes;
    QrPanel panel = panel_at(update->factor, update->first);
    int64_t next = update->first + method->panel_width, end = next + method->panel_width + task * method->strip_width;
    int64_t begin = task == 0 ? next : end - method->strip_width;
    apply(method, &panel, true, corner(method, columns->data, columns->stride, update->first, begin),
          MIN(end, columns->count) - begin, panel.rows, products);
    if (task == 0)
        factor_panel(update->factor, next, products);
}

void qr_factor(const QrFactor *factor, int threads, char *scratch, size_t scratch_bytes) {
    const QrMethod *method = factor->method;
    factor_panel(factor, 0, scratch);
    for (int64_t first = 0; first < last_panel(factor); first += method->panel_width) {
        int64_t beyond_next = MAX(factor->columns.count - first - 2 * method->panel_width, 0);
        parallel_for(threads, 1 + divide_up(beyond_next, method->strip_width), update_columns,
                     &(Update){factor, first, scratch, scratch_bytes});
    }
}

void qr_copy_r_column(const QrFactor *factor, int64_t column, char *to, int64_t rows) {
    const QrMethod *method = factor->method;
    int64_t size = method->size, in_head = column % method->panel_width + 1, above = column + 1 - in_head;
    memcpy(to, qr_element(method, &factor->columns, 0, column), (size_t)(above * size));
    memcpy(to + above * size, factor->heads + column * method->panel_width * size, (size_t)(in_head * size));
    memset(to + (column + 1) * size, 0, (size_t)((rows - column - 1) * size));
}

/* Backwards from the identity. A panel leaves the columns before its own alone, finds its own still those of the
 * identity, and finds later ones zero in the rows of its triangle. */
void qr_form_q(const QrFactor *factor, const QrColumns *strip, int64_t first, char *products) {
    const QrMethod *method = factor->method;
    int64_t end = first + strip->count, width = method->panel_width;
    memset(strip->data, 0, (size_t)(strip->count * strip->stride * method->size));
    for (int64_t j = 0; j < strip->count; j++)
        method->kernels->set_one(qr_element(method, strip, first + j, j));
    for (int64_t start = MIN(last_panel(factor), (end - 1) / width * width); start >= 0; start -= width) {
        QrPanel panel = panel_at(factor, start);
        int64_t skipped = MAX(start - first, 0), count = strip->count - skipped, own = start >= first ? panel.width : 0;
        BlasMatrix c = corner(method, strip->data, strip->stride, start, skipped);
        if (method->multiplier) {
            project(method, &panel, c, own, 0, panel.width, products);
            project(method, &panel, within(method, c, 0, own), count - own, panel.width, panel.rows,
                    products + own * panel.width * method->size);
            subtract(method, &panel, false, c, count, products);
        } else {
            method->kernels->reflect(&panel, false, c.data, c.stride, count);
        }
    }
}

void qr_multiply_q(const QrFactor *factor, const QrColumns *strip, char *products) {
    const QrMethod *method = factor->method;
    for (int64_t start = last_panel(factor); start >= 0; start -= method->panel_width) {
        QrPanel panel = panel_at(factor, start);
        apply(method, &panel, false, corner(method, strip->data, strip->stride, start, 0), strip->count,
              start == last_panel(factor) ? panel.width : panel.rows, products);
    }
}

void qr_multiply_q_adjoint(const QrFactor *factor, const QrColumns *strip, char *products) {
    const QrMethod *method = factor->method;
    for (int64_t start = 0; start < factor->columns.count; start += method->panel_width) {
        QrPanel panel = panel_at(factor, start);
        apply(method, &panel, true, corner(method, strip->data, strip->stride, start, 0), strip->count, panel.rows,
              products);
    }
}

void qr_store_r(const QrFactor *factor, QrColumns strip, int64_t first, QrWindow to) {
    const QrMethod *method = factor->method;
    for (int64_t j = 0; j < strip.count; j++) {
        char *column = qr_element(method, &strip, 0, j);
        qr_copy_r_column(factor, first + j, column, strip.rows);
        method->kernels->scale(column, first + j + 1, 1 / factor->columns.scales[first + j]);
    }
    qr_store(method, &strip, (QrWindow){to.port, to.start + first, to.stride});
}

static void copy_through(const QrPort *port, void *to, const void *from, int64_t count) {
    if (port->conversion)
        convert(port->conversion, to, from, count);
    else
        memcpy(to, from, (size_t)(count * port->size));
}

void qr_multiply_short_columns(const QrFactor *factor, QrWindow from, QrWindow to, int64_t count) {
    _Alignas(QR_COLUMN_ALIGNMENT) char rows[QR_NARROWEST_PANEL][QR_ROW_BYTES];
    QrPanel panel = panel_at(factor, 0);
    int64_t piece = QR_ROW_BYTES / factor->method->size;
    memset(rows, 0, (size_t)panel.rows * QR_ROW_BYTES);
    for (int64_t j = 0; j < count; j += piece) {
        int64_t width = MIN(piece, count - j);
        for (int64_t i = 0; i < panel.rows; i++)
            copy_through(from.port, rows[i], qr_port_at(from.port, from.start + i * from.stride + j), width);
        factor->method->kernels->reflect_rows(&panel, rows);
        for (int64_t i = 0; i < panel.rows; i++)
            copy_through(to.port, qr_port_at(to.port, to.start + i * to.stride + j), rows[i], width);
    }
}
