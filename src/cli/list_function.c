#include "cli/list_function.h"

#include "cli/listing.h"
#include "ops/attr_python.h"

#include <string.h>

static const char *default_text(Arena *arena, const Plain *fallback) {
    if (!fallback)
        return "required";
    AttrValue value = plain_attr_value(arena, fallback);
    if (!value.items)
        return "null";
    g_autofree char *items = g_strjoinv(", ", (char **)value.items);
    return arena_printf(arena, value.is_list ? "[%s]" : "%s", items);
}

void list_function(Arena *arena, cJSON *json, const NamedFunction *function) {
    const Signature *signature = function->signature;
    char *summary = signature->docstring ? g_strstrip(arena_text(arena, signature->docstring)) : NULL;
    if (summary)
        summary[strcspn(summary, "\n")] = '\0';
    Listing *listing = listing_begin(json, "ops", TEXTS("op", "summary"));
    listing_row(listing, TEXTS(function->name, summary));
    listing_end(listing);
    listing = listing_begin(json, "parameters", TEXTS("parameter", "default"));
    for (int i = 0; i < signature->parameter_count; i++)
        listing_row(listing,
                    TEXTS(signature->parameters[i].name, default_text(arena, signature->parameters[i].fallback)));
    if (signature->more_positional)
        listing_row(listing, TEXTS(arena_printf(arena, "*%s", signature->more_positional), "[]"));
    if (signature->more_keywords)
        listing_row(listing, TEXTS(arena_printf(arena, "**%s", signature->more_keywords), "{}"));
    listing_end(listing);
}
