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

void padding_read(PaddingReader *reader, char *to, int64_t first, int64_t count) {
    const Padding *padding = reader->padding;
    const int64_t size = dtype_size(padding->dtype), end = first + count, last = padding->rank - 1;
    for (int64_t at = first; at < end;) {
        if (at < reader->begin || at >= reader->end)
            seek(reader, at);
        if (at >= reader->data_end) {
            at = reader->end;
            continue;
        }
        char *target = to + (at - first) * size;
        const char *source = reader->memory + (reader->source + at - reader->begin) * size;
        if (at == reader->begin && reader->rows_left > 0 && reader->data_end < end) {
            const int64_t step = padding->steps[last - 1];
            const int64_t rows = 1 + MIN(reader->rows_left, (end - reader->data_end) / step);
            reader->move->copy_plane(target, source,
                                     &(Plane){rows, padding->extents[last], step, 1, padding->strides[last - 1], 1});
            at += (rows - 1) * step + padding->extents[last];
        } else {
            memcpy(target, source, (size_t)((MIN(end, reader->data_end) - at) * size));
            at = reader->data_end;
        }
    }
}
