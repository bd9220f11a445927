/* Householder QR of one matrix in each SIMD lane, with no branch on the data. */
/* Built for: float32 float64 complex64 complex128 */
#include "ops/native/qr/kernels.h"
#include "ops/native/qr/vector.h"

enum { REAL = 0, IMAGINARY = PARTS - 1, WIDEST_STEP = 8 / PARTS };

/* The same element of every matrix. */
typedef struct {
    Vector part[PARTS];
} Number;

static ALWAYS_INLINE Number from_real(Vector value) {
    return (Number){{value}};
}

static ALWAYS_INLINE Number scaled(Number a, Vector factor) {
    for (int p = 0; p < PARTS; p++)
        a.part[p] *= factor;
    return a;
}

static ALWAYS_INLINE Number conjugate(Number a) {
    if (PARTS == 2)
        a.part[IMAGINARY] = -a.part[IMAGINARY];
    return a;
}

static ALWAYS_INLINE Number masked(Number a, Mask keep) {
    for (int p = 0; p < PARTS; p++)
        a.part[p] = (Vector)((Mask)a.part[p] & keep);
    return a;
}

/* sum + a * b */
static ALWAYS_INLINE Number add_product(Number sum, Number a, Number b) {
    for (int p = 0; p < PARTS; p++)
        sum.part[p] = multiply_add(a.part[REAL], b.part[p], sum.part[p]);
    if (PARTS == 2) {
        sum.part[REAL] = multiply_add(-a.part[IMAGINARY], b.part[IMAGINARY], sum.part[REAL]);
        sum.part[IMAGINARY] = multiply_add(a.part[IMAGINARY], b.part[REAL], sum.part[IMAGINARY]);
    }
    return sum;
}

static ALWAYS_INLINE Number product(Number a, Number b) {
    return add_product(from_real(splat(0)), a, b);
}

static ALWAYS_INLINE Vector add_square(Vector sum, Number a) {
    for (int p = 0; p < PARTS; p++)
        sum = multiply_add(a.part[p], a.part[p], sum);
    return sum;
}

static ALWAYS_INLINE Number reciprocal(Number a) {
    return PARTS == 1 ? from_real(1 / a.part[REAL]) : scaled(conjugate(a), 1 / add_square(splat(0), a));
}

static ALWAYS_INLINE Vector square_root(Vector value) {
    component lanes[LANES] __attribute__((aligned(VECTOR_BYTES)));
    *(Vector *)lanes = value;
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = _Generic(lanes[0], float : sqrtf, double : sqrt)(lanes[lane]);
    return *(Vector *)lanes;
}

static ALWAYS_INLINE Vector largest_entry(const Number *column, int64_t stride, int64_t rows) {
    Vector largest = {0};
    for (int64_t i = 0; i < rows; i++)
        for (int p = 0; p < PARTS; p++)
            largest = larger_magnitude(largest, column[i * stride].part[p]);
    return largest;
}

/* Replaces the column's head by R's diagonal element and its tail by the reflector's, and returns minus tau. As in
 * LAPACK, a real head over a zero tail is not reflected. */
static Number make_reflector(Number *column, int64_t stride, int64_t rows) {
    Vector scale = normalising_scale(largest_entry(column, stride, rows));
    Number head = scaled(column[0], scale);
    Vector squares = add_square(splat(0), head);
    Mask bits = PARTS == 2 ? (Mask)column[0].part[IMAGINARY] : (Mask){0};
    for (int64_t i = 1; i < rows; i++) {
        squares = add_square(squares, scaled(column[i * stride], scale));
        bits |= (Mask)column[i * stride].part[REAL] | (Mask)column[i * stride].part[IMAGINARY];
    }
    Mask reflects = (Mask)((Vector)bits != 0);
    Vector diagonal = (Vector)((Mask)square_root(squares) | (~(Mask)head.part[REAL] & sign_bits()));
    head.part[REAL] -= diagonal;
    Number inverse = masked(reciprocal(head), reflects);
    for (int64_t i = 1; i < rows; i++)
        column[i * stride] = product(scaled(column[i * stride], scale), inverse);
    column[0] = from_real(choose(reflects, diagonal / scale, column[0].part[REAL]));
    for (int p = 0; p < PARTS; p++)
        head.part[p] /= diagonal;
    return masked(head, reflects);
}

/* I + factor v v^H, where v[0] is taken as 1. */
typedef struct {
    const Number *v;
    int64_t stride, rows;
    Number factor;
} Reflector;

static ALWAYS_INLINE void reflect_step(const Reflector *reflector, Number *restrict c, int64_t stride, int width) {
    const Number *v = reflector->v;
    int64_t v_stride = reflector->stride, rows = reflector->rows;
    Number sums[WIDEST_STEP];
    for (int j = 0; j < width; j++)
        sums[j] = c[j];
    for (int64_t i = 1; i < rows; i++)
        for (int j = 0; j < width; j++)
            sums[j] = add_product(sums[j], conjugate(v[i * v_stride]), c[i * stride + j]);
    for (int j = 0; j < width; j++) {
        sums[j] = product(sums[j], reflector->factor);
        for (int p = 0; p < PARTS; p++)
            c[j].part[p] += sums[j].part[p];
    }
    for (int64_t i = 1; i < rows; i++) {
        Number entry = v[i * v_stride];
        for (int j = 0; j < width; j++)
            c[i * stride + j] = add_product(c[i * stride + j], entry, sums[j]);
    }
}

static void reflect(const Reflector *reflector, Number *c, int64_t stride, int64_t columns) {
    for (; columns >= WIDEST_STEP; columns -= WIDEST_STEP, c += WIDEST_STEP)
        reflect_step(reflector, c, stride, WIDEST_STEP);
    if (columns & 4)
        reflect_step(reflector, c, stride, 4);
    if (columns & 2)
        reflect_step(reflector, c + (columns & 4), stride, 2);
    if (columns & 1)
        reflect_step(reflector, c + (columns & 6), stride, 1);
}

/* Backwards, so that each reflector meets only the corner that later ones have filled. */
static void form_q(const QrLaneGroup *group, const QrShape *shape) {
    const Number *a = group->a, *minus_taus = group->taus;
    Number *q = group->q;
    int64_t m = shape->m, columns = shape->q_columns, stride = group->q_stride;
    for (int64_t j = columns - 1; j >= 0; j--) {
        Number *corner = q + j * stride + j;
        for (int64_t right = 1; right < columns - j; right++)
            corner[right] = from_real(splat(0));
        if (j < shape->k) {
            Reflector reflector = {a + j * group->a_stride + j, group->a_stride, m - j, minus_taus[j]};
            reflect(&reflector, corner + 1, stride, columns - j - 1);
            corner[0] = reflector.factor;
            corner[0].part[REAL] += 1;
            for (int64_t i = 1; i < m - j; i++)
                corner[i * stride] = product(reflector.v[i * reflector.stride], reflector.factor);
        } else {
            for (int64_t i = 0; i < m - j; i++)
                corner[i * stride] = from_real(splat(i == 0 ? 1 : 0));
        }
    }
}

static void factor(const QrLaneGroup *group, const QrShape *shape) {
    Number *a = group->a, *minus_taus = group->taus;
    Vector *unscale = group->scales;
    int64_t m = shape->m, n = shape->n, stride = group->a_stride;
    for (int64_t j = 0; j < n; j++) {
        Vector scale = balancing_scale(largest_entry(a + j, stride, m));
        for (int64_t i = 0; i < m; i++)
            a[i * stride + j] = scaled(a[i * stride + j], scale);
        unscale[j] = 1 / scale;
    }
    for (int64_t j = 0; j < shape->k; j++) {
        Number *corner = a + j * stride + j;
        minus_taus[j] = make_reflector(corner, stride, m - j);
        reflect(&(Reflector){corner, stride, m - j, conjugate(minus_taus[j])}, corner + 1, stride, n - j - 1);
    }
    form_q(group, shape);
    for (int64_t i = 0; i < shape->r_rows; i++)
        for (int64_t j = 0; j < n; j++)
            a[i * stride + j] = masked(scaled(a[i * stride + j], unscale[j]), (Mask){0} - (j >= i));
}

static const QrLaneKernels kernels = {LANES, factor};
EXPORT_KERNELS(QrLaneKernels, kernels);
