#include "io/ttk/header.h"

#include "core/names.h"

#include <fnmatch.h>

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
    [COLUMN_FILES] = {"manual_input_binaries", "manual_input_data_binaries", "manual_tensor_binaries"},
    [COLUMN_STORAGE_SHAPES] = {"tensor_storage_shapes"},
    [COLUMN_STRIDES] = {"tensor_view_strides"},
    [COLUMN_OFFSETS] = {"tensor_view_offsets"},
    [COLUMN_LIST_SIZES] = {"input_as_list_distribution", "stc_input_as_list_distribution"},
    [COLUMN_SCALAR_DTYPES] = {"scalar_dtypes"},
    [COLUMN_SCALAR_RANGES] = {"scalar_data_ranges"},
    [COLUMN_OUTPUT_SHAPES] = {"output_shapes", "stc_outputs"},
    [COLUMN_OUTPUT_DTYPES] = {"output_dtypes"},
    [COLUMN_OUTPUT_FORMATS] = {"output_formats"},
    [COLUMN_OUTPUT_INDEXES] = {"output_tensor_indexes"},
    [COLUMN_GOLDEN_FILES] = {"manual_golden_binaries", "manual_output_data_binaries"},
    [COLUMN_TOLERANCES] = {"precision_tolerances"},
    [COLUMN_ATOL] = {"absolute_precision"},
    [COLUMN_CHIPS] = {"soc_series"},
    [COLUMN_ORI_SHAPES] = {"input_ori_shapes", "stc_ori_inputs"},
    [COLUMN_ORI_FORMATS] = {"input_ori_formats", "stc_input_ori_formats"},
    [COLUMN_OUTPUT_ORI_SHAPES] = {"output_ori_shapes", "stc_ori_outputs"},
    [COLUMN_OUTPUT_ORI_FORMATS] = {"output_ori_formats"},
    [COLUMN_COMPILE_ATTRS] = {"other_compilation_params"},
    [COLUMN_ATTRS] = {"attributes", "other_runtime_params"},
    {"attributes1"},
    {"attributes2"},
    {"attributes3"},
    {"attributes4"},
    {"attributes5"},
    {"attributes6"},
    {"attributes7"},
    {"attributes8"},
    {"attributes9"},
};

/* These label a row, or say how TTK compiles, allocates and dumps it. */
static const char *const harmless[] = {"network_name",
                                       "priority",
                                       "*_ori_*",
                                       "dyn_*",
                                       "dump_*",
                                       "manual_*_build_config",
                                       "stc_op_name",
                                       "const_input_indexes",
                                       "shape_check",
                                       "strict_precision_mode",
                                       "output_inplace_indexes",
                                       "output_shape_unknown_indexes"};

static char *plain_heading(const char *cell) {
    return g_strdelimit(g_ascii_strdown(cell, -1), " -", '_');
}

bool record_has_heading(const Record *record, Column column) {
    bool found = false;
    for (int cell = 0; !found && cell < record->count; cell++) {
        g_autofree char *heading = plain_heading(record->cells[cell]);
        found = name_index(heading, headings[column]) >= 0;
    }
    return found;
}

static int meaning_of(const char *heading) {
    for (int column = 0; column < COLUMN_COUNT; column++)
        if (name_index(heading, headings[column]) >= 0)
            return column;
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        if (fnmatch(harmless[i], heading, 0) == 0) /* a heading need not be UTF-8 */
            return HEADING_HARMLESS;
    return HEADING_UNKNOWN;
}

static bool check_heading(const Header *header, int cell, const char *heading, Place place, GError **error) {
    char *const *cells = header->record->cells;
    for (int earlier = 0; header->meanings[cell] >= 0 && earlier < cell; earlier++)
        if (name_equal(cells[earlier], cells[cell]))
            return invalid_at(error, place, "the column %s stands twice; keep one", cells[cell]);
    for (Column column = COLUMN_ENABLED; header->meanings[cell] == HEADING_UNKNOWN && column < COLUMN_COUNT; column++) {
        const char *meant = name_mistyped(heading, headings[column]);
        if (meant)
            return invalid_at(error, place, "unknown column '%s'; did you mean '%s'?", cells[cell], meant);
    }
    return true;
}

bool header_read(Arena *arena, const Record *record, Place place, Header *header, GError **error) {
    *header = (Header){record, ARENA_NEW(arena, int, record->count)};
    for (int cell = 0; cell < record->count; cell++) {
        g_autofree char *heading = plain_heading(record->cells[cell]);
        header->meanings[cell] = meaning_of(heading);
        if (!check_heading(header, cell, heading, (Place){place.file, place.line, cell + 1}, error))
            return false;
    }
    for (Column column = COLUMN_SHAPES; column <= COLUMN_DTYPES; column++)
        if (header_position(header, column) < 0)
            return invalid_at(error, place, "the table has no column %s; add it", headings[column][0]);
    return true;
}

int header_position(const Header *header, Column column) {
    for (int cell = 0; cell < header->record->count; cell++)
        if (header->meanings[cell] == (int)column)
            return cell;
    return -1;
}
