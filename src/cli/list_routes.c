#include "cli/list_routes.h"

#include "cli/listing.h"
#include "ops/route.h"
#include "platform/routes.h"

/* One line of the grid. Returns a number that is equal for lines with equal cores. */
static int route_cells(const OpDef *op, DType dtype, DType destination, const char *cells[ARCH_COUNT]) {
    int pattern = 0;
    for (Arch arch = 0; arch < ARCH_COUNT; arch++) {
        Core core = route_core_for(route_row(op->name), arch, dtype, destination);
        cells[arch] = core == CORE_AUTO ? NULL : core_names[core];
        pattern = pattern * CORE_COUNT + (int)core;
    }
    return pattern;
}

/* The destinations that every chip treats alike share a line. An operator without pairs has just one. */
static void add_route_rows(Arena *arena, const OpDef *op, Listing *listing, DType dtype) {
    for (DTypeSet left = DTYPES_ALL; left;) {
        const char *cells[ARCH_COUNT + 2] = {dtype_name(dtype)}, *unused[ARCH_COUNT];
        int pattern = route_cells(op, dtype, (DType)g_bit_nth_lsf(left, -1), cells + 1);
        DTypeSet alike = 0;
        for (DType destination = DTYPE_BOOL; destination < DTYPE_COUNT; destination++)
            if (dtype_in(destination, DTYPES_ALL) && route_cells(op, dtype, destination, unused) == pattern)
                alike |= 1U << destination;
        cells[ARCH_COUNT + 1] = dtype_set_text(arena, alike);
        listing_row(listing, cells);
        left &= ~alike;
    }
}

void list_routes(Arena *arena, cJSON *json, const OpDef *op) {
    const RouteRow *row = route_row(op->name);
    const InputDef tested = route_tested_slot(op);
    Listing *listing = listing_begin(json, "routing", TEXTS("dtype_of", "source", "conditions"));
    listing_row(listing, TEXTS(tested.name, row->source, route_conditions(arena, op)));
    listing_end(listing);

    const char *headings[ARCH_COUNT + 3] = {"dtype", [ARCH_COUNT + 1] = row->pairs ? "dst_type" : NULL};
    for (Arch arch = 0; arch < ARCH_COUNT; arch++)
        headings[arch + 1] = profile_of(arch)->name;
    listing = listing_begin(json, "routes", headings);
    for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++)
        if (dtype_in(dtype, tested.dtypes & DTYPES_ALL))
            add_route_rows(arena, op, listing, dtype);
    listing_end(listing);
}
