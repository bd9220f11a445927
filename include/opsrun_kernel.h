/* The interface between opsrun and your own kernels, for `opsrun check|run|bench --kernel LIB.so`.
 *
 * Build a shared library that defines `opsrun_library`. It needs no other header, and links to nothing of opsrun's.
 * opsrun loads it in a child process, once for each case, and calls it from one thread. */
#ifndef OPSRUN_KERNEL_H
#define OPSRUN_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Changes whenever a layout below does. opsrun refuses a library built for a version that it cannot serve. Version 1
 * is served, but is given no case with a length that depends on the data, a narrow dtype or a blocked format. */
#define OPSRUN_KERNEL_VERSION 2

/* A bool is one byte, 0 or 1. The 16-bit floats are their bits, and a complex value is two floats or doubles. */
typedef enum {
    OPSRUN_BOOL = 1,
    OPSRUN_INT8,
    OPSRUN_UINT8,
    OPSRUN_INT16,
    OPSRUN_UINT16,
    OPSRUN_INT32,
    OPSRUN_UINT32,
    OPSRUN_INT64,
    OPSRUN_UINT64,
    OPSRUN_FLOAT16,
    OPSRUN_BFLOAT16,
    OPSRUN_FLOAT32,
    OPSRUN_FLOAT64,
    OPSRUN_COMPLEX64,
    OPSRUN_COMPLEX128,
    OPSRUN_FLOAT8_E4M3FN,
    OPSRUN_FLOAT8_E5M2,
    OPSRUN_FLOAT8_E8M0,
    OPSRUN_HIFLOAT8,
    OPSRUN_FLOAT4_E2M1, /* this and the next two: two in a byte over the flattened tensor, the first in the low bits */
    OPSRUN_FLOAT4_E1M2,
    OPSRUN_INT4,
    OPSRUN_UINT1,    /* eight in a byte, the first in the lowest bit */
    OPSRUN_COMPLEX32 /* two float16 */
} OpsrunDType;

/* The shape is logical. The data is dense and row-major, unless its OpsrunStorage has a blocked format. A view is
 * copied first. */
typedef struct {
    const char *name;
    OpsrunDType dtype;
    int rank;
    int64_t shape[8];
    int64_t count; /* of elements; may be 0 */
    void *data;    /* aligned to 64 bytes; NULL until `execute` */
} OpsrunTensor;

typedef enum {
    OPSRUN_ND,         /* row-major */
    OPSRUN_FRACTAL_NZ, /* [..., M, N] as [..., N1, M1, 16, C0] */
    OPSRUN_NC1HWC0,    /* NCHW as [N, C1, H, W, C0] */
    OPSRUN_NDC1HWC0,   /* NCDHW as [N, D, C1, H, W, C0] */
    OPSRUN_FRACTAL_Z   /* NCHW as [C1 * H * W, N1, 16, C0] */
} OpsrunFormat;

/* How a tensor's data lies: row-major in this shape. An input's padding is zero, and an output's is yours to write or
 * leave. */
typedef struct {
    OpsrunFormat format;
    int c0;                 /* 0 for OPSRUN_ND */
    const char *ori_format; /* the logical axes, such as "NHWC", if the case names them; else NULL */
    int rank;
    int64_t shape[8];
    int64_t count; /* of elements, with the padding */
    size_t bytes;
} OpsrunStorage;

typedef struct {
    const char *name;
    const char *text;  /* as a case would spell it, with commas between a list's items; NULL if it has no value */
    double real, imag; /* a number's value, or a bool as 0 or 1 */
} OpsrunAttr;

/* One case. opsrun owns all of it. */
typedef struct {
    const char *op, *arch;

    /* In the operator's order, without the optional ones that are absent. Do not write to an input. */
    const OpsrunTensor *inputs, *outputs;
    int input_count, output_count;

    const OpsrunAttr *attrs; /* all of the operator's, with defaults filled in */
    int attr_count;

    int threads;     /* how many you may use */
    void *workspace; /* aligned to 64 bytes, with no particular contents */

    /* One for each output; NULL until `execute`. Where an output's first extent depends on the data, as that of Unique
     * does, its shape is the largest that it can have. Write its rows from the start, and their number here. The rest
     * of its room may be left with any contents. For other outputs the number is ignored. */
    int64_t *lengths;

    /* One for each input and output. Decline a format that you do not handle. */
    const OpsrunStorage *input_storage, *output_storage;
} OpsrunCall;

/* One way to compute an operator. opsrun takes the first that applies, trying those for the exact rank first. */
typedef struct {
    const char *name;
    const char *op;
    uint32_t dtypes; /* of the first data input, as bits: 1u << OPSRUN_FLOAT32; 0 for any */
    int rank;        /* of the first output; 0 for any */

    /* Optional: why it cannot compute this case, or NULL if it can. */
    const char *(*declines)(const OpsrunCall *call);

    /* Optional. */
    size_t (*workspace_bytes)(const OpsrunCall *call);

    /* Writes every element of every output, whatever it held, and returns NULL or why it failed. It is called several
     * times, and the data at the inputs' addresses may change between calls. */
    const char *(*execute)(const OpsrunCall *call);
} OpsrunSolution;

typedef struct {
    int version; /* OPSRUN_KERNEL_VERSION */
    int solution_count;
    const OpsrunSolution *solutions;
} OpsrunLibrary;

__attribute__((visibility("default"))) extern const OpsrunLibrary opsrun_library;

#ifdef __cplusplus
}
#endif

#endif
