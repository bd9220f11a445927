/* Finds the build of a *_tmpl.c file that suits a dtype and an instruction set. */
#pragma once

#include "core/dtype.h"
#include "platform/isa.h"

typedef struct {
    const char *table_type;
    DType dtype;
    Isa isa;
    const void *table;
} KernelBuild;

const void *kernels_find(const char *table_type, DType dtype, Isa isa);

/* The table of this type that a template exported for `dtype`, from the best build that `isa` allows; NULL if the
 * template is not built for that dtype. Call it while preparing, not while executing. */
#define FIND_KERNELS(type, dtype, isa) ((const type *)kernels_find(#type, dtype, isa))
