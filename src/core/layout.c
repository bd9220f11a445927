#include "core/layout.h"

#include "core/names.h"

#include <string.h>

enum { FRACTAL_ROWS = 16, LARGEST_C0 = 1024 };

/* Logical axes have letters. FRACTAL_NZ calls its last two N and C, and leaves those before them as they are. */
typedef struct {
    const char *logical;
    const char *stored; /* outermost first, where C stands for its blocks; each block is innermost */
    bool pads_rows;     /* N is stored as whole fractals */
} Blocking;

static const char *const names[LAYOUT_COUNT + 1] = {"ND", "FRACTAL_NZ", "NC1HWC0", "NDC1HWC0", "FRACTAL_Z"};

static const Blocking blockings[LAYOUT_COUNT] = {
    [LAYOUT_FRACTAL_NZ] = {"NC", "CN", true},
    [LAYOUT_NC1HWC0] = {"NCHW", "NCHW", false},
    [LAYOUT_NDC1HWC0] = {"NCDHW", "NDCHW", false},
    [LAYOUT_FRACTAL_Z] = {"NCHW", "CHWN", true},
};

static int named_c0(const char *upper) {
    static const char prefix[] = "FRACTAL_NZ_C0_";
    guint64 c0 = 0;
    if (g_str_has_prefix(upper, prefix))
        g_ascii_string_to_unsigned(upper + strlen(prefix), 10, 1, LARGEST_C0, &c0, NULL);
    return (int)c0;
}

bool layout_from_name(const char *name, Place place, Layout *layout, GError **error) {
    static const char *const known[] = {"ND",   "FRACTAL_NZ", "NC1HWC0", "NDC1HWC0", "FRACTAL_Z", "NCHW",
                                        "NHWC", "NCDHW",      "NDHWC",   "HWCN",     "NCL",       "NLC",
                                        "CHWN", "DHWCN",      "DHWNC",   NULL};
    g_autofree char *upper = g_ascii_strup(name, -1);
    *layout = (Layout){.kind = LAYOUT_FRACTAL_NZ, .c0 = named_c0(upper)};
    if (layout->c0 || strcmp(upper, "NZ") == 0)
        return true;
    layout->kind = MAX(name_index(name, names), LAYOUT_PLAIN);
    if (name_index(name, known) >= 0)
        return true;
    if ((g_str_has_prefix(upper, "FRACTAL") || strstr(upper, "C0")) && !name_mistyped(name, known))
        return fail_at(
            error, STATUS_UNSUPPORTED, place,
            "%.80s is a blocked layout that opsrun lacks; it has FRACTAL_NZ, NC1HWC0, NDC1HWC0 and FRACTAL_Z", name);
    return name_unknown("format", name, known, place, error);
}

const char *layout_name(Layout layout) {
    return names[layout.kind];
}

/* A block has 32 bytes, but the toolchain gives 4-byte dtypes 16 elements too, and float4 32. */
int layout_c0(Layout layout, DType dtype) {
    enum { BLOCK_BITS = 256 };
    const int bits = dtype_size(dtype) == 4 ? 16 : dtype_in(dtype, DTYPES_FLOAT4) ? 8 : dtype_packed_bits(dtype);
    return layout.c0 ? layout.c0 : BLOCK_BITS / bits;
}

static const char *logical_letters(Layout layout) {
    return layout.axes && layout.kind != LAYOUT_FRACTAL_NZ ? layout.axes : blockings[layout.kind].logical;
}

static int axis_of(Layout layout, const Tensor *logical, char letter) {
    return logical->rank - (int)strlen(strchr(logical_letters(layout), letter));
}

/* As stored: in blocks for C, and with its padding for N. */
static int64_t extent_of(Layout layout, const Tensor *logical, char letter) {
    const int64_t extent = logical->shape[axis_of(layout, logical, letter)];
    if (letter == 'C')
        return divide_up(extent, layout_c0(layout, logical->dtype));
    return letter == 'N' && blockings[layout.kind].pads_rows ? divide_up(extent, FRACTAL_ROWS) * FRACTAL_ROWS : extent;
}

static bool padding_fits(Layout layout, const Tensor *logical) {
    size_t most = (size_t)FRACTAL_ROWS * LARGEST_C0;
    for (int axis = 0; layout.kind && axis < logical->rank; axis++)
        most = size_multiply(most, (size_t)MAX(logical->shape[axis], 1));
    return most <= INT64_MAX;
}

bool layout_suits(Layout layout, const Tensor *logical, GError **error) {
    if (layout.kind == LAYOUT_PLAIN)
        return true;
    const char *wanted = blockings[layout.kind].logical, *letters = logical_letters(layout);
    const int least = (int)strlen(wanted), c0 = layout_c0(layout, logical->dtype);
    if (layout.kind == LAYOUT_FRACTAL_NZ && (logical->rank < least || logical->rank + 2 > MAX_RANK))
        return fail(error, STATUS_INVALID, "has rank %d; FRACTAL_NZ stores ranks 2 to %d", logical->rank, MAX_RANK - 2);
    if (layout.kind != LAYOUT_FRACTAL_NZ && logical->rank != least)
        return fail(error, STATUS_INVALID, "has rank %d; %s stores %s, so give the logical shape", logical->rank,
                    layout_name(layout), wanted);
    if (strlen(letters) != strlen(wanted) || strspn(wanted, letters) != strlen(wanted))
        return fail(error, STATUS_INVALID, "has the axes %s; %s stores %s, in any order", letters, layout_name(layout),
                    wanted);
    if (c0 < 1 || c0 > LARGEST_C0 || c0 * dtype_packed_bits(logical->dtype) % 8 != 0)
        return fail(error, STATUS_INVALID, "has a c0 of %d; it must be from 1 to %d, and make whole bytes of %s", c0,
                    LARGEST_C0, dtype_name(logical->dtype));
    return padding_fits(layout, logical) || fail(error, STATUS_INVALID, "is too large to pad within 63 bits");
}

Tensor layout_stored(Layout layout, const Tensor *logical) {
    if (layout.kind == LAYOUT_PLAIN)
        return tensor_row_major(logical->dtype, logical->rank, logical->shape);
    const Blocking *blocking = &blockings[layout.kind];
    int64_t shape[MAX_RANK];
    int rank = logical->rank - (int)strlen(blocking->logical);
    memcpy(shape, logical->shape, sizeof shape);
    for (const char *letter = blocking->stored; *letter; letter++) {
        const int64_t extent = extent_of(layout, logical, *letter);
        if (*letter == 'N' && blocking->pads_rows) {
            shape[rank++] = extent / FRACTAL_ROWS;
            shape[rank++] = FRACTAL_ROWS;
        } else if (layout.kind == LAYOUT_FRACTAL_Z && rank > 0) { /* its C1, H and W are one axis */
            shape[0] *= extent;
        } else {
            shape[rank++] = extent;
        }
    }
    shape[rank++] = layout_c0(layout, logical->dtype);
    return tensor_row_major(logical->dtype, rank, shape);
}

Arrangement layout_arrangement(Layout layout, const Tensor *logical) {
    if (layout.kind == LAYOUT_PLAIN) {
        const Tensor dense = layout_stored(layout, logical);
        return arrangement_of(&dense);
    }
    const char *stored = blockings[layout.kind].stored;
    Arrangement arrangement = {.split = axis_of(layout, logical, 'C'), .block = layout_c0(layout, logical->dtype)};
    int64_t stride = arrangement.block;
    for (size_t place = strlen(stored); place-- > 0;) {
        arrangement.strides[axis_of(layout, logical, stored[place])] = stride;
        stride *= extent_of(layout, logical, stored[place]);
    }
    for (int axis = logical->rank - (int)strlen(stored); axis-- > 0; stride *= logical->shape[axis])
        arrangement.strides[axis] = stride;
    return arrangement;
}

Tensor layout_padded(Layout layout, const Tensor *logical) {
    Tensor padded = *logical;
    for (const char *letter = blockings[layout.kind].stored; *letter; letter++)
        padded.shape[axis_of(layout, logical, *letter)] = extent_of(layout, logical, *letter);
    const Arrangement arrangement = layout_arrangement(layout, logical);
    memcpy(padded.strides, arrangement.strides, sizeof padded.strides);
    return padded;
}

Arrangement arrangement_of(const Tensor *tensor) {
    Arrangement arrangement = {.block = 1};
    memcpy(arrangement.strides, tensor->strides, sizeof arrangement.strides);
    return arrangement;
}

bool arrangement_is_row_major(const Arrangement *arrangement, const Tensor *logical) {
    Tensor stored = *logical;
    memcpy(stored.strides, arrangement->strides, sizeof stored.strides);
    return arrangement->block == 1 && tensor_is_row_major(&stored);
}

size_t packed_bytes(DType dtype, int64_t count) {
    const int bits = dtype_packed_bits(dtype);
    return bits < 8 ? (size_t)divide_up(count, 8 / bits) : size_multiply((size_t)count, (size_t)dtype_size(dtype));
}
