/* Holds the loops of some primitives against their meanings, on every pair of edge values. */
#include "kernels/formula/primitive.h"

#include <math.h>

static const Primitive primitives[] = {
    PRIMITIVE_ROUND, PRIMITIVE_TRUNC,      PRIMITIVE_TO_FLOAT16,  PRIMITIVE_TO_BFLOAT16, PRIMITIVE_TO_FLOAT32,
    PRIMITIVE_EXP,   PRIMITIVE_EXPM1,      PRIMITIVE_LOG1P,       PRIMITIVE_ERFC,        PRIMITIVE_ASINH,
    PRIMITIVE_ACOSH, PRIMITIVE_ATANH,      PRIMITIVE_ATAN2,       PRIMITIVE_COPYSIGN,    PRIMITIVE_NOISE,
    PRIMITIVE_WEIGH, PRIMITIVE_SHIFT_LEFT, PRIMITIVE_SHIFT_RIGHT, PRIMITIVE_GCD};

static const double sizes[] = {
    0, 0.3, 0.5, 1, 1.5, 2.5, 7, 8, 15, 16, 31, 32, 63, 64, 65, 88.7, 103, 709.7, 709.9, 720, 745, 746, 800, 1e-200,
    1e200, 0x1p-1074, 0x1p-149, 0x1p52 - 0.5, 0x1p23 - 0.5, 0x1p63, INFINITY, NAN,
    /* Ties of the narrower floats, and neighbours that a rounding through float32 would take for ties. */
    0x1.002p0, 0x1.006p0, 0x1.00200000001p0, 0x1p-25, 0x1.00000001p-25, 0x3p-25, 65504, 65519.9999999, 65520, 0x1.01p0,
    0x1.03p0, 0x1.0100000001p0, 0x1p-134, 0x3p-134, 0x1.fefffffffp127, 0x1.ffp127, 0x1.000001p0, 0x1.ffffffp127};

enum { COUNT = 2 * G_N_ELEMENTS(sizes) };

static bool agrees(Primitive primitive, DType dtype, long double got, long double truth) {
    long double expected = creall(dtype_round(dtype, truth));
    if (isnan(expected) || isnan(got))
        return isnan(expected) && isnan(got);
    if (got == expected)
        return !signbit(got) == !signbit(expected);
    int roundings = primitive == PRIMITIVE_WEIGH ? 2 : primitive_def(primitive)->roundings;
    long double ulp = fmaxl(ldexpl(fabsl(truth), 1 - dtype_traits(dtype)->digits), dtype_smallest_step(dtype));
    return roundings > 0 && isfinite(expected) && fabsl(got - truth) <= roundings * ulp / 2;
}

/* Row r pairs each value with value r, which is the argument `single`. */
static void check_rows(Primitive primitive, DType dtype, Isa isa, int single, bool scaled) {
    const int size = dtype_size(dtype), arity = primitive_def(primitive)->arity, fixed = single == 0 ? 0 : 1;
    const int rows = arity == 2 ? COUNT : 1;
    static double values[COUNT], spread[COUNT * COUNT], results[COUNT * COUNT], scales[MAX_ARITY];
    for (int i = 0; i < COUNT; i++)
        dtype_store(dtype, values, i, i % 2 ? -sizes[i / 2] : sizes[i / 2]);
    for (int i = 0; i < rows * COUNT; i++)
        dtype_store(dtype, spread, i, dtype_load(dtype, values, i / COUNT));
    for (int i = 0; i < MAX_ARITY; i++)
        dtype_store(dtype, scales, i, i == 0 ? -1 : 1);
    Arguments arguments = {.scales = scaled ? scales : NULL, .single = single, .to_pitch = (int64_t)COUNT * size};
    arguments.of[1 - fixed] = values;
    arguments.pitches[fixed] = single == NO_SINGLE ? arguments.to_pitch : size;
    arguments.more_rows = primitive_walks_rows(primitive, dtype) ? rows - 1 : 0;
    for (int64_t row = 0; row < rows; row += 1 + arguments.more_rows) {
        arguments.of[fixed] = (char *)(single == NO_SINGLE ? spread : values) + row * arguments.pitches[fixed];
        primitive_loop(primitive, dtype, isa)((char *)results + row * arguments.to_pitch, &arguments, COUNT);
    }
    for (int i = 0; i < rows * COUNT; i++) {
        Scalar x[2] = {0};
        x[1 - fixed] = dtype_load(dtype, values, i % COUNT);
        x[fixed] = dtype_load(dtype, values, i / COUNT);
        x[0] = scaled ? -x[0] : x[0];
        if (scaled && primitive == PRIMITIVE_COPYSIGN && isnan(creall(x[1])))
            continue; /* a product may give NaN either sign */
        if (primitive == PRIMITIVE_WEIGH && fabsl(creall(x[1])) == 0x1p-1074)
            continue; /* a subnormal variance has no digits to keep */
        long double got = creall(dtype_load(dtype, results, i)), truth = creall(primitive_value(primitive, x, dtype));
        if (!agrees(primitive, dtype, got, truth))
            g_error("%s(%La, %La) in %s, %s: %La, not %La", primitive_def(primitive)->name, creall(x[0]), creall(x[1]),
                    dtype_name(dtype), isa_names[isa], got, truth);
    }
}

static void test_primitive(const void *data) {
    Primitive primitive = *(const Primitive *)data;
    for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++) {
        if (!dtype_in(dtype, primitive_def(primitive)->dtypes & DTYPES_REAL & ~DTYPES_HALF))
            continue;
        for (Isa isa = ISA_BASELINE; isa <= isa_of_host(); isa++) {
            for (int single = NO_SINGLE; single < (primitive_walks_rows(primitive, dtype) ? 2 : 0); single++)
                check_rows(primitive, dtype, isa, single, false);
            if (dtype_in(dtype, DTYPES_FLOAT))
                check_rows(primitive, dtype, isa, NO_SINGLE, true);
        }
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(primitives); i++) {
        g_autofree char *path = g_strconcat("/primitives/", primitive_def(primitives[i])->name, NULL);
        g_test_add_data_func(path, &primitives[i], test_primitive);
    }
    return g_test_run();
}
