/* A log-log chart in SVG: its grid, labels, points and legend. */
#pragma once

#include "io/formats/html/markup.h"

/* Series 0 to CHART_COLORS - 1 have a colour each, and series CHART_COLORS is grey. */
enum { CHART_COLORS = 8 };

typedef struct {
    const char *title;
    HtmlFigure *figure;
    double low, high; /* Powers of ten */
} ChartAxis;

typedef struct {
    ChartAxis x, y;
} Chart;

typedef struct {
    const char *id;
    guint row; /* In the results table */
    double median_ns;
    double x, y;
} ChartPoint;

/* An axis that covers nothing yet. */
ChartAxis chart_axis(const char *title, HtmlFigure *figure);

/* Whether a logarithmic axis has a place for the value. The functions below take no others. */
bool chart_can_show(double value);

void chart_cover(ChartAxis *axis, double value);

/* Gives the axes their margins, which fixes them, and opens an <svg> with the grid drawn. */
void chart_open(GString *page, Chart *chart);

double chart_x(const Chart *chart, double value);
double chart_y(const Chart *chart, double value);

/* A dot that names its case and links to its row. */
void chart_point(GString *page, const Chart *chart, const ChartPoint *point, int series);

/* An item of the legend, which follows the </svg>. */
void chart_key(GString *page, const char *label, int series);
