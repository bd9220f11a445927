#include "io/formats/formats.h"

static void add_count(GPtrArray *remarks, const cJSON *output, const char *key) {
    const char *name = json_get_text(output, "name");
    double count = json_get_number(json_get(output, "comparison"), key);
    if (count > 0)
        g_ptr_array_add(remarks, g_strdup_printf("%s: %.0f element%s %s", name ? name : "an output", count,
                                                 count == 1 ? "" : "s", key));
}

GPtrArray *entry_remarks(const cJSON *entry) {
    GPtrArray *remarks = g_ptr_array_new_with_free_func(g_free);
    const cJSON *notes = json_get(entry, "notes"), *outputs = json_get(entry, "outputs"), *item;
    if (json_get_text(entry, "weak"))
        g_ptr_array_add(remarks, g_strconcat("weak: ", json_get_text(entry, "weak"), NULL));
    cJSON_ArrayForEach(item, notes) {
        if (cJSON_IsString(item))
            g_ptr_array_add(remarks, g_strconcat("note: ", item->valuestring, NULL));
    }
    cJSON_ArrayForEach(item, outputs) {
        add_count(remarks, item, "excused");
        add_count(remarks, item, "unjudged");
    }
    return remarks;
}
