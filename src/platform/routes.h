/* Which core each chip sends an operator to, by dtype: data read from the vendor's source. */
#pragma once

#include "core/dtype.h"
#include "platform/profile.h"

/* When the API returns without launching a kernel. */
typedef enum {
    IDLE_ALWAYS = 1 << 0,     /* the result is a view */
    IDLE_RANK_0 = 1 << 1,     /* the tested input has rank 0 */
    IDLE_EMPTY_AXES = 1 << 2, /* no axes are given, and noop_with_empty_axes is true */
    IDLE_SAME_DTYPE = 1 << 3, /* dst_type is the tested input's dtype */
    IDLE_EMPTY = 1 << 4,      /* the output has no elements */
} IdleWhen;

typedef struct {
    ArchSet archs;
    DTypeSet dtypes;
} ChipDTypes;

typedef struct {
    const char *op;
    const char *source; /* NULL if the route is unknown; the note then says what is known */
    DTypeSet aicpu;     /* these run on AI CPU if AI Core does not take them, or when a case asks for it */
    ArchSet no_aicpu;   /* but not on these chips */
    ArchSet unread;     /* the route on these chips is unknown */
    bool tests_output;  /* the first output's dtype decides, and no input's */
    unsigned tested; /* bit i: every tensor of input slot i needs a dtype of the core; 0 tests the first data tensor */
    ChipDTypes aicore[5];         /* the first entry that has the chip decides; with none, it has no AI Core kernel */
    const DTypeSet *const *pairs; /* in place of aicore: by chip and input dtype, each dst_type that AI Core takes */
    bool mixed;                   /* float32 with a 16-bit float runs on AI Core, whatever the chip's list */
    bool unfinished;      /* the source has only the kernels in aicore, so the route of any other case is unknown */
    bool plain_sum;       /* its kernel computes nothing but a flat a + c */
    unsigned idle;        /* IdleWhen bits */
    ArchSet int32_output; /* these chips write int32, whatever the case asks for */
    const char *aicore_kernel; /* if it is not named after the operator */
    const char *note;          /* a fact for people; where a route is unknown, what is known */
} RouteRow;

/* Never NULL: an operator that the table lacks gets a row with no source. ir.NAME and bench.NAME have NAME's. */
const RouteRow *route_row(const char *op);

DTypeSet route_aicpu_dtypes(const RouteRow *row, Arch arch);

/* The dtypes of the tested input that the chip's AI Core takes. Only a row with pairs reads `destination`. */
DTypeSet route_aicore_dtypes(const RouteRow *row, Arch arch, DType destination);
