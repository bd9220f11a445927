#include "kernels/window/padding.h"

#include <string.h>

static void seek(PaddingReader *reader, int64_t position) {
    const Padding *padding = reader->padding;
    const int last = padding->rank - 1;
    int64_t begin = padding->start, end = position < begin ? begin : INT64_MAX, source = padding->offset;
    reader->rows_left = reader->planes_left = 0;
    bool has_data = position >= begin;
    for (int axis = 0; has_data && axis < last; axis++) {
        const int64_t index = (position - begin) / padding->steps[axis];
        has_data = index < padding->extents[axis];
        reader->planes_left = reader->rows_left;
        reader->rows_left = padding->extents[axis] - 1 - index;
        begin += index * padding->steps[axis];
        source += index * padding->strides[axis];
        end = has_data ? MIN(end, begin + padding->steps[axis]) : end;
    }
    reader->begin = has_data ? begin : position;
    reader->data_end = has_data ? begin + padding->extents[last] : position;
    reader->end = end;
    reader->source = source;
}

/* From the start of the reader's row, as many whole rows as lie before `end`, and whole planes if they make one.
 * Returns where they end. */
static int64_t copy_rows(const PaddingReader *reader, char *to, const char *from, int64_t end) {
    const Padding *padding = reader->padding;
    const int64_t size = dtype_size(padding->dtype), last = padding->rank - 1, step = padding->steps[last - 1];
    const Plane plane = {.rows = 1 + MIN(reader->rows_left, (end - reader->data_end) / step),
                         .columns = padding->extents[last],
                         .to_row = step,
                         .to_column = 1,
                         .from_row = padding->strides[last - 1],
                         .from_column = 1};
    int64_t reached = reader->data_end + (plane.rows - 1) * step;
    for (int64_t left = plane.rows == padding->extents[last - 1] ? reader->planes_left : 0;; left--) {
        reader->move->copy_plane(to, from, &plane);
        if (left == 0 || reached + padding->steps[last - 2] > end)
            return reached;
        reached += padding->steps[last - 2];
        to += padding->steps[last - 2] * size;
        from += padding->strides[last - 2] * size;
    }
}

void padding_read(PaddingReader *reader, char *to, int64_t first, int64_t count) {
    const Padding *padding = reader->padding;
    const int64_t size = dtype_size(padding->dtype), end = first + count;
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
            at = copy_rows(reader, target, source, end);
        } else {
            memcpy(target, source, (size_t)((MIN(end, reader->data_end) - at) * size));
            at = reader->data_end;
        }
    }
}
