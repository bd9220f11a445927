#include "graph/schedule/windows.h"

#include "kernels/product/graft.h"

#include <math.h>
#include <string.h>

static bool is_fold(const Operation *operation) {
    return operation->engine == ENGINE_CONTRACT || operation->engine == ENGINE_REDUCE;
}

static ContractionPass loops_of(Arena *arena, const Operation *operation) {
    MapOperand *inputs = ARENA_NEW(arena, MapOperand, operation->input_count);
    ContractionPass loops = {.rank = operation->rank,
                             .output = access_operand(operation_output(operation)),
                             .inputs = inputs,
                             .input_count = operation->input_count,
                             .epilogue = operation->epilogue};
    for (int i = 0; i < operation->input_count; i++)
        inputs[i] = access_operand(&operation->operands[i]);
    for (int axis = 0; axis < operation->rank; axis++) {
        loops.extents[axis] = operation->extents[axis];
        loops.summed[axis] = operation->whole >> axis & 1U;
    }
    return loops;
}

/* A term of the operation's formula as a formula of input 0. NULL unless it reads one input, whose number it gives. */
static const Formula *of_one_input(const Operation *operation, const Term *term, int *input) {
    Formula part = *operation->formula;
    part.result = term;
    int count = 0;
    for (int i = 0; i < operation->input_count && count < 2; i++) {
        if (result_reads(&part, i)) {
            *input = i;
            count++;
        }
    }
    if (count != 1)
        return NULL;
    Formula *formula = formula_new(part.arena, part.compute);
    formula->result = graft(formula, &part, &(Substitute){*input, formula_input(formula, 0)}, 1);
    return formula;
}

/* False if the reduction's terms are not of the engine's forms. */
static bool split_terms(const Operation *fold, WindowPass *pass) {
    const Formula *terms = fold->formula;
    const Term *term = terms->result;
    pass->keeps_largest = fold->combine == PRIMITIVE_MAX;
    if ((fold->combine != PRIMITIVE_ADD && !pass->keeps_largest) || axis_details(fold->node)->finds_index ||
        !dtype_in(terms->compute, DTYPES_FLOAT) || !formula_is_all_in(terms, terms->compute))
        return false;
    pass->loops.left = of_one_input(fold, term, &pass->windows);
    if (pass->loops.left) {
        Formula *neutral = formula_new(terms->arena, terms->compute);
        neutral->result = formula_constant(neutral, pass->keeps_largest ? -0.0 : 1);
        pass->loops.right = neutral;
        pass->weights = pass->windows;
        return true;
    }
    if (term->kind != TERM_PRIMITIVE || term->primitive != (pass->keeps_largest ? PRIMITIVE_ADD : PRIMITIVE_MUL))
        return false;
    pass->loops.left = of_one_input(fold, term->arguments[0], &pass->windows);
    pass->loops.right = of_one_input(fold, term->arguments[1], &pass->weights);
    return pass->loops.left && pass->loops.right;
}

/* Whether one of the first two inputs, which make the terms, overlaps or was found to before tiles were cut. */
static bool may_have_windows(const Operation *operation) {
    for (int i = 0; i < MIN(operation->input_count, CONTRACTION_FACTORS); i++) {
        const MapOperand input = access_operand(&operation->operands[i]);
        if (operation->operands[i].buffer->padding || windows_overlap(operation->rank, operation->extents, &input))
            return true;
    }
    return false;
}

static void swap_factors(WindowPass *pass) {
    const WindowPass before = *pass;
    pass->windows = before.weights;
    pass->weights = before.windows;
    pass->loops.left = before.loops.right;
    pass->loops.right = before.loops.left;
}

static bool has_side_inputs(const Operation *product) {
    for (int i = CONTRACTION_FACTORS; i < product->input_count; i++)
        if (result_reads(product->formula, i) || result_reads(product->right, i))
            return true;
    return false;
}

bool window_pass_of(Arena *arena, const Operation *operation, WindowPass *pass) {
    if (!is_fold(operation) || !may_have_windows(operation))
        return false;
    *pass = (WindowPass){loops_of(arena, operation), .windows = CONTRACTION_A, .weights = CONTRACTION_B};
    pass->loops.left = operation->formula;
    pass->loops.right = operation->right;
    if (operation->engine == ENGINE_REDUCE ? !split_terms(operation, pass) : has_side_inputs(operation))
        return false;
    const bool has_weights = pass->weights != pass->windows;
    for (int turn = 0; turn <= has_weights; turn++, swap_factors(pass)) {
        pass->weight_strides =
            has_weights ? pass->loops.inputs[pass->weights] : (MapOperand){.dtype = pass->loops.left->compute};
        pass->padding = operation->operands[pass->windows].buffer->padding;
        if (pass->padding || (!operation->operands[pass->weights].buffer->padding && slider_suits(pass)))
            return true;
    }
    return false;
}

/* What is known of a temporary that may be a padded input. */
typedef struct {
    const Operation *copy; /* the writer of the input's elements */
    const Term *filler;
    bool is_other, has_windows, must_be_stored;
} Padded;

static Padded *notes_on(GHashTable *notes, const Buffer *buffer) {
    Padded *padded = g_hash_table_lookup(notes, buffer);
    if (!padded)
        g_hash_table_insert(notes, (void *)buffer, padded = g_new0(Padded, 1));
    return padded;
}

static void note_writer(Padded *padded, const Operation *writer) {
    const Term *result = writer->engine == ENGINE_MAP ? writer->formula->result : NULL;
    if (result && writer->copies && writer->operands[0].buffer->home == HOME_INPUT && !padded->copy)
        padded->copy = writer;
    else if (result && result->kind == TERM_CONSTANT &&
             (!padded->filler || (padded->filler->constant == result->constant &&
                                  !signbit(creall(padded->filler->constant)) == !signbit(creall(result->constant)))))
        padded->filler = result;
    else
        padded->is_other = true;
}

static void note_reads(Arena *arena, GHashTable *notes, const Operation *reader) {
    const bool converts = is_fold(reader) || reader->engine == ENGINE_MAP;
    WindowPass pass;
    const int windows = window_pass_of(arena, reader, &pass) ? pass.windows : -1;
    for (int i = 0; i < reader->input_count; i++) {
        Padded *padded = g_hash_table_lookup(notes, reader->operands[i].buffer);
        if (!padded)
            continue;
        padded->is_other |= !converts;
        padded->has_windows |= converts && may_have_windows(reader);
        padded->must_be_stored |= i != windows || i >= CONTRACTION_FACTORS;
    }
}

static bool fits_inputs_dtype(const Padded *padded, const Buffer *buffer) {
    if (padded->is_other || !padded->has_windows || !padded->copy || !padded->filler)
        return false;
    const DType dtype = padded->copy->operands[0].buffer->dtype;
    return dtype_in(dtype, DTYPES_FLOAT) && dtype_in(buffer->dtype, DTYPES_FLOAT) &&
           dtype_holds(buffer->dtype, dtype) &&
           dtype_round(dtype, padded->filler->constant) == padded->filler->constant;
}

/* NULL unless the copy goes in rows, and in order. */
static const Padding *padding_of(Arena *arena, const Padded *padded) {
    const Operation *copy = padded->copy;
    const Access *from = &copy->operands[0], *to = operation_output(copy);
    Padding padding = {.rank = copy->rank, .start = to->offset, .offset = from->offset, .dtype = from->buffer->dtype};
    if (copy->rank == 0 || from->strides[copy->rank - 1] != 1 || to->strides[copy->rank - 1] != 1)
        return NULL;
    for (int axis = 0; axis < copy->rank; axis++) {
        if (axis > 0 && to->strides[axis - 1] < to->strides[axis] * copy->extents[axis])
            return NULL;
        padding.extents[axis] = copy->extents[axis];
        padding.steps[axis] = to->strides[axis];
        padding.strides[axis] = from->strides[axis];
    }
    dtype_store(padding.dtype, padding.filler, 0, padded->filler->constant);
    return arena_copy(arena, &padding, sizeof padding);
}

static void spare(Arena *arena, Buffer *buffer, const Padded *padded) {
    const Buffer *input = padded->copy->operands[0].buffer;
    buffer->dtype = input->dtype;
    buffer->padding = padded->must_be_stored ? NULL : padding_of(arena, padded);
    if (buffer->padding) {
        buffer->home = HOME_INPUT;
        buffer->number = input->number;
    }
}

/* It comes after the other inputs, and before the folded value. */
static void add_unpadded_input(Arena *arena, Operation *fold, Buffer *padded) {
    Access *operands = ARENA_NEW(arena, Access, fold->operand_count + 1);
    memcpy(operands, fold->operands, (size_t)fold->input_count * sizeof(Access));
    operands[fold->input_count] = (Access){.buffer = padded};
    operands[fold->input_count + 1] = *operation_output(fold);
    for (Term *term = fold->epilogue->first; term; term = term->next)
        term->input += term->kind == TERM_INPUT && term->input == fold->input_count;
    fold->operands = operands;
    fold->input_count++;
    fold->operand_count++;
}

void spare_padded_copies(Operations *operations) {
    g_autoptr(GHashTable) notes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint index = 0; index < operations->list->len; index++) {
        const Operation *operation = operation_at(operations, index);
        if (g_hash_table_size(notes) > 0)
            note_reads(operations->arena, notes, operation);
        const Buffer *written = operation_output(operation)->buffer;
        if (written->home == HOME_WORKSPACE)
            note_writer(notes_on(notes, written), operation);
    }
    for (guint index = 0; index < operations->list->len; index++) {
        Operation *operation = operation_at(operations, index);
        for (int i = 0; i < MIN(operation->input_count, CONTRACTION_FACTORS); i++) {
            if (operation->operands[i].buffer->padding) {
                add_unpadded_input(operations->arena, operation, operation->operands[i].buffer);
                break;
            }
        }
        Buffer *buffer = operation_output(operation)->buffer;
        const Padded *padded = g_hash_table_lookup(notes, buffer);
        if (padded && buffer->home == HOME_WORKSPACE && fits_inputs_dtype(padded, buffer))
            spare(operations->arena, buffer, padded);
        if (buffer->padding)
            operation->engine = ENGINE_NONE;
    }
    operations_sweep(operations);
}
