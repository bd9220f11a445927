#include "io/tensor_file.h"

#include "io/file.h"
#include "platform/parallel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 2 << 20 };

bool tensor_file_is_raw(const char *path) {
    return path_has_suffix(path, ".bin");
}

static bool unreadable(int cause, GError **error) {
    return fail(error, STATUS_INVALID, "cannot be read: %s; check the path", g_strerror(cause));
}

static bool describe_raw(NpyHeader *header, const TensorClaim *claim, GError **error) {
    if (!claim->dtype || !claim->shape)
        return fail(error, STATUS_INVALID,
                    "is raw data with no header; give its dtype and shape, with a value for any symbol");
    *header = (NpyHeader){.tensor = tensor_row_major(claim->dtype, claim->rank, claim->shape)};
    return true;
}

static bool check_claim(Tensor *tensor, const TensorClaim *claim, Arena *arena, GError **error) {
    if (!tensor->dtype && claim->dtype != DTYPE_BFLOAT16)
        return fail(error, STATUS_INVALID, "holds opaque 2-byte values (V2); if they are bfloat16, give that dtype");
    tensor->dtype = tensor->dtype ? tensor->dtype : claim->dtype;
    if (claim->dtype && claim->dtype != tensor->dtype)
        return fail(error, STATUS_INVALID, "holds %s, not %s; correct the dtype or leave it out",
                    dtype_name(tensor->dtype), dtype_name(claim->dtype));
    if (claim->shape && (claim->rank != tensor->rank ||
                         memcmp(claim->shape, tensor->shape, (size_t)tensor->rank * sizeof(int64_t)) != 0))
        return fail(error, STATUS_INVALID, "has shape %s, not %s; correct the shape or leave it out",
                    extents_text(arena, tensor->rank, tensor->shape), extents_text(arena, claim->rank, claim->shape));
    return true;
}

static bool describe_npy(const char *path, NpyHeader *header, GError **error) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return unreadable(errno, error);
    bool read = npy_read_header(stream, header, error);
    fclose(stream);
    return read;
}

static bool describe(const char *path, NpyHeader *header, const TensorClaim *claim, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    struct stat status;
    if (stat(path, &status) != 0)
        return unreadable(errno, error);
    if (!S_ISREG(status.st_mode))
        return fail(error, STATUS_INVALID, "is not a regular file; name a .npy or .bin file");
    Tensor *tensor = &header->tensor;
    if (!(tensor_file_is_raw(path) ? describe_raw(header, claim, error) : describe_npy(path, header, error)) ||
        !check_claim(tensor, claim, arena, error))
        return false;
    size_t found = (size_t)status.st_size - header->data_offset;
    if (found != tensor_bytes(tensor))
        return fail(error, STATUS_INVALID, "should hold %zu bytes of data for %s %s, but has %zu; %s",
                    tensor_bytes(tensor), dtype_name(tensor->dtype), extents_text(arena, tensor->rank, tensor->shape),
                    found, header->data_offset ? "save or copy it again" : "check the dtype and shape");
    return true;
}

bool tensor_file_describe(TensorFile *file, const char *path, const TensorClaim *claim, GError **error) {
    *file = (TensorFile){.path = path};
    if (describe(path, &file->header, claim, error))
        return true;
    g_prefix_error(error, "%s ", path);
    return false;
}

typedef struct {
    const TensorFile *file;
    int descriptor;
    size_t offset, bytes;
    unsigned char *data;
    atomic_int *failure;
} Transfer;

static void to_native(const TensorFile *file, unsigned char *data, size_t bytes) {
    const NpyHeader *header = &file->header;
    size_t size = (size_t)dtype_size(dtype_traits(header->tensor.dtype)->component);
    for (size_t start = 0; header->big_endian && start < bytes; start += size) {
        uint64_t bits = 0;
        memcpy(&bits, data + start, size);
        bits = GUINT64_SWAP_LE_BE(bits) >> (64 - 8 * size);
        memcpy(data + start, &bits, size);
    }
    if (header->tensor.dtype == DTYPE_BOOL && !file->keeps_bool_bytes)
        for (size_t i = 0; i < bytes; i++)
            data[i] = data[i] != 0;
}

static void read_chunk(const void *context, int64_t index, int worker G_GNUC_UNUSED) {
    const Transfer *transfer = context;
    size_t start = (size_t)index * CHUNK_BYTES, end = MIN(start + CHUNK_BYTES, transfer->bytes);
    for (size_t done = start; done < end;) {
        ssize_t count =
            pread(transfer->descriptor, transfer->data + done, end - done, (off_t)(transfer->offset + done));
        if (count == 0 || (count < 0 && errno != EINTR)) {
            *transfer->failure = count == 0 ? ENODATA : errno;
            return;
        }
        done += (size_t)MAX(count, 0);
    }
    to_native(transfer->file, transfer->data + start, end - start);
}

bool tensor_file_read(const TensorFile *file, int64_t first, int64_t count, void *data, int threads, GError **error) {
    size_t size = (size_t)dtype_size(file->header.tensor.dtype);
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    atomic_int failure = descriptor < 0 ? errno : 0;
    if (descriptor >= 0) {
        Transfer transfer = {file, descriptor, file->header.data_offset + (size_t)first * size, (size_t)count * size,
                             data, &failure};
        parallel_for(threads, divide_up((int64_t)transfer.bytes, CHUNK_BYTES), read_chunk, &transfer);
        close(descriptor);
    }
    return !failure || fail(error, STATUS_INVALID, "%s cannot be read: %s; did it change during the run?", file->path,
                            g_strerror(failure));
}

bool tensor_file_read_row_major(const TensorFile *file, int64_t first, int64_t count, void *data, GError **error) {
    Tensor stored = file->header.tensor;
    if (!file->header.column_major || stored.rank < 2)
        return tensor_file_read(file, first, count, data, 1, error);
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(file->path, FALSE, NULL);
    if (!mapped || g_mapped_file_get_length(mapped) != file->header.data_offset + tensor_bytes(&stored))
        return fail(error, STATUS_INVALID, "%s cannot be mapped into memory; save it in C order", file->path);
    const char *start = g_mapped_file_get_contents(mapped) + file->header.data_offset;
    size_t size = (size_t)dtype_size(stored.dtype);
    stored = tensor_column_major(stored);
    for (int64_t i = 0; i < count; i++)
        memcpy((char *)data + (size_t)i * size, start + (size_t)tensor_offset(&stored, first + i) * size, size);
    to_native(file, data, (size_t)count * size);
    return true;
}

typedef struct {
    TensorFile file; /* as bytes */
    const char *data;
    atomic_bool *differs;
} Likeness;

static void compare_chunk(const void *context, int64_t index, int worker G_GNUC_UNUSED) {
    enum { PIECE_BYTES = 128 << 10 };
    const Likeness *likeness = context;
    int64_t end = MIN((index + 1) * CHUNK_BYTES, tensor_count(&likeness->file.header.tensor));
    g_autofree char *piece = g_malloc(PIECE_BYTES);
    for (int64_t start = index * CHUNK_BYTES; start < end && !*likeness->differs; start += PIECE_BYTES) {
        int64_t count = MIN(PIECE_BYTES, end - start);
        if (!tensor_file_read(&likeness->file, start, count, piece, 1, NULL) ||
            memcmp(piece, likeness->data + start, (size_t)count) != 0)
            *likeness->differs = true;
    }
}

bool raw_file_holds(const char *path, const Tensor *tensor, int threads) {
    int64_t bytes = (int64_t)tensor_bytes(tensor);
    atomic_bool differs = false;
    Likeness likeness = {.data = tensor->data, .differs = &differs};
    if (!tensor_file_describe(&likeness.file, path, &(TensorClaim){DTYPE_UINT8, &bytes, 1}, NULL))
        return false;
    parallel_for(threads, divide_up(bytes, CHUNK_BYTES), compare_chunk, &likeness);
    return !differs;
}

AtomicFile *tensor_file_write(const char *path, const Tensor *tensor, GError **error) {
    g_autoptr(GString) header = tensor_file_is_raw(path) ? g_string_new(NULL) : npy_format_header(tensor);
    g_autoptr(AtomicFile) file = atomic_file_open(path, error);
    if (file)
        atomic_file_reserve(file, header->len + tensor_bytes(tensor));
    if (!file || !atomic_file_write(file, header->str, header->len, error) ||
        !atomic_file_write(file, tensor->data, tensor_bytes(tensor), error))
        return NULL;
    return atomic_file_close(file, error) ? g_steal_pointer(&file) : NULL;
}
