/* The tables that Qr's templates export. Strides and counts are in elements. */
#pragma once

#include "kernels/kernels.h"
#include "ops/native/qr/qr.h"

typedef struct {
    /* to[j * to_stride + i] = from[i * from_stride + j], for i below `rows` and j below `columns`. */
    void (*transpose)(void *restrict to, int64_t to_stride, const void *restrict from, int64_t from_stride,
                      int64_t rows, int64_t columns);
} QrTransposeKernels;

/* Matrices side by side: each element is a vector of real parts, then one of imaginary parts if there are any. */
typedef struct {
    void *a, *q;  /* row-major */
    void *taus;   /* k elements */
    void *scales; /* n elements */
    int64_t a_stride, q_stride;
} QrLaneGroup;

typedef struct {
    int lanes;
    /* Leaves R in the first r_rows rows of `a`, and Q in `q`. */
    void (*factor)(const QrLaneGroup *group, const QrShape *shape);
} QrLaneKernels;

/* A column starts on a multiple of this many bytes, and zeros follow it up to the next. */
enum { QR_COLUMN_ALIGNMENT = 64 };

/* Columns too short to fill a vector are reflected side by side, in pieces of rows this long. */
enum { QR_ROW_BYTES = 512 };

/* The most columns for which `factor` builds a T. */
enum { QR_BASE_WIDTH = 8 };

/* Column-major columns from the row of their first diagonal element down. Once factored, column j is the whole
 * vector v of the reflector I - tau v v^H, with zeros above its 1, and their product is I - V T V^H. */
typedef struct {
    void *v;
    int64_t rows, stride;
    int64_t width;
    void *heads;          /* the triangle of R that the ones and zeros replaced */
    void *t;              /* upper triangular, with each tau on the diagonal */
    int64_t small_stride; /* of heads and t, both column-major */
} QrPanel;

typedef struct {
    /* Multiplies a column by a power of two that keeps it clear of overflow and underflow, and returns that. */
    double (*balance)(void *column, int64_t rows);
    /* Needs no alignment or padding. */
    void (*scale)(void *values, int64_t count, double factor);
    void (*set_one)(void *element);
    /* Factors `count` columns of the panel from `first`, to which all earlier reflectors have been applied. Writes the
     * taus and, if `with_t`, the rest of their square of T. */
    void (*factor)(const QrPanel *panel, int64_t first, int64_t count, bool with_t);
    /* Applies the panel's reflectors, or their adjoint, one by one to columns as long as its own. */
    void (*reflect)(const QrPanel *panel, bool adjoint, void *columns, int64_t stride, int64_t count);
    /* Applies the adjoint of a square panel to as many rows of QR_ROW_BYTES, balancing their columns meanwhile. */
    void (*reflect_rows)(const QrPanel *panel, void *rows);
} QrColumnKernels;

typedef struct {
    size_t size; /* of a wide element */
    /* Computes one matrix of the batch in (m * (n + 1) + k) wide elements of scratch. */
    void (*factor)(const Plan *plan, const QrShape *shape, int64_t matrix, void *scratch);
} QrReferenceKernels;
