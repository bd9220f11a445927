#include "kernels/convert.h"

#include "kernels/convert_kernels.h"
#include "kernels/kernels.h"

#include <string.h>

enum { BLOCK = 256 };

struct Conversion {
    ConvertLoop *to_hub, *from_hub; /* NULL where that end is the hub itself */
    int64_t from_size, to_size;
    int64_t parts; /* 2 between complex dtypes, which convert as pairs of reals */
};

static const DType hub_dtypes[HUB_COUNT] = {
    [HUB_BOOL] = DTYPE_BOOL,       [HUB_INT32] = DTYPE_INT32,     [HUB_INT64] = DTYPE_INT64,
    [HUB_FLOAT32] = DTYPE_FLOAT32, [HUB_FLOAT64] = DTYPE_FLOAT64, [HUB_FLOAT64_ODD] = DTYPE_FLOAT64,
};

/* The narrowest hub on which at most one of the two legs rounds. */
static Hub choose_hub(DType from, DType to) {
    if (to == DTYPE_BOOL)
        return HUB_BOOL;
    if (!dtype_in(from, DTYPES_INEXACT) && dtype_in(to, DTYPES_INTEGER))
        return dtype_size(from) == 8 || dtype_size(to) == 8 ? HUB_INT64 : HUB_INT32;
    DType source = dtype_traits(from)->component, target = dtype_traits(to)->component;
    if (dtype_in(from, DTYPES_INTEGER) && dtype_size(from) == 4 && to == DTYPE_FLOAT16)
        return HUB_FLOAT32; /* an integer that it rounds is infinite in float16 anyway */
    if (dtype_in(from, DTYPES_HALF) && target == DTYPE_FLOAT64)
        return HUB_FLOAT64;
    if (target == DTYPE_FLOAT32 || dtype_holds(DTYPE_FLOAT32, source))
        return HUB_FLOAT32;
    return target == DTYPE_FLOAT64 || dtype_holds(DTYPE_FLOAT64, source) ? HUB_FLOAT64 : HUB_FLOAT64_ODD;
}

const Conversion *conversion_new(Arena *arena, DType from, DType to, Isa isa) {
    Conversion *conversion = ARENA_NEW(arena, Conversion, 1);
    conversion->parts = 1;
    if (dtype_in(from, DTYPES_COMPLEX) && dtype_in(to, DTYPES_COMPLEX)) {
        conversion->parts = 2;
        from = dtype_traits(from)->component;
        to = dtype_traits(to)->component;
    }
    conversion->from_size = dtype_size(from);
    conversion->to_size = dtype_size(to);
    if (from == to)
        return conversion;
    Hub hub = choose_hub(from, to);
    if (from != hub_dtypes[hub])
        conversion->to_hub = FIND_KERNELS(ConvertKernels, from, isa)->to_hub[hub];
    if (to != hub_dtypes[hub])
        conversion->from_hub = FIND_KERNELS(ConvertKernels, to, isa)->from_hub[hub];
    return conversion;
}

static void convert_through_hub(const Conversion *conversion, char *to, const char *from, int64_t count) {
    _Alignas(64) char hub[BLOCK * sizeof(double)];
    for (int64_t done = 0; done < count; done += BLOCK) {
        int64_t length = MIN(BLOCK, count - done);
        conversion->to_hub(hub, from + done * conversion->from_size, length);
        conversion->from_hub(to + done * conversion->to_size, hub, length);
    }
}

void convert(const Conversion *conversion, void *restrict to, const void *restrict from, int64_t count) {
    count *= conversion->parts;
    if (conversion->to_hub && conversion->from_hub)
        convert_through_hub(conversion, to, from, count);
    else if (conversion->to_hub)
        conversion->to_hub(to, from, count);
    else if (conversion->from_hub)
        conversion->from_hub(to, from, count);
    else if (count > 0)
        memcpy(to, from, (size_t)(count * conversion->to_size));
}
