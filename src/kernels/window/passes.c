/* Finds the windows in another engine's pass. */
#include "kernels/product/graft.h"
#include "kernels/window/slider.h"

#include <string.h>

static const Slider *with_either_as_windows(WindowPass pass, Isa isa, int threads) {
    for (int turn = 0; turn < 2; turn++) {
        pass.weight_strides = pass.loops.inputs[pass.weights];
        const Slider *slider = slider_new(&pass, isa, threads);
        if (slider)
            return slider;
        const WindowPass tried = pass;
        pass.windows = tried.weights;
        pass.weights = tried.windows;
        pass.loops.left = tried.loops.right;
        pass.loops.right = tried.loops.left;
    }
    return NULL;
}

const Slider *slider_of_contraction(const ContractionPass *pass, Isa isa, int threads) {
    if (pass->method != PRODUCT_BEST && pass->method != PRODUCT_BLOCKS)
        return NULL;
    return with_either_as_windows((WindowPass){*pass, .windows = CONTRACTION_A, .weights = CONTRACTION_B}, isa,
                                  threads);
}

/* A term of the prologue as a formula of input 0. NULL unless it reads exactly one input, whose number it gives. */
static const Formula *of_one_input(const ReducePass *pass, const Term *term, int *input) {
    Formula part = *pass->prologue;
    part.result = term;
    int count = 0;
    for (int i = 0; i < pass->input_count && count < 2; i++) {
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

static bool folds_overlapping_input(const ReducePass *pass, const ContractionPass *loops) {
    for (int i = 0; i < pass->input_count; i++)
        if (input_array(loops, i).overlaps)
            return true;
    return false;
}

const Slider *slider_of_reduction(const ReducePass *pass, Isa isa, int threads) {
    const Formula *prologue = pass->prologue;
    WindowPass window = {.loops = {.rank = pass->rank,
                                   .output = pass->output,
                                   .inputs = pass->inputs,
                                   .input_count = pass->input_count,
                                   .epilogue = pass->epilogue},
                         .keeps_largest = pass->combine == PRIMITIVE_MAX};
    memcpy(window.loops.extents, pass->extents, sizeof pass->extents);
    memcpy(window.loops.summed, pass->reduced, sizeof pass->reduced);
    if ((pass->combine != PRIMITIVE_ADD && !window.keeps_largest) || pass->finds_index ||
        !folds_overlapping_input(pass, &window.loops) || !formula_is_all_in(prologue, prologue->compute))
        return NULL;
    if ((window.loops.left = of_one_input(pass, prologue->result, &window.windows))) {
        Formula *neutral = formula_new(prologue->arena, prologue->compute);
        neutral->result = formula_constant(neutral, window.keeps_largest ? -0.0 : 1);
        window.loops.right = neutral;
        window.weights = window.windows;
        window.weight_strides.dtype = prologue->compute;
        return slider_new(&window, isa, threads);
    }
    const Term *term = prologue->result;
    if (term->kind != TERM_PRIMITIVE || term->primitive != (window.keeps_largest ? PRIMITIVE_ADD : PRIMITIVE_MUL))
        return NULL;
    window.loops.left = of_one_input(pass, term->arguments[0], &window.windows);
    window.loops.right = of_one_input(pass, term->arguments[1], &window.weights);
    return window.loops.left && window.loops.right ? with_either_as_windows(window, isa, threads) : NULL;
}
