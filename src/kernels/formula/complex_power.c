#include "kernels/formula/complex_power.h"

#include <float.h>
#include <math.h>

/* Off the axes, 1+i has the most powers that float64 holds. Up to there, long double hides the roundings of others. */
enum { HIGHEST_EXACT_POWER = 2 * (DBL_MANT_DIG - DBL_MIN_EXP) };

static bool is_finite(Scalar x) {
    return isfinite(creall(x)) && isfinite(cimagl(x));
}

/* Factoring the difference of squares keeps the digits that would cancel. */
static Scalar square(Scalar x) {
    long double real = creall(x), imaginary = cimagl(x);
    return __builtin_complex((real - imaginary) * (real + imaginary), 2 * real * imaginary);
}

static Scalar multiplied_out(Scalar base, unsigned count) {
    if (count <= 1)
        return count ? base : 1;
    Scalar even = square(multiplied_out(base, count / 2));
    return count % 2 ? even * base : even;
}

/* A real or imaginary base only turns by right angles, so one part stays 0 however high the power. */
static Scalar power_on_axis(Scalar base, long double exponent) {
    long double size = cabsl(base), scale = powl(size, exponent);
    Scalar turn = multiplied_out(base / size, (unsigned)(fmodl(exponent, 4) + 4));
    return creall(turn) == 0 ? __builtin_complex(0.0L, cimagl(turn) * scale) : creall(turn) * scale;
}

bool complex_whole_power(Scalar base, Scalar exponent, Scalar *power) {
    long double whole = creall(exponent);
    *power = 1;
    if (exponent == 0)
        return true;
    if (cimagl(exponent) != 0 || !isfinite(whole) || whole != rintl(whole) || base == 0 || !is_finite(base))
        return false;
    if (fabsl(whole) <= HIGHEST_EXACT_POWER) {
        Scalar product = multiplied_out(base, (unsigned)fabsl(whole));
        *power = whole < 0 ? 1 / product : product;
        if (is_finite(product) && is_finite(*power))
            return true;
    }
    if (creall(base) != 0 && cimagl(base) != 0)
        return false;
    *power = power_on_axis(base, whole);
    return true;
}
