#include "kernels/product/blas.h"

#include "platform/host.h"

#include <assert.h>
#include <dlfcn.h>
#include <semaphore.h>

static const char library_name[] = "libopenblas.so.0";
static const char threads_variable[] = "OPENBLAS_NUM_THREADS";

/* The values of the CBLAS interface. Conjugation without transposition is OpenBLAS's own addition. */
enum { ROW_MAJOR = 101, COLUMN_MAJOR = 102, PLAIN = 111, TRANSPOSED = 112, ADJOINT = 113, CONJUGATED = 114 };

/* Upper bounds on the address space that OpenBLAS takes: for its code, and for each call in progress. */
enum { LIBRARY_BYTES = 48 << 20, BUFFER_BYTES = 129 << 20 };

typedef union {
    void *address;
    const char *(*text)(void);
    void (*set_count)(int);
    void *(*take_buffer)(int);
    void (*return_buffer)(void *);
    void (*gemm_float)(int, int, int, int, int, int, float, const void *, int, const void *, int, float, void *, int);
    void (*gemm_double)(int, int, int, int, int, int, double, const void *, int, const void *, int, double, void *,
                        int);
    void (*gemm_complex)(int, int, int, int, int, int, const void *, const void *, int, const void *, int, const void *,
                         void *, int);
    void (*gemv_float)(int, int, int, int, float, const void *, int, const void *, int, float, void *, int);
    void (*gemv_double)(int, int, int, int, double, const void *, int, const void *, int, double, void *, int);
    void (*gemv_complex)(int, int, int, int, const void *, const void *, int, const void *, int, const void *, void *,
                         int);
} Symbol;

struct Blas {
    DType dtype;
    const char *gemm_name, *gemv_name;
    Symbol gemm, gemv;
};

static Blas routines[] = {
    {.dtype = DTYPE_FLOAT32, .gemm_name = "cblas_sgemm", .gemv_name = "cblas_sgemv"},
    {.dtype = DTYPE_FLOAT64, .gemm_name = "cblas_dgemm", .gemv_name = "cblas_dgemv"},
    {.dtype = DTYPE_COMPLEX64, .gemm_name = "cblas_cgemm", .gemv_name = "cblas_cgemv"},
    {.dtype = DTYPE_COMPLEX128, .gemm_name = "cblas_zgemm", .gemv_name = "cblas_zgemv"},
};
static char *description;
static sem_t idle_buffers;

/* OpenBLAS reads the variable as it loads; without it, it starts workers that spin against OpenMP's. */
static void *open_without_workers(void) {
    g_autofree char *users_value = g_strdup(g_getenv(threads_variable));
    g_setenv(threads_variable, "1", TRUE);
    void *library = dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
    if (users_value)
        g_setenv(threads_variable, users_value, TRUE);
    else
        g_unsetenv(threads_variable);
    return library;
}

static bool find(void *library, const char *name, Symbol *symbol) {
    symbol->address = dlsym(library, name);
    return symbol->address != NULL;
}

static bool check_room(size_t bytes, GError **error) {
    return host_can_map(bytes) ||
           fail(error, STATUS_UNSUPPORTED,
                "this case needs OpenBLAS, which takes %d MiB of address space, and less is left; raise ulimit -v or "
                "use --solution reference",
                (LIBRARY_BYTES + BUFFER_BYTES) >> 20);
}

/* OpenBLAS maps a buffer when a call finds none idle, and if that fails it tries for ever. So it is made to map them
 * all now, one for each CPU while that leaves most of the room to tensors, and calls wait for an idle one. */
static bool map_buffers(Symbol take, Symbol give_back, GError **error) {
    if (!check_room(BUFFER_BYTES, error))
        return false;
    void *buffers[BLAS_MAX_CALLERS];
    int count = 0, cpus = host_cpu_count();
    do
        buffers[count++] = take.take_buffer(0);
    while (count < MIN(cpus, BLAS_MAX_CALLERS) && host_can_map(4 * (size_t)count * BUFFER_BYTES));
    for (int i = 0; i < count; i++)
        give_back.return_buffer(buffers[i]);
    sem_init(&idle_buffers, 0, (unsigned)count);
    return true;
}

static void await_buffer(void) {
    while (sem_wait(&idle_buffers) != 0)
        continue; /* A signal cut the wait short. */
}

static bool load(GError **error) {
    /* Some builds map a buffer as they load. */
    if (!check_room(LIBRARY_BYTES + BUFFER_BYTES, error))
        return false;
    void *library = open_without_workers();
    Symbol config, core, set_threads, take, give_back;
    bool found = library && find(library, "openblas_get_config", &config) &&
                 find(library, "openblas_get_corename", &core) &&
                 find(library, "openblas_set_num_threads", &set_threads) && find(library, "blas_memory_alloc", &take) &&
                 find(library, "blas_memory_free", &give_back);
    for (size_t i = 0; found && i < G_N_ELEMENTS(routines); i++)
        found = find(library, routines[i].gemm_name, &routines[i].gemm) &&
                find(library, routines[i].gemv_name, &routines[i].gemv);
    if (!found)
        return fail(error, STATUS_UNSUPPORTED,
                    "this case needs OpenBLAS, which did not load (%s); install it (libopenblas0-pthread on Debian "
                    "and Ubuntu) or use --solution reference",
                    dlerror());
    set_threads.set_count(1); /* its OpenMP build ignores the variable */
    if (!map_buffers(take, give_back, error))
        return false;
    description = g_strdup_printf("%s, core %s", config.text(), core.text());
    return true;
}

const Blas *blas_open(DType dtype, int64_t largest, GError **error) {
    if (!blas_fits(largest)) {
        error_set(error, STATUS_UNSUPPORTED, (Place){0},
                  "a matrix extent of %" G_GINT64_FORMAT " is too large for OpenBLAS; the most is %d", largest,
                  INT32_MAX);
        return NULL;
    }
    if (!description && !load(error))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(routines); i++)
        if (routines[i].dtype == dtype)
            return &routines[i];
    g_assert_not_reached();
}

static int narrow(int64_t extent) {
    assert(blas_fits(extent));
    return (int)extent;
}

/* How an operand reads in the order in which the result is stored. */
static int form_of(BlasMatrix operand, BlasMatrix result) {
    if (operand.transposed != result.transposed)
        return operand.conjugated ? ADJOINT : TRANSPOSED;
    return operand.conjugated ? CONJUGATED : PLAIN;
}

void blas_gemm(const Blas *blas, int64_t m, int64_t n, int64_t k, double complex alpha, BlasMatrix a, BlasMatrix b,
               double complex beta, BlasMatrix c) {
    if (m == 0 || n == 0)
        return;
    int order = c.transposed ? COLUMN_MAJOR : ROW_MAJOR, form_a = form_of(a, c), form_b = form_of(b, c);
    int rows = narrow(m), columns = narrow(n), depth = narrow(k);
    /* OpenBLAS complains on standard output about a stride of 0, even that of an empty operand. */
    int lda = narrow(MAX(a.stride, 1)), ldb = narrow(MAX(b.stride, 1)), ldc = narrow(c.stride);
    await_buffer();
    if (blas->dtype == DTYPE_FLOAT32) {
        blas->gemm.gemm_float(order, form_a, form_b, rows, columns, depth, (float)creal(alpha), a.data, lda, b.data,
                              ldb, (float)creal(beta), c.data, ldc);
    } else if (blas->dtype == DTYPE_FLOAT64) {
        blas->gemm.gemm_double(order, form_a, form_b, rows, columns, depth, creal(alpha), a.data, lda, b.data, ldb,
                               creal(beta), c.data, ldc);
    } else {
        float complex narrow_alpha = (float complex)alpha, narrow_beta = (float complex)beta;
        bool wide = blas->dtype == DTYPE_COMPLEX128;
        blas->gemm.gemm_complex(order, form_a, form_b, rows, columns, depth, wide ? (void *)&alpha : &narrow_alpha,
                                a.data, lda, b.data, ldb, wide ? (void *)&beta : &narrow_beta, c.data, ldc);
    }
    sem_post(&idle_buffers);
}

void blas_gemv(const Blas *blas, int64_t m, int64_t k, double alpha, BlasMatrix a, BlasMatrix x, double beta,
               BlasMatrix y) {
    int order = a.transposed ? COLUMN_MAJOR : ROW_MAJOR, rows = narrow(m), depth = narrow(k), lda = narrow(a.stride);
    int x_step = x.transposed ? 1 : narrow(x.stride), y_step = y.transposed ? 1 : narrow(y.stride);
    await_buffer();
    if (blas->dtype == DTYPE_FLOAT32) {
        blas->gemv.gemv_float(order, PLAIN, rows, depth, (float)alpha, a.data, lda, x.data, x_step, (float)beta, y.data,
                              y_step);
    } else if (blas->dtype == DTYPE_FLOAT64) {
        blas->gemv.gemv_double(order, PLAIN, rows, depth, alpha, a.data, lda, x.data, x_step, beta, y.data, y_step);
    } else {
        float complex narrow_scalars[] = {(float)alpha, (float)beta};
        double complex scalars[] = {alpha, beta};
        bool wide = blas->dtype == DTYPE_COMPLEX128;
        blas->gemv.gemv_complex(order, PLAIN, rows, depth, wide ? (void *)scalars : narrow_scalars, a.data, lda, x.data,
                                x_step, wide ? (void *)&scalars[1] : &narrow_scalars[1], y.data, y_step);
    }
    sem_post(&idle_buffers);
}

const char *blas_description(void) {
    return description;
}
