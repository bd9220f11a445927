/* The bytes on either side of a kernel's buffer, which show a write outside it. */
#pragma once

#include "core/error.h"

enum { FENCE_BYTES = 4096 };

typedef enum { BUFFER_INPUT, BUFFER_OUTPUT, BUFFER_WORKSPACE, BUFFER_ROLE_COUNT } BufferRole;

typedef struct {
    BufferRole role;
    int index; /* among those of its role */
    const char *name;
    void *data; /* with FENCE_BYTES of room before and after */
    size_t bytes;
} FencedBuffer;

/* What a fence reads as in every float dtype. Within one kind each buffer has its own bits, so that a kernel which
 * runs over the end of two buffers does not mend one fence with the other. */
typedef enum { FENCE_NAN, FENCE_HIGH, FENCE_LOW } FenceKind;

void fence_raise(const FencedBuffer *buffer, FenceKind kind);

/* A fence that is not as it was raised is a STATUS_FAILED error. */
bool fence_stands(const FencedBuffer *buffer, FenceKind kind, GError **error);
