#include "io/tensors/signs.h"

#include <string.h>

static void negate_integers(uint8_t *data, size_t bytes, size_t size) {
    for (size_t start = 0; start < bytes; start += size) {
        uint64_t bits = 0;
        memcpy(&bits, data + start, size);
        bits = -bits;
        memcpy(data + start, &bits, size);
    }
}

static void flip_bits(uint8_t *data, size_t bytes, size_t first, size_t step) {
    for (size_t i = first; i < bytes; i += step)
        data[i] ^= 0x80;
}

void signs_apply(const TensorFile *file, uint8_t *data, int64_t count) {
    const DType dtype = file->tensor.dtype;
    const size_t size = (size_t)dtype_size(dtype), bytes = (size_t)count * size;
    const bool is_complex = dtype_in(dtype, DTYPES_STORED_COMPLEX);
    if (file->negated && dtype_in(dtype, DTYPES_INTEGER))
        negate_integers(data, bytes, size);
    else if (file->negated && dtype_in(dtype, DTYPES_STORED_INEXACT))
        flip_bits(data, bytes, (is_complex ? size / 2 : size) - 1, size);
    if (is_complex && file->negated != file->conjugated)
        flip_bits(data, bytes, size - 1, size);
}
