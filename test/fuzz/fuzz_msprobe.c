#include "fuzz.h"

#include "io/msprobe.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) calls = msprobe_read(arena, fuzz_file(data, size), &error);
    g_assert_true(!calls != !error);
    return 0;
}
