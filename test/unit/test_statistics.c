#include "harness/timing/statistics.h"

#include <glib.h>
#include <math.h>

static void test_a_stall_leaves_the_median(void) {
    double samples[20];
    for (int i = 0; i < 20; i++)
        samples[i] = i == 7 ? 122 : 12;
    Summary summary = summarise(samples, 20);
    g_assert_cmpfloat(summary.median, ==, 12);
    g_assert_cmpfloat(summary.interval[1], ==, 12);
}

/* The ranks are those of the sign test's published tables. */
static void test_interval_ranks(void) {
    static const int ranks[][3] = {{3, 1, 3}, {6, 1, 6}, {9, 2, 8}, {20, 6, 15}, {100, 40, 61}, {1000, 469, 532}};
    double samples[1000];
    for (size_t row = 0; row < G_N_ELEMENTS(ranks); row++) {
        int count = ranks[row][0];
        for (int i = 0; i < count; i++)
            samples[i] = count - i;
        Summary summary = summarise(samples, count);
        g_assert_cmpfloat(summary.median, ==, (count + 1) / 2.0);
        g_assert_cmpfloat(summary.interval[0], ==, ranks[row][1]);
        g_assert_cmpfloat(summary.interval[1], ==, ranks[row][2]);
    }
    g_assert_true(isnan(summarise(samples, 1).interval[0]));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/statistics/stall", test_a_stall_leaves_the_median);
    g_test_add_func("/statistics/interval-ranks", test_interval_ranks);
    return g_test_run();
}
