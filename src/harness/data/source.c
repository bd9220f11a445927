#include "harness/data/source.h"

#include "kernels/map/map.h"
#include "platform/cache.h"
#include "platform/memory.h"

#include <stdlib.h>
#include <string.h>

enum { SLAB_BYTES = 16 << 20 };

Tensor source_storage(const Source *source) {
    return tensor_of_shape(source->dtype, &source->shape);
}

Tensor source_window(const Source *source, const Tensor *storage) {
    if (!source->view.given)
        return *storage;
    Tensor window = tensor_of_shape(source->dtype, &source->view.shape);
    memcpy(window.strides, source->view.strides, sizeof window.strides);
    window.data = (char *)storage->data + source->view.offset * dtype_size(source->dtype);
    return window;
}

static bool needs_reordering(const Source *source) {
    const NpyHeader *header = &source->file.header;
    return source->kind == SOURCE_FILE && header->column_major && header->tensor.rank > 1 &&
           tensor_count(&header->tensor) > 0;
}

/* The first few indices of the last axis, as a column-major file stores them. */
static Tensor first_slab(const Tensor *whole) {
    Tensor slab = tensor_column_major(*whole);
    int last = slab.rank - 1;
    slab.shape[last] = CLAMP(SLAB_BYTES / dtype_size(slab.dtype) / slab.strides[last], 1, slab.shape[last]);
    return slab;
}

size_t source_scratch_bytes(const Source *source) {
    if (!needs_reordering(source))
        return 0;
    Tensor slab = first_slab(&source->file.header.tensor);
    return tensor_bytes(&slab);
}

void copy_tensor(const Tensor *to, const Tensor *from, const PlanOptions *options) {
    g_autoptr(Arena) arena = arena_new();
    const Map *copy = map_new_copy(arena, to, from, options->isa, options->threads);
    void *scratch = g_aligned_alloc(map_scratch_bytes(copy), 1, WORKSPACE_ALIGNMENT);
    map_run(copy, to->data, (const void *[]){from->data}, scratch);
    g_aligned_free(scratch);
}

/* Reordering now, rather than handing kernels a strided view, gives the bits and the times of a row-major file. */
static bool load_column_major(const Source *source, const Tensor *tensor, const PlanOptions *options, GError **error) {
    Tensor slab = first_slab(tensor), window = *tensor;
    int last = tensor->rank - 1;
    Memory memory = memory_allocate(tensor_bytes(&slab), 0);
    slab.data = memory.data;
    bool read = slab.data || fail(error, STATUS_UNSUPPORTED, "out of memory reading %s", source->file.path);
    for (int64_t done = 0; read && done < tensor->shape[last]; done += slab.shape[last]) {
        window.shape[last] = slab.shape[last] = MIN(slab.shape[last], tensor->shape[last] - done);
        window.data = (char *)tensor->data + done * dtype_size(tensor->dtype);
        read = tensor_file_read(&source->file, done * slab.strides[last], tensor_count(&slab), slab.data,
                                options->threads, error);
        if (read)
            copy_tensor(&window, &slab, options);
    }
    memory_free(&memory);
    return read;
}

bool source_load(const Source *source, const Tensor *tensor, const PlanOptions *options, GError **error) {
    if (source->kind == SOURCE_GENERATED)
        fill_tensor(&source->fill, tensor, options);
    else if (source->kind == SOURCE_INLINE)
        memcpy(tensor->data, source->values, tensor_bytes(tensor));
    else if (!(needs_reordering(source)
                   ? load_column_major(source, tensor, options, error)
                   : tensor_file_read(&source->file, 0, tensor_count(tensor), tensor->data, options->threads, error)))
        return error_locate(error, source->place);
    return true;
}

bool source_lies_in_file(const Source *source) {
    const TensorFile *file = &source->file;
    return source->kind == SOURCE_FILE && !needs_reordering(source) && !file->header.big_endian &&
           (source->dtype != DTYPE_BOOL || file->keeps_bool_bytes) && file->header.data_offset % CACHE_LINE == 0;
}
