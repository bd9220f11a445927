#include "kernels/index/index.h"

#include "kernels/index/index_kernels.h"
#include "kernels/kernels.h"
#include "kernels/map/nest.h"
#include "kernels/unsigned.h"
#include "platform/cache.h"

#include <stdatomic.h>

enum { TASK_ELEMENTS = 32 << 10 };

struct Indexer {
    IndexPass pass;
    Lines lines;
    IndexLoop *loop;
    bool gathers;
    bool goes_abreast; /* a row of the plane runs across the lines */
};

static Indexer *indexer_new(Arena *arena, const IndexPass *pass, int line_axis) {
    MapOperand table = pass->table;
    table.strides[pass->axis] = 0;
    const MapOperand *operands[] = {
        [INDEX_VALUES] = &pass->values, [INDEX_TABLE] = &table, [INDEX_INDICES] = &pass->indices};
    Indexer *indexer = ARENA_NEW(arena, Indexer, 1);
    *indexer = (Indexer){.pass = *pass, .lines = lines_new(pass->rank, pass->extents, line_axis, operands)};
    return indexer;
}

static const IndexerKernels *copying_kernels(DType dtype, Isa isa) {
    return FIND_KERNELS(IndexerKernels, dtype == DTYPE_COMPLEX128 ? dtype : unsigned_of_size(dtype), isa);
}

static int64_t lines_in_a_task(const Lines *lines) {
    return TASK_ELEMENTS / MAX(1, lines->along.extent);
}

const Indexer *indexer_new_gather(Arena *arena, const IndexPass *pass, Isa isa, int threads) {
    Indexer *indexer = indexer_new(arena, pass, FASTEST_AXIS);
    indexer->gathers = true;
    indexer->loop = copying_kernels(pass->table.dtype, isa)->gather;
    lines_share(&indexer->lines, lines_in_a_task(&indexer->lines), TASK_ELEMENTS, TASK_ELEMENTS, threads);
    return indexer;
}

/* A line along the axis updates a line of the table that is its own, so only whole lines are shared out. */
const Indexer *indexer_new_scatter(Arena *arena, const IndexPass *pass, Primitive combine, Isa isa, int threads) {
    Indexer *indexer = indexer_new(arena, pass, pass->axis);
    Lines *lines = &indexer->lines;
    DType dtype = pass->table.dtype == DTYPE_BOOL ? DTYPE_UINT8 : pass->table.dtype;
    const IndexerKernels *kernels =
        combine == PRIMITIVE_IDENTITY ? copying_kernels(dtype, isa) : FIND_KERNELS(IndexerKernels, dtype, isa);
    indexer->loop = kernels->scatters[combine];
    indexer->goes_abreast = lines_interleave(lines);
    int64_t share = divide_up(divide_up(lines->across.extent, threads), CACHE_LINE) * CACHE_LINE;
    lines_share(lines, indexer->goes_abreast ? share : lines_in_a_task(lines), INT64_MAX, TASK_ELEMENTS, threads);
    return indexer;
}

size_t indexer_scratch_bytes(G_GNUC_UNUSED const Indexer *indexer) {
    return 0;
}

typedef struct {
    const Indexer *indexer;
    char *values, *table;
    const int64_t *indices;
    atomic_bool *failed;
} Call;

static void visit_bundle(const void *context, const LineBundle *bundle, G_GNUC_UNUSED int worker) {
    const Call *call = context;
    const Indexer *indexer = call->indexer;
    const IndexPass *pass = &indexer->pass;
    const int64_t size = dtype_size(pass->table.dtype);
    LineAxis along = indexer->lines.along, across = indexer->lines.across;
    along.extent = bundle->length;
    across.extent = bundle->lines;
    IndexPlane plane = {.values = call->values + bundle->offsets[INDEX_VALUES] * size,
                        .table = call->table + bundle->offsets[INDEX_TABLE] * size,
                        .indices = call->indices + bundle->offsets[INDEX_INDICES],
                        .rows = indexer->goes_abreast ? along : across,
                        .columns = indexer->goes_abreast ? across : along,
                        .pitch = pass->table.strides[pass->axis],
                        .table_extent = pass->table_extent};
    if (!indexer->loop(&plane))
        *call->failed = true;
}

/* There is one. Along an axis on which the indices repeat, the first place has it. */
static BadIndex first_bad_index(const IndexPass *pass, const int64_t *indices) {
    int64_t extents[MAP_MAX_RANK], strides[MAP_MAX_RANK], row_major[MAP_MAX_RANK], position[MAP_MAX_RANK] = {0};
    for (int k = 0, axis = pass->rank - 1; axis >= 0; k++, axis--) {
        strides[k] = pass->indices.strides[axis];
        extents[k] = strides[k] ? pass->extents[axis] : 1;
        row_major[k] = box_volume(k, pass->extents + axis + 1);
    }
    for (;; box_advance(0, pass->rank, extents, position)) {
        int64_t index = indices[box_offset(0, pass->rank, strides, position)];
        if (index < 0 || index >= pass->table_extent)
            return (BadIndex){box_offset(0, pass->rank, row_major, position), index};
    }
}

bool indexer_run(const Indexer *indexer, void *output, const void *input, const int64_t *indices,
                 G_GNUC_UNUSED void *scratch, BadIndex *bad) {
    atomic_bool failed = false;
    Call call = {indexer, indexer->gathers ? output : (void *)input, indexer->gathers ? (void *)input : output, indices,
                 &failed};
    lines_walk(&indexer->lines, visit_bundle, &call);
    if (failed)
        *bad = first_bad_index(&indexer->pass, indices);
    return !failed;
}
