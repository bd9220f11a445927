#include "kernels/map/move.h"

#include "kernels/kernels.h"

const MoveKernels *move_kernels(DType dtype, Isa isa) {
    static const DType of_size[] = {
        [1] = DTYPE_UINT8, [2] = DTYPE_UINT16, [4] = DTYPE_UINT32, [8] = DTYPE_UINT64, [16] = DTYPE_COMPLEX128};
    return FIND_KERNELS(MoveKernels, of_size[dtype_size(dtype)], isa);
}
