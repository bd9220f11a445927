/* The operators by family: a file of definitions, or a folder of records in C. One name makes one family. */
#pragma once

#include "ops/op.h"

typedef struct {
    const char *name;  /* "norms" */
    const char *title; /* "Normalisations" */
    GPtrArray *ops;    /* of OpDef, in name order */
} OpFamily;

/* In name order, NULL-terminated. This parses the whole catalogue. */
const OpFamily *const *op_families(void);

const OpFamily *op_family(const OpDef *op);
