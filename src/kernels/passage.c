#include "kernels/passage.h"

#include "kernels/scratch.h"

static Passage passage_new(PassageEnds ends, Isa isa, size_t *scratch_bytes) {
    Passage passage = {
        .size = dtype_size(ends.operand), .stride = ends.stride, .move = move_kernels(ends.operand, isa)};
    passage.raw_offset = passage.buffer_offset = scratch_part(scratch_bytes, ends.longest, (size_t)passage.size);
    if (ends.operand != ends.loop)
        passage.buffer_offset = scratch_part(scratch_bytes, ends.longest, (size_t)dtype_size(ends.loop));
    return passage;
}

Passage passage_in(Arena *arena, PassageEnds ends, Isa isa, size_t *scratch_bytes) {
    Passage passage = passage_new(ends, isa, scratch_bytes);
    if (ends.operand != ends.loop)
        passage.conversion = conversion_new(arena, ends.operand, ends.loop, isa);
    return passage;
}

Passage passage_out(Arena *arena, PassageEnds ends, bool is_large, Isa isa, size_t *scratch_bytes) {
    enum { SHORTEST_STREAM = 8 * CACHE_LINE };
    Passage passage = passage_new(ends, isa, scratch_bytes);
    if (ends.operand != ends.loop)
        passage.conversion = conversion_new(arena, ends.loop, ends.operand, isa);
    passage.streams = is_large && ends.stride == 1 && ends.longest * passage.size >= SHORTEST_STREAM;
    return passage;
}

const void *passage_load(const Passage *passage, const void *from, int64_t count, char *scratch) {
    if (passage->stride != 1) {
        passage->move->copy_plane(scratch + passage->raw_offset, from,
                                  &(Plane){1, count, .to_column = 1, .from_column = passage->stride});
        from = scratch + passage->raw_offset;
    }
    if (!passage->conversion)
        return from;
    convert(passage->conversion, scratch + passage->buffer_offset, from, count);
    return scratch + passage->buffer_offset;
}

static void *raw_target(const Passage *passage, void *to, char *scratch) {
    return passage->stride == 1 && !passage->streams ? to : scratch + passage->raw_offset;
}

void *passage_target(const Passage *passage, void *to, char *scratch) {
    return passage->conversion ? scratch + passage->buffer_offset : raw_target(passage, to, scratch);
}

void passage_store(const Passage *passage, void *to, int64_t count, char *scratch) {
    void *raw = raw_target(passage, to, scratch);
    if (passage->conversion)
        convert(passage->conversion, raw, scratch + passage->buffer_offset, count);
    if (passage->streams)
        passage->move->stream(to, raw, (size_t)(count * passage->size));
    else if (raw != to)
        passage->move->copy_plane(to, raw, &(Plane){1, count, .to_column = passage->stride, .from_column = 1});
}

void passage_finish(const Passage *passage) {
    if (passage->streams)
        passage->move->fence();
}
