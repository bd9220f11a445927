/* Judges a QR by what defines one, since right answers differ in their signs and, without full rank, in more.
 * Each column is measured against its own norm, so neither the matrix's scale nor a larger column hides an error. */
#include "ops/native/qr/qr.h"
#include "platform/parallel.h"

#include <math.h>

typedef enum {
    FAULT_NONE,
    FAULT_LOST_NAN,
    FAULT_SPOILT,
    FAULT_TRIANGLE,
    FAULT_ORTHOGONALITY,
    FAULT_RESIDUAL,
    FAULT_GRAM,
    FAULT_SPAN
} FaultKind;

typedef struct {
    FaultKind kind;
    int64_t matrix, column;
    double error, bound;
} Fault;

/* Column-major doubles: each column's real parts, then its imaginary parts if the judge has two parts. */
typedef struct {
    double *data;
    int64_t rows;
} Columns;

typedef struct {
    QrShape shape;
    const Tensor *x, *reference_q, *reference_r;
    const Tensor *q, *r; /* one of them may be NULL */
    int parts;
    double q_bound, bound;         /* relative errors allowed in Q alone, and in a column of the product */
    long double r_step, r_highest; /* the limits of R's range */
    int threads_within;
    double *memory; /* `doubles` for each matrix in hand */
    size_t doubles;
    Fault *faults; /* the first that each worker met */
    Comparison *counts;
} Judge;

/* One matrix. Columns of a and r are divided by the norm of a's. */
typedef struct {
    const Judge *judge;
    int64_t index;
    int worker;
    Columns a, q, r;
    double *bounds; /* for each column; infinite where R overflows */
} Matrix;

static double *column_of(const Matrix *matrix, Columns columns, int64_t j) {
    return columns.data + j * columns.rows * matrix->judge->parts;
}

static bool precedes(Fault a, Fault b) {
    if (a.matrix != b.matrix)
        return a.matrix < b.matrix;
    return a.kind != b.kind ? a.kind < b.kind : a.column < b.column;
}

static void keep_first(Fault *first, Fault fault) {
    if (fault.kind != FAULT_NONE && (first->kind == FAULT_NONE || precedes(fault, *first)))
        *first = fault;
}

/* One of the two worker numbers is always 0, as threads go either across matrices or within them. */
static void require(const Matrix *matrix, int worker, FaultKind kind, int64_t column, double error, double bound) {
    if (!(error <= bound))
        keep_first(&matrix->judge->faults[matrix->worker + worker], (Fault){kind, matrix->index, column, error, bound});
}

static double real_dot(const double *a, const double *b, int64_t count) {
    enum { RUN = 256 };
    long double total = 0;
    for (int64_t start = 0; start < count; start += RUN) {
        int64_t end = MIN(start + RUN, count);
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int64_t i = start; i < end; i++)
            sum += a[i] * b[i];
        total += sum;
    }
    return (double)total;
}

/* (column i of left)^H (column j of right) */
static double complex dot(const Matrix *matrix, Columns left, int64_t i, Columns right, int64_t j) {
    const double *a = column_of(matrix, left, i), *b = column_of(matrix, right, j);
    int64_t rows = left.rows, parts = matrix->judge->parts;
    double imaginary = parts == 2 ? real_dot(a, b + rows, rows) - real_dot(a + rows, b, rows) : 0;
    return __builtin_complex(real_dot(a, b, rows * parts), imaginary);
}

static void subtract_multiple(double *restrict from, const double *restrict values, double factor, int64_t count) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        from[i] -= factor * values[i];
}

static Scalar element(const Matrix *matrix, const Tensor *tensor, int64_t row, int64_t column) {
    const int64_t *extents = &tensor->shape[tensor->rank - 2];
    return dtype_load(tensor->dtype, tensor->data, (matrix->index * extents[0] + row) * extents[1] + column);
}

static bool is_finite(Scalar value) {
    return isfinite(creall(value)) && isfinite(cimagl(value));
}

static bool all_finite(const Matrix *matrix, const Tensor *tensor) {
    const int64_t *extents = &tensor->shape[tensor->rank - 2];
    for (int64_t i = 0; i < extents[0] * extents[1]; i++)
        if (!is_finite(element(matrix, tensor, 0, i)))
            return false;
    return true;
}

/* For a column of q or r that has no residual, since an infinity or a NaN is near. How far that spreads depends on the
 * method. A finite element is right if it has the size of the reference's, and wrong if it exceeds `limit`. */
static void judge_spoilt_column(const Matrix *matrix, int worker, int output, int64_t j, long double limit) {
    const Judge *judge = matrix->judge;
    bool is_r = output == QR_OUTPUT_R;
    const Tensor *got = is_r ? judge->r : judge->q, *want = is_r ? judge->reference_r : judge->reference_q;
    int64_t excused = 0, unjudged = 0;
    for (int64_t i = 0; i < got->shape[got->rank - 2]; i++) {
        Scalar value = element(matrix, got, i, j), wanted = element(matrix, want, i, j);
        if (!is_finite(value)) {
            excused += is_finite(wanted);
            continue;
        }
        require(matrix, worker, FAULT_TRIANGLE, j, is_r && i > j && value != 0, 0);
        require(matrix, worker, FAULT_SPOILT, j, cabsl(value) > limit * (1 + judge->bound) + judge->r_step, 0);
        long double scale = isfinite(limit) ? limit : cabsl(wanted);
        unjudged +=
            !(fabsl(cabsl(value) - cabsl(wanted)) <= judge->bound * scale + judge->r_step) || !is_finite(wanted);
    }
    __atomic_fetch_add(&judge->counts[output].excused, excused, __ATOMIC_RELAXED);
    __atomic_fetch_add(&judge->counts[output].unjudged, unjudged, __ATOMIC_RELAXED);
}

static long double squared_norm(const Matrix *matrix, int64_t j) {
    long double squares = 0;
    for (int64_t i = 0; i < matrix->judge->shape.m; i++) {
        Scalar value = element(matrix, matrix->judge->x, i, j);
        squares += creall(value) * creall(value) + cimagl(value) * cimagl(value);
    }
    return squares;
}

static void read_column(const Matrix *matrix, const Tensor *tensor, Columns columns, int64_t j, long double scale) {
    double *column = column_of(matrix, columns, j);
    for (int64_t i = 0; i < columns.rows; i++) {
        Scalar value = element(matrix, tensor, i, j);
        column[i] = (double)(creall(value) * scale);
        if (matrix->judge->parts == 2)
            column[columns.rows + i] = (double)(cimagl(value) * scale);
    }
}

static void read_q(const void *context, int64_t j, int worker) {
    (void)worker;
    const Matrix *matrix = context;
    read_column(matrix, matrix->judge->q, matrix->q, j, 1);
}

static void read_a_and_r(const void *context, int64_t j, int worker) {
    const Matrix *matrix = context;
    const Judge *judge = matrix->judge;
    long double squares = squared_norm(matrix, j), norm = squares > 0 ? sqrtl(squares) : judge->r_step;
    read_column(matrix, judge->x, matrix->a, j, 1 / norm);
    matrix->bounds[j] = judge->bound;
    if (!judge->r)
        return;
    read_column(matrix, judge->r, matrix->r, j, 1 / norm);
    for (int64_t i = j + 1; i < judge->shape.r_rows; i++)
        require(matrix, worker, FAULT_TRIANGLE, j, element(matrix, judge->r, i, j) != 0, 0);

    bool overflows =
        norm * (1 + judge->bound) > judge->r_highest && isinf(creal(dot(matrix, matrix->r, j, matrix->r, j)));
    long double underflow = sqrtl((long double)matrix->r.rows * judge->parts) * judge->r_step / norm;
    matrix->bounds[j] = overflows ? INFINITY : judge->bound + (double)MIN(underflow, 4);
    if (overflows)
        judge_spoilt_column(matrix, worker, QR_OUTPUT_R, j, norm);
}

static void check_orthogonality(const void *context, int64_t j, int worker) {
    const Matrix *matrix = context;
    for (int64_t i = 0; i <= j; i++)
        require(matrix, worker, FAULT_ORTHOGONALITY, j, cabs(dot(matrix, matrix->q, i, matrix->q, j) - (i == j)),
                matrix->judge->q_bound);
}

/* Stands in for a missing R with the upper triangle of Q^H A. Whatever lies under it stays in the residual. */
static void project_column(const void *context, int64_t j, int worker) {
    (void)worker;
    const Matrix *matrix = context;
    double *r = column_of(matrix, matrix->r, j);
    for (int64_t i = 0; i < MIN(j + 1, matrix->r.rows); i++) {
        double complex value = dot(matrix, matrix->q, i, matrix->a, j);
        r[i] = creal(value);
        if (matrix->judge->parts == 2)
            r[matrix->r.rows + i] = cimag(value);
    }
}

/* Leaves the residual in place of a's column. */
static void check_residual(const void *context, int64_t j, int worker) {
    const Matrix *matrix = context;
    int64_t m = matrix->a.rows, k = matrix->r.rows, parts = matrix->judge->parts;
    double *residual = column_of(matrix, matrix->a, j);
    const double *r = column_of(matrix, matrix->r, j);
    if (isinf(matrix->bounds[j]))
        return;
    for (int64_t l = 0; l < MIN(j + 1, k); l++) {
        const double *q = column_of(matrix, matrix->q, l);
        subtract_multiple(residual, q, r[l], m * parts);
        if (parts == 2) {
            subtract_multiple(residual, q + m, -r[k + l], m);
            subtract_multiple(residual + m, q, r[k + l], m);
        }
    }
    require(matrix, worker, matrix->judge->r ? FAULT_RESIDUAL : FAULT_SPAN, j,
            sqrt(real_dot(residual, residual, m * parts)), matrix->bounds[j]);
}

/* A column of a wide matrix meets the first k, its neighbour and itself: all pairs would take quadratic time. */
static void check_gram(const void *context, int64_t j, int worker) {
    const Matrix *matrix = context;
    for (int64_t i = 0; i <= j; i = i + 1 < matrix->r.rows ? i + 1 : MAX(i + 1, j - 1)) {
        double first = matrix->bounds[i], second = matrix->bounds[j];
        if (!isinf(first + second))
            require(matrix, worker, FAULT_GRAM, j,
                    cabs(dot(matrix, matrix->r, i, matrix->r, j) - dot(matrix, matrix->a, i, matrix->a, j)),
                    first + second + first * second);
    }
}

/* For a matrix that is not finite. Q alone may be finite, since it does not depend on every column. */
static bool hides_nan(const Matrix *matrix) {
    const Judge *judge = matrix->judge;
    if (judge->q && !all_finite(matrix, judge->q))
        return false;
    return judge->r ? all_finite(matrix, judge->r) : !all_finite(matrix, judge->reference_q);
}

static void judge_matrix(const void *context, int64_t index, int worker) {
    const Judge *judge = context;
    const QrShape *shape = &judge->shape;
    Matrix matrix = {judge, index, worker, .a = {judge->memory + (size_t)worker * judge->doubles, shape->m}};
    matrix.q = (Columns){column_of(&matrix, matrix.a, shape->n), shape->m};
    matrix.r = (Columns){column_of(&matrix, matrix.q, shape->q_columns), shape->k};
    matrix.bounds = column_of(&matrix, matrix.r, shape->n);
    if (!all_finite(&matrix, judge->x)) {
        require(&matrix, 0, FAULT_LOST_NAN, 0, hides_nan(&matrix), 0);
        for (int64_t j = 0; j < shape->q_columns; j++)
            judge_spoilt_column(&matrix, 0, QR_OUTPUT_Q, j, 1);
        for (int64_t j = 0; judge->r && j < shape->n; j++)
            judge_spoilt_column(&matrix, 0, QR_OUTPUT_R, j, sqrtl(squared_norm(&matrix, j)));
        return;
    }
    int threads = judge->threads_within;
    parallel_for(threads, shape->n, read_a_and_r, &matrix);
    parallel_for(threads, shape->q_columns, read_q, &matrix);
    parallel_for(threads, shape->q_columns, check_orthogonality, &matrix);
    if (!judge->r)
        parallel_for(threads, shape->n, project_column, &matrix);
    parallel_for(threads, shape->n, judge->q ? check_residual : check_gram, &matrix);
}

static double epsilon(DType dtype) {
    return ldexp(1, 1 - dtype_traits(dtype)->digits);
}

/* What a factor may have been rounded to: its own dtype, the output's or the arithmetic's, whichever is coarsest. */
typedef struct {
    double epsilon;
    long double step, highest;
} Rounding;

static Rounding rounding_of(const Tensor *got, const Tensor *output, DType arithmetic) {
    const DType dtypes[] = {got ? got->dtype : arithmetic, output->dtype, arithmetic};
    Rounding rounding = {0, 0, INFINITY};
    for (size_t i = 0; i < G_N_ELEMENTS(dtypes); i++) {
        rounding.epsilon = fmax(rounding.epsilon, epsilon(dtypes[i]));
        rounding.step = fmaxl(rounding.step, dtype_smallest_step(dtypes[i]));
        rounding.highest = fminl(rounding.highest, dtype_traits(dtypes[i])->highest);
    }
    return rounding;
}

/* The arithmetic's share leaves room for constant matrices, whose rounding errors all lean one way, but stays under
 * that of one rounding to float16. Rounding an output adds a share that does not grow. */
static void set_bounds(Judge *judge, const Tensor *outputs) {
    const QrShape *shape = &judge->shape;
    Rounding q = rounding_of(judge->q, &outputs[QR_OUTPUT_Q], shape->dtype);
    Rounding r = rounding_of(judge->r, &outputs[QR_OUTPUT_R], shape->dtype);
    double root_m = sqrt((double)shape->m), growth = 16 * (2 + root_m + sqrt((double)shape->k));
    judge->q_bound = MIN(growth * epsilon(shape->dtype), epsilon(DTYPE_FLOAT16) / 8);
    if (judge->q)
        judge->q_bound += 2 * (q.epsilon + root_m * (double)q.step);
    judge->bound = judge->q_bound + 2 * (judge->r ? r.epsilon : q.epsilon);
    judge->r_step = r.step;
    judge->r_highest = r.highest;
}

static bool report(Fault fault, GError **error) {
    static const char *const measures[] = {
        [FAULT_ORTHOGONALITY] = "q is not orthonormal: q^H q - I has an element of",
        [FAULT_RESIDUAL] = "q r is not x: the relative residual is",
        [FAULT_GRAM] = "r^H r is not x^H x: the relative error is",
        [FAULT_SPAN] = "q^H x is not a triangular r with q r = x: the relative residual is",
    };
    long long matrix = fault.matrix, column = fault.column;
    if (fault.kind == FAULT_NONE)
        return true;
    if (fault.kind == FAULT_LOST_NAN)
        return fail(error, STATUS_FAILED,
                    "matrix %lld of x holds a NaN or an infinity but its factors are finite; they should show it",
                    matrix);
    if (fault.kind == FAULT_SPOILT)
        return fail(error, STATUS_FAILED,
                    "an element in column %lld of matrix %lld of a factor is larger than that column can hold", column,
                    matrix);
    if (fault.kind == FAULT_TRIANGLE)
        return fail(error, STATUS_FAILED,
                    "r is not triangular in column %lld of matrix %lld; it should be exactly 0 under the diagonal",
                    column, matrix);
    return fail(error, STATUS_FAILED, "%s %.3g in column %lld of matrix %lld; rounding explains at most %.3g",
                measures[fault.kind], fault.error, column, matrix, fault.bound);
}

static const Tensor *if_given(const Tensor *factor) {
    return factor->data && tensor_count(factor) > 0 ? factor : NULL;
}

static bool is_complex(const Tensor *tensor) {
    return tensor && dtype_in(tensor->dtype, DTYPES_COMPLEX);
}

bool qr_judge(const Plan *reference, const Tensor *got, Comparison *counts, GError **error) {
    Judge judge = {.shape = qr_shape(reference),
                   .x = &reference->inputs[0],
                   .reference_q = &reference->outputs[QR_OUTPUT_Q],
                   .reference_r = &reference->outputs[QR_OUTPUT_R],
                   .counts = counts,
                   .q = if_given(&got[QR_OUTPUT_Q]),
                   .r = if_given(&got[QR_OUTPUT_R])};
    const QrShape *shape = &judge.shape;
    if (!judge.q && !judge.r)
        return true;
    if (!judge.q)
        judge.shape.q_columns = 0;
    judge.parts = is_complex(judge.x) || is_complex(judge.q) || is_complex(judge.r) ? 2 : 1;
    set_bounds(&judge, reference->outputs);

    int threads = qr_threads(reference, plan_flops(reference), INT64_MAX),
        across = shape->count >= threads ? threads : 1;
    judge.threads_within = threads / across;
    judge.doubles = (size_t)((shape->m * (shape->n + shape->q_columns) + shape->k * shape->n) * judge.parts + shape->n);
    g_autofree double *memory = judge.memory = g_try_malloc_n(judge.doubles, sizeof(double) * (size_t)across);
    if (!memory)
        return fail(error, STATUS_UNSUPPORTED, "there is not enough memory to judge this QR; use a smaller matrix");
    g_autofree Fault *faults = judge.faults = g_new0(Fault, threads);
    parallel_for(across, shape->count, judge_matrix, &judge);
    for (int worker = 1; worker < threads; worker++)
        keep_first(&faults[0], faults[worker]);
    return report(faults[0], error);
}
