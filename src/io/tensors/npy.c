#include "io/tensors/npy.h"

#include "core/typed.h"
#include "io/python_literal.h"
#include "io/tensors/stand_in.h"

#include <inttypes.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, MAX_HEADER_BYTES = 1 << 20, HEADER_ALIGNMENT = 64 };

static const char *const type_codes[DTYPE_COUNT] = {
    [DTYPE_BOOL] = "b1",    [DTYPE_INT8] = "i1",      [DTYPE_UINT8] = "u1",       [DTYPE_INT16] = "i2",
    [DTYPE_UINT16] = "u2",  [DTYPE_INT32] = "i4",     [DTYPE_UINT32] = "u4",      [DTYPE_INT64] = "i8",
    [DTYPE_UINT64] = "u8",  [DTYPE_FLOAT16] = "f2",   [DTYPE_BFLOAT16] = "V2",    [DTYPE_FLOAT32] = "f4",
    [DTYPE_FLOAT64] = "f8", [DTYPE_COMPLEX64] = "c8", [DTYPE_COMPLEX128] = "c16", [DTYPE_FLOAT8_E5M2] = "f1",
};

static bool read_descr(const Node *descr, TensorFile *file, DType *dtype, GError **error) {
    if (descr->kind != NODE_SCALAR)
        return fail(error, STATUS_INVALID, "has a record dtype; save each field as its own array");
    file->big_endian = descr->text[0] == '>';
    const char *code = descr->text + (strspn(descr->text, "<>|=") > 0);
    *dtype = DTYPE_NONE;
    file->opaque_bytes = strcmp(code, "V1") == 0 ? 1 : strcmp(code, "V2") == 0 ? 2 : 0;
    if (file->opaque_bytes)
        return true;
    for (*dtype = DTYPE_BOOL; *dtype < DTYPE_COUNT; ++*dtype)
        if (g_strcmp0(code, type_codes[*dtype]) == 0)
            return true;
    if (code[0] == 'O')
        return fail(error, STATUS_INVALID, "has an object dtype (pickled Python values); save a numeric array");
    return fail(error, STATUS_INVALID, "has the dtype '%.20s'; save bool, integers, or floats of up to 64 bits",
                descr->text);
}

static bool read_shape(const Node *shape, DType dtype, Tensor *tensor, GError **error) {
    /* Some writers leave the comma out of (6,). */
    int rank = shape->kind == NODE_LIST ? shape->count : 1;
    if (rank > MAX_RANK)
        return fail(error, STATUS_INVALID, "has rank %d; the limit is %d", rank, MAX_RANK);
    int64_t extents[MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        const Node *extent = shape->kind == NODE_LIST ? shape->items[axis] : shape;
        g_autofree char *digits = g_strdup(extent->kind == NODE_SCALAR ? extent->text : "");
        if (g_str_has_suffix(digits, "L")) /* Python 2 */
            digits[strlen(digits) - 1] = '\0';
        if (!g_ascii_string_to_signed(digits, 10, 0, INT64_MAX, &extents[axis], NULL))
            return fail(error, STATUS_INVALID, "has '%.30s' in its shape; sizes are whole, from 0 to 63 bits", digits);
    }
    if (!extents_fit(rank, extents))
        return fail(error, STATUS_INVALID, "has a shape whose element count overflows the limit of 63 bits");
    *tensor = tensor_row_major(dtype, rank, extents);
    return true;
}

static bool read_dictionary(const char *text, TensorFile *file, GError **error) {
    static const char *const keys[] = {"descr", "fortran_order", "shape", NULL};
    const Node *values[3];
    bool column_major = false;
    g_autoptr(Arena) arena = arena_new();
    const Node *dictionary = python_literal_parse(arena, text, (Place){0}, error);
    if (!dictionary || !node_fields(dictionary, "key", keys, values, error) ||
        (values[1] && !node_to_bool(values[1], keys[1], &column_major, error))) {
        g_prefix_error(error, "has a damaged header: ");
        return false;
    }
    if (!values[0] || !values[1] || !values[2])
        return fail(error, STATUS_INVALID, "has a damaged header; it needs descr, fortran_order and shape");
    DType dtype;
    if (!read_descr(values[0], file, &dtype, error) || !read_shape(values[2], dtype, &file->tensor, error))
        return false;
    const Tensor stored = column_major ? tensor_column_major(file->tensor) : file->tensor;
    file->arrangement = arrangement_of(&stored);
    return true;
}

static bool check_size(const TensorFile *file, size_t bytes, GError **error) {
    const Tensor *tensor = &file->tensor;
    const size_t wanted =
        size_multiply((size_t)tensor_count(tensor), (size_t)dtype_size(tensor->dtype) + (size_t)file->opaque_bytes);
    const size_t found = bytes - MIN(file->offset, bytes);
    g_autoptr(Arena) arena = arena_new();
    return found == wanted ||
           fail(error, STATUS_INVALID, "should hold %zu bytes of data for %s %s, but has %zu; save or copy it again",
                wanted, tensor->dtype ? dtype_name(tensor->dtype) : "the shape",
                extents_text(arena, tensor->rank, tensor->shape), found);
}

static bool cut_short(GError **error) {
    return fail(error, STATUS_INVALID, "ends inside its header; save or copy it again");
}

bool npy_describe(FILE *stream, size_t bytes, TensorFile *file, GError **error) {
    unsigned char lead[MAGIC_BYTES + 2] = {0};
    size_t lead_bytes = fread(lead, 1, sizeof lead, stream);
    if (memcmp(lead, "PK\3\4", 4) == 0)
        return fail(error, STATUS_INVALID, "is a zip archive; if it is a .npz or a .pt, give its name that ending");
    if (memcmp(lead, magic, MIN(lead_bytes, MAGIC_BYTES)) != 0)
        return fail(error, STATUS_INVALID, "is not a .npy file; save it with numpy.save, or name raw data .bin");
    if (lead_bytes < sizeof lead)
        return cut_short(error);
    int version = lead[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return fail(error, STATUS_INVALID, "is .npy version %d; opsrun reads versions 1 to 3", version);
    uint32_t length = 0;
    size_t length_bytes = version == 1 ? 2 : 4;
    if (fread(&length, length_bytes, 1, stream) != 1)
        return cut_short(error);
    if (length > MAX_HEADER_BYTES)
        return fail(error, STATUS_INVALID, "has a header of %" PRIu32 " bytes; the limit is 1 MiB", length);
    g_autofree char *text = g_malloc0(length + 1);
    if (fread(text, 1, length, stream) != length)
        return cut_short(error);
    file->offset = sizeof lead + length_bytes + length;
    return read_dictionary(text, file, error) && check_size(file, bytes, error);
}

/* As the vendor's goldens are saved. NumPy could not load "f1" back, so float8_e5m2 is opaque too. */
static const char *written_code(DType dtype) {
    if (!dtype_in(dtype, DTYPES_NARROW))
        return type_codes[dtype];
    return dtype == DTYPE_COMPLEX32 ? "f2" : dtype == DTYPE_UINT1 ? "u1" : "V1";
}

GString *npy_format_header(const Tensor *tensor) {
    int64_t shape[MAX_RANK + 1];
    const int rank = stand_in_shape(tensor, tensor->dtype == DTYPE_UINT1, shape);
    GString *header = g_string_append_len(g_string_new(magic), "\1\0\0\0", 4);
    size_t lead_bytes = header->len;
    g_string_append_printf(header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                           dtype_size(tensor->dtype) == 1 ? '|' : '<', written_code(tensor->dtype));
    for (int axis = 0; axis < rank; axis++)
        g_string_append_printf(header, "%s%" PRId64, axis ? ", " : "", shape[axis]);
    g_string_append(header, rank == 1 ? ",), }" : "), }");
    while ((header->len + 1) % HEADER_ALIGNMENT)
        g_string_append_c(header, ' ');
    g_string_append_c(header, '\n');
    uint16_t length = (uint16_t)(header->len - lead_bytes);
    memcpy(header->str + lead_bytes - sizeof length, &length, sizeof length);
    return header;
}
