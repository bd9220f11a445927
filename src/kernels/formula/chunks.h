/* For templates: walks a loop's arguments in chunks of a fixed length, which need no scalar tail. The last
 * chunk overlaps its neighbour instead, so a few elements are computed twice. */
#pragma once

#include "kernels/kernel_tmpl.h"

#include "kernels/formula/primitive.h"
#include "kernels/half_chunk.h"

#ifdef ELEM_IS_HALF
enum { CHUNK = 2 * HALF_CHUNK, LONG_CHUNK = HALF_CHUNK, SHORT_CHUNK = HALF_CHUNK };
#else
enum {
    CHUNK = ELEM_BYTES == 1 ? 64 : 32,
    LONG_CHUNK = VECTOR_BYTES / ELEM_BYTES,
    SHORT_CHUNK = MIN(VECTOR_BYTES, 32) / ELEM_BYTES
};
#endif

typedef struct {
    const elem *data;
    bool single; /* a literal in the loops, so that the element waits in a register */
} Source;

static ALWAYS_INLINE int64_t rows_to_walk(const Arguments *arguments, int arity) {
    return arity == 2 ? 1 + arguments->more_rows : 1;
}

static ALWAYS_INLINE Source source_of(const Arguments *arguments, int index, int64_t row, int single) {
    return (Source){(const elem *)((const char *)arguments->of[index] + row * arguments->pitches[index]),
                    index == single};
}

static ALWAYS_INLINE Source source_from(Source source, int64_t index) {
    return (Source){source.single ? source.data : source.data + index, source.single};
}

static ALWAYS_INLINE elem source_at(Source source, int64_t index) {
    return *source_from(source, index).data;
}
