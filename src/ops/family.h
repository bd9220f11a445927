/* The operators by family: a file of definitions, or a folder of records in C. One name makes one family. */
#pragma once

#include "ops/op.h"

typedef struct {
    const char *name;  /* "norms" */
    const char *title; /* "Normalisations" */
    bool is_of_apis;   /* it holds the meanings of aclnn calls */
    GPtrArray *ops;    /* of OpDef, in name order */
} OpFamily;

/* In name order, with those of APIs last; NULL-terminated. This parses the whole catalogue. */
const OpFamily *const *op_families(void);

const OpFamily *op_family(const OpDef *op);
