#include "fuzz.h"

#include "core/dim/parse.h"

typedef struct {
    DimPool pool;
    Constraints constraints;
    int64_t binding; /* each symbol is this plus its first letter's parity; -1 leaves them symbols */
} Reader;

static bool resolve(void *context, const char *symbol, Dim *value, GError **error G_GNUC_UNUSED) {
    Reader *reader = context;
    *value = reader->binding < 0 ? dim_symbol(&reader->pool, symbol) : dim_constant(reader->binding + symbol[0] % 2);
    return true;
}

static bool read_dim(Arena *arena, const char *text, int64_t binding, Dim *dim) {
    Reader reader = {.pool.arena = arena, .binding = binding};
    g_autoptr(GError) error = NULL;
    return dim_parse(&(DimScope){&reader.pool, &reader.constraints, resolve, &reader}, text, dim, &error);
}

/* The simplified form must have the value of what was written, wherever both have one. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *text = g_strndup((const char *)data, size);
    Dim dim, want, got;
    if (!text || !read_dim(arena, text, -1, &dim))
        return 0;
    for (int64_t binding = 0; binding < 7; binding += 3)
        if (read_dim(arena, text, binding, &want) && read_dim(arena, dim_text(arena, dim), binding, &got))
            g_assert(dim_identical(got, want));
    return 0;
}
