/* The parts of the page. A chart appends nothing when the report gives it nothing to draw. */
#pragma once

#include "io/formats/html/markup.h"

extern const char html_style[];
extern const char html_failure_style[]; /* of the grids and the error maps */

/* Row N, counted from 1, has the id `caseN`, and is there if `listed[N]`. */
void html_results(FILE *stream, const Report *report, const bool *listed);

/* The status at each point of each sweep, under the sentence that says which fail. */
void html_grids(GString *page, const Report *report, const bool *listed);

/* Where an output's errors lie, if it failed; and the sentence that says how to read that. */
void html_error_map(GString *page, const cJSON *output);
void html_error_map_help(GString *page);

void html_roofline(GString *page, const Report *report);

/* Time against size, for each sweep that varies its inputs' shapes. */
void html_sweeps(GString *page, const Report *report);

/* A histogram of one case's samples that fits in a table's cell, and the sentence that says how to read them all. */
void html_distribution(GString *page, const cJSON *timing);
void html_distribution_help(GString *page);
