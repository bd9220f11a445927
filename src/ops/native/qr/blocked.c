/* One matrix at a time, by columns: through matrix products if it is large, and without them if it is small. */
#include "ops/native/qr/factor.h"
#include "platform/parallel.h"

typedef struct {
    QrShape shape;
    QrPorts ports;
    QrMethod method;
    QrThreads threads;
    int64_t factor_strips, extra_strips, q_strips; /* the extra columns are those of a wide matrix beyond k */
    size_t workspace, factor_bytes, scratch_bytes, matrix_bytes;
} Blocked;

typedef struct {
    const Blocked *blocked;
    int64_t index;
    QrFactor factor;
    char *scratch;
} Matrix;

static QrWindow window(const Matrix *matrix, const QrPort *port, int64_t rows, int64_t columns, int64_t first_column) {
    return (QrWindow){port, matrix->index * rows * columns + first_column, columns};
}

static QrScratch scratch_at(const Blocked *blocked, char *memory, size_t *bytes) {
    const QrShape *shape = &blocked->shape;
    return qr_scratch_at(&blocked->method, shape->wants_q ? shape->m : shape->k, MAX(shape->n, shape->q_columns),
                         memory, bytes);
}

static void load_strip(const void *context, int64_t index, int worker) {
    (void)worker;
    const Matrix *matrix = context;
    const Blocked *blocked = matrix->blocked;
    QrColumns strip = qr_strip(&blocked->method, matrix->factor.columns, index);
    qr_load(&blocked->method, &strip,
            window(matrix, &blocked->ports.x, blocked->shape.m, blocked->shape.n, index * blocked->method.strip_width));
}

static void write_q_strip(const Matrix *matrix, QrScratch scratch, int64_t first) {
    const Blocked *blocked = matrix->blocked;
    const QrShape *shape = &blocked->shape;
    scratch.strip.count = MIN(scratch.strip.count, shape->q_columns - first);
    qr_form_q(&matrix->factor, &scratch.strip, first, scratch.products);
    qr_store(&blocked->method, &scratch.strip, window(matrix, &blocked->ports.q, shape->m, shape->q_columns, first));
}

static void write_extra_strip(const Matrix *matrix, QrScratch scratch, int64_t first) {
    const Blocked *blocked = matrix->blocked;
    const QrMethod *method = &blocked->method;
    const QrShape *shape = &blocked->shape;
    QrColumns *strip = &scratch.strip;
    strip->count = MIN(strip->count, shape->n - first);
    QrWindow x = window(matrix, &blocked->ports.x, shape->m, shape->n, first);
    QrWindow r = window(matrix, &blocked->ports.r, shape->m, shape->n, first);
    if (shape->m <= QR_NARROWEST_PANEL) {
        qr_multiply_short_columns(&matrix->factor, x, r, strip->count);
        return;
    }
    qr_load(method, strip, x);
    qr_multiply_q_adjoint(&matrix->factor, strip, scratch.products);
    for (int64_t j = 0; j < strip->count; j++)
        if (strip->scales[j] != 1)
            method->kernels->scale(qr_element(method, strip, 0, j), strip->rows, 1 / strip->scales[j]);
    qr_store(method, strip, r);
}

static void write_triangle_strip(const Matrix *matrix, QrColumns strip, int64_t first) {
    const QrShape *shape = &matrix->blocked->shape;
    strip.rows = shape->r_rows;
    strip.count = MIN(strip.count, shape->k - first);
    qr_store_r(&matrix->factor, strip, first, window(matrix, &matrix->blocked->ports.r, shape->r_rows, shape->n, 0));
}

/* The strips of the results are independent. The costliest go first: those of Q, from the right. */
static void write_strip(const void *context, int64_t task, int worker) {
    const Matrix *matrix = context;
    const Blocked *blocked = matrix->blocked;
    size_t offset = (size_t)worker * blocked->scratch_bytes;
    QrScratch scratch = scratch_at(blocked, matrix->scratch, &offset);
    int64_t width = blocked->method.strip_width, of_r = task - blocked->q_strips;
    if (of_r < 0)
        write_q_strip(matrix, scratch, (-of_r - 1) * width);
    else if (of_r < blocked->extra_strips)
        write_extra_strip(matrix, scratch, blocked->shape.k + of_r * width);
    else
        write_triangle_strip(matrix, scratch.strip, (of_r - blocked->extra_strips) * width);
}

static void factor_matrix(const void *context, int64_t index, int worker) {
    const Plan *plan = context;
    const Blocked *blocked = plan->state;
    char *memory = plan_workspace(plan, blocked->workspace + (size_t)worker * blocked->matrix_bytes);
    Matrix matrix = {blocked, index,
                     qr_factor_at(&blocked->method, blocked->shape.m, blocked->shape.k, memory, &(size_t){0}),
                     memory + blocked->factor_bytes};
    int threads = blocked->threads.within;
    parallel_for(threads, blocked->factor_strips, load_strip, &matrix);
    qr_factor(&matrix.factor, threads, matrix.scratch, blocked->scratch_bytes);
    parallel_for(threads, blocked->q_strips + blocked->extra_strips + blocked->factor_strips, write_strip, &matrix);
}

static bool execute(const Plan *plan, GError **error) {
    (void)error;
    const Blocked *blocked = plan->state;
    parallel_for(blocked->threads.across, blocked->shape.count, factor_matrix, plan);
    return true;
}

static bool prepare(Plan *plan, bool with_products, GError **error) {
    Blocked *blocked = plan->state = ARENA_NEW(plan->arena, Blocked, 1);
    QrShape shape = blocked->shape = qr_shape(plan);
    blocked->ports = qr_ports(plan);
    if (!qr_method_init(&blocked->method, plan, shape.m, shape.k, with_products, error))
        return false;
    int64_t width = blocked->method.strip_width;
    blocked->factor_strips = divide_up(shape.k, width);
    blocked->extra_strips = divide_up(shape.n - shape.k, width);
    blocked->q_strips = divide_up(shape.q_columns, width);
    /* A last strip of less than half the width does not repay a thread. */
    blocked->threads = qr_spread_threads(plan, MAX(1, (MAX(shape.n, shape.q_columns) + width / 2) / width));

    qr_factor_at(&blocked->method, shape.m, shape.k, NULL, &blocked->factor_bytes);
    scratch_at(blocked, NULL, &blocked->scratch_bytes);
    blocked->matrix_bytes =
        size_add(blocked->factor_bytes, size_multiply(blocked->scratch_bytes, (size_t)blocked->threads.within));
    blocked->workspace = plan_reserve(plan, size_multiply(blocked->matrix_bytes, (size_t)blocked->threads.across));
    return true;
}

static bool prepare_unblocked(Plan *plan, GError **error) {
    return prepare(plan, false, error);
}

static bool prepare_blocked(Plan *plan, GError **error) {
    return prepare(plan, true, error);
}

static bool unblocked_is_worthwhile(const Plan *plan) {
    QrShape shape = qr_shape(plan);
    return qr_is_small(&shape, plan->isa);
}

const Solution qr_unblocked = {
    .name = "unblocked",
    .summary = "one reflector at a time, vectorised down the columns, for a few small or thin matrices",
    .declines = qr_declines_empty,
    .worthwhile = unblocked_is_worthwhile,
    .prepare = prepare_unblocked,
    .execute = execute,
};

const Solution qr_blocked = {
    .name = "blocked",
    .summary = "recursive panels applied through matrix products, for large matrices",
    .declines = qr_declines_empty,
    .prepare = prepare_blocked,
    .execute = execute,
};
