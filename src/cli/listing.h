/* Rows of text that print as a table for people, or as a JSON array of objects keyed by the headings. */
#pragma once

#include "cli/table.h"
#include "io/json.h"

typedef struct Listing Listing;

/* For headings and rows. */
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Sections gather in `json` if it is an object, and are printed as tables if it is NULL. */
Listing *listing_begin(cJSON *json, const char *section, const char *const *headings);

/* One text per heading; NULL for none. */
void listing_row(Listing *listing, const char *const *cells);

/* Prints the section if it is a table with any rows, and frees the listing. */
void listing_end(Listing *listing);

/* On standard output, as one line. */
void print_json(const cJSON *json);
