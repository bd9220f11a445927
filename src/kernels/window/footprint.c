#include "kernels/window/footprint.h"

#include "kernels/map/move.h"

static int64_t common_divisor(int64_t a, int64_t b) {
    return b == 0 ? a : common_divisor(b, a % b);
}

/* Of an axis that these modes walk in steps of `unit`. */
static int64_t extent_of(const ModeArray *windows, const int64_t *box, AxisBits modes, int64_t unit) {
    int64_t extent = 1;
    for (int mode = 0; mode < MAP_MAX_RANK; mode++)
        if (modes >> mode & 1U)
            extent += (box[mode] - 1) * (windows->operand.strides[mode] / unit);
    return extent;
}

/* A few elements that no window needs are worth the longer runs. */
static bool joins_last_axis(Footprint *footprint, const ModeArray *windows, const int64_t *box, int mode) {
    const int last = footprint->rank - 1;
    const int64_t apart = extent_of(windows, box, footprint->modes[last], footprint->units[last]) * box[mode];
    const int64_t unit = common_divisor(footprint->units[last], windows->operand.strides[mode]);
    if (extent_of(windows, box, footprint->modes[last] | 1U << mode, unit) > apart + apart / 8)
        return false;
    footprint->modes[last] |= 1U << mode;
    footprint->units[last] = unit;
    return true;
}

static void add_axis(Footprint *footprint, const ModeArray *windows, int mode) {
    footprint->modes[footprint->rank] = 1U << mode;
    footprint->units[footprint->rank++] = windows->operand.strides[mode];
}

Footprint footprint_of(const ModeArray *windows, const int64_t *box, int lanes, int64_t width, DType dtype) {
    Footprint footprint = {.copy.dtype = dtype, .elements = 1};
    if (lanes >= 0)
        add_axis(&footprint, windows, lanes);
    const int first = footprint.rank, size = dtype_size(dtype);
    const ModeOrder order = modes_by_stride(windows, windows->modes);
    for (int i = order.count - 1; i >= 0; i--) {
        const int mode = order.modes[i];
        if (mode != lanes && box[mode] > 1 && windows->operand.strides[mode] != 0 &&
            (footprint.rank == first || !joins_last_axis(&footprint, windows, box, mode)))
            add_axis(&footprint, windows, mode);
    }
    for (int axis = 0; axis < footprint.rank; axis++) {
        const int64_t pitch = footprint.pitches[axis] =
            footprint.elements + (footprint.elements * size % CROWDING_BYTES == 0 ? CACHE_LINE / size : 0);
        for (int mode = 0; mode < MAP_MAX_RANK; mode++)
            if (footprint.modes[axis] >> mode & 1U)
                footprint.copy.strides[mode] = windows->operand.strides[mode] / footprint.units[axis] * pitch;
        footprint.elements =
            pitch * (axis < first ? width : extent_of(windows, box, footprint.modes[axis], footprint.units[axis]));
    }
    return footprint;
}

const Map *footprint_map(const Footprint *footprint, const ModeArray *windows, const int64_t *box,
                         const Formula *formula, Isa isa) {
    MapOperand *input = ARENA_NEW(formula->arena, MapOperand, 1);
    MapLayout layout = {
        .rank = footprint->rank, .output.dtype = footprint->copy.dtype, .inputs = input, .input_count = 1};
    input->dtype = windows->operand.dtype;
    for (int axis = 0; axis < footprint->rank; axis++) {
        const int own = footprint->rank - 1 - axis;
        layout.extents[axis] = extent_of(windows, box, footprint->modes[own], footprint->units[own]);
        layout.output.strides[axis] = footprint->pitches[own];
        input->strides[axis] = footprint->units[own];
    }
    return map_new(formula, &layout, isa, 1);
}
