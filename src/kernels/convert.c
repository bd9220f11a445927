#include "kernels/convert.h"

#include "core/half.h"
#include "core/minifloat.h"
#include "kernels/convert_kernels.h"
#include "kernels/kernels.h"
#include "kernels/lookup_kernels.h"

#include <string.h>

enum { BLOCK = 256 };

struct Conversion {
    ConvertLoop *to_hub, *from_hub; /* NULL where that end is the hub itself */
    int64_t from_size, to_size;
    int64_t parts; /* 2 between complex dtypes, which convert as pairs of reals */

    /* In place of the loops, where a dtype is narrow: a table, or two conversions in turn. */
    LookupLoop *lookup;
    const void *table;
    const Conversion *first, *second;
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

/* By a float's key. Each dtype's table is filled on first need. */
static const uint8_t *minifloat_codes(DType dtype) {
    static uint8_t tables[DTYPE_FLOAT4_E1M2 - DTYPE_FLOAT8_E4M3FN + 1][FLOAT_KEYS];
    static gsize filled[G_N_ELEMENTS(tables)];
    const size_t row = dtype - DTYPE_FLOAT8_E4M3FN;
    if (g_once_init_enter(&filled[row])) {
        for (uint32_t key = 0; key < FLOAT_KEYS; key++)
            tables[row][key] = minifloat_code(dtype, float_from_bits(key << FLOAT_KEY_SHIFT));
        g_once_init_leave(&filled[row], 1);
    }
    return tables[row];
}

static const uint8_t *low_bits(Arena *arena, DType dtype) {
    uint8_t *table = ARENA_NEW(arena, uint8_t, BYTE_KEYS);
    for (int key = 0; key < BYTE_KEYS; key++)
        table[key] = (uint8_t)(key % (1 << dtype_packed_bits(dtype)));
    return table;
}

/* What each byte of a narrow dtype converts to. */
static const void *results_by_byte(Arena *arena, DType from, DType to, Isa isa) {
    const DType wide = dtype_traits(from)->arithmetic;
    float values[BYTE_KEYS];
    for (int key = 0; key < BYTE_KEYS; key++)
        dtype_store(wide, values, key, dtype_load(from, &(uint8_t){(uint8_t)key}, 0));
    void *table = arena_alloc(arena, BYTE_KEYS * (size_t)dtype_size(to));
    convert(conversion_new(arena, wide, to, isa), table, values, BYTE_KEYS);
    return table;
}

/* A float64 that lets the next conversion round as the integer would. */
static const Conversion *to_odd_float64(Arena *arena, DType from, Isa isa) {
    const Conversion conversion = {.to_hub = FIND_KERNELS(ConvertKernels, from, isa)->to_hub[HUB_FLOAT64_ODD],
                                   .from_size = dtype_size(from),
                                   .to_size = sizeof(double),
                                   .parts = 1};
    return arena_copy(arena, &conversion, sizeof conversion);
}

/* What a conversion to a narrow dtype, or from complex32, passes through. */
static DType way_between(DType from, DType to) {
    if (from == DTYPE_COMPLEX32)
        return DTYPE_COMPLEX64;
    if (dtype_in(to, DTYPES_SMALL_INTEGER))
        return dtype_in(from, DTYPES_INEXACT) ? DTYPE_FLOAT64 : DTYPE_INT32;
    const bool fits = dtype_holds(DTYPE_FLOAT32, dtype_traits(from)->component);
    if (to == DTYPE_COMPLEX32)
        return fits ? DTYPE_COMPLEX64 : DTYPE_COMPLEX128;
    return fits ? DTYPE_FLOAT32 : DTYPE_FLOAT64;
}

static void plan_narrow(Arena *arena, Conversion *conversion, DType from, DType to, Isa isa) {
    const LookupKernels *kernels = FIND_KERNELS(LookupKernels, DTYPE_UINT8, isa);
    const DType way = way_between(from, to);
    if (dtype_in(from, DTYPES_MINIFLOAT | DTYPES_SMALL_INTEGER)) {
        conversion->lookup = kernels->by_byte[g_bit_nth_lsf((gulong)dtype_size(to), -1)];
        conversion->table = results_by_byte(arena, from, to, isa);
    } else if (from != way) {
        const bool rounds = way == DTYPE_FLOAT64 && !dtype_holds(way, dtype_traits(from)->component);
        conversion->first = rounds ? to_odd_float64(arena, from, isa) : conversion_new(arena, from, way, isa);
        conversion->second = conversion_new(arena, way, to, isa);
    } else if (dtype_in(to, DTYPES_SMALL_INTEGER)) {
        conversion->lookup = way == DTYPE_INT32 ? kernels->by_int32 : kernels->by_whole_part;
        conversion->table = low_bits(arena, to);
    } else {
        conversion->lookup = way == DTYPE_FLOAT32 ? kernels->by_float32 : kernels->by_float64;
        conversion->table = minifloat_codes(to);
    }
}

const Conversion *conversion_new(Arena *arena, DType from, DType to, Isa isa) {
    Conversion *conversion = ARENA_NEW(arena, Conversion, 1);
    conversion->parts = 1;
    if (dtype_in(from, DTYPES_STORED_COMPLEX) && dtype_in(to, DTYPES_STORED_COMPLEX)) {
        conversion->parts = 2;
        from = dtype_traits(from)->component;
        to = dtype_traits(to)->component;
    }
    conversion->from_size = dtype_size(from);
    conversion->to_size = dtype_size(to);
    if (from == to)
        return conversion;
    if (dtype_in(from, DTYPES_NARROW) || dtype_in(to, DTYPES_NARROW)) {
        plan_narrow(arena, conversion, from, to, isa);
        return conversion;
    }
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

static void convert_in_turn(const Conversion *conversion, char *to, const char *from, int64_t count) {
    _Alignas(64) char between[BLOCK * sizeof(double complex)];
    for (int64_t done = 0; done < count; done += BLOCK) {
        int64_t length = MIN(BLOCK, count - done);
        convert(conversion->first, between, from + done * conversion->from_size, length);
        convert(conversion->second, to + done * conversion->to_size, between, length);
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
    else if (conversion->lookup)
        conversion->lookup(to, from, count, conversion->table);
    else if (conversion->first)
        convert_in_turn(conversion, to, from, count);
    else if (count > 0)
        memcpy(to, from, (size_t)(count * conversion->to_size));
}
