/* Text and figures as the page writes them. */
#pragma once

#include <stdbool.h>

#include "io/formats/formats.h"

/* Appends `plain` as text between two pieces of our own markup; nothing at all if it is NULL. */
void html_wrap(GString *page, const char *before, const char *plain, const char *after);

/* Each writes three significant digits and any unit, or a dash for a value that is not finite. */
typedef void HtmlFigure(GString *page, double value);
HtmlFigure html_number, html_duration, html_bytes;

/* An axis label: the figure without trailing zeros. */
void html_round_figure(GString *page, HtmlFigure *figure, double value);

/* The dimensions of a report's tensor, as in `[8, M]`. */
void html_shape(GString *page, const cJSON *tensor);

/* A field that is a list, or NULL. */
const cJSON *html_list(const cJSON *object, const char *key);

/* A case's timing, or NULL. */
const cJSON *html_timing(const cJSON *entry);

bool html_is_external(const cJSON *timing);

/* Reads a `[low, high]` field; false unless both are finite numbers. */
bool html_interval(const cJSON *object, const char *key, double ends[2]);
