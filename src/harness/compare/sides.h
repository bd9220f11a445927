/* Settles the dtypes and shapes of two tensor files, each by the other and by the user's options. */
#pragma once

#include "harness/compare/streams.h"
#include "io/tensors/origin.h"

typedef struct {
    const Settings *settings;
    TensorClaim claim;         /* its dtype and shape, for a file that lacks them */
    const Layout *formats[2];  /* NULL unless given */
    bool formats_may_not_suit; /* they are for many tensors, of which those of another rank are plain */
    Meter *meter;
} CompareOptions;

typedef struct {
    TensorFile held[2];  /* with the header's shape or, for a .bin, one axis; without a dtype if that is unknown */
    TensorFile files[2]; /* logical */
    int misfit;          /* after a failure, the .bin whose size does not fit the other, described side; else -1 */
} Sides;

/* The files' shapes may still differ. */
bool sides_describe(Arena *arena, const Origin origins[2], const CompareOptions *options, Sides *sides, GError **error);
