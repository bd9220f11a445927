/* Tensors on disk: .npy, or a raw little-endian row-major .bin. */
#pragma once

#include "io/atomic_file.h"
#include "io/npy.h"

typedef struct {
    const char *path; /* borrowed */
    NpyHeader header; /* a .bin gets the one it would have had */

    /* Set for a result that will be judged. Otherwise any byte but 0 is read as 1, as kernels count on. */
    bool keeps_bool_bytes;
} TensorFile;

/* What the caller knows of a file. A .npy must agree with it; a .bin needs all of it. */
typedef struct {
    DType dtype;          /* or DTYPE_NONE */
    const int64_t *shape; /* or NULL */
    int rank;
} TensorClaim;

bool tensor_file_is_raw(const char *path);

/* Reads the header, and checks it against the claim and the file's size. */
bool tensor_file_describe(TensorFile *file, const char *path, const TensorClaim *claim, GError **error);

/* Reads `count` elements from the `first`, in the order they are stored, into this machine's byte order. */
bool tensor_file_read(const TensorFile *file, int64_t first, int64_t count, void *data, int threads, GError **error);

/* The same on one thread, but in row-major order whatever the file's. */
bool tensor_file_read_row_major(const TensorFile *file, int64_t first, int64_t count, void *data, GError **error);

/* Whether a .bin has exactly the bytes of a row-major tensor. */
bool raw_file_holds(const char *path, const Tensor *tensor, int threads);

/* Writes a row-major tensor in the format that the path's ending names. The caller commits the file. */
AtomicFile *tensor_file_write(const char *path, const Tensor *tensor, GError **error);
