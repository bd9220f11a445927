/* Ascend's blocked layouts. Tensors are logical everywhere but in a raw file or the buffer of a user's kernel. */
#pragma once

#include "core/tensor.h"

typedef enum {
    LAYOUT_PLAIN,
    LAYOUT_FRACTAL_NZ,
    LAYOUT_NC1HWC0,
    LAYOUT_NDC1HWC0,
    LAYOUT_FRACTAL_Z,
    LAYOUT_COUNT
} LayoutKind;

/* All zeros is row-major. */
typedef struct {
    LayoutKind kind;
    int c0;           /* 0 for the dtype's usual one */
    const char *axes; /* the logical axes' letters, such as "NHWC" or "HWCN"; NULL for channels first */
} Layout;

/* Where each logical element is stored, counting elements. Along `split`, index i lies at
 * i / block * strides[split] + i % block; along any other axis, at i * strides[axis]. */
typedef struct {
    int64_t strides[MAX_RANK];
    int split;
    int64_t block; /* 1 if no axis is split */
} Arrangement;

/* Reads a format's name, in any letter case. A plain label such as ND or NCHW gives LAYOUT_PLAIN, and FRACTAL_NZ_C0_8
 * sets c0. Another blocked layout is unsupported. */
bool layout_from_name(const char *name, Place place, Layout *layout, GError **error);

/* "FRACTAL_NZ", or "ND". */
const char *layout_name(Layout layout);

int layout_c0(Layout layout, DType dtype);

/* Whether a tensor of this dtype and shape can be stored so. The message continues a sentence that names the tensor.
 * The functions below need that. */
bool layout_suits(Layout layout, const Tensor *logical, GError **error);

/* Row-major and without data, with the padding: FRACTAL_NZ makes [3, 2, 16, 16] of [20, 40]. */
Tensor layout_stored(Layout layout, const Tensor *logical);

Arrangement layout_arrangement(Layout layout, const Tensor *logical);

/* For a blocked layout: the logical axes with their padding and the arrangement's strides, the split one in blocks. */
Tensor layout_padded(Layout layout, const Tensor *logical);

/* That of a tensor's own strides. */
Arrangement arrangement_of(const Tensor *tensor);

bool arrangement_is_row_major(const Arrangement *arrangement, const Tensor *logical);

/* Of so many elements side by side, in a raw file or a kernel's buffer. SIZE_MAX if that overflows. */
size_t packed_bytes(DType dtype, int64_t count);
