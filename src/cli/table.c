#include "cli/table.h"

/* A longer cell pushes its own row along, rather than widening the column for every row. */
enum { WIDEST_COLUMN = 64 };

typedef struct {
    const char *text;
    Tone tone;
    int width; /* -1 for a note */
} Cell;

struct Table {
    const char *const *headings;
    int column_count, next_column;
    int *widths;
    GArray *cells;
    GStringChunk *texts;
};

static int display_width(const char *text) {
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);
        width += letter < 0x80 ? 1 : g_unichar_iszerowidth(letter) ? 0 : 1 + g_unichar_iswide(letter);
    }
    return width;
}

static Cell *append(Table *table, Tone tone, const char *text) {
    g_autofree char *safe = terminal_safe(text);
    Cell cell = {g_string_chunk_insert(table->texts, safe), tone, -1};
    g_array_append_val(table->cells, cell);
    return &g_array_index(table->cells, Cell, table->cells->len - 1);
}

Table *table_new(const char *const *headings) {
    Table *table = g_new0(Table, 1);
    table->headings = headings;
    table->column_count = (int)g_strv_length((char **)headings);
    table->widths = g_new0(int, table->column_count);
    table->cells = g_array_new(FALSE, FALSE, sizeof(Cell));
    table->texts = g_string_chunk_new(4096);
    for (; *headings; headings++)
        table_cell(table, TONE_HEADING, *headings + (**headings == '>'));
    return table;
}

void table_free(Table *table) {
    g_string_chunk_free(table->texts);
    g_array_unref(table->cells);
    g_free(table->widths);
    g_free(table);
}

void table_cell(Table *table, Tone tone, const char *text) {
    Cell *cell = append(table, tone, text ? text : "-");
    cell->width = display_width(cell->text);
    if (cell->width <= WIDEST_COLUMN)
        table->widths[table->next_column] = MAX(table->widths[table->next_column], cell->width);
    table->next_column = (table->next_column + 1) % table->column_count;
}

void table_cellf(Table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_cell(table, TONE_PLAIN, text);
}

void table_end_row(Table *table) {
    while (table->next_column)
        table_cell(table, TONE_PLAIN, NULL);
}

void table_note(Table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    append(table, TONE_PLAIN, text);
}

void table_print(const Table *table) {
    int column = 0;
    for (guint i = 0; i < table->cells->len; i++) {
        const Cell *cell = &g_array_index(table->cells, Cell, i);
        if (cell->width < 0) {
            printf("    %s\n", cell->text);
            continue;
        }
        bool right = table->headings[column][0] == '>', last = column == table->column_count - 1;
        int padding = MAX(table->widths[column] - cell->width, 0);
        printf("%*s", right ? padding : 0, "");
        terminal_write(stdout, cell->tone, cell->text);
        printf("%*s%s", right || last ? 0 : padding, "", last ? "\n" : "  ");
        column = last ? 0 : column + 1;
    }
}
