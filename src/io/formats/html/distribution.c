/* Every case has the same scale around its own median, so that a noisy one stands out in a column of them. */
#include <math.h>

#include "io/formats/html/parts.h"

enum { REACH_PERCENT = 25, BINS = 41, BIN_WIDTH = 3, WIDTH = (BINS + 2) * BIN_WIDTH, HEIGHT = 24, SHORTEST_BAR = 2 };

typedef struct {
    int counts[BINS + 2]; /* The first and last hold all that is out of reach */
    int total, tallest;
    double fastest, slowest;
} Histogram;

/* In bins from the left edge. */
static double position(double time, double median) {
    double place = 1 + BINS * (0.5 + (time / median - 1) * 50 / REACH_PERCENT);
    return fmin(fmax(place, 0), BINS + 1);
}

static Histogram count_samples(const cJSON *timing, double median) {
    Histogram histogram = {.fastest = INFINITY};
    const cJSON *samples = html_list(timing, "samples_ns"), *sample;
    cJSON_ArrayForEach(sample, samples) {
        int count = ++histogram.counts[(int)position(sample->valuedouble, median)];
        histogram.total++;
        histogram.tallest = MAX(histogram.tallest, count);
        histogram.fastest = fmin(histogram.fastest, sample->valuedouble);
        histogram.slowest = fmax(histogram.slowest, sample->valuedouble);
    }
    return histogram;
}

static void append_bars(GString *page, const Histogram *histogram, const char *class, int first, int step, int last) {
    g_string_append_printf(page, "<path class='%s' d='", class);
    for (int bin = first; bin <= last; bin += step) {
        if (!histogram->counts[bin])
            continue;
        double height = fmax(SHORTEST_BAR, (double)HEIGHT * histogram->counts[bin] / histogram->tallest);
        g_string_append_printf(page, "M%d %dv-%.0f", bin * BIN_WIDTH + 1, HEIGHT, height);
    }
    g_string_append(page, "'/>");
}

static void append_tooltip(GString *page, const Histogram *histogram, const cJSON *timing) {
    g_string_append_printf(page, "<title>%d sample%s from ", histogram->total, histogram->total == 1 ? "" : "s");
    html_duration(page, histogram->fastest);
    g_string_append(page, " to ");
    html_duration(page, histogram->slowest);
    double outliers = json_get_number(timing, "outliers");
    if (outliers > 0)
        g_string_append_printf(page, "; outliers: %.0f", outliers);
    html_wrap(page, "; stopped: ", json_get_text(timing, "stopped"), "");
    g_string_append(page, "</title>");
}

void html_distribution(GString *page, const cJSON *timing) {
    double median = json_get_number(timing, "median_ns"), interval[2];
    Histogram histogram = count_samples(timing, median);
    g_string_append_printf(page, "<svg class='samples' width='%d' height='%d'>", WIDTH, HEIGHT);
    append_tooltip(page, &histogram, timing);
    if (html_interval(timing, "ci95_ns", interval))
        g_string_append_printf(page, "<path class='band' d='M%.1f 0V%dH%.1fV0z'/>",
                               BIN_WIDTH * position(interval[0], median), HEIGHT,
                               BIN_WIDTH * position(interval[1], median));
    append_bars(page, &histogram, "near", 1, 1, BINS);
    append_bars(page, &histogram, "far", 0, BINS + 1, BINS + 1);
    g_string_append_printf(page, "</svg> <span class='count'>%d</span>", histogram.total);
}

void html_distribution_help(GString *page) {
    g_string_append_printf(
        page,
        "<p class='help'>Each histogram spans ±%d%% around its case’s median; orange bars hold the "
        "samples beyond that. The shaded band and the figure under a time are the median’s 95%% interval.</p>\n",
        REACH_PERCENT);
}
