#include "kernels/window/padding.h"

#include <string.h>

static void seek(PaddingReader *reader, int64_t position) {
    const Padding *padding = reader->padding;
    const int last = padding->rank - 1;
    int64_t begin = padding->start, end = position < begin ? begin : INT64_MAX, source = padding->offset, index = 0;
    bool has_data = position >= begin;
    for (int axis = 0; has_data && axis < last; axis++) {
        index = (position - begin) / padding->steps[axis];
        has_data = index < padding->extents[axis];
        begin += index * padding->steps[axis];
        source += index * padding->strides[axis];
        end = has_data ? MIN(end, begin + padding->steps[axis]) : end;
    }
    reader->begin = has_data ? begin : position;
    reader->data_end = has_data ? begin + padding->extents[last] : position;
    reader->end = end;
    reader->source = source;
    reader->rows_left = has_data && last > 0 ? padding->extents[last - 1] - 1 - index : 0;
}

/* The last row of a plane is sought, as the filler after it may be cut short. */
static void move_to(PaddingReader *reader, int64_t position) {
    const Padding *padding = reader->padding;
    if (position != reader->end || reader->rows_left < 2) {
        seek(reader, position);
        return;
    }
    const int64_t step = padding->steps[padding->rank - 2];
    reader->begin += step;
    reader->data_end += step;
    reader->end += step;
    reader->source += padding->strides[padding->rank - 2];
    reader->rows_left--;
}

void padding_read(PaddingReader *reader, char *to, int64_t first, int64_t count) {
    const int64_t size = dtype_size(reader->padding->dtype),
                  most_fillers = PADDING_FILLER_BYTES >> __builtin_ctzll((uint64_t)size);
    for (int64_t at = first, end = first + count, length; at < end; at += length, to += length * size) {
        if (at < reader->begin || at >= reader->end)
            move_to(reader, at);
        const bool is_data = at < reader->data_end;
        length = is_data ? MIN(end, reader->data_end) - at : MIN(MIN(end, reader->end) - at, most_fillers);
        memcpy(to, is_data ? reader->memory + (reader->source + at - reader->begin) * size : reader->padding->fillers,
               (size_t)(length * size));
    }
}
