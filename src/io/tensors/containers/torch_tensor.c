#include "io/tensors/containers/torch_tensor.h"

#include "io/tensors/containers/member.h"

#include <string.h>

/* The arguments that every way of rebuilding begins with. */
enum { STORAGE, OFFSET, SHAPE, STRIDES, REQUIRES_GRAD, HOOKS, SHARED_ARGUMENTS };
enum { ID_TAG, ID_CLASS, ID_KEY, ID_DEVICE, ID_COUNT, ID_LENGTH };

typedef enum { NO_TENSOR, PLAIN, WITH_DTYPE, WITH_NPU_FORMAT, PARAMETER } Rebuild;

static Rebuild rebuild_named(const char *name) {
    if (g_str_equal(name, "torch._utils._rebuild_tensor_v2"))
        return PLAIN;
    if (g_str_equal(name, "torch._utils._rebuild_tensor_v3"))
        return WITH_DTYPE;
    if (g_str_equal(name, "torch._utils._rebuild_parameter") ||
        g_str_equal(name, "torch._utils._rebuild_parameter_with_state"))
        return PARAMETER;
    return g_str_has_prefix(name, "torch_npu.") && g_str_has_suffix(name, "._rebuild_npu_tensor") ? WITH_NPU_FORMAT
                                                                                                  : NO_TENSOR;
}

static Rebuild rebuild_of(const Pickled *value) {
    return value->kind == PICKLE_CALL ? rebuild_named(value->text) : NO_TENSOR;
}

static DType storage_dtype(const char *name) {
    static const struct {
        const char *name;
        DType dtype;
    } classes[] = {{"torch.FloatStorage", DTYPE_FLOAT32},
                   {"torch.DoubleStorage", DTYPE_FLOAT64},
                   {"torch.HalfStorage", DTYPE_FLOAT16},
                   {"torch.BFloat16Storage", DTYPE_BFLOAT16},
                   {"torch.LongStorage", DTYPE_INT64},
                   {"torch.IntStorage", DTYPE_INT32},
                   {"torch.ShortStorage", DTYPE_INT16},
                   {"torch.CharStorage", DTYPE_INT8},
                   {"torch.ByteStorage", DTYPE_UINT8},
                   {"torch.BoolStorage", DTYPE_BOOL},
                   {"torch.ComplexFloatStorage", DTYPE_COMPLEX64},
                   {"torch.ComplexDoubleStorage", DTYPE_COMPLEX128},
                   {"torch.storage.UntypedStorage", DTYPE_UINT8}};
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
        if (g_str_equal(name, classes[i].name))
            return classes[i].dtype;
    return DTYPE_NONE;
}

static DType named_dtype(const char *name) {
    if (g_str_equal(name, "torch.float4_e2m1fn_x2"))
        return DTYPE_FLOAT4_E2M1;
    return g_str_has_prefix(name, "torch.") ? dtype_from_name(name) : DTYPE_NONE;
}

bool torch_check_global(const char *name, GError **error) {
    return rebuild_named(name) || storage_dtype(name) || named_dtype(name) ||
           g_str_equal(name, "collections.OrderedDict") || g_str_equal(name, "torch.Size") ||
           fail(error, STATUS_INVALID,
                "holds %s, which opsrun does not read, since it runs nothing from a file; save only dense tensors, or "
                "a module's state dict, "
                "as in torch.save(model.state_dict(), FILE)",
                name);
}

bool torch_is_tensor(const Pickled *value) {
    return rebuild_of(value) != NO_TENSOR;
}

static bool read_count(const Pickled *value, int64_t *count) {
    *count = value->kind == PICKLE_INTEGER ? value->integer : -1;
    return *count >= 0;
}

/* Looks inside a torch.Size. */
static const Pickled *as_list(const Pickled *value) {
    if (value->kind == PICKLE_CALL && g_str_equal(value->text, "torch.Size") && value->arguments->count == 1)
        value = value->arguments->items[0];
    return value->kind == PICKLE_LIST ? value : NULL;
}

static bool read_counts(const Pickled *list, int rank, int64_t *counts) {
    bool sound = list && list->count == rank;
    for (int axis = 0; sound && axis < rank; axis++)
        sound = read_count(list->items[axis], &counts[axis]);
    return sound;
}

static DType read_storage(const Pickled *value, TorchStorage *storage) {
    if (value->kind != PICKLE_PERSISTENT || value->arguments->count != ID_LENGTH)
        return DTYPE_NONE;
    Pickled *const *id = value->arguments->items;
    int64_t count;
    if (id[ID_CLASS]->kind != PICKLE_GLOBAL || id[ID_KEY]->kind != PICKLE_TEXT || !read_count(id[ID_COUNT], &count))
        return DTYPE_NONE;
    const DType dtype = storage_dtype(id[ID_CLASS]->text);
    *storage = (TorchStorage){id[ID_KEY]->text, size_multiply((size_t)count, (size_t)dtype_size(dtype))};
    return dtype;
}

static bool damaged(const char *part, GError **error) {
    return fail(error, STATUS_INVALID, "is damaged: it lacks a valid %s; save or copy it again", part);
}

static bool read_flags(const Pickled *flags, TensorFile *file, GError **error) {
    for (int i = 0; flags->kind == PICKLE_DICT && i < flags->count; i += 2) {
        const char *name = flags->items[i]->kind == PICKLE_TEXT ? flags->items[i]->text : "";
        const bool is_set = flags->items[i + 1]->kind == PICKLE_INTEGER && flags->items[i + 1]->integer;
        if (g_str_equal(name, "conj"))
            file->conjugated = is_set && dtype_in(file->tensor.dtype, DTYPES_STORED_COMPLEX);
        else if (g_str_equal(name, "neg") && dtype_in(file->tensor.dtype, DTYPES_NUMBER | DTYPES(COMPLEX32)))
            file->negated = is_set;
        else if (is_set)
            return fail(error, STATUS_INVALID, "has the flag '%.40s', which opsrun cannot apply; save a clone() of it",
                        name);
    }
    return true;
}

static bool check_bounds(const Tensor *view, int64_t offset, const TorchStorage *storage, GError **error) {
    size_t reach = (size_t)offset + 1;
    for (int axis = 0; axis < view->rank; axis++)
        reach = size_add(reach, size_multiply((size_t)view->shape[axis] - 1, (size_t)view->strides[axis]));
    reach = size_multiply(reach, (size_t)dtype_size(view->dtype));
    if (reach > MIN(storage->bytes, (size_t)INT64_MAX / 4))
        return fail(error, STATUS_INVALID,
                    "is damaged: its shape, strides and offset reach past its storage of %zu bytes; save it again",
                    storage->bytes);
    return tensor_bytes(view) <= MAX(storage->bytes, (size_t)MAX_UNPACKED_GIB << 30) ||
           fail(error, STATUS_INVALID,
                "repeats its storage of %zu bytes past the limit of %d GiB; save it before it is expanded",
                storage->bytes, MAX_UNPACKED_GIB);
}

/* PyTorch's element is a byte of two float4, which are neighbours along the last axis. */
static bool split_pairs(Tensor *view, GError **error) {
    if (view->rank == 0)
        *view = tensor_row_major(view->dtype, 1, (int64_t[]){1});
    const int last = view->rank - 1;
    if ((view->shape[last] > 1 && view->strides[last] != 1) || view->shape[last] > INT64_MAX / 2)
        return fail(error, STATUS_INVALID, "holds float4 pairs that are not neighbours; save it contiguous");
    for (int axis = 0; axis < last; axis++)
        view->strides[axis] *= 2;
    view->shape[last] *= 2;
    view->strides[last] = 1;
    return extents_fit(view->rank, view->shape) || damaged("shape", error);
}

static bool read_view(Pickled *const *arguments, DType dtype, const TorchStorage *storage, TensorFile *file,
                      GError **error) {
    const Pickled *shape = as_list(arguments[SHAPE]);
    if (shape && shape->count > MAX_RANK)
        return fail(error, STATUS_INVALID, "has rank %d; the limit is %d", shape->count, MAX_RANK);
    Tensor view = {.dtype = dtype, .rank = shape ? shape->count : 0};
    int64_t offset;
    if (!read_counts(shape, view.rank, view.shape) || !extents_fit(view.rank, view.shape) ||
        !read_counts(as_list(arguments[STRIDES]), view.rank, view.strides) || !read_count(arguments[OFFSET], &offset))
        return damaged("shape, strides or offset", error);
    const bool is_empty = tensor_count(&view) == 0;
    if (!is_empty && !check_bounds(&view, offset, storage, error))
        return false;
    /* A stride that is never taken may be anything. */
    for (int axis = 0; axis < view.rank; axis++)
        view.strides[axis] = is_empty || view.shape[axis] == 1 ? 1 : view.strides[axis];
    file->offset = is_empty ? 0 : (size_t)offset * (size_t)dtype_size(dtype);
    file->packed = dtype == DTYPE_FLOAT4_E2M1;
    if (file->packed && !split_pairs(&view, error))
        return false;
    file->tensor = tensor_row_major(dtype, view.rank, view.shape);
    file->arrangement = arrangement_of(is_empty ? &file->tensor : &view);
    return true;
}

bool torch_describe_tensor(const Pickled *call, TensorFile *file, TorchStorage *storage, GError **error) {
    if (rebuild_of(call) == PARAMETER && call->arguments->count > 0)
        call = call->arguments->items[0];
    const Rebuild rebuild = rebuild_of(call);
    const int flags = SHARED_ARGUMENTS + (rebuild != PLAIN);
    if (rebuild == NO_TENSOR || rebuild == PARAMETER ||
        call->arguments->count < SHARED_ARGUMENTS + (rebuild == WITH_DTYPE))
        return damaged("tensor", error);
    Pickled *const *arguments = call->arguments->items;
    DType dtype = read_storage(arguments[STORAGE], storage);
    if (dtype && rebuild == WITH_DTYPE)
        dtype = arguments[SHARED_ARGUMENTS]->kind == PICKLE_GLOBAL ? named_dtype(arguments[SHARED_ARGUMENTS]->text)
                                                                   : DTYPE_NONE;
    if (!dtype)
        return damaged("storage or dtype", error);
    return read_view(arguments, dtype, storage, file, error) &&
           (call->arguments->count <= flags || read_flags(arguments[flags], file, error));
}
