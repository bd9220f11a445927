#include "fuzz.h"

#include "io/tensor_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    TensorFile file;
    g_autoptr(GError) error = NULL;
    const char *path = fuzz_file(data, size);
    if (!tensor_file_describe(&file, path, &(TensorClaim){0}, &error) &&
        !tensor_file_describe(&file, path, &(TensorClaim){.dtype = DTYPE_BFLOAT16}, NULL))
        return 0;
    const Tensor *tensor = &file.header.tensor;
    g_autofree void *elements = g_malloc(tensor_bytes(tensor) + 1);
    bool read = tensor_file_read_row_major(&file, 0, tensor_count(tensor), elements, NULL);
    g_assert(read);
    return 0;
}
