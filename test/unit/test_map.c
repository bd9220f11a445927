/* The map engine on layouts that no case file can describe yet: strided outputs, negative strides, every size. */
#include "kernels/map/map.h"
#include "kernels/map/move.h"

#include <stdlib.h>
#include <string.h>

/* A strided tensor inside a buffer of random bytes. */
typedef struct {
    Tensor tensor;
    uint8_t *buffer;
    size_t bytes;
} Window;

static Tensor random_shape(GRand *random, DType dtype, int64_t most) {
    static const int limits[] = {3, 5, 5, 20, 70, 700};
    int64_t shape[MAX_RANK];
    int rank = g_rand_int_range(random, 0, 6);
    for (int axis = 0; axis < rank; axis++) {
        int limit = limits[g_rand_int_range(random, 0, G_N_ELEMENTS(limits))];
        shape[axis] = g_rand_int_range(random, 1, (int)MIN(limit, most) + 1);
        most /= shape[axis];
    }
    return tensor_row_major(dtype, rank, shape);
}

static bool one_in(GRand *random, int odds) {
    return g_rand_int_range(random, 0, odds) == 0;
}

/* Lays the axes out in a random order, some of them spaced, padded, reversed or broadcast. */
static Window random_window(Arena *arena, GRand *random, Tensor tensor, bool may_broadcast) {
    int order[MAX_RANK] = {0};
    for (int k = 0; k < tensor.rank; k++) {
        int place = one_in(random, 2) ? k : g_rand_int_range(random, 0, k + 1);
        order[k] = order[place];
        order[place] = k;
    }
    int64_t span = one_in(random, 8) ? 2 : 1, origin = 0;
    for (int k = tensor.rank - 1; k >= 0; k--) {
        int axis = order[k];
        tensor.strides[axis] = may_broadcast && one_in(random, 6) ? 0 : one_in(random, 8) ? -span : span;
        origin -= MIN(tensor.strides[axis], 0) * (tensor.shape[axis] - 1);
        if (tensor.strides[axis] != 0)
            span = span * tensor.shape[axis] + one_in(random, 6);
    }
    Window window = {tensor, .bytes = (size_t)(span * dtype_size(tensor.dtype))};
    window.buffer = arena_adopt(arena, g_malloc(window.bytes));
    for (size_t i = 0, state = g_rand_int(random); i < window.bytes; i++, state = state * 6364136223846793005U + 1)
        window.buffer[i] = (uint8_t)(state >> 56);
    window.tensor.data = window.buffer + origin * dtype_size(tensor.dtype);
    return window;
}

static void run(const Map *map, void *output, const void *const *inputs) {
    void *scratch = aligned_alloc(64, map_scratch_bytes(map));
    map_run(map, output, inputs, scratch);
    free(scratch);
}

static void check_copy(GRand *random, Tensor shape) {
    g_autoptr(Arena) arena = arena_new();
    Window from = random_window(arena, random, shape, true), to = random_window(arena, random, shape, false);
    uint8_t *expected = arena_copy(arena, to.buffer, to.bytes);
    int64_t size = dtype_size(shape.dtype), origin = (uint8_t *)to.tensor.data - to.buffer;
    for (int64_t i = 0, count = tensor_count(&shape); i < count; i++)
        memcpy(expected + origin + tensor_offset(&to.tensor, i) * size,
               (char *)from.tensor.data + tensor_offset(&from.tensor, i) * size, (size_t)size);
    Isa isa = one_in(random, 2) ? ISA_BASELINE : isa_of_host();
    run(map_new_copy(arena, &to.tensor, &from.tensor, isa, 2), to.tensor.data, (const void *[]){from.tensor.data});
    g_assert_cmpmem(to.buffer, to.bytes, expected, to.bytes);
}

static void test_copies_keep_every_bit(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 3000; round++)
        check_copy(random, random_shape(random, g_rand_int_range(random, DTYPE_BOOL, DTYPE_COUNT), 100000));
}

static void test_streamed_copies(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    Tensor shape = tensor_row_major(DTYPE_COMPLEX128, 2, (int64_t[]){1259, 1277});
    g_assert_cmpuint(2 * tensor_bytes(&shape), >=, STREAMED_BYTES);
    for (int round = 0; round < 8; round++)
        check_copy(random, shape);
}

enum { INPUTS = 5 };

/* Terms are shared, scaled twice or left unused. Inputs are small integers, so every step is exact. */
static Formula *random_formula(Arena *arena, GRand *random) {
    static const Primitive steps[] = {PRIMITIVE_ADD, PRIMITIVE_SUB, PRIMITIVE_MAX, PRIMITIVE_NEG, PRIMITIVE_RELU};
    Formula *formula = formula_new(arena, one_in(random, 3) ? DTYPE_FLOAT64 : DTYPE_FLOAT32);
    const Term *terms[INPUTS + 8] = {formula_constant(formula, 3)};
    int count = 1;
    for (int i = 0; i < INPUTS; i++)
        terms[count++] = formula_input(formula, i);
    for (int left = g_rand_int_range(random, 0, 8); left > 0; left--, count++) {
        const Term *arguments[MAX_ARITY] = {terms[count - 1], terms[g_rand_int_range(random, 0, count)]};
        terms[count] =
            one_in(random, 3)
                ? formula_binary(formula, PRIMITIVE_MUL, formula_constant(formula, -2), arguments[one_in(random, 2)])
                : formula_apply(formula, steps[g_rand_int_range(random, 0, G_N_ELEMENTS(steps))], arguments);
    }
    formula->result = terms[one_in(random, 10) ? 0 : count - 1];
    return formula;
}

static Scalar value_of(const Term *term, DType compute, const Tensor *inputs, int64_t index) {
    if (term->kind != TERM_PRIMITIVE)
        return term->kind == TERM_INPUT ? dtype_round(compute, tensor_get(&inputs[term->input], index))
                                        : term->constant;
    Scalar arguments[MAX_ARITY] = {0};
    for (int i = 0; i < term->arity; i++)
        arguments[i] = value_of(term->arguments[i], compute, inputs, index);
    return primitive_value(term->primitive, arguments, compute);
}

static void check_formula(GRand *random) {
    g_autoptr(Arena) arena = arena_new();
    Tensor shape = random_shape(random, g_rand_int_range(random, DTYPE_FLOAT16, DTYPE_COMPLEX64), 3000);
    Tensor output = random_window(arena, random, shape, false).tensor, inputs[INPUTS];
    const void *data[INPUTS];
    for (int i = 0; i < INPUTS; i++) {
        shape.dtype = one_in(random, 2) ? output.dtype : (DType)g_rand_int_range(random, DTYPE_BOOL, DTYPE_COMPLEX64);
        inputs[i] = random_window(arena, random, shape, true).tensor;
        data[i] = inputs[i].data;
        for (int64_t k = 0; k < tensor_count(&shape); k++)
            tensor_set(&inputs[i], k, g_rand_int_range(random, -99, 100));
    }
    const Formula *formula = random_formula(arena, random);
    MapLayout layout = map_layout(arena, &output, inputs, INPUTS);
    run(map_new(formula, &layout, isa_of_host(), 2), output.data, data);
    for (int64_t k = 0; k < tensor_count(&output); k++) {
        Scalar expected = dtype_round(output.dtype, value_of(formula->result, formula->compute, inputs, k));
        g_assert_cmpfloat(creall(tensor_get(&output, k)), ==, creall(expected));
    }
}

/* A lone step of two arguments walks the rows itself, and takes a broadcast column without spreading it. */
static void test_rows_beside_columns(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    static const int64_t shapes[][2] = {{7, 25}, {300, 130}, {3, 20001}, {3001, 2111}};
    g_assert_cmpint(shapes[3][0] * shapes[3][1] * 2 * dtype_size(DTYPE_INT32), >=, STREAMED_BYTES);
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autoptr(Arena) arena = arena_new();
        Tensor output = tensor_row_major(DTYPE_INT32, 2, shapes[i]), inputs[] = {output, output};
        int64_t count = tensor_count(&output), width = shapes[i][1];
        int32_t *column = ARENA_NEW(arena, int32_t, shapes[i][0]), *matrix = ARENA_NEW(arena, int32_t, count);
        int32_t *results = ARENA_NEW(arena, int32_t, count);
        for (int64_t k = 0; k < count; k++)
            matrix[k] = (int32_t)k;
        for (int64_t row = 0; row < shapes[i][0]; row++)
            column[row] = g_rand_int_range(random, -9999, 9999);
        inputs[0].strides[0] = 1;
        inputs[0].strides[1] = 0;
        Formula *formula = formula_new(arena, DTYPE_INT32);
        const Term *first = formula_input(formula, 0);
        formula->result = formula_binary(formula, PRIMITIVE_SUB, first, formula_input(formula, 1));
        MapLayout layout = map_layout(arena, &output, inputs, 2);
        run(map_new(formula, &layout, isa_of_host(), 2), results, (const void *[]){column, matrix});
        for (int64_t k = 0; k < count; k++)
            g_assert_cmpint(results[k], ==, column[k / width] - matrix[k]);
    }
}

static void test_formulas(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 1000; round++)
        check_formula(random);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/map/copies-keep-every-bit", test_copies_keep_every_bit);
    g_test_add_func("/map/streamed-copies", test_streamed_copies);
    g_test_add_func("/map/rows-beside-columns", test_rows_beside_columns);
    g_test_add_func("/map/formulas", test_formulas);
    return g_test_run();
}
