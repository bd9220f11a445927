#include "io/tensors/containers/safetensors_write.h"

#include "core/layout.h"
#include "io/json.h"
#include "io/tensors/containers/safetensors.h"
#include "io/tensors/stand_in.h"

#include <string.h>

enum { LENGTH_BYTES = sizeof(uint64_t), WIDEST_ELEMENT = 8 };

/* The format has no half of a byte. */
bool safetensors_names_dtype(const Tensor *tensor) {
    return safetensors_dtype_name(tensor->dtype) &&
           (dtype_packed_bits(tensor->dtype) >= 8 || tensor_count(tensor) % 2 == 0);
}

static bool check_entry(const SafetensorsEntry *entry, GError **error) {
    if (strcmp(entry->name, "__metadata__") == 0 || !g_utf8_validate(entry->name, -1, NULL))
        return fail(error, STATUS_INVALID, "a .safetensors cannot call a tensor '%.80s'; write OUT.safetensors:NAME",
                    entry->name);
    return safetensors_dtype_name(entry->tensor.dtype) || dtype_in(entry->tensor.dtype, DTYPES_NARROW) ||
           fail(error, STATUS_INVALID,
                "a .safetensors cannot hold '%.80s', which is %s; give --to-dtype, or write a .npy", entry->name,
                dtype_name(entry->tensor.dtype));
}

static size_t data_bytes(const SafetensorsEntry *entry) {
    return packed_bytes(entry->tensor.dtype, tensor_count(&entry->tensor));
}

static cJSON *entry_json(const SafetensorsEntry *entry) {
    const Tensor *tensor = &entry->tensor;
    const bool named = safetensors_names_dtype(tensor);
    const DType stand_in = tensor->dtype == DTYPE_COMPLEX32 ? DTYPE_FLOAT16 : DTYPE_UINT8;
    int64_t extents[MAX_RANK + 1];
    const int rank = stand_in_shape(tensor, !named, extents);
    cJSON *json = cJSON_CreateObject();
    json_add(json, "dtype", json_text(safetensors_dtype_name(named ? tensor->dtype : stand_in)));
    cJSON *shape = json_add(json, "shape", cJSON_CreateArray());
    for (int axis = 0; axis < rank; axis++)
        cJSON_AddItemToArray(shape, json_integer(extents[axis]));
    cJSON *offsets = json_add(json, "data_offsets", cJSON_CreateArray());
    cJSON_AddItemToArray(offsets, json_unsigned(entry->offset));
    cJSON_AddItemToArray(offsets, json_unsigned(entry->offset + data_bytes(entry)));
    return json;
}

/* The format allows no gaps, so the widest elements come first, and all are aligned. */
static void place_data(SafetensorsEntry *entries, int count) {
    size_t offset = 0;
    for (int size = WIDEST_ELEMENT; size > 0; size /= 2)
        for (SafetensorsEntry *entry = entries; entry < entries + count; entry++)
            if (dtype_size(entry->tensor.dtype) == size) {
                entry->offset = offset;
                offset += data_bytes(entry);
            }
}

GString *safetensors_format_header(SafetensorsEntry *entries, int count, const char *metadata, GError **error) {
    for (int i = 0; i < count; i++)
        if (!check_entry(&entries[i], error))
            return NULL;
    place_data(entries, count);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    if (metadata)
        json_add(json, "__metadata__", cJSON_CreateRaw(metadata));
    for (int i = 0; i < count; i++)
        json_add(json, entries[i].name, entry_json(&entries[i]));
    GString *header = g_string_set_size(g_string_new(NULL), LENGTH_BYTES);
    json_append(header, json);
    while (header->len % WIDEST_ELEMENT)
        g_string_append_c(header, ' ');
    memcpy(header->str, &(uint64_t){header->len - LENGTH_BYTES}, LENGTH_BYTES);
    for (int i = 0; i < count; i++)
        entries[i].offset += header->len;
    return header;
}
