#include "harness/judge/fence.h"

#include "harness/judge/poison.h"

/* Each count is a multiple of the roles', so buffers of two roles never share a pattern. As numbers, they share no
 * byte. */
enum { NARROW_CHOICES = 4 * BUFFER_ROLE_COUNT, WIDE_CHOICES = 80 * BUFFER_ROLE_COUNT };

static Poison pattern_of(const FencedBuffer *buffer, FenceKind kind) {
    int serial = buffer->index * BUFFER_ROLE_COUNT + (int)buffer->role;
    int low = kind == FENCE_NAN ? 0xf1 + serial % NARROW_CHOICES : 1 + serial % WIDE_CHOICES;
    int high = kind == FENCE_NAN ? 0x7f : (kind == FENCE_HIGH ? 0x70 : 0xf0) + serial % NARROW_CHOICES;
    Poison pattern;
    for (size_t i = 0; i < sizeof pattern.bytes; i++)
        pattern.bytes[i] = (unsigned char)(i % 2 ? high : low);
    return pattern;
}

void fence_raise(const FencedBuffer *buffer, FenceKind kind) {
    Poison pattern = pattern_of(buffer, kind);
    poison_fill(&pattern, (char *)buffer->data - FENCE_BYTES, FENCE_BYTES);
    poison_fill(&pattern, (char *)buffer->data + buffer->bytes, FENCE_BYTES);
}

bool fence_stands(const FencedBuffer *buffer, FenceKind kind, GError **error) {
    Poison pattern = pattern_of(buffer, kind);
    bool before = poison_remains(&pattern, (char *)buffer->data - FENCE_BYTES, 0, FENCE_BYTES);
    return (before && poison_remains(&pattern, (char *)buffer->data + buffer->bytes, 0, FENCE_BYTES)) ||
           fail(error, STATUS_FAILED, "the kernel wrote %s of %s, which has %zu bytes",
                before ? "past the end" : "before the start", buffer->name, buffer->bytes);
}
