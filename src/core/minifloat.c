#include "core/minifloat.h"

#include <math.h>

enum { E8M0_BIAS = 127, E8M0_NAN = 0xff, HIFLOAT_NAN = 0x80, HIFLOAT_INFINITY = 0x6f, HIFLOAT_LOWEST_EXPONENT = -22 };

/* A format of IEEE's kind: the codes of its sizes count upwards, from the subnormal ones. */
typedef struct {
    uint8_t sign, largest;
    uint8_t overflow, nan; /* what a cast gives */
    bool has_infinity;
} Specials;

static const Specials specials[DTYPE_COUNT] = {
    [DTYPE_FLOAT8_E4M3FN] = {0x80, 0x7e, 0x7f, 0x7f, false},
    [DTYPE_FLOAT8_E5M2] = {0x80, 0x7b, 0x7c, 0x7e, true},
    [DTYPE_FLOAT4_E2M1] = {0x08, 0x07, 0x07, 0x08, false},
    [DTYPE_FLOAT4_E1M2] = {0x08, 0x07, 0x07, 0x08, false},
};

static float regular_value(DType dtype, uint8_t code) {
    const Specials *format = &specials[dtype];
    const int fraction_bits = dtype_traits(dtype)->digits - 1, size = code & (format->sign - 1);
    const int binade = MAX((size >> fraction_bits) - 1, 0);
    float value =
        ldexpf((float)(size - (binade << fraction_bits)), dtype_traits(dtype)->min_exponent + binade - fraction_bits);
    if (size > format->largest)
        value = format->has_infinity && size == format->overflow ? INFINITY : NAN;
    return code & format->sign ? -value : value;
}

static uint8_t regular_code(DType dtype, long double value) {
    const Specials *format = &specials[dtype];
    const DTypeTraits *traits = dtype_traits(dtype);
    const uint8_t sign = signbit(value) ? format->sign : 0;
    if (isnan(value))
        return sign ^ format->nan;
    const long double size = fminl(fabsl(value), 2 * traits->highest);
    const int fraction_bits = traits->digits - 1, exponent = MAX(ilogbl(size), traits->min_exponent);
    const int code =
        ((exponent - traits->min_exponent) << fraction_bits) + (int)rintl(ldexpl(size, fraction_bits - exponent));
    return sign | (code > format->largest ? format->overflow : code);
}

static uint8_t e8m0_code(long double value) {
    if (!(value > 0) || isinf(value))
        return E8M0_NAN;
    /* As in ml_dtypes and PyTorch, anything above the smallest value leaves it. */
    const int exponent = ilogbl(value) + (ldexpl(value, -ilogbl(value)) >= 1.5L);
    if (exponent == -E8M0_BIAS && value > ldexpl(1, -E8M0_BIAS))
        return 1;
    return (uint8_t)CLAMP(exponent + E8M0_BIAS, 0, E8M0_NAN);
}

/* hifloat8 tapers: the larger an exponent's size, the more bits it takes from the fraction. */
typedef struct {
    int prefix, fraction_bits, least_exponent;
} Taper;

static const Taper tapers[] = {{0x60, 1, 8}, {0x40, 2, 4}, {0x20, 3, 2}, {0x10, 3, 1}, {0x08, 3, 0}};

static float hifloat_value(uint8_t code) {
    const int size = code & 0x7f;
    float value = size ? ldexpf(1, size - 1 + HIFLOAT_LOWEST_EXPONENT) : 0;
    for (const Taper *taper = tapers + G_N_ELEMENTS(tapers) - 1; taper >= tapers && size >= taper->prefix; taper--) {
        const int field = (size - taper->prefix) >> taper->fraction_bits, least = taper->least_exponent;
        const int exponent = field < least ? least + field : -field, one = 1 << taper->fraction_bits;
        value = ldexpf((float)(one + size % one), exponent - taper->fraction_bits);
    }
    value = size == HIFLOAT_INFINITY ? INFINITY : value;
    return code == HIFLOAT_NAN ? NAN : code & 0x80 ? -value : value;
}

static const Taper *taper_of(int exponent) {
    const Taper *taper = tapers;
    while (taper->least_exponent > ABS(exponent))
        taper++;
    return taper;
}

static int hifloat_size_code(long double size) {
    enum { LOWEST_WITH_FRACTION = -15 };
    if (size >= 1.25L * dtype_traits(DTYPE_HIFLOAT8)->highest)
        return HIFLOAT_INFINITY;
    if (size < ldexpl(1, HIFLOAT_LOWEST_EXPONENT - 1))
        return 0;
    int exponent = MAX(ilogbl(size), HIFLOAT_LOWEST_EXPONENT);
    const int kept_bits = exponent < LOWEST_WITH_FRACTION ? 0 : taper_of(exponent)->fraction_bits;
    size = ldexpl(roundl(ldexpl(size, kept_bits - exponent)), exponent - kept_bits);
    exponent = ilogbl(size);
    if (exponent < LOWEST_WITH_FRACTION)
        return exponent - HIFLOAT_LOWEST_EXPONENT + 1;
    const Taper *taper = taper_of(exponent);
    const int field = exponent < 0 ? -exponent : exponent - taper->least_exponent;
    return taper->prefix + ((field - 1) * (1 << taper->fraction_bits)) +
           (int)ldexpl(size, taper->fraction_bits - exponent);
}

static uint8_t hifloat_code(long double value) {
    if (isnan(value))
        return HIFLOAT_NAN;
    const int size = hifloat_size_code(fabsl(value));
    return (uint8_t)(size && value < 0 ? 0x80 | size : size);
}

float minifloat_value(DType dtype, uint8_t code) {
    if (dtype == DTYPE_FLOAT8_E8M0)
        return code == E8M0_NAN ? NAN : ldexpf(1, code - E8M0_BIAS);
    return dtype == DTYPE_HIFLOAT8 ? hifloat_value(code) : regular_value(dtype, code);
}

uint8_t minifloat_code(DType dtype, long double value) {
    if (dtype == DTYPE_FLOAT8_E8M0)
        return e8m0_code(value);
    return dtype == DTYPE_HIFLOAT8 ? hifloat_code(value) : regular_code(dtype, value);
}
