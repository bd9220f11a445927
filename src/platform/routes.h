/* Which core each chip sends an operator to, by dtype: data read from the vendor's source. */
#pragma once

#include "core/dtype.h"
#include "platform/profile.h"

typedef struct {
    const char *op;
    ArchSet archs;
    DTypeSet aicore; /* these run on AI Core */
    DTypeSet aicpu;  /* these run on AI CPU otherwise, or when a case asks for it */
    const char *source;
    const char *aicore_kernel; /* if it is not named after the operator */
    unsigned tested; /* bit i: every tensor of input slot i needs a dtype of the core; 0 tests the first data tensor */
    bool view;       /* nothing is launched, whatever the dtype */
} RouteRow;

/* NULL where the source is silent. */
const RouteRow *route_row(const char *op, const Profile *profile);
