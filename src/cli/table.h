/* An aligned table for people, printed once all its rows are known. */
#pragma once

#include "cli/terminal.h"

typedef struct Table Table;

/* `headings` is NULL-terminated; one that begins with '>' aligns its column to the right. */
Table *table_new(const char *const *headings);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Cells fill the rows in order. A NULL text is shown as "-". */
void table_cell(Table *table, Tone tone, const char *text);
void table_cellf(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fills what is left of the row with "-". */
void table_end_row(Table *table);

/* An indented line under the last row, outside the columns. */
void table_note(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

void table_print(const Table *table);
