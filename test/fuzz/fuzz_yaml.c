#include "fuzz.h"

#include "io/yaml_cases.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GBytes) text = g_bytes_new_static(data, size);
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    g_autoptr(GError) error = NULL;
    if (yaml_cases_parse(arena, "fuzz.yaml", text, cases, &error))
        fuzz_cases(arena, cases);
    return 0;
}
