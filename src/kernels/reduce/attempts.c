#include "kernels/reduce/attempts.h"

#include "kernels/map/nest.h"

/* The last resort. Its maps compute one element. */
typedef struct {
    ReducePass pass;
    int64_t kept[MAP_MAX_RANK], reduced[MAP_MAX_RANK]; /* the extents, with 1 on the other kind of axis */
    const Map *prologue, *epilogue;
    size_t pointers_offset; /* in the scratch, after the maps' own */
} PlainProduct;

struct Attempts {
    const Reducer *reducers[SPLITTING_COUNT];
    int count;
    const PlainProduct *plain;
    size_t scratch_bytes;
};

/* A long product often leaves the range only at its end, and real runs are split at almost no cost. */
static Splitting first_splitting(const ReducePass *pass) {
    enum { LONG_PRODUCT = 256 };
    size_t terms = 1;
    for (int axis = 0; axis < pass->rank; axis++)
        terms = size_multiply(terms, pass->reduced[axis] ? (size_t)pass->extents[axis] : 1);
    bool is_real_product = pass->combine == PRIMITIVE_MUL && dtype_in(pass->prologue->compute, DTYPES_FLOAT);
    return is_real_product && terms >= LONG_PRODUCT ? SPLIT_RUNS : SPLIT_NEVER;
}

static const Map *one_element(const ReducePass *pass, const Formula *formula, DType output, Isa isa) {
    MapLayout layout = {.output.dtype = output,
                        .inputs = ARENA_NEW(formula->arena, MapOperand, pass->input_count + 1),
                        .input_count = pass->input_count + 1};
    for (int i = 0; i < pass->input_count; i++)
        layout.inputs[i].dtype = pass->inputs[i].dtype;
    layout.inputs[pass->input_count].dtype = pass->prologue->compute;
    return map_new(formula, &layout, isa, 1);
}

static const PlainProduct *plain_product_new(const ReducePass *pass, Isa isa) {
    PlainProduct *plain = ARENA_NEW(pass->prologue->arena, PlainProduct, 1);
    *plain = (PlainProduct){.pass = *pass,
                            .prologue = one_element(pass, pass->prologue, pass->prologue->compute, isa),
                            .epilogue = one_element(pass, pass->epilogue, pass->output.dtype, isa)};
    for (int axis = 0; axis < pass->rank; axis++) {
        plain->kept[axis] = pass->reduced[axis] ? 1 : pass->extents[axis];
        plain->reduced[axis] = pass->reduced[axis] ? pass->extents[axis] : 1;
    }
    plain->pointers_offset = MAX(map_scratch_bytes(plain->prologue), map_scratch_bytes(plain->epilogue));
    return plain;
}

const Attempts *attempts_new(const ReducePass *pass, Isa isa, int threads) {
    Attempts *attempts = ARENA_NEW(pass->prologue->arena, Attempts, 1);
    ReducePass attempt = *pass;
    for (attempt.splitting = first_splitting(pass); attempt.splitting < SPLITTING_COUNT; attempt.splitting++) {
        const Reducer *reducer = attempts->reducers[attempts->count++] = reducer_new(&attempt, isa, threads);
        attempts->scratch_bytes = MAX(attempts->scratch_bytes, reducer_scratch_bytes(reducer));
        if (!reduce_may_leave_range(&attempt))
            return attempts;
    }
    attempts->plain = plain_product_new(pass, isa);
    size_t pointer_bytes = (size_t)(pass->input_count + 1) * sizeof(void *);
    attempts->scratch_bytes = MAX(attempts->scratch_bytes, attempts->plain->pointers_offset + pointer_bytes);
    return attempts;
}

size_t attempts_scratch_bytes(const Attempts *attempts) {
    return attempts->scratch_bytes;
}

static int64_t byte_offset(int rank, const MapOperand *operand, const int64_t *position) {
    return box_offset(0, rank, operand->strides, position) * dtype_size(operand->dtype);
}

static void point_at(const ReducePass *pass, const void **pointers, const void *const *inputs, const int64_t *result,
                     const int64_t *term) {
    for (int i = 0; i < pass->input_count; i++)
        pointers[i] = (const char *)inputs[i] + byte_offset(pass->rank, &pass->inputs[i], result) +
                      byte_offset(pass->rank, &pass->inputs[i], term);
}

/* There is at least one result and one term, or no attempt would have failed. */
static void multiply_plainly(const PlainProduct *plain, char *output, const void *const *inputs, char *scratch) {
    const ReducePass *pass = &plain->pass;
    DType compute = pass->prologue->compute;
    const void **pointers = (const void **)(scratch + plain->pointers_offset);
    int64_t result[MAP_MAX_RANK] = {0}, term[MAP_MAX_RANK] = {0};
    double complex value;
    pointers[pass->input_count] = &value;
    do {
        Scalar product = 1;
        bool is_first = true;
        do {
            point_at(pass, pointers, inputs, result, term);
            map_run(plain->prologue, &value, pointers, scratch);
            product = is_first ? dtype_load(compute, &value, 0) : product * dtype_load(compute, &value, 0);
            is_first = false;
        } while (box_advance(0, pass->rank, plain->reduced, term));
        dtype_store(compute, &value, 0, product);
        point_at(pass, pointers, inputs, result, term);
        map_run(plain->epilogue, output + byte_offset(pass->rank, &pass->output, result), pointers, scratch);
    } while (box_advance(0, pass->rank, plain->kept, result));
}

void attempts_run(const Attempts *attempts, void *output, const void *const *inputs, void *scratch) {
    for (int i = 0; i < attempts->count; i++)
        if (reducer_run(attempts->reducers[i], output, inputs, scratch))
            return;
    multiply_plainly(attempts->plain, output, inputs, scratch);
}
