/* The QR of one matrix held by columns, a panel of reflectors at a time. The unblocked, blocked and tall solutions
 * are arrangements of these steps. */
#pragma once

#include "kernels/product/multiplier.h"
#include "ops/native/qr/kernels.h"

/* Panels start on multiples of their width, which is a multiple of this, so their columns stay aligned. */
enum { QR_NARROWEST_PANEL = 16 };

/* Everything here depends on the shapes and the instruction set alone, and so do the bits of a result. */
typedef struct {
    const QrColumnKernels *kernels;
    const QrTransposeKernels *transposer;
    const Multiplier *multiplier;     /* NULL to apply reflectors one by one */
    int64_t size;                     /* of an element */
    int64_t panel_width, strip_width; /* a strip is the columns that one task takes: whole panels */
} QrMethod;

/* Column-major and padded as QR_COLUMN_ALIGNMENT says. */
typedef struct {
    char *data;
    int64_t rows, count, stride;
    double *scales; /* what each column has been multiplied by */
} QrColumns;

/* A matrix with no more columns than rows, which factoring replaces by its reflectors and R. */
typedef struct {
    const QrMethod *method;
    QrColumns columns;
    char *heads, *t; /* each panel's in turn: see QrPanel */
} QrFactor;

/* What one task works in. `products` comes first in its memory. */
typedef struct {
    QrColumns strip;
    char *products;
} QrScratch;

/* A row-major matrix within a port's tensor. */
typedef struct {
    const QrPort *port;
    int64_t start, stride;
} QrWindow;

/* Whether products would gain nothing: with few reflectors or, if they need OpenBLAS, a small matrix. */
bool qr_is_small(const QrShape *shape, Isa isa);

/* For matrices of about rows x columns. Products may need OpenBLAS, which is then loaded. */
bool qr_method_init(QrMethod *method, const Plan *plan, int64_t rows, int64_t columns, bool with_products,
                    GError **error);

/* Each lays its result out at `memory + *bytes` and advances `*bytes`. A NULL `memory` only measures. */
QrFactor qr_factor_at(const QrMethod *method, int64_t rows, int64_t count, char *memory, size_t *bytes);
QrColumns qr_columns_at(const QrMethod *method, int64_t rows, int64_t count, char *memory, size_t *bytes);
QrScratch qr_scratch_at(const QrMethod *method, int64_t rows, int64_t columns, char *memory, size_t *bytes);

static inline char *qr_element(const QrMethod *method, const QrColumns *columns, int64_t row, int64_t column) {
    return columns->data + (column * columns->stride + row) * method->size;
}

/* The columns of the `index`-th strip. */
QrColumns qr_strip(const QrMethod *method, QrColumns columns, int64_t index);

/* Loading balances each column; storing writes the columns as they stand. */
void qr_load(const QrMethod *method, const QrColumns *columns, QrWindow from);
void qr_store(const QrMethod *method, const QrColumns *columns, QrWindow to);

/* `scratch` holds one qr_scratch_at for each thread, `scratch_bytes` apart. */
void qr_factor(const QrFactor *factor, int threads, char *scratch, size_t scratch_bytes);

/* Writes the first `rows` elements of a column of R, still balanced. */
void qr_copy_r_column(const QrFactor *factor, int64_t column, char *to, int64_t rows);

/* Writes the columns of R from `first` to their place in `to`, by way of `strip`, which has their shape. */
void qr_store_r(const QrFactor *factor, QrColumns strip, int64_t first, QrWindow to);

/* Each of these takes at most a strip, and the `products` of a QrScratch. */

/* Fills `strip` with the columns of the complete Q from `first`, the start of a strip. */
void qr_form_q(const QrFactor *factor, const QrColumns *strip, int64_t first, char *products);

/* strip = Q strip, for one that is zero below the factor's triangle. */
void qr_multiply_q(const QrFactor *factor, const QrColumns *strip, char *products);

/* strip = Q^H strip */
void qr_multiply_q_adjoint(const QrFactor *factor, const QrColumns *strip, char *products);

/* to = Q^H from, for `count` columns and a square factor of at most QR_NARROWEST_PANEL rows. */
void qr_multiply_short_columns(const QrFactor *factor, QrWindow from, QrWindow to, int64_t count);

/* Threads go to whole matrices when that keeps them all busy, and otherwise to the tasks within each. */
typedef struct {
    int across, within;
} QrThreads;

QrThreads qr_spread_threads(const Plan *plan, int64_t tasks_within);
