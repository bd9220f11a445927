#include "io/ttk/table.h"

#include "core/names.h"
#include "io/file.h"
#include "io/ttk/records.h"
#include "io/ttk/row.h"

#include <string.h>

/* Each column's name in the kernel, legacy and API dialects. */
static const char *const headings[COLUMN_COUNT][4] = {
    [COLUMN_NAME] = {"testcase_name"},
    [COLUMN_REMARK] = {"remark"},
    [COLUMN_ENABLED] = {"is_enabled"},
    [COLUMN_OP] = {"op_name"},
    [COLUMN_API] = {"api_name"},
    [COLUMN_SHAPES] = {"input_shapes", "stc_inputs", "tensor_view_shapes"},
    [COLUMN_DTYPES] = {"input_dtypes", "stc_input_dtypes", "tensor_dtypes"},
    [COLUMN_FORMATS] = {"input_formats", "stc_input_formats", "tensor_formats"},
    [COLUMN_RANGES] = {"input_data_ranges"},
    [COLUMN_OUTPUT_DTYPES] = {"output_dtypes"},
    [COLUMN_OUTPUT_FORMATS] = {"output_formats"},
    [COLUMN_OUTPUT_INDEXES] = {"output_tensor_indexes"},
    [COLUMN_LIST_SIZES] = {"input_as_list_distribution", "stc_input_as_list_distribution"},
    [COLUMN_ATTRS] = {"attributes", "other_runtime_params"},
    [COLUMN_MORE_ATTRS] = {"other_compilation_params"},
};

typedef struct {
    const Record *record;
    int positions[COLUMN_COUNT]; /* -1 for a column that is absent */
    const char *repeated;
} Header;

static bool read_header(const Record *record, Header *header) {
    *header = (Header){.record = record};
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        int *position = &header->positions[column];
        *position = -1;
        for (int cell = 0; cell < record->count; cell++) {
            g_autofree char *heading = g_strdelimit(g_strdup(record->cells[cell]), " -", '_');
            if (name_index(heading, headings[column]) < 0)
                continue;
            if (*position >= 0 && name_equal(record->cells[*position], record->cells[cell]))
                header->repeated = record->cells[cell];
            *position = *position < 0 ? cell : *position;
        }
    }
    return header->positions[COLUMN_OP] >= 0 || header->positions[COLUMN_API] >= 0;
}

/* A comma in a remark that was not quoted makes more cells than there are columns. */
static int surplus_cells(const Header *header, const Record *record) {
    int count = record->count;
    while (count > header->record->count && !record->cells[count - 1][0])
        count--;
    return MAX(count - header->record->count, 0);
}

static void sort_cells(const Header *header, const Record *record, Row *row) {
    int remark = header->positions[COLUMN_REMARK], surplus = remark < 0 ? 0 : surplus_cells(header, record);
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        int position = header->positions[column], cell = position + (position > remark ? surplus : 0);
        if (position < 0 || cell >= record->count || !record->cells[cell][0])
            continue;
        g_autoptr(GString) text = g_string_new(record->cells[cell]);
        for (int more = 1; column == COLUMN_REMARK && more <= surplus; more++)
            g_string_append_printf(text, ", %s", record->cells[cell + more]);
        row->headings[column] = header->record->cells[position];
        row->cells[column] = node_new_scalar(row->arena, (Place){row->place.file, record->line, cell + 1}, text->str);
    }
}

static bool check_record(const Header *header, const Record *record, GError **error) {
    if (record->broken)
        return fail(error, STATUS_INVALID,
                    "a cell has a stray or unclosed quote; put the whole cell in quotes and double those inside");
    if (record->ends_file && record->count < header->record->count)
        return fail(error, STATUS_INVALID,
                    "the file ends after %d of this row's %d cells; copy it again, or end the line", record->count,
                    header->record->count);
    return header->positions[COLUMN_REMARK] >= 0 || surplus_cells(header, record) == 0 ||
           fail(error, STATUS_INVALID, "the row has %d cells and the header %d; quote each cell that holds a comma",
                record->count, header->record->count);
}

static void add_rows(Arena *arena, const char *file, const Header *header, const Record *end, GPtrArray *cases) {
    g_autofree char *name = g_path_get_basename(file);
    for (const Record *record = header->record + 1; record < end; record++) {
        Header again;
        if (read_header(record, &again) && memcmp(again.positions, header->positions, sizeof again.positions) == 0)
            continue;
        Row row = {.arena = arena, .place = {file, record->line, 1}, .as_graph = strstr(name, "geir") != NULL};
        sort_cells(header, record, &row);
        Case *spec = ARENA_NEW(arena, Case, 1);
        *spec = (Case){.place = row.place, .from_table = true, .fields[CASE_NAME] = row.cells[COLUMN_NAME]};
        g_ptr_array_add(cases, spec);
        GError *error = NULL;
        if (!check_record(header, record, &error) || !row_to_case(&row, spec, &error))
            case_reject(spec, arena, error);
    }
}

static bool check_header(const Header *header, Place place, GError **error) {
    if (header->repeated)
        return invalid_at(error, place, "the column %s stands twice; keep one", header->repeated);
    for (Column column = COLUMN_SHAPES; column <= COLUMN_DTYPES; column++)
        if (header->positions[column] < 0)
            return invalid_at(error, place, "the table has no column %s; add it", headings[column][0]);
    return true;
}

bool ttk_cases_parse(Arena *arena, const char *file, GBytes *bytes, GPtrArray *cases, GError **error) {
    const char *text = file_text(file, bytes, error);
    if (!text)
        return false;
    /* Spreadsheets separate cells as their locale says, and people put titles above the header. */
    for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
        g_autoptr(Arena) scratch = arena_new();
        g_autoptr(GArray) records = records_parse(scratch, text, *delimiter);
        for (guint i = 0; i < records->len; i++) {
            Header header;
            if (!read_header(&g_array_index(records, Record, i), &header))
                continue;
            Place place = {file, header.record->line, 1};
            guint before = cases->len;
            if (!check_header(&header, place, error))
                return false;
            add_rows(arena, file, &header, &g_array_index(records, Record, records->len), cases);
            return cases->len > before || invalid_at(error, place, "the table has no rows; add one under the header");
        }
    }
    return invalid_at(error, ((Place){file, 1, 1}),
                      "this is not a TTK table; its header must have the column op_name or api_name");
}
