/* Numbers at three significant figures, so that the terminal and a page round alike. */
#pragma once

/* Divides `value` until it rounds to under 1000, and gives its unit. `units` rise by a factor of 1000 and end in
 * NULL. */
const char *figure_scale(double *value, const char *const *units);

/* The decimals that show three figures of a value from 1 to 1000. */
int figure_decimals(double value);
