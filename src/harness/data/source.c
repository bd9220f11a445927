#include "harness/data/source.h"

#include "io/tensors/reader.h"
#include "kernels/map/map.h"
#include "platform/cache.h"

#include <stdlib.h>
#include <string.h>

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

void copy_tensor(const Tensor *to, const Tensor *from, const PlanOptions *options) {
    g_autoptr(Arena) arena = arena_new();
    const Map *copy = map_new_copy(arena, to, from, options->isa, options->threads);
    void *scratch = g_aligned_alloc(map_scratch_bytes(copy), 1, WORKSPACE_ALIGNMENT);
    map_run(copy, to->data, (const void *[]){from->data}, scratch);
    g_aligned_free(scratch);
}

bool source_load(const Source *source, const Tensor *tensor, const PlanOptions *options, GError **error) {
    if (source->kind == SOURCE_GENERATED)
        fill_tensor(&source->fill, tensor, options);
    else if (source->kind == SOURCE_INLINE)
        memcpy(tensor->data, source->values, tensor_bytes(tensor));
    else if (!tensor_file_load(&source->file, tensor->data, options->isa, options->threads, error))
        return error_locate(error, source->place);
    return true;
}

bool source_lies_in_file(const Source *source) {
    const TensorFile *file = &source->file;
    return source->kind == SOURCE_FILE && tensor_file_is_verbatim(file) && file->offset % CACHE_LINE == 0;
}
