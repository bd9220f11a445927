#include "io/tensors/stand_in.h"

#include <string.h>

DTypeSet opaque_dtypes_of_size(int bytes) {
    return bytes == 2 ? DTYPES(BFLOAT16) : DTYPES_MINIFLOAT | DTYPES(INT4);
}

int stand_in_shape(const Tensor *tensor, bool packed, int64_t shape[MAX_RANK + 1]) {
    const int rank = tensor->rank, each = 8 / dtype_packed_bits(tensor->dtype);
    memcpy(shape, tensor->shape, sizeof tensor->shape);
    shape[rank] = 2;
    if (!packed || each <= 1)
        return rank + (tensor->dtype == DTYPE_COMPLEX32);
    if (rank > 0 && shape[rank - 1] % each == 0) {
        shape[rank - 1] /= each;
        return rank;
    }
    shape[0] = divide_up(tensor_count(tensor), each);
    return 1;
}
