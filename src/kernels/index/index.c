#include "kernels/index/index.h"

#include "kernels/index/index_kernels.h"
#include "kernels/kernels.h"
#include "kernels/map/move.h"
#include "kernels/map/nest.h"
#include "kernels/scratch.h"
#include "kernels/unsigned.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    TASK_ELEMENTS = 32 << 10,
    PIECE_ELEMENTS = 2048,    /* that a prologue makes at a time */
    CACHED_TABLE = 512 << 10, /* bytes, here and below */
    LARGEST_STRIP = 4 << 20,
    NARROWEST_STRIP = CACHE_LINE,
    SHORTEST_STREAM = 16 * CACHE_LINE,
    WIDEST_STRIP = 8 * CACHE_LINE,
    SPARSEST_USE = 8, /* of a strip's rows, for each row of indices */
    STRIP_ROWS = 8,   /* that are fetched ahead together */
};

struct Indexer {
    IndexPass pass;
    Lines lines;
    IndexLoop *loop;
    bool gathers;
    bool goes_abreast; /* a row of the plane runs across the lines */
    int64_t sizes[LINES_OPERANDS];
    const MoveKernels *moves[LINES_OPERANDS];

    /* Where each element of a row goes to another row of a large table, a strip of the table is worked on as a copy. */
    bool copies_strips;

    bool streams_rows; /* a large gather of whole rows, whose stores bypass the cache */

    const Map *prologue; /* from and to a piece whose rows lie side by side */
    int64_t piece_rows, piece_columns;

    size_t worker_bytes, strip_offset, raw_offset, made_offset, prologue_offset;
};

static Indexer *indexer_new(Arena *arena, const IndexPass *pass, int line_axis, Isa isa) {
    MapOperand table = pass->table;
    table.strides[pass->axis] = 0;
    const MapOperand *operands[] = {
        [INDEX_VALUES] = &pass->values, [INDEX_TABLE] = &table, [INDEX_INDICES] = &pass->indices};
    Indexer *indexer = ARENA_NEW(arena, Indexer, 1);
    *indexer = (Indexer){.pass = *pass, .lines = lines_new(pass->rank, pass->extents, line_axis, operands)};
    for (int i = 0; i < LINES_OPERANDS; i++) {
        indexer->sizes[i] = dtype_size(operands[i]->dtype);
        indexer->moves[i] = move_kernels(operands[i]->dtype, isa);
    }
    return indexer;
}

static const IndexerKernels *copying_kernels(DType dtype, Isa isa) {
    return FIND_KERNELS(IndexerKernels, dtype == DTYPE_COMPLEX128 ? dtype : unsigned_of_size(dtype), isa);
}

static int64_t lines_in_a_task(const Lines *lines) {
    return TASK_ELEMENTS / MAX(1, lines->along.extent);
}

/* The lines run along the indexed axis. False, having changed nothing, if strips would not repay their copies. */
static bool plan_strips(Indexer *indexer, int threads) {
    Lines *lines = &indexer->lines;
    const int64_t size = indexer->sizes[INDEX_TABLE], rows = indexer->pass.table_extent;
    const int64_t *across = lines->across.strides, pitch = llabs(indexer->pass.table.strides[indexer->pass.axis]);
    if (across[INDEX_INDICES] != 1 || across[INDEX_TABLE] != 1 || across[INDEX_VALUES] != 1 ||
        rows > LARGEST_STRIP / NARROWEST_STRIP || rows * pitch * size <= CACHED_TABLE ||
        pitch * size <= NARROWEST_STRIP || lines->along.extent * SPARSEST_USE < rows)
        return false;
    int64_t bytes = CLAMP(CACHED_TABLE / rows / CACHE_LINE * CACHE_LINE, NARROWEST_STRIP, WIDEST_STRIP);
    lines_share(lines, bytes / size, INT64_MAX, TASK_ELEMENTS, threads);
    indexer->copies_strips = indexer->goes_abreast = true;
    indexer->strip_offset = scratch_part(&indexer->worker_bytes, rows * lines->most_lines, (size_t)size);
    return true;
}

static bool repays_streaming(const Indexer *indexer) {
    const LineAxis *row = &indexer->lines.along;
    const int64_t size = indexer->sizes[INDEX_VALUES];
    return row->strides[INDEX_INDICES] == 0 && row->strides[INDEX_VALUES] == 1 && row->strides[INDEX_TABLE] == 1 &&
           row->extent * size >= SHORTEST_STREAM &&
           box_volume(indexer->pass.rank, indexer->pass.extents) >= STREAMED_BYTES / 2 / size;
}

const Indexer *indexer_new_gather(Arena *arena, const IndexPass *pass, Isa isa, int threads) {
    Indexer *indexer = indexer_new(arena, pass, pass->axis, isa);
    if (!plan_strips(indexer, threads)) {
        indexer = indexer_new(arena, pass, FASTEST_AXIS, isa);
        lines_share(&indexer->lines, lines_in_a_task(&indexer->lines), TASK_ELEMENTS, TASK_ELEMENTS, threads);
        indexer->streams_rows = repays_streaming(indexer);
    }
    indexer->gathers = true;
    indexer->loop = copying_kernels(pass->table.dtype, isa)->gather;
    return indexer;
}

static void plan_prologue(Indexer *indexer, Isa isa) {
    const IndexPass *pass = &indexer->pass;
    const Lines *lines = &indexer->lines;
    const int64_t columns = indexer->goes_abreast ? lines->most_lines : lines->most_length;
    const int64_t rows = indexer->goes_abreast ? lines->most_length : lines->most_lines;
    indexer->piece_columns = divide_up(columns, divide_up(columns, PIECE_ELEMENTS));
    indexer->piece_rows = divide_up(rows, divide_up(rows, PIECE_ELEMENTS / indexer->piece_columns));
    const int64_t count = indexer->piece_rows * indexer->piece_columns;
    MapOperand *input = ARENA_NEW(pass->prologue->arena, MapOperand, 1);
    *input = (MapOperand){pass->values.dtype, {1}};
    MapLayout layout = {
        .rank = 1, .extents = {count}, .output = {pass->table.dtype, {1}}, .inputs = input, .input_count = 1};
    indexer->prologue = map_new(pass->prologue, &layout, isa, 1);
    indexer->raw_offset = scratch_part(&indexer->worker_bytes, count, (size_t)indexer->sizes[INDEX_VALUES]);
    indexer->made_offset = scratch_part(&indexer->worker_bytes, count, (size_t)indexer->sizes[INDEX_TABLE]);
    indexer->prologue_offset = scratch_part(&indexer->worker_bytes, 1, map_scratch_bytes(indexer->prologue));
}

/* A line along the axis updates a line of the table that is its own, so only whole lines are shared out. */
const Indexer *indexer_new_scatter(Arena *arena, const IndexPass *pass, Primitive combine, Isa isa, int threads) {
    Indexer *indexer = indexer_new(arena, pass, pass->axis, isa);
    Lines *lines = &indexer->lines;
    DType dtype = pass->table.dtype == DTYPE_BOOL ? DTYPE_UINT8 : pass->table.dtype;
    const IndexerKernels *kernels =
        combine == PRIMITIVE_IDENTITY ? copying_kernels(dtype, isa) : FIND_KERNELS(IndexerKernels, dtype, isa);
    indexer->loop = kernels->scatters[combine];
    if (!plan_strips(indexer, threads)) {
        indexer->goes_abreast = lines_interleave(lines);
        int64_t share = divide_up(divide_up(lines->across.extent, threads), CACHE_LINE) * CACHE_LINE;
        lines_share(lines, indexer->goes_abreast ? share : lines_in_a_task(lines), INT64_MAX, TASK_ELEMENTS, threads);
    }
    if (pass->prologue)
        plan_prologue(indexer, isa);
    return indexer;
}

size_t indexer_scratch_bytes(const Indexer *indexer) {
    return indexer->worker_bytes * (size_t)indexer->lines.threads;
}

typedef struct {
    const Indexer *indexer;
    char *values, *table;
    const char *indices;
    char *scratch;
    atomic_bool *failed;
} Call;

/* Up to so many rows and columns, from a place in the plane. */
static IndexPlane part_of(const Indexer *indexer, IndexPlane plane, int64_t row, int64_t rows, int64_t column,
                          int64_t columns) {
    int64_t bytes[LINES_OPERANDS];
    for (int i = 0; i < LINES_OPERANDS; i++)
        bytes[i] = (row * plane.rows.strides[i] + column * plane.columns.strides[i]) * indexer->sizes[i];
    plane.values = (char *)plane.values + bytes[INDEX_VALUES];
    plane.table = (char *)plane.table + bytes[INDEX_TABLE];
    plane.indices = (const char *)plane.indices + bytes[INDEX_INDICES];
    plane.rows.extent = MIN(rows, plane.rows.extent - row);
    plane.columns.extent = MIN(columns, plane.columns.extent - column);
    return plane;
}

/* The same piece, with the values that the prologue makes of its own. */
static IndexPlane after_prologue(const Indexer *indexer, IndexPlane piece, char *scratch) {
    const int64_t rows = piece.rows.extent, columns = piece.columns.extent;
    int64_t *down = &piece.rows.strides[INDEX_VALUES], *along = &piece.columns.strides[INDEX_VALUES];
    const void *raw = piece.values;
    if (*along != 1 || (rows > 1 && *down != columns) ||
        rows * columns < indexer->piece_rows * indexer->piece_columns) {
        indexer->moves[INDEX_VALUES]->copy_plane(scratch + indexer->raw_offset, raw,
                                                 &(Plane){rows, columns, columns, 1, *down, *along});
        raw = scratch + indexer->raw_offset;
    }
    piece.values = scratch + indexer->made_offset;
    map_run(indexer->prologue, piece.values, &raw, scratch + indexer->prologue_offset);
    *down = columns;
    *along = 1;
    return piece;
}

/* For rows that are too short, and too far apart, for the hardware to see them coming. */
static void prefetch_rows(const void *first, const IndexPlane *plane, int operand, int64_t size) {
    const int64_t bytes = plane->columns.extent * size;
    for (int64_t row = 0; row < plane->rows.extent; row++) {
        const char *start = (const char *)first + row * plane->rows.strides[operand] * size;
        for (int64_t done = 0; done < bytes; done += CACHE_LINE)
            __builtin_prefetch(start + done, 0, 2);
        __builtin_prefetch(start + bytes - 1, 0, 2);
    }
}

static bool visit_in_pieces(const Indexer *indexer, const IndexPlane *plane, char *scratch) {
    const int64_t rows = indexer->prologue ? indexer->piece_rows : STRIP_ROWS;
    const int64_t columns = indexer->prologue ? indexer->piece_columns : plane->columns.extent;
    for (int64_t row = 0; row < plane->rows.extent; row += rows) {
        if (indexer->copies_strips && row + rows < plane->rows.extent) {
            IndexPlane next = part_of(indexer, *plane, row + rows, rows, 0, columns);
            prefetch_rows(next.indices, &next, INDEX_INDICES, indexer->sizes[INDEX_INDICES]);
            prefetch_rows(next.values, &next, INDEX_VALUES, indexer->sizes[INDEX_VALUES]);
        }
        for (int64_t column = 0; column < plane->columns.extent; column += columns) {
            IndexPlane piece = part_of(indexer, *plane, row, rows, column, columns);
            if (indexer->prologue)
                piece = after_prologue(indexer, piece, scratch);
            if (!indexer->loop(&piece))
                return false;
        }
    }
    return true;
}

static bool visit_strip(const Indexer *indexer, const IndexPlane *plane, char *scratch) {
    const MoveKernels *move = indexer->moves[INDEX_TABLE];
    const int64_t width = plane->columns.extent;
    IndexPlane packed = *plane;
    packed.table = scratch + indexer->strip_offset;
    packed.pitch = width;
    move->copy_plane(packed.table, plane->table, &(Plane){plane->table_extent, width, width, 1, plane->pitch, 1});
    const bool is_sound = visit_in_pieces(indexer, &packed, scratch);
    if (!indexer->gathers)
        move->copy_plane(plane->table, packed.table, &(Plane){plane->table_extent, width, plane->pitch, 1, width, 1});
    return is_sound;
}

static bool stream_rows(const Indexer *indexer, const IndexPlane *plane) {
    const MoveKernels *move = indexer->moves[INDEX_VALUES];
    const int64_t size = indexer->sizes[INDEX_VALUES];
    int64_t done = 0;
    for (; done < plane->rows.extent; done++) {
        const IndexPlane row = part_of(indexer, *plane, done, 1, 0, plane->columns.extent);
        const int64_t index = index_at(row.indices, row.has_wide_indices, 0);
        if (index < 0 || index >= row.table_extent)
            break;
        move->stream(row.values, (char *)row.table + index * row.pitch * size, (size_t)(row.columns.extent * size));
    }
    move->fence();
    return done == plane->rows.extent;
}

static bool visit_plane(const Indexer *indexer, const IndexPlane *plane, char *scratch) {
    if (indexer->streams_rows)
        return stream_rows(indexer, plane);
    if (indexer->copies_strips)
        return visit_strip(indexer, plane, scratch);
    return indexer->prologue ? visit_in_pieces(indexer, plane, scratch) : indexer->loop(plane);
}

static void visit_bundle(const void *context, const LineBundle *bundle, int worker) {
    const Call *call = context;
    const Indexer *indexer = call->indexer;
    const IndexPass *pass = &indexer->pass;
    LineAxis along = indexer->lines.along, across = indexer->lines.across;
    along.extent = bundle->length;
    across.extent = bundle->lines;
    IndexPlane plane = {.values = call->values + bundle->offsets[INDEX_VALUES] * indexer->sizes[INDEX_VALUES],
                        .table = call->table + bundle->offsets[INDEX_TABLE] * indexer->sizes[INDEX_TABLE],
                        .indices = call->indices + bundle->offsets[INDEX_INDICES] * indexer->sizes[INDEX_INDICES],
                        .has_wide_indices = pass->indices.dtype == DTYPE_INT64,
                        .rows = indexer->goes_abreast ? along : across,
                        .columns = indexer->goes_abreast ? across : along,
                        .pitch = pass->table.strides[pass->axis],
                        .table_extent = pass->table_extent};
    if (!visit_plane(indexer, &plane, call->scratch + (size_t)worker * indexer->worker_bytes))
        *call->failed = true;
}

/* There is one. Along an axis on which the indices repeat, the first place has it. */
static BadIndex first_bad_index(const IndexPass *pass, const void *indices) {
    int64_t extents[MAP_MAX_RANK], strides[MAP_MAX_RANK], row_major[MAP_MAX_RANK], position[MAP_MAX_RANK] = {0};
    for (int k = 0, axis = pass->rank - 1; axis >= 0; k++, axis--) {
        strides[k] = pass->indices.strides[axis];
        extents[k] = strides[k] ? pass->extents[axis] : 1;
        row_major[k] = box_volume(k, pass->extents + axis + 1);
    }
    for (;; box_advance(0, pass->rank, extents, position)) {
        int64_t index =
            index_at(indices, pass->indices.dtype == DTYPE_INT64, box_offset(0, pass->rank, strides, position));
        if (index < 0 || index >= pass->table_extent)
            return (BadIndex){box_offset(0, pass->rank, row_major, position), index};
    }
}

bool indexer_run(const Indexer *indexer, void *output, const void *input, const void *indices, void *scratch,
                 BadIndex *bad) {
    atomic_bool failed = false;
    Call call = {
        indexer, indexer->gathers ? output : (void *)input, indexer->gathers ? (void *)input : output, indices, scratch,
        &failed};
    lines_walk(&indexer->lines, visit_bundle, &call);
    if (failed)
        *bad = first_bad_index(&indexer->pass, indices);
    return !failed;
}
