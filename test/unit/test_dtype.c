#include "core/dtype.h"

#include <math.h>

/* Between every two neighbouring values: the midpoint goes to the even one, and anything off it to the nearer. */
static void test_halves_round_once(gconstpointer data) {
    DType dtype = GPOINTER_TO_INT(data);
    for (uint16_t pair[2] = {0, 1}; isfinite(creall(dtype_load(dtype, pair, 1))); pair[0]++, pair[1]++) {
        long double low = creall(dtype_load(dtype, pair, 0)), high = creall(dtype_load(dtype, pair, 1));
        long double middle = (low + high) / 2;
        g_assert_true(low < high);
        g_assert_true(dtype_round(dtype, middle) == (pair[0] % 2 ? high : low));
        g_assert_true(dtype_round(dtype, nextafterl(middle, 0)) == low);
        g_assert_true(dtype_round(dtype, -nextafterl(middle, INFINITY)) == -high);
    }
    g_assert_true(isinf(creall(dtype_round(dtype, dtype_traits(dtype)->highest * 1.01L))));
    g_assert_true(isnan(creall(dtype_round(dtype, NAN))));
}

static void test_integers_saturate(void) {
    g_assert_true(dtype_round(DTYPE_INT8, -1e9) == -128);
    g_assert_true(dtype_round(DTYPE_INT8, -2.9) == -2);
    g_assert_true(dtype_round(DTYPE_UINT64, INFINITY) == (long double)UINT64_MAX);
    g_assert_true(dtype_round(DTYPE_INT64, (long double)INT64_MIN + 1) == (long double)INT64_MIN + 1);
    g_assert_true(dtype_round(DTYPE_INT32, NAN) == 0);
    g_assert_true(dtype_round(DTYPE_BOOL, NAN) == 1);
}

static void test_holds(void) {
    g_assert_true(dtype_holds(DTYPE_FLOAT32, DTYPE_UINT16));
    g_assert_true(dtype_holds(DTYPE_COMPLEX64, DTYPE_BFLOAT16));
    g_assert_false(dtype_holds(DTYPE_FLOAT32, DTYPE_INT32));
    g_assert_false(dtype_holds(DTYPE_FLOAT16, DTYPE_BFLOAT16));
    g_assert_false(dtype_holds(DTYPE_FLOAT64, DTYPE_COMPLEX64));
    g_assert_false(dtype_holds(DTYPE_UINT64, DTYPE_INT8));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/dtype/float16", GINT_TO_POINTER(DTYPE_FLOAT16), test_halves_round_once);
    g_test_add_data_func("/dtype/bfloat16", GINT_TO_POINTER(DTYPE_BFLOAT16), test_halves_round_once);
    g_test_add_func("/dtype/integers", test_integers_saturate);
    g_test_add_func("/dtype/holds", test_holds);
    return g_test_run();
}
