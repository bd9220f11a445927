/* What the vendor's API does with a problem on one chip, when no core is forced. */
#pragma once

#include "ops/op.h"
#include "platform/routes.h"

typedef struct {
    const RouteRow *row;
    Core core; /* CORE_AUTO if it runs nowhere */
    const Operand
        *tested;       /* the first tested tensor that AI Core does not take, else the first; NULL if none is given */
    DTypeSet aicore;   /* what AI Core takes there */
    DType destination; /* dst_type, if the row has pairs */
    unsigned idle;     /* the IdleWhen bits that hold */
    bool mixed;        /* float32 with a 16-bit float decided */
    const char *exception; /* what in the shapes or attributes decided, as a clause; or NULL */
} RouteDecision;

/* The slot of a tested tensor that is the output. */
enum { SLOT_OF_OUTPUT = -1 };

RouteDecision route_decide(const Problem *problem, Arch arch);

/* The chips whose AI Core takes any of `dtypes`. */
ArchSet route_archs_taking(const RouteDecision *decision, DTypeSet dtypes);
