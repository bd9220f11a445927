/* TSQR. The rows below the top square are cut into leaves that fit the cache, and each leaf is factored alone. The
 * top square stacked on the leaves' triangles is then factored for R, and its Q is carried back through the leaves.
 *
 * The leaves only rotate rows that lie below every diagonal element, so the stack meets the same heads and the same
 * norms of tails as a plain Householder QR would. That gives LAPACK's signs with no correction. */
#include "ops/native/qr/factor.h"
#include "platform/parallel.h"

#include <string.h>

enum { LEAF_BYTES = 128 << 10, LEAST_LEAF_ASPECT = 16, MOST_LEAF_ROWS = 2048 };

typedef struct {
    QrShape shape;
    QrPorts ports;
    QrMethod method;
    QrThreads threads;
    int64_t leaves, leaf_rows, longer_leaves; /* the first `longer_leaves` have one row more */
    size_t workspace, stack_bytes, leaf_bytes, scratch_bytes, matrix_bytes;
} Tall;

typedef struct {
    const Tall *tall;
    int64_t index;
    QrFactor stack;
    QrColumns stack_q;
    char *leaves, *scratch;
} Matrix;

static int64_t ideal_leaf_rows(const QrShape *shape) {
    return MAX(MIN(LEAF_BYTES / shape->size / shape->n, MOST_LEAF_ROWS), LEAST_LEAF_ASPECT * shape->n);
}

static void place_stack(Matrix *matrix, char *memory, size_t *bytes) {
    const Tall *tall = matrix->tall;
    int64_t n = tall->shape.n, rows = (tall->leaves + 1) * n;
    matrix->stack = qr_factor_at(&tall->method, rows, n, memory, bytes);
    matrix->stack_q = qr_columns_at(&tall->method, rows, tall->shape.q_columns, memory, bytes);
}

static QrFactor leaf_at(const Matrix *matrix, int64_t leaf) {
    const Tall *tall = matrix->tall;
    size_t offset = (size_t)leaf * tall->leaf_bytes;
    return qr_factor_at(&tall->method, tall->leaf_rows + (leaf < tall->longer_leaves), tall->shape.n, matrix->leaves,
                        &offset);
}

static QrScratch scratch_of(const Matrix *matrix, int worker) {
    const Tall *tall = matrix->tall;
    size_t offset = (size_t)worker * tall->scratch_bytes;
    return qr_scratch_at(&tall->method, tall->leaf_rows + 1, tall->shape.n, matrix->scratch, &offset);
}

/* In x or q, which have one shape. */
static QrWindow window(const Matrix *matrix, const QrPort *port, int64_t row, int64_t column) {
    const QrShape *shape = &matrix->tall->shape;
    return (QrWindow){port, (matrix->index * shape->m + row) * shape->n + column, shape->n};
}

static int64_t first_row(const Tall *tall, int64_t leaf) {
    return tall->shape.n + leaf * tall->leaf_rows + MIN(leaf, tall->longer_leaves);
}

static void factor_leaf(const void *context, int64_t index, int worker) {
    const Matrix *matrix = context;
    const Tall *tall = matrix->tall;
    QrFactor leaf = leaf_at(matrix, index);
    qr_load(&tall->method, &leaf.columns, window(matrix, &tall->ports.x, first_row(tall, index), 0));
    qr_factor(&leaf, 1, scratch_of(matrix, worker).products, 0);
}

/* Each part was balanced alone. The stack's column takes the scale of the largest. */
static void stack_column(const void *context, int64_t j, int worker) {
    (void)worker;
    const Matrix *matrix = context;
    const QrMethod *method = &matrix->tall->method;
    const QrColumns *stack = &matrix->stack.columns;
    int64_t n = stack->count;
    double scale = stack->scales[j];
    for (int64_t i = 0; i < matrix->tall->leaves; i++) {
        double of_leaf = leaf_at(matrix, i).columns.scales[j];
        scale = MIN(scale, of_leaf);
    }
    method->kernels->scale(qr_element(method, stack, 0, j), n, scale / stack->scales[j]);
    stack->scales[j] = scale;
    for (int64_t i = 0; i < matrix->tall->leaves; i++) {
        QrFactor leaf = leaf_at(matrix, i);
        char *part = qr_element(method, stack, (i + 1) * n, j);
        qr_copy_r_column(&leaf, j, part, n);
        method->kernels->scale(part, n, scale / leaf.columns.scales[j]);
    }
    memset(qr_element(method, stack, stack->rows, j), 0, (size_t)((stack->stride - stack->rows) * method->size));
}

/* Writes a strip of R and of the top square of Q, and keeps the rest of the stack's Q for the leaves. */
static void finish_stack_strip(const void *context, int64_t index, int worker) {
    const Matrix *matrix = context;
    const Tall *tall = matrix->tall;
    QrScratch scratch = scratch_of(matrix, worker);
    int64_t n = tall->shape.n, first = index * tall->method.strip_width;
    scratch.strip.rows = n;
    scratch.strip.count = MIN(scratch.strip.count, n - first);
    qr_store_r(&matrix->stack, scratch.strip, first, (QrWindow){&tall->ports.r, matrix->index * n * n, n});
    if (tall->shape.wants_q) {
        QrColumns strip = qr_strip(&tall->method, matrix->stack_q, index);
        qr_form_q(&matrix->stack, &strip, first, scratch.products);
        strip.rows = n;
        qr_store(&tall->method, &strip, window(matrix, &tall->ports.q, 0, first));
    }
}

static void write_leaf_q(const void *context, int64_t index, int worker) {
    const Matrix *matrix = context;
    const Tall *tall = matrix->tall;
    const QrMethod *method = &tall->method;
    QrFactor leaf = leaf_at(matrix, index);
    QrScratch scratch = scratch_of(matrix, worker);
    QrColumns *strip = &scratch.strip;
    int64_t n = tall->shape.n;
    strip->rows = leaf.columns.rows;
    for (int64_t first = 0; first < n; first += method->strip_width) {
        strip->count = MIN(method->strip_width, n - first);
        memset(strip->data, 0, (size_t)(strip->count * strip->stride * method->size));
        for (int64_t j = 0; j < strip->count; j++)
            memcpy(qr_element(method, strip, 0, j), qr_element(method, &matrix->stack_q, (index + 1) * n, first + j),
                   (size_t)(n * method->size));
        qr_multiply_q(&leaf, strip, scratch.products);
        qr_store(method, strip, window(matrix, &tall->ports.q, first_row(tall, index), first));
    }
}

static void factor_matrix(const void *context, int64_t index, int worker) {
    const Plan *plan = context;
    const Tall *tall = plan->state;
    char *memory = plan_workspace(plan, tall->workspace + (size_t)worker * tall->matrix_bytes);
    Matrix matrix = {.tall = tall, .index = index, .leaves = memory + tall->stack_bytes};
    matrix.scratch = matrix.leaves + (size_t)tall->leaves * tall->leaf_bytes;
    place_stack(&matrix, memory, &(size_t){0});
    int threads = tall->threads.within;

    parallel_for(threads, tall->leaves, factor_leaf, &matrix);
    QrColumns top = matrix.stack.columns;
    top.rows = tall->shape.n;
    qr_load(&tall->method, &top, window(&matrix, &tall->ports.x, 0, 0));
    parallel_for(threads, tall->shape.n, stack_column, &matrix);
    qr_factor(&matrix.stack, threads, matrix.scratch, tall->scratch_bytes);
    parallel_for(threads, divide_up(tall->shape.n, tall->method.strip_width), finish_stack_strip, &matrix);
    if (tall->shape.wants_q)
        parallel_for(threads, tall->leaves, write_leaf_q, &matrix);
}

static bool execute(const Plan *plan, GError **error) {
    (void)error;
    const Tall *tall = plan->state;
    parallel_for(tall->threads.across, tall->shape.count, factor_matrix, plan);
    return true;
}

static bool prepare(Plan *plan, GError **error) {
    Tall *tall = plan->state = ARENA_NEW(plan->arena, Tall, 1);
    QrShape shape = tall->shape = qr_shape(plan);
    int64_t below = shape.m - shape.n;
    tall->ports = qr_ports(plan);
    tall->leaves = divide_up(below, ideal_leaf_rows(&shape));
    tall->leaf_rows = below / tall->leaves;
    tall->longer_leaves = below % tall->leaves;
    tall->threads = qr_spread_threads(plan, tall->leaves);
    int64_t most_rows = MAX(tall->leaf_rows + 1, (tall->leaves + 1) * shape.n);
    if (!qr_method_init(&tall->method, plan, most_rows, shape.n, !qr_is_small(&shape, plan->isa), error))
        return false;

    place_stack(&(Matrix){.tall = tall}, NULL, &tall->stack_bytes);
    qr_factor_at(&tall->method, tall->leaf_rows + 1, shape.n, NULL, &tall->leaf_bytes);
    qr_scratch_at(&tall->method, tall->leaf_rows + 1, shape.n, NULL, &tall->scratch_bytes);
    tall->matrix_bytes = size_add(size_add(tall->stack_bytes, size_multiply(tall->leaf_bytes, (size_t)tall->leaves)),
                                  size_multiply(tall->scratch_bytes, (size_t)tall->threads.within));
    tall->workspace = plan_reserve(plan, size_multiply(tall->matrix_bytes, (size_t)tall->threads.across));
    return true;
}

static const char *declines(const Plan *plan) {
    QrShape shape = qr_shape(plan);
    if (shape.m / 2 < shape.n)
        return "needs at least twice as many rows as columns";
    return shape.r_rows > shape.n ? "needs mode reduced or r" : qr_declines_empty(plan);
}

/* Leaves too wide for the cache gain only by running side by side, which takes many of them. */
static bool worthwhile(const Plan *plan) {
    QrShape shape = qr_shape(plan);
    enum { THIN_ROW_BYTES = 16, WIDE_COLUMNS = 200, SHARED_BATCH = 4, CACHED_BYTES = 512 << 10 };
    /* A batch already keeps the threads busy, so leaves help only with the cache. */
    if (shape.count >= SHARED_BATCH && shape.m * shape.n <= CACHED_BYTES / shape.size)
        return false;
    /* The thinnest leaves are too quick to share out, and `blocked` spreads a wide matrix over the threads itself. */
    double least_leaves = shape.n * shape.size <= THIN_ROW_BYTES ? 3 : shape.n > WIDE_COLUMNS ? 6 : 1.2;
    return (double)shape.m >= least_leaves * (double)ideal_leaf_rows(&shape);
}

const Solution qr_tall = {
    .name = "tall",
    .summary = "TSQR: blocks of rows factored apart and then joined, for far more rows than columns",
    .declines = declines,
    .worthwhile = worthwhile,
    .prepare = prepare,
    .execute = execute,
};
