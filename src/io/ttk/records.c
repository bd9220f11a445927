#include "io/ttk/records.h"

#include <csv.h>
#include <string.h>

typedef struct {
    Arena *arena;
    GPtrArray *cells;
    bool any_text, complete;
} Reader;

static void on_cell(void *bytes, size_t length, void *context) {
    Reader *reader = context;
    char *cell = arena_alloc(reader->arena, length + 1);
    if (length)
        g_strstrip(memcpy(cell, bytes, length));
    reader->any_text |= cell[0] != '\0';
    g_ptr_array_add(reader->cells, cell);
}

static void on_record(int terminator G_GNUC_UNUSED, void *context) {
    ((Reader *)context)->complete = true;
}

static size_t line_length(const char *text) {
    size_t length = strcspn(text, "\r\n");
    return length + (g_ascii_strncasecmp(text + length, "\r\n", 2) == 0 ? 2 : text[length] != '\0');
}

/* Feeds lines until a record is complete. Returns how many it took, or 0 if the quoting is broken. */
static int read_record(Reader *reader, const char **text, char delimiter) {
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)delimiter);
    bool sound = true, blank = (*text)[strspn(*text, " ")] == '\n' || (*text)[strspn(*text, " ")] == '\r';
    int lines = 0;
    do {
        size_t length = line_length(*text);
        sound = csv_parse(&parser, *text, length, on_cell, on_record, reader) == length;
        *text += length;
        lines++;
    } while (sound && !blank && !reader->complete && **text);
    sound = sound && csv_fini(&parser, on_cell, on_record, reader) == 0;
    csv_free(&parser);
    return sound ? lines : 0;
}

/* A quote left open can be closed by one in a later row, taking in the rows between. A real cell of several lines does
 * not hold a row's worth of delimiters. */
static bool swallowed_a_row(const GPtrArray *cells, char delimiter) {
    for (guint i = 0; i < cells->len; i++) {
        guint delimiters = 0;
        for (const char *next = strpbrk(cells->pdata[i], "\r\n"); next && *next; next++)
            delimiters += *next == delimiter;
        if (delimiters > 1 && delimiters + 1 >= cells->len)
            return true;
    }
    return false;
}

GArray *records_parse(Arena *arena, const char *text, char delimiter) {
    GArray *records = g_array_new(FALSE, FALSE, sizeof(Record));
    for (int line = 1; *text;) {
        g_autoptr(GPtrArray) cells = g_ptr_array_new();
        Reader reader = {.arena = arena, .cells = cells};
        const char *start = text;
        int lines = read_record(&reader, &text, delimiter);
        lines = lines > 1 && swallowed_a_row(cells, delimiter) ? 0 : lines;
        text = lines ? text : start + line_length(start);
        Record record = {line, lines == 0, !strchr("\r\n", text[-1]), (int)cells->len,
                         arena_copy(arena, cells->pdata, cells->len * sizeof(char *))};
        if (reader.any_text || record.broken)
            g_array_append_val(records, record);
        line += MAX(lines, 1);
    }
    return records;
}
