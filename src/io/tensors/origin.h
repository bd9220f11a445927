/* Where a tensor is found. Work on many tensors opens their container once. */
#pragma once

#include "io/tensors/container.h"

/* A file, FILE:NAME, or a tensor of a container that is open. */
typedef struct {
    const char *path;
    const Container *container; /* or NULL */
    int index;
} Origin;

bool origin_is_raw(const Origin *origin);

bool origin_describe(Arena *arena, const Origin *origin, TensorFile *file, const TensorClaim *claim, GError **error);
