#include "core/dtype.h"

#include "core/half.h"
#include "core/minifloat.h"
#include "core/names.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static const DTypeTraits traits[DTYPE_COUNT] = {
    [DTYPE_NONE] = {"none", 0, DTYPE_NONE, DTYPE_NONE, 0, 0, 0, 0},
    [DTYPE_BOOL] = {"bool", 1, DTYPE_BOOL, DTYPE_BOOL, 1, 0, 0, 1},
    [DTYPE_INT8] = {"int8", 1, DTYPE_INT8, DTYPE_INT8, 7, 0, INT8_MIN, INT8_MAX},
    [DTYPE_UINT8] = {"uint8", 1, DTYPE_UINT8, DTYPE_UINT8, 8, 0, 0, UINT8_MAX},
    [DTYPE_INT16] = {"int16", 2, DTYPE_INT16, DTYPE_INT16, 15, 0, INT16_MIN, INT16_MAX},
    [DTYPE_UINT16] = {"uint16", 2, DTYPE_UINT16, DTYPE_UINT16, 16, 0, 0, UINT16_MAX},
    [DTYPE_INT32] = {"int32", 4, DTYPE_INT32, DTYPE_INT32, 31, 0, INT32_MIN, INT32_MAX},
    [DTYPE_UINT32] = {"uint32", 4, DTYPE_UINT32, DTYPE_UINT32, 32, 0, 0, UINT32_MAX},
    [DTYPE_INT64] = {"int64", 8, DTYPE_INT64, DTYPE_INT64, 63, 0, INT64_MIN, INT64_MAX},
    [DTYPE_UINT64] = {"uint64", 8, DTYPE_UINT64, DTYPE_UINT64, 64, 0, 0, UINT64_MAX},
    [DTYPE_FLOAT16] = {"float16", 2, DTYPE_FLOAT16, DTYPE_FLOAT32, 11, -14, -65504, 65504},
    [DTYPE_BFLOAT16] = {"bfloat16", 2, DTYPE_BFLOAT16, DTYPE_FLOAT32, 8, -126, -0x1.fep127L, 0x1.fep127L},
    [DTYPE_FLOAT32] = {"float32", 4, DTYPE_FLOAT32, DTYPE_FLOAT32, 24, -126, -FLT_MAX, FLT_MAX},
    [DTYPE_FLOAT64] = {"float64", 8, DTYPE_FLOAT64, DTYPE_FLOAT64, 53, -1022, -DBL_MAX, DBL_MAX},
    [DTYPE_COMPLEX64] = {"complex64", 8, DTYPE_FLOAT32, DTYPE_COMPLEX64, 24, -126, -FLT_MAX, FLT_MAX},
    [DTYPE_COMPLEX128] = {"complex128", 16, DTYPE_FLOAT64, DTYPE_COMPLEX128, 53, -1022, -DBL_MAX, DBL_MAX},
    [DTYPE_FLOAT8_E4M3FN] = {"float8_e4m3fn", 1, DTYPE_FLOAT8_E4M3FN, DTYPE_FLOAT32, 4, -6, -448, 448},
    [DTYPE_FLOAT8_E5M2] = {"float8_e5m2", 1, DTYPE_FLOAT8_E5M2, DTYPE_FLOAT32, 3, -14, -57344, 57344},
    [DTYPE_FLOAT8_E8M0] = {"float8_e8m0", 1, DTYPE_FLOAT8_E8M0, DTYPE_FLOAT32, 1, -127, 0x1p-127L, 0x1p127L},
    [DTYPE_HIFLOAT8] = {"hifloat8", 1, DTYPE_HIFLOAT8, DTYPE_FLOAT32, 4, -19, -32768, 32768},
    [DTYPE_FLOAT4_E2M1] = {"float4_e2m1", 1, DTYPE_FLOAT4_E2M1, DTYPE_FLOAT32, 2, 0, -6, 6},
    [DTYPE_FLOAT4_E1M2] = {"float4_e1m2", 1, DTYPE_FLOAT4_E1M2, DTYPE_FLOAT32, 3, 0, -1.75L, 1.75L},
    [DTYPE_INT4] = {"int4", 1, DTYPE_INT4, DTYPE_INT8, 3, 0, -8, 7},
    [DTYPE_UINT1] = {"uint1", 1, DTYPE_UINT1, DTYPE_UINT8, 1, 0, 0, 1},
    [DTYPE_COMPLEX32] = {"complex32", 4, DTYPE_FLOAT16, DTYPE_COMPLEX64, 11, -14, -65504, 65504},
};

const DTypeTraits *dtype_traits(DType dtype) {
    return &traits[dtype];
}

DType dtype_from_name(const char *name) {
    static const struct {
        const char *name;
        DType dtype;
    } aliases[] = {{"fp16", DTYPE_FLOAT16},
                   {"half", DTYPE_FLOAT16},
                   {"bf16", DTYPE_BFLOAT16},
                   {"fp32", DTYPE_FLOAT32},
                   {"float", DTYPE_FLOAT32},
                   {"fp64", DTYPE_FLOAT64},
                   {"double", DTYPE_FLOAT64},
                   {"float8_e8m0fnu", DTYPE_FLOAT8_E8M0},
                   {"float4_e2m1fn", DTYPE_FLOAT4_E2M1},
                   {"chalf", DTYPE_COMPLEX32}};
    static const char *const prefixes[] = {"torch.", "DT_"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        name += g_ascii_strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0 ? strlen(prefixes[i]) : 0;
    for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++)
        if (name_equal(name, traits[dtype].name))
            return dtype;
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (name_equal(name, aliases[i].name))
            return aliases[i].dtype;
    return DTYPE_NONE;
}

static const char **names_in(Arena *arena, DTypeSet set) {
    const char **names = ARENA_NEW(arena, const char *, DTYPE_COUNT);
    int count = 0;
    for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++)
        if (dtype_in(dtype, set))
            names[count++] = traits[dtype].name;
    return names;
}

const char *const *dtype_names(Arena *arena) {
    return names_in(arena, DTYPES_STORED);
}

const char *dtype_set_text(Arena *arena, DTypeSet set) {
    return set ? arena_adopt(arena, g_strjoinv(", ", (char **)names_in(arena, set))) : "none";
}

long double dtype_smallest_step(DType dtype) {
    return dtype_in(dtype, DTYPES_STORED_INEXACT) ? ldexpl(1, traits[dtype].min_exponent - traits[dtype].digits + 1)
                                                  : 1;
}

bool dtype_holds(DType wide, DType narrow) {
    const DTypeTraits *outer = &traits[wide], *inner = &traits[narrow];
    if (dtype_in(wide, DTYPES_MINIFLOAT)) /* their special values differ, and hifloat8's digits vary */
        return wide == narrow;
    return outer->digits >= inner->digits && outer->lowest <= inner->lowest && outer->highest >= inner->highest &&
           dtype_smallest_step(wide) <= dtype_smallest_step(narrow) &&
           dtype_in(wide, DTYPES_STORED_INEXACT) >= dtype_in(narrow, DTYPES_STORED_INEXACT) &&
           dtype_in(wide, DTYPES_STORED_COMPLEX) >= dtype_in(narrow, DTYPES_STORED_COMPLEX);
}

/* Both supported machines are little-endian, so an integer's bytes are the low bytes of its 64-bit form. */
G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static uint64_t packed_mask(DType dtype) {
    return UINT64_MAX >> (64 - dtype_packed_bits(dtype));
}

static long double load_component(DType dtype, const void *data, int64_t index) {
    if (dtype == DTYPE_FLOAT32)
        return ((const float *)data)[index];
    if (dtype == DTYPE_FLOAT64)
        return ((const double *)data)[index];
    if (dtype == DTYPE_FLOAT16)
        return float16_to_float(((const uint16_t *)data)[index]);
    if (dtype == DTYPE_BFLOAT16)
        return bfloat16_to_float(((const uint16_t *)data)[index]);
    if (dtype_in(dtype, DTYPES_MINIFLOAT))
        return minifloat_value(dtype, ((const uint8_t *)data)[index]);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)data + index * traits[dtype].size, (size_t)traits[dtype].size);
    if (dtype == DTYPE_BOOL)
        return bits != 0;
    long double value = (long double)(bits & packed_mask(dtype));
    return value > traits[dtype].highest ? value + 2 * traits[dtype].lowest : value;
}

/* Rounds to odd, so that a second rounding to 16 bits gives what a single one would. */
static float round_to_odd(long double value) {
    float nearest = (float)value;
    if (nearest == value || isnan(value))
        return nearest;
    return float_from_bits((float_to_bits(nearest) - (fabsl(nearest) > fabsl(value))) | 1U);
}

static void store_component(DType dtype, void *data, int64_t index, long double value) {
    if (dtype == DTYPE_FLOAT32) {
        ((float *)data)[index] = (float)value;
    } else if (dtype == DTYPE_FLOAT64) {
        ((double *)data)[index] = (double)value;
    } else if (dtype == DTYPE_FLOAT16) {
        ((uint16_t *)data)[index] = float16_from_float(round_to_odd(value));
    } else if (dtype == DTYPE_BFLOAT16) {
        ((uint16_t *)data)[index] = bfloat16_from_float(round_to_odd(value));
    } else if (dtype_in(dtype, DTYPES_MINIFLOAT)) {
        ((uint8_t *)data)[index] = minifloat_code(dtype, value);
    } else {
        value = isnan(value) ? 0 : CLAMP(value, traits[dtype].lowest, traits[dtype].highest);
        uint64_t bits = (value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value) & packed_mask(dtype);
        memcpy((char *)data + index * traits[dtype].size, &bits, (size_t)traits[dtype].size);
    }
}

Scalar dtype_load(DType dtype, const void *data, int64_t index) {
    DType component = traits[dtype].component;
    if (component == dtype)
        return load_component(dtype, data, index);
    return scalar_from_parts(load_component(component, data, 2 * index),
                             load_component(component, data, 2 * index + 1));
}

void dtype_store(DType dtype, void *data, int64_t index, Scalar value) {
    DType component = traits[dtype].component;
    if (component == dtype) {
        store_component(dtype, data, index, dtype == DTYPE_BOOL ? (long double)(value != 0) : creall(value));
        return;
    }
    store_component(component, data, 2 * index, creall(value));
    store_component(component, data, 2 * index + 1, cimagl(value));
}

Scalar dtype_round(DType dtype, Scalar value) {
    union {
        double wide[2];
        float narrow[2];
        uint16_t half;
    } element = {{0}};
    dtype_store(dtype, &element, 0, value);
    return dtype_load(dtype, &element, 0);
}

static const char *component_text(Arena *arena, DType dtype, long double value) {
    if (isnan(value))
        return "nan";
    if (value == truncl(value) && fabsl(value) < (dtype_in(dtype, DTYPES_STORED_INEXACT) ? 1e15L : 1e20L))
        return arena_printf(arena, "%.0Lf", value);
    char text[40];
    for (int digits = 1; digits <= DBL_DECIMAL_DIG; digits++) {
        g_snprintf(text, sizeof text, "%.*g", digits, (double)value);
        if (creall(dtype_round(dtype, strtod(text, NULL))) == value)
            break;
    }
    return arena_text(arena, text);
}

const char *dtype_value_text(Arena *arena, DType dtype, Scalar value) {
    DType component = traits[dtype].component;
    const char *real = component_text(arena, component, creall(value));
    if (component == dtype)
        return real;
    const char *imaginary = component_text(arena, component, cimagl(value));
    return arena_printf(arena, "%s%s%sj", real, imaginary[0] == '-' ? "" : "+", imaginary);
}
