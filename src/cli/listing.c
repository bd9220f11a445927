#include "cli/listing.h"

struct Listing {
    const char *const *headings;
    cJSON *rows;
    Table *table;
    bool empty;
};

Listing *listing_begin(cJSON *json, const char *section, const char *const *headings) {
    Listing *listing = g_new(Listing, 1);
    *listing =
        (Listing){headings, json ? json_add(json, section, cJSON_CreateArray()) : NULL, table_new(headings), true};
    return listing;
}

void listing_row(Listing *listing, const char *const *cells) {
    g_autoptr(cJSON) row = cJSON_CreateObject();
    for (int i = 0; listing->headings[i]; i++) {
        table_cell(listing->table, TONE_PLAIN, cells[i]);
        json_add(row, listing->headings[i], json_text(cells[i]));
    }
    if (listing->rows)
        cJSON_AddItemToArray(listing->rows, g_steal_pointer(&row));
    listing->empty = false;
}

void listing_end(Listing *listing) {
    static bool any_printed;
    if (!listing->rows && !listing->empty) {
        fputs(any_printed ? "\n" : "", stdout);
        table_print(listing->table);
        any_printed = true;
    }
    table_free(listing->table);
    g_free(listing);
}

void print_json(const cJSON *json) {
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, json);
    puts(text->str);
}
