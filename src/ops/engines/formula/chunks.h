/* For templates: walks a loop's arguments in chunks of a fixed length, which need no scalar tail. The last
 * chunk overlaps its neighbour instead, so a few elements are computed twice. */
#pragma once

#include "ops/kernel_tmpl.h"

#include "ops/engines/formula/primitive.h"
#include "ops/engines/half_chunk.h"

#ifdef ELEM_IS_HALF
enum { CHUNK = 2 * HALF_CHUNK, SHORT_CHUNK = HALF_CHUNK };
#else
enum { CHUNK = ELEM_BYTES == 1 ? 64 : 32, SHORT_CHUNK = VECTOR_BYTES / ELEM_BYTES };
#endif

typedef struct {
    const elem *data;
    int64_t moves; /* all ones, or 0 if every chunk is the same */
} Source;

static ALWAYS_INLINE int64_t rows_to_walk(const Arguments *arguments, int arity) {
    return arity == 2 ? 1 + arguments->more_rows : 1;
}

/* One row of an argument. A single element is spread over `copies`. */
static ALWAYS_INLINE Source source_of(const Arguments *arguments, int arity, int index, int64_t row,
                                      elem copies[CHUNK]) {
    const elem *data = (const elem *)((const char *)arguments->of[index] + row * arguments->pitches[index]);
    if (arity != 2 || !arguments->single[index])
        return (Source){data, -1};
    const elem value = *data;
    for (int i = 0; i < CHUNK; i++)
        copies[i] = value;
    return (Source){copies, 0};
}

static ALWAYS_INLINE const elem *source_at(Source source, int64_t index) {
    return source.data + (index & source.moves);
}
