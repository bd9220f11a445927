#include "cli/command.h"
#include "cli/listing.h"
#include "harness/convert/convert_file.h"

#include <inttypes.h>

static const char *format_name(Layout layout) {
    return !layout.kind && layout.axes ? layout.axes : layout_name(layout);
}

static const char *tensor_text(Arena *arena, const Tensor *logical, Layout layout) {
    const char *text =
        arena_printf(arena, "%s %s", dtype_name(logical->dtype), extents_text(arena, logical->rank, logical->shape));
    return layout.kind || layout.axes ? arena_printf(arena, "%s %s", text, format_name(layout)) : text;
}

static void print_table(const Invocation *invocation, const Converted *converted) {
    Arena *arena = invocation->arena;
    g_autoptr(Table) table = table_new(TEXTS("tensor", "read", "written", "stored as"));
    for (const ConvertedTensor *one = converted->tensors; one < converted->tensors + converted->count; one++) {
        table_cell(table, TONE_PLAIN, one->name);
        table_cell(table, TONE_PLAIN, tensor_text(arena, &one->read, invocation->claim.layout));
        table_cell(table, TONE_PLAIN, tensor_text(arena, &one->logical, one->layout));
        table_cell(table, TONE_PLAIN, extents_text(arena, one->stored.rank, one->stored.shape));
        if (one->is_unnamed)
            table_note(table, "note: the file cannot name %s, so give that dtype%s to read it",
                       dtype_name(one->logical.dtype), one->is_packed ? " and the shape" : "");
    }
    table_print(table);
}

static cJSON *shape_json(const Tensor *tensor) {
    cJSON *shape = cJSON_CreateArray();
    for (int axis = 0; axis < tensor->rank; axis++)
        cJSON_AddItemToArray(shape, json_integer(tensor->shape[axis]));
    return shape;
}

static void print_as_json(const Converted *converted) {
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *tensors = json_add(json, "tensors", cJSON_CreateArray());
    for (const ConvertedTensor *one = converted->tensors; one < converted->tensors + converted->count; one++) {
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddItemToArray(tensors, entry);
        json_add(entry, "name", json_text(one->name));
        json_add(entry, "dtype", json_text(dtype_name(one->logical.dtype)));
        json_add(entry, "shape", shape_json(&one->logical));
        json_add(entry, "format", json_text(format_name(one->layout)));
        json_add(entry, "stored_shape", shape_json(&one->stored));
        json_add(entry, "to_nan", json_integer(one->losses.to_nan));
        json_add(entry, "to_infinity", json_integer(one->losses.to_infinity));
        json_add(entry, "out_of_range", json_integer(one->losses.out_of_range));
        json_add(entry, "from_nan", json_integer(one->losses.from_nan));
    }
    print_json(json);
}

static void warn(const ConvertedTensor *one, int64_t count, const char *fate) {
    const bool pairs =
        dtype_in(one->read.dtype, DTYPES_STORED_COMPLEX) && dtype_in(one->logical.dtype, DTYPES_STORED_COMPLEX);
    if (count)
        terminal_message("opsrun: %s: %" PRId64 " of %" PRId64 " %s %s %s", one->from.name, count,
                         tensor_count(&one->logical) * (1 + pairs), pairs ? "parts" : "values", fate,
                         dtype_name(one->logical.dtype));
}

static void warn_of_losses(const ConvertedTensor *one) {
    const DType from = one->read.dtype, to = one->logical.dtype;
    warn(one, one->losses.to_nan, "became NaN, being outside the range of");
    warn(one, one->losses.to_infinity, "overflowed to infinity in");
    warn(one, one->losses.out_of_range, "overflowed, and wrapped or saturated in");
    warn(one, one->losses.from_nan, "went from NaN to a number in");
    if (dtype_in(from, DTYPES_STORED_COMPLEX) && !dtype_in(to, DTYPES_STORED_COMPLEX | DTYPES(BOOL)))
        terminal_message("opsrun: %s: %s keeps only the real parts", one->from.name, dtype_name(to));
}

/* Profilers show the stored shape, and FRACTAL_NZ takes that for a batch of small matrices without any complaint. */
static void warn_of_stored_shape(const ConvertedTensor *one) {
    const Tensor *read = &one->read;
    if (one->from.layout.kind != LAYOUT_FRACTAL_NZ || read->rank < 4)
        return;
    const Tensor stored = layout_stored(one->from.layout, read);
    if (stored.shape[read->rank - 2] == 1 && stored.shape[read->rank - 1] == 1 &&
        tensor_count(&stored) == tensor_count(read))
        terminal_message("opsrun: %s: --shape has the look of a stored shape; if it is, give the logical one",
                         one->from.name);
}

static bool execute(const Invocation *invocation, Status *status, GError **error) {
    const char *const *files = invocation->operands;
    if (g_strv_length((char **)files) != 2)
        return fail(error, STATUS_INVALID, "convert takes two files, IN and OUT; see opsrun convert --help");
    Meter meter = meter_start(progress_show_meter);
    const ConvertRequest request = {.in = files[0],
                                    .out = files[1],
                                    .claim = invocation->claim,
                                    .dtype = invocation->to_dtype,
                                    .layout = invocation->to_layout,
                                    .force = invocation->force,
                                    .isa = invocation->settings.plan.isa,
                                    .threads = invocation->settings.plan.threads,
                                    .meter = &meter};
    Converted converted = {0};
    if (!convert_file(invocation->arena, &request, &converted, error))
        return false;
    progress_clear();
    if (invocation->json)
        print_as_json(&converted);
    else
        print_table(invocation, &converted);
    fflush(stdout);
    for (int i = 0; i < converted.count; i++) {
        warn_of_losses(&converted.tensors[i]);
        warn_of_stored_shape(&converted.tensors[i]);
    }
    *status = STATUS_OK;
    return true;
}

const Command command_convert = {
    .name = "convert",
    .operands = "IN OUT",
    .summary = "Rewrite tensors as .npy, .bin or .safetensors, in any dtype and layout",
    .example = "dump.bin nz.bin --dtype float32 --shape 2,3 --to-format FRACTAL_NZ",
    .options = OPTIONS_JSON | OPTIONS_CONVERT,
    .execute = execute,
};
