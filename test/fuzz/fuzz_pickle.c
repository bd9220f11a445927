/* The pickle alone, which inside an archive could not change its length. */
#include "fuzz.h"

#include "io/tensors/containers/torch_tensor.h"

static void describe_tensors(const Pickled *value, int *budget) {
    TensorFile file = {0};
    TorchStorage storage;
    if (torch_is_tensor(value) && torch_describe_tensor(value, &file, &storage, NULL))
        g_assert(file.offset <= storage.bytes);
    for (int i = 0; i < value->count && --*budget > 0; i++)
        describe_tensors(value->items[i], budget);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    const Pickled *root = pickle_read(arena, data, size, torch_check_global, NULL);
    if (root)
        describe_tensors(root, &(int){200});
    return 0;
}
