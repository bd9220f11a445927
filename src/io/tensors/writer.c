#include "io/tensors/writer.h"

#include "io/tensors/npy.h"
#include "io/tensors/packing.h"
#include "io/tensors/reader.h"
#include "io/tensors/windows.h"
#include "platform/interrupt.h"
#include "platform/parallel.h"

#include <string.h>

enum { TILE_BYTES = 2 << 20, SHORTEST_WRITE = 256 << 10 /* elements */ };

/* One worker's. Each has room for a tile, and is made on first need. */
typedef struct {
    void *read, *converted, *arranged, *packed;
    Losses losses;
} Buffers;

typedef struct {
    const TensorFile *from;
    const Destination *to;
    TensorReader *reader;
    const Conversion *conversion; /* or NULL */
    const LossCounter *counter; /* or NULL */
    Isa isa;
    Buffers *buffers;
    int64_t length; /* of a tile, in elements */

    /* For a blocked layout. Both count the split axis in blocks, and have the strides of the stored tensor. */
    Arrangement arrangement;
    Tensor padded, tile;
} Storing;

static void *room(const Storing *storing, void **buffer, DType dtype) {
    return *buffer = *buffer ? *buffer : g_malloc((size_t)storing->length * (size_t)dtype_size(dtype));
}

static void *converted(const Storing *storing, Buffers *buffers, int64_t count) {
    if (!storing->conversion)
        return buffers->read;
    convert(storing->conversion, room(storing, &buffers->converted, storing->to->dtype), buffers->read, count);
    if (storing->counter)
        losses_count(storing->counter, buffers->read, buffers->converted, count, &buffers->losses);
    return buffers->converted;
}

static bool advance(const Destination *to, int64_t count, GError **error) {
    meter_advance(to->meter, count);
    return !to->meter || !interrupt_requested() || fail(error, STATUS_INVALID, "interrupted; nothing was written");
}

static bool write_bytes(const Destination *to, size_t start, const void *data, size_t bytes, GError **error) {
    if (to->file)
        return atomic_file_write_at(to->file, to->offset + start, data, bytes, error);
    if (bytes > 0)
        memcpy((char *)to->memory + to->offset + start, data, bytes);
    return true;
}

/* `first` counts stored elements, and begins a byte. */
static bool write_stored(const Storing *storing, Buffers *buffers, int64_t first, int64_t count, const void *data,
                         GError **error) {
    const DType dtype = storing->to->dtype;
    const size_t size = (size_t)dtype_size(dtype);
    if (!storing->to->packed || dtype_packed_bits(dtype) >= 8)
        return write_bytes(storing->to, (size_t)first * size, data, (size_t)count * size, error);
    pack_elements(room(storing, &buffers->packed, dtype), data, count, dtype_packed_bits(dtype));
    return write_bytes(storing->to, packed_bytes(dtype, first), buffers->packed, packed_bytes(dtype, count), error);
}

static bool store_range(const void *context, int64_t index, int worker, GError **error) {
    const Storing *storing = context;
    Buffers *buffers = &storing->buffers[worker];
    const Tensor *whole = &storing->from->tensor;
    const int64_t first = index * storing->length, count = MIN(storing->length, tensor_count(whole) - first);
    return tensor_read_range(storing->reader, first, count, room(storing, &buffers->read, whole->dtype), error) &&
           write_stored(storing, buffers, first, count, converted(storing, buffers, count), error) && advance(storing->to, count, error);
}

/* Tiles are numbered in row-major order. `stored` gets the blocks as a last axis, and `origin` is logical. */
static int64_t locate_tile(const Storing *storing, int64_t index, int64_t *origin, Tensor *stored, Tensor *box) {
    const Tensor *whole = &storing->from->tensor;
    int64_t offset = 0, extents[MAX_RANK];
    *stored = storing->padded;
    for (int axis = whole->rank - 1; axis >= 0; axis--) {
        const int64_t tile = storing->tile.shape[axis], tiles = divide_up(stored->shape[axis], tile);
        const int64_t start = index % tiles * tile,
                      unit = axis == storing->arrangement.split ? storing->arrangement.block : 1;
        index /= tiles;
        stored->shape[axis] = MIN(tile, stored->shape[axis] - start);
        offset += start * stored->strides[axis];
        origin[axis] = start * unit;
        extents[axis] = CLAMP(whole->shape[axis] - origin[axis], 0, stored->shape[axis] * unit);
    }
    stored->shape[stored->rank] = storing->arrangement.block;
    stored->strides[stored->rank++] = 1;
    *box = tensor_row_major(whole->dtype, whole->rank, extents);
    return offset;
}

static void arrange(const Storing *storing, const Tensor *box, const Tensor *compact) {
    if (tensor_count(box) < tensor_count(compact))
        memset(compact->data, 0, tensor_bytes(compact));
    Arrangement within = storing->arrangement;
    memcpy(within.strides, compact->strides, sizeof within.strides);
    Window windows[MOST_WINDOWS];
    const int count = tensor_count(box) ? windows_of_box(&within, (const int64_t[MAX_RANK]){0}, box, windows) : 0;
    for (Window *window = windows; window < windows + count; window++) {
        window->stored.data = (char *)compact->data + window->offset * dtype_size(box->dtype);
        move_elements(&window->stored, &window->logical, storing->isa);
    }
}

static bool store_tile(const void *context, int64_t index, int worker, GError **error) {
    const Storing *storing = context;
    Buffers *buffers = &storing->buffers[worker];
    int64_t origin[MAX_RANK] = {0};
    Tensor stored, box;
    const int64_t offset = locate_tile(storing, index, origin, &stored, &box);
    box.data = room(storing, &buffers->read, box.dtype);
    if (!tensor_read_box(storing->reader, origin, &box, error))
        return false;
    box.data = converted(storing, buffers, tensor_count(&box));
    box.dtype = stored.dtype;
    Runs runs = runs_of(&stored, 0);
    runs.compact.data = room(storing, &buffers->arranged, stored.dtype);
    arrange(storing, &box, &runs.compact);
    for (int64_t i = 0; i < tensor_count(&runs.starts); i++)
        if (!write_stored(storing, buffers, offset + tensor_offset(&runs.starts, i), runs.span,
                          (char *)runs.compact.data + i * runs.span * dtype_size(stored.dtype), error))
            return false;
    return advance(storing->to, tensor_count(&box), error);
}

/* Returns how many tiles there are. */
static int64_t cut_tiles(Storing *storing) {
    const Tensor *whole = &storing->from->tensor;
    const Tensor logical = tensor_row_major(storing->to->dtype, whole->rank, whole->shape);
    const Arrangement *arrangement = &storing->arrangement;
    storing->arrangement = layout_arrangement(storing->to->layout, &logical);
    storing->padded = layout_padded(storing->to->layout, &logical);
    storing->tile = storing->padded;
    Tensor source = logical;
    source.strides[arrangement->split] *= arrangement->block;
    const int64_t most = TILE_BYTES / MAX(dtype_size(whole->dtype), dtype_size(logical.dtype)) / arrangement->block;
    while (tensor_count(&storing->tile) > most) {
        int64_t *extent = &storing->tile.shape[axis_to_halve(&storing->tile, &source)];
        *extent = divide_up(*extent, 2);
    }
    storing->length = tensor_count(&storing->tile) * arrangement->block;
    int64_t count = 1;
    for (int axis = 0; axis < logical.rank; axis++)
        count *= divide_up(storing->padded.shape[axis], storing->tile.shape[axis]);
    return count;
}

static int64_t cut_ranges(Storing *storing) {
    const int64_t count = tensor_count(&storing->from->tensor);
    storing->length = MIN(MAX(tensor_range_length(storing->from), SHORTEST_WRITE), count);
    return divide_up(count, storing->length);
}

bool tensor_store(const TensorFile *from, const Destination *to, Isa isa, int threads, GError **error) {
    const bool converts = from->tensor.dtype != to->dtype;
    if (tensor_count(&from->tensor) == 0)
        return true;
    if (from->memory && tensor_file_is_verbatim(from) && !converts && !to->layout.kind && !to->meter)
        return write_bytes(to, 0, (const char *)from->memory + from->offset, tensor_bytes(&from->tensor), error);
    g_autoptr(TensorReader) reader = tensor_reader_new(from, isa, error);
    if (!reader)
        return false;
    g_autoptr(Arena) arena = arena_new();
    Storing storing = {from, to, reader, .isa = isa, .buffers = ARENA_NEW(arena, Buffers, threads)};
    if (converts) {
        storing.conversion = conversion_new(arena, from->tensor.dtype, to->dtype, isa);
        storing.counter = to->losses ? loss_counter_new(arena, from->tensor.dtype, to->dtype, isa) : NULL;
    }
    const int64_t count = to->layout.kind ? cut_tiles(&storing) : cut_ranges(&storing);
    const bool stored = parallel_try(threads, count, to->layout.kind ? store_tile : store_range, &storing, error);
    for (const Buffers *buffers = storing.buffers; buffers < storing.buffers + threads; buffers++) {
        if (to->losses)
            losses_add(to->losses, &buffers->losses);
        g_free(buffers->read);
        g_free(buffers->converted);
        g_free(buffers->arranged);
        g_free(buffers->packed);
    }
    return stored;
}

AtomicFile *tensor_file_write(const char *path, const TensorFile *from, DType dtype, Layout layout, Isa isa,
                              int threads, GError **error) {
    const bool raw = tensor_file_is_raw(path);
    const Tensor logical = tensor_row_major(dtype, from->tensor.rank, from->tensor.shape);
    g_autoptr(GString) header = raw ? g_string_new(NULL) : npy_format_header(&logical);
    g_autoptr(AtomicFile) file = atomic_file_open(path, error);
    if (!file)
        return NULL;
    const Destination to = {dtype, raw ? layout : (Layout){0}, raw || dtype == DTYPE_UINT1, file,
                            .offset = header->len};
    atomic_file_reserve(file, header->len + (to.packed ? stored_bytes(&logical, to.layout) : tensor_bytes(&logical)));
    return atomic_file_write(file, header->str, header->len, error) && tensor_store(from, &to, isa, threads, error) &&
                   atomic_file_close(file, error)
               ? g_steal_pointer(&file)
               : NULL;
}
