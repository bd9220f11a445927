#include "io/tensors/axes.h"

#include <string.h>

bool axes_match(const char *from, const char *to, int order[MAX_RANK]) {
    const size_t rank = strlen(from);
    if (rank > MAX_RANK || strlen(to) != rank || strspn(from, to) != rank || strspn(to, from) != rank)
        return false;
    for (size_t axis = 0; axis < rank; axis++)
        order[axis] = (int)(strchr(to, from[axis]) - to);
    return true;
}

void axes_reorder(TensorFile *file, const int order[MAX_RANK]) {
    const TensorFile old = *file;
    int64_t shape[MAX_RANK] = {0};
    for (int axis = 0; axis < old.tensor.rank; axis++) {
        shape[order[axis]] = old.tensor.shape[axis];
        file->arrangement.strides[order[axis]] = old.arrangement.strides[axis];
        if (axis == old.arrangement.split)
            file->arrangement.split = order[axis];
    }
    file->tensor = tensor_row_major(old.tensor.dtype, old.tensor.rank, shape);
}
