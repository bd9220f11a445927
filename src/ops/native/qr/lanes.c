/* Batches of small matrices: each SIMD lane takes one. */
#include "ops/native/qr/kernels.h"
#include "platform/parallel.h"

#include <math.h>
#include <string.h>

enum { ELEMENTS_PER_TASK = 2048 };

typedef struct {
    QrShape shape;
    QrPorts ports;
    const QrLaneKernels *kernels;
    const QrTransposeKernels *components;
    int parts; /* components in an element */
    int threads;
    int64_t matrices_per_task;
    size_t workspace, worker_bytes;
    size_t a, q, taus, scales, converted; /* offsets within a worker's bytes */
} Lanes;

/* Rows a large power of two apart would share too few cache sets. */
static int64_t padded(int64_t columns) {
    return columns + (columns % 16 == 0);
}

/* Moves `count` row-major matrices into their lanes, or out of them. */
static void interleave(const Lanes *lanes, bool inwards, char *group, char *matrices, int64_t count, int64_t rows,
                       int64_t columns) {
    int64_t width = lanes->kernels->lanes, size = lanes->shape.size, apart = rows * columns * lanes->parts;
    int64_t runs = padded(columns) == columns ? 1 : rows, run = apart / runs;
    for (int64_t i = 0; i < runs; i++) {
        char *in_lanes = group + i * padded(columns) * width * size, *in_rows = matrices + i * columns * size;
        if (inwards)
            lanes->components->transpose(in_lanes, width, in_rows, apart, count, run);
        else
            lanes->components->transpose(in_rows, apart, in_lanes, width, run, count);
    }
}

static void load(const Lanes *lanes, char *scratch, int64_t first, int64_t count) {
    const QrShape *shape = &lanes->shape;
    const QrPort *port = &lanes->ports.x;
    char *matrices = qr_port_at(port, first * shape->m * shape->n);
    if (port->conversion) {
        convert(port->conversion, scratch + lanes->converted, matrices, count * shape->m * shape->n);
        matrices = scratch + lanes->converted;
    }
    if (count < lanes->kernels->lanes)
        memset(scratch + lanes->a, 0, (size_t)(shape->m * padded(shape->n) * lanes->kernels->lanes * shape->size));
    interleave(lanes, true, scratch + lanes->a, matrices, count, shape->m, shape->n);
}

static void store(const Lanes *lanes, const QrPort *port, char *group, char *converted, int64_t first, int64_t count) {
    const int64_t *extents = &port->tensor->shape[port->tensor->rank - 2];
    int64_t elements = extents[0] * extents[1];
    char *matrices = qr_port_at(port, first * elements);
    interleave(lanes, false, group, port->conversion ? converted : matrices, count, extents[0], extents[1]);
    if (port->conversion)
        convert(port->conversion, matrices, converted, count * elements);
}

static void factor_groups(const void *context, int64_t task, int worker) {
    const Plan *plan = context;
    const Lanes *lanes = plan->state;
    const QrShape *shape = &lanes->shape;
    char *scratch = plan_workspace(plan, lanes->workspace + (size_t)worker * lanes->worker_bytes);
    QrLaneGroup group = {scratch + lanes->a,      scratch + lanes->q, scratch + lanes->taus,
                         scratch + lanes->scales, padded(shape->n),   padded(shape->q_columns)};
    int64_t end = MIN((task + 1) * lanes->matrices_per_task, shape->count);
    for (int64_t first = task * lanes->matrices_per_task; first < end; first += lanes->kernels->lanes) {
        int64_t count = MIN(lanes->kernels->lanes, end - first);
        load(lanes, scratch, first, count);
        lanes->kernels->factor(&group, shape);
        store(lanes, &lanes->ports.r, group.a, scratch + lanes->converted, first, count);
        if (shape->wants_q)
            store(lanes, &lanes->ports.q, group.q, scratch + lanes->converted, first, count);
    }
}

static bool execute(const Plan *plan, GError **error) {
    (void)error;
    const Lanes *lanes = plan->state;
    parallel_for(lanes->threads, divide_up(lanes->shape.count, lanes->matrices_per_task), factor_groups, plan);
    return true;
}

static bool prepare(Plan *plan, GError **error) {
    (void)error;
    Lanes *lanes = plan->state = ARENA_NEW(plan->arena, Lanes, 1);
    QrShape shape = lanes->shape = qr_shape(plan);
    lanes->ports = qr_ports(plan);
    lanes->kernels = FIND_KERNELS(QrLaneKernels, shape.dtype, plan->isa);
    lanes->components = FIND_KERNELS(QrTransposeKernels, dtype_traits(shape.dtype)->component, plan->isa);
    lanes->parts = dtype_in(shape.dtype, DTYPES_COMPLEX) ? 2 : 1;

    int64_t width = lanes->kernels->lanes;
    lanes->matrices_per_task = width * divide_up(ELEMENTS_PER_TASK, width * shape.m * shape.n);
    lanes->threads = qr_threads(plan, plan_flops(plan), divide_up(shape.count, lanes->matrices_per_task));

    size_t *bytes = &lanes->worker_bytes, size = (size_t)(width * shape.size);
    lanes->a = qr_layout_add(bytes, shape.m, padded(shape.n), size);
    lanes->q = qr_layout_add(bytes, shape.m, padded(shape.q_columns), size);
    lanes->taus = qr_layout_add(bytes, 1, shape.k, size);
    lanes->scales = qr_layout_add(bytes, 1, shape.n, size);
    lanes->converted = qr_layout_add(bytes, shape.m, MAX(shape.n, shape.q_columns), size);
    lanes->workspace = plan_reserve(plan, size_multiply(*bytes, (size_t)lanes->threads));
    return true;
}

/* Its sums run straight down a column, so their error grows with its length. */
static const char *declines(const Plan *plan) {
    QrShape shape = qr_shape(plan);
    return shape.m > 512 ? "needs at most 512 rows" : qr_declines_empty(plan);
}

/* Measured against one matrix at a time. The choice cannot depend on the threads, so these are for two. */
typedef struct {
    int64_t lanes;
    int64_t longest_side;   /* of a group that stays near the second-level cache */
    double side_per_matrix; /* a group takes as long as one matrix for every so much of its side */
} GroupCost;

static const GroupCost avx2_costs[DTYPE_COUNT] = {[DTYPE_FLOAT32] = {8, 88, 12},
                                                  [DTYPE_FLOAT64] = {4, 64, 16},
                                                  [DTYPE_COMPLEX64] = {8, 104, 10.5},
                                                  [DTYPE_COMPLEX128] = {4, 80, 14}};
static const GroupCost avx512_costs[DTYPE_COUNT] = {[DTYPE_FLOAT32] = {16, 80, 8.5},
                                                    [DTYPE_FLOAT64] = {8, 68, 8.5},
                                                    [DTYPE_COMPLEX64] = {16, 80, 7},
                                                    [DTYPE_COMPLEX128] = {8, 80, 7.5}};
static const double worst_lane_cost = 0.8; /* of a matrix in a lane, over one on its own */
static const double joining_flops = 1.5e4; /* what starting and joining two threads costs, in work */

static bool worthwhile(const Plan *plan) {
    enum { MOST_ROWS = 256, TINY_ROWS = 12, TINY_ELEMENTS = 128 };
    QrShape shape = qr_shape(plan);
    GroupCost cost = (plan->isa >= ISA_AVX512 ? avx512_costs : avx2_costs)[shape.dtype];
    int64_t elements = shape.m * MAX(shape.n, shape.q_columns);
    if (shape.m > MOST_ROWS || elements > cost.longest_side * cost.longest_side)
        return false;
    if (shape.m <= TINY_ROWS && elements <= TINY_ELEMENTS)
        return true;
    /* The rows count twice, since they are what fills the vectors of `unblocked`. */
    double side = cbrt((double)(shape.m * elements));
    double matrices_per_group = CLAMP(side / cost.side_per_matrix, 1, worst_lane_cost * (double)cost.lanes);
    double joining = joining_flops / qr_matrix_flops(&shape), count = (double)shape.count;
    double apart = fmin(count, ceil(count / 2) + joining), groups = ceil(count / (double)cost.lanes);
    return fmin(groups * matrices_per_group, ceil(groups / 2) * matrices_per_group + joining) < apart;
}

const Solution qr_lanes = {
    .name = "lanes",
    .summary = "a matrix in each SIMD lane, for batches of small matrices",
    .declines = declines,
    .worthwhile = worthwhile,
    .prepare = prepare,
    .execute = execute,
};
