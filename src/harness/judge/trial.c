#include "harness/judge/trial.h"

#include <stdint.h>
#include <string.h>

/* Repeated, these two bytes are a NaN of 16, 32 or 64 bits. */
static const unsigned char poison[2] = {0xfd, 0x7f};

void *guard_arm(void *block, size_t bytes) {
    unsigned char *start = block;
    for (size_t i = 0; i < bytes + 2 * (size_t)GUARD_BYTES; i++)
        start[i] = poison[i % 2];
    return start + GUARD_BYTES;
}

static bool fence_stands(const unsigned char *fence, size_t phase) {
    for (size_t i = 0; i < GUARD_BYTES; i++)
        if (fence[i] != poison[(i + phase) % 2])
            return false;
    return true;
}

const char *guard_breach(const void *data, size_t bytes) {
    const unsigned char *start = data;
    if (!fence_stands(start - GUARD_BYTES, 0))
        return "before the start";
    return fence_stands(start + bytes, bytes) ? NULL : "past the end";
}
