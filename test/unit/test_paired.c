/* Formulas of two steps, which take one loop, against the primitives' meanings one step at a time. */
#include "kernels/formula/paired.h"
#include "kernels/formula/program.h"

#include <math.h>

enum { LONGEST = 70 };

static int below(GRand *random, int limit) {
    return g_rand_int_range(random, 0, limit);
}

/* Few values, so that comparisons often tie. A third makes every step of floats round. */
static Scalar random_value(GRand *random, DType dtype) {
    static const double specials[] = {NAN, INFINITY, -INFINITY, -0.0};
    const int whole = below(random, 9) - 4;
    if (!dtype_in(dtype, DTYPES_FLOAT))
        return whole;
    return below(random, 8) == 0 ? specials[below(random, G_N_ELEMENTS(specials))] : (float)whole / 3;
}

static Scalar step(Primitive primitive, DType dtype, Scalar x, Scalar y) {
    return dtype_round(dtype, primitive_value(primitive, (Scalar[MAX_ARITY]){x, y}, dtype));
}

static void assert_same(long double got, long double wanted) {
    g_assert_true(isnan(wanted) ? isnan(got) : got == wanted && !signbit(got) == !signbit(wanted));
}

static void check_pair(GRand *random, bool chooses) {
    static const DType all[] = {DTYPE_FLOAT32, DTYPE_FLOAT64, DTYPE_INT32, DTYPE_INT64};
    static const Primitive comparisons[] = {PRIMITIVE_EQUAL, PRIMITIVE_NOT_EQUAL, PRIMITIVE_LESS, PRIMITIVE_LESS_EQUAL};
    static const Primitive arithmetic[] = {PRIMITIVE_ADD, PRIMITIVE_SUB, PRIMITIVE_MUL};
    g_autoptr(Arena) arena = arena_new();
    const DType first = all[below(random, chooses ? 4 : 2)], second = chooses ? all[below(random, 4)] : first;
    const DType dtypes[MAX_PAIRED_ARITY] = {first, first, second, second};
    const Primitive inner = chooses ? comparisons[below(random, 4)] : arithmetic[below(random, 3)];
    const Primitive outer = arithmetic[below(random, 3)];
    const bool is_reversed = below(random, 2);

    Formula *formula = formula_new(arena, second);
    const Term *terms[MAX_PAIRED_ARITY];
    const void *data[MAX_PAIRED_ARITY];
    for (int i = 0; i < MAX_PAIRED_ARITY; i++) {
        terms[i] = formula_input_in(formula, dtypes[i], i);
        void *values = ARENA_NEW(arena, double, LONGEST);
        for (int k = 0; k < LONGEST; k++)
            dtype_store(dtypes[i], values, k, random_value(random, dtypes[i]));
        data[i] = values;
    }
    const Term *between = formula_apply_in(formula, first, inner, terms);
    formula->result = chooses ? formula_apply(formula, PRIMITIVE_SELECT, (const Term *[]){between, terms[2], terms[3]})
                      : is_reversed ? formula_binary(formula, outer, terms[2], between)
                                    : formula_binary(formula, outer, between, terms[2]);
    Program *program = program_new(formula, dtypes, second, (Isa)below(random, (int)isa_of_host() + 1));
    if (dtype_size(first) == dtype_size(second))
        g_assert_cmpuint(program_scratch_bytes(program), ==, 0);
    bool is_single[MAX_PAIRED_ARITY];
    for (int i = 0; i < MAX_PAIRED_ARITY; i++)
        is_single[i] = below(random, 2) && program_take_single(program, i);

    const int count = 1 + below(random, LONGEST);
    void *results = ARENA_NEW(arena, double, count);
    program_run(program, results, data, 0, count, arena_alloc(arena, program_scratch_bytes(program)));
    for (int k = 0; k < count; k++) {
        Scalar of[MAX_PAIRED_ARITY];
        for (int i = 0; i < MAX_PAIRED_ARITY; i++)
            of[i] = dtype_load(dtypes[i], data[i], is_single[i] ? 0 : k);
        const Scalar middle = step(inner, first, of[0], of[1]);
        const Scalar wanted = chooses       ? of[middle != 0 ? 2 : 3]
                              : is_reversed ? step(outer, second, of[2], middle)
                                            : step(outer, second, middle, of[2]);
        assert_same(creall(dtype_load(second, results, k)), creall(wanted));
    }
}

static void test_choices(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 8000; round++)
        check_pair(random, true);
}

static void test_arithmetic(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 4000; round++)
        check_pair(random, false);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/paired/choices", test_choices);
    g_test_add_func("/paired/arithmetic", test_arithmetic);
    return g_test_run();
}
