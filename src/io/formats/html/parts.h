/* The parts of the page. A chart appends nothing when the report gives it nothing to draw. */
#pragma once

#include "io/formats/html/markup.h"

extern const char html_style[];

/* Row N, counted from 1, has the id `caseN`. */
void html_results(FILE *stream, const Report *report);

void html_roofline(GString *page, const Report *report);

/* Time against size, for each sweep that varies its inputs' shapes. */
void html_sweeps(GString *page, const Report *report);

/* A histogram of one case's samples that fits in a table's cell, and the sentence that says how to read them all. */
void html_distribution(GString *page, const cJSON *timing);
void html_distribution_help(GString *page);
