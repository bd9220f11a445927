/* What the parts of the Qr operator share. */
#pragma once

#include "kernels/convert.h"
#include "ops/op.h"

enum { QR_OUTPUT_Q, QR_OUTPUT_R };

/* `count` matrices of m x n, with k = min(m, n). Q is m x q_columns and R is r_rows x n. */
typedef struct {
    int64_t count, m, n, k, q_columns, r_rows;
    bool wants_q;
    DType dtype; /* what it is computed in */
    int size;    /* of one such element */
} QrShape;

QrShape qr_shape(const Plan *plan);

/* Arithmetic operations for one matrix. */
double qr_matrix_flops(const QrShape *shape);

/* One of a plan's tensors, as kernels that work in the computing dtype reach it. */
typedef struct {
    const Tensor *tensor;
    int size;                     /* of a stored element */
    const Conversion *conversion; /* NULL if it is stored in the computing dtype */
} QrPort;

typedef struct {
    QrPort x, q, r;
} QrPorts;

QrPorts qr_ports(const Plan *plan);

static inline void *qr_port_at(const QrPort *port, int64_t index) {
    return (char *)port->tensor->data + index * port->size;
}

/* How many of the plan's threads this much arithmetic, in so many tasks, can keep busy. */
int qr_threads(const Plan *plan, double flops, int64_t tasks);

/* Adds an aligned part of rows x columns elements to a layout of `*bytes`, and returns its offset. */
size_t qr_layout_add(size_t *bytes, int64_t rows, int64_t columns, size_t size);

/* A Solution.declines for those that leave matrices without elements to the reference. */
const char *qr_declines_empty(const Plan *plan);

extern const Solution qr_lanes, qr_tall, qr_unblocked, qr_blocked, qr_reference;

bool qr_judge(const Plan *reference, const Tensor *got, Comparison *counts, GError **error);
