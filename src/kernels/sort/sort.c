#include "kernels/sort/sort.h"

#include "kernels/kernels.h"
#include "kernels/lines.h"
#include "kernels/passage.h"
#include "kernels/scratch.h"
#include "kernels/sort/sort_kernels.h"
#include "kernels/unsigned.h"

enum { OUTPUT, INPUT };
enum { RUN = 2048, TASK_ELEMENTS = 16 << 10 };

struct Sorter {
    Lines lines;
    Passage input;
    const SortKernels *kernels;
    KeyKind kind;
    bool descending;
    int64_t count, key_size;
    size_t worker_bytes, keys_offset, rest_offset;
};

const Sorter *sorter_new(Arena *arena, const SortPass *pass, Isa isa, int threads) {
    static const DType widened[][2] = {[KEYS_OF_UNSIGNED] = {DTYPE_UINT32, DTYPE_UINT64},
                                       [KEYS_OF_SIGNED] = {DTYPE_INT32, DTYPE_INT64},
                                       [KEYS_OF_FLOATS] = {DTYPE_FLOAT32, DTYPE_FLOAT64}};
    const DType dtype = pass->input.dtype;
    const int64_t length = pass->extents[pass->axis];
    const KeyKind kind = dtype_in(dtype, DTYPES_FLOAT)    ? KEYS_OF_FLOATS
                         : dtype_in(dtype, DTYPES_SIGNED) ? KEYS_OF_SIGNED
                                                          : KEYS_OF_UNSIGNED;
    const DType wide = widened[kind][dtype_size(dtype) > 4 || length > UINT32_MAX];
    Sorter *sorter = ARENA_NEW(arena, Sorter, 1);
    *sorter = (Sorter){
        .lines = lines_new(pass->rank, pass->extents, pass->axis,
                           (const MapOperand *[LINES_OPERANDS]){[OUTPUT] = &pass->output, [INPUT] = &pass->input}),
        .kernels = FIND_KERNELS(SortKernels, unsigned_of_size(wide), isa),
        .kind = kind,
        .descending = pass->descending,
        .count = pass->count,
        .key_size = dtype_size(wide)};
    lines_share(&sorter->lines, TASK_ELEMENTS / MAX(1, length), INT64_MAX, TASK_ELEMENTS, threads);
    sorter->input = passage_in(arena, (PassageEnds){dtype, wide, pass->input.strides[pass->axis], MIN(RUN, length)},
                               isa, &sorter->worker_bytes);
    sorter->keys_offset = scratch_part(&sorter->worker_bytes, length, (size_t)sorter->key_size);
    sorter->rest_offset = scratch_part(&sorter->worker_bytes, 1, sorter->kernels->scratch_bytes(length, pass->count));
    return sorter;
}

static bool has_work(const Sorter *sorter) {
    return sorter->count > 0 && sorter->lines.bundle_count > 0;
}

size_t sorter_scratch_bytes(const Sorter *sorter) {
    return has_work(sorter) ? size_multiply(sorter->worker_bytes, (size_t)sorter->lines.threads) : 0;
}

typedef struct {
    const Sorter *sorter;
    int64_t *output;
    const char *input;
    char *scratch;
} Call;

static void load_keys(const Sorter *sorter, const char *line, int64_t length, char *scratch) {
    const Passage *input = &sorter->input;
    for (int64_t done = 0; done < length; done += RUN) {
        int64_t count = MIN(RUN, length - done);
        const void *values = passage_load(input, line + done * input->stride * input->size, count, scratch);
        sorter->kernels->make_keys(scratch + sorter->keys_offset + done * sorter->key_size, values, count, sorter->kind,
                                   sorter->descending);
    }
}

static void sort_bundle(const void *context, const LineBundle *bundle, int worker) {
    const Call *call = context;
    const Sorter *sorter = call->sorter;
    const int64_t *across = sorter->lines.across.strides;
    char *scratch = call->scratch + (size_t)worker * sorter->worker_bytes;
    for (int64_t line = 0; line < bundle->lines; line++) {
        const char *values = call->input + (bundle->offsets[INPUT] + line * across[INPUT]) * sorter->input.size;
        SortedIndices to = {call->output + bundle->offsets[OUTPUT] + line * across[OUTPUT],
                            sorter->lines.along.strides[OUTPUT], sorter->count};
        load_keys(sorter, values, bundle->length, scratch);
        sorter->kernels->sort(to, scratch + sorter->keys_offset, bundle->length, scratch + sorter->rest_offset);
    }
}

void sorter_run(const Sorter *sorter, void *output, const void *input, void *scratch) {
    if (has_work(sorter))
        lines_walk(&sorter->lines, sort_bundle, &(Call){sorter, output, input, scratch});
}
