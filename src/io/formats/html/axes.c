#include "io/formats/html/axes.h"

#include <math.h>

enum { WIDTH = 560, HEIGHT = 320, LEFT = 66, RIGHT = WIDTH - 46, TOP = 10, BOTTOM = HEIGHT - 44, MOST_TICKS = 8 };

ChartAxis chart_axis(const char *title, HtmlFigure *figure) {
    return (ChartAxis){title, figure, INFINITY, -INFINITY};
}

bool chart_can_show(double value) {
    return value > 1e-30 && value < 1e30;
}

void chart_cover(ChartAxis *axis, double value) {
    axis->low = fmin(axis->low, log10(value));
    axis->high = fmax(axis->high, log10(value));
}

/* To at least a factor of ten, so that there are always ticks to read by. */
static void widen(ChartAxis *axis) {
    double span = axis->high - axis->low, margin = fmax(0.06 * span, (1 - span) / 2);
    axis->low -= margin;
    axis->high += margin;
}

static double fraction_along(const ChartAxis *axis, double value) {
    return (log10(value) - axis->low) / (axis->high - axis->low);
}

double chart_x(const Chart *chart, double value) {
    return LEFT + (RIGHT - LEFT) * fraction_along(&chart->x, value);
}

double chart_y(const Chart *chart, double value) {
    return BOTTOM - (BOTTOM - TOP) * fraction_along(&chart->y, value);
}

/* Powers of ten, thinned out on a long axis and joined by their doubles and fivefolds on a short one. */
static int choose_ticks(const ChartAxis *axis, double ticks[MOST_TICKS]) {
    static const double multiples[] = {1, 2, 5};
    double span = axis->high - axis->low;
    int per_decade = span < 2.3 ? 3 : 1, step = (int)(span / (MOST_TICKS - 1)) + 1, count = 0;
    for (int power = (int)floor(axis->low); power <= axis->high; power += step) {
        for (int i = 0; i < per_decade && count < MOST_TICKS; i++) {
            double value = multiples[i] * pow(10, power), place = fraction_along(axis, value);
            if (place >= 0 && place <= 1)
                ticks[count++] = value;
        }
    }
    return count;
}

static void append_x_axis(GString *page, const Chart *chart) {
    double ticks[MOST_TICKS];
    for (int i = 0, count = choose_ticks(&chart->x, ticks); i < count; i++) {
        double x = chart_x(chart, ticks[i]);
        g_string_append_printf(page, "<path class='grid' d='M%.1f %dV%d'/><text class='x' x='%.1f' y='%d'>", x, TOP,
                               BOTTOM, x, BOTTOM + 17);
        html_round_figure(page, chart->x.figure, ticks[i]);
        g_string_append(page, "</text>\n");
    }
    g_string_append_printf(page, "<text x='%d' y='%d'>%s</text>\n", (LEFT + RIGHT) / 2, HEIGHT - 6, chart->x.title);
}

static void append_y_axis(GString *page, const Chart *chart) {
    double ticks[MOST_TICKS];
    for (int i = 0, count = choose_ticks(&chart->y, ticks); i < count; i++) {
        double y = chart_y(chart, ticks[i]);
        g_string_append_printf(page, "<path class='grid' d='M%d %.1fH%d'/><text class='y' x='%d' y='%.1f'>", LEFT, y,
                               RIGHT, LEFT - 6, y);
        html_round_figure(page, chart->y.figure, ticks[i]);
        g_string_append(page, "</text>\n");
    }
    g_string_append_printf(page, "<text transform='translate(11 %d) rotate(-90)'>%s</text>\n", (TOP + BOTTOM) / 2,
                           chart->y.title);
}

void chart_open(GString *page, Chart *chart) {
    widen(&chart->x);
    widen(&chart->y);
    g_string_append_printf(page, "<svg viewBox='0 0 %d %d' aria-label='%s against %s'>\n", WIDTH, HEIGHT,
                           chart->y.title, chart->x.title);
    append_x_axis(page, chart);
    append_y_axis(page, chart);
    g_string_append_printf(page, "<path class='frame' d='M%d %dV%dH%d'/>\n", LEFT, TOP, BOTTOM, RIGHT);
}

void chart_point(GString *page, const Chart *chart, const ChartPoint *point, int series) {
    g_string_append_printf(page, "<a href='#case%u'><circle class='s%d' cx='%.1f' cy='%.1f' r='4'>", point->row, series,
                           chart_x(chart, point->x), chart_y(chart, point->y));
    html_wrap(page, "<title>", point->id, ": ");
    html_duration(page, point->median_ns);
    g_string_append(page, "</title></circle></a>\n");
}

void chart_key(GString *page, const char *label, int series) {
    g_string_append_printf(page, "<span class='key'><i class='s%d'></i>", series);
    html_wrap(page, "", label, "</span>\n");
}
