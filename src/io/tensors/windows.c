#include "io/tensors/windows.h"

#include "kernels/map/copy.h"

#include <string.h>

/* So many blocks along the split axis, from `start`, each with `each` elements. */
static Window window_at(const Arrangement *arrangement, const int64_t *origin, const Tensor *box, int64_t start,
                        int64_t blocks, int64_t each) {
    const int split = arrangement->split;
    const int64_t block = arrangement->block;
    Window window = {.logical = *box};
    Tensor *logical = &window.logical;
    for (int axis = 0; axis < box->rank; axis++)
        window.offset += (axis == split ? start / block : origin[axis]) * arrangement->strides[axis];
    if (block > 1) {
        window.offset += start % block;
        logical->data = (char *)box->data + (start - origin[split]) * box->strides[split] * dtype_size(box->dtype);
        logical->shape[split] = blocks;
        logical->strides[split] *= block;
        logical->shape[logical->rank] = each;
        logical->strides[logical->rank++] = box->strides[split];
    }
    window.stored = *logical;
    window.stored.data = NULL;
    for (int axis = 0; axis < logical->rank; axis++)
        window.stored.strides[axis] = axis < box->rank ? arrangement->strides[axis] : 1;
    return window;
}

int windows_of_box(const Arrangement *arrangement, const int64_t *origin, const Tensor *box,
                   Window windows[MOST_WINDOWS]) {
    const int64_t block = arrangement->block, first = origin[arrangement->split];
    if (block == 1) {
        windows[0] = window_at(arrangement, origin, box, first, 0, 0);
        return 1;
    }
    int count = 0;
    for (int64_t start = first, end = first + box->shape[arrangement->split]; start < end;) {
        const int64_t each = MIN(block - start % block, end - start),
                      blocks = each == block ? (end - start) / block : 1;
        windows[count++] = window_at(arrangement, origin, box, start, blocks, each);
        start += blocks * each;
    }
    return count;
}

int axis_to_halve(const Window *window) {
    enum { READ_COST = 64 }; /* of a call, counting the start of a stretch in memory as 1 */
    const Tensor *stored = &window->stored;
    int best = 0;
    double longest = -1;
    for (int axis = 0; axis < stored->rank; axis++) {
        const double pitch = MIN((double)stored->strides[axis], READ_COST * (double)window->logical.strides[axis]);
        const double reach = (double)stored->shape[axis] * pitch;
        if (stored->shape[axis] > 1 && reach > longest) {
            best = axis;
            longest = reach;
        }
    }
    return best;
}

Runs runs_of(const Tensor *strided, int64_t gap) {
    int order[MAX_RANK];
    for (int axis = 0; axis < strided->rank; axis++) {
        int place = axis;
        for (; place > 0 && strided->strides[order[place - 1]] > strided->strides[axis]; place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
    Runs runs = {.span = 1, .starts = {.dtype = strided->dtype}, .compact = *strided};
    int inner = 0;
    for (; inner < strided->rank; inner++) {
        const int axis = order[inner];
        if (strided->shape[axis] > 1 && strided->strides[axis] > runs.span + gap)
            break;
        runs.span += (strided->shape[axis] - 1) * strided->strides[axis];
    }
    runs.starts.rank = strided->rank - inner;
    int64_t stride = runs.span;
    for (int place = inner; place < strided->rank; stride *= strided->shape[order[place++]]) {
        runs.starts.shape[strided->rank - 1 - place] = strided->shape[order[place]];
        runs.starts.strides[strided->rank - 1 - place] = strided->strides[order[place]];
        runs.compact.strides[order[place]] = stride;
    }
    return runs;
}

void move_elements(const Tensor *to, const Tensor *from, Isa isa) {
    static const DType plain[] = {
        [1] = DTYPE_UINT8, [2] = DTYPE_UINT16, [4] = DTYPE_UINT32, [8] = DTYPE_UINT64, [16] = DTYPE_COMPLEX128};
    Tensor target = *to, source = *from;
    target.dtype = source.dtype = plain[dtype_size(to->dtype)];
    copy_tensor(&target, &source, isa, 1);
}
