/* For templates that define `Sum`, the output's type, and `weight_of`. A sum takes its terms in order. */
#pragma once

#include "kernels/half_chunk.h"

#include <tgmath.h>

enum { ABREAST = 4, PIECE = 4 * HALF_CHUNK };

static ALWAYS_INLINE Sum value_of(elem element, bool of_sizes) {
#if defined(ELEM_float16)
    Sum value = (Sum)float16_widen_one(element);
#elif defined(ELEM_bfloat16)
    Sum value = (Sum)bfloat16_to_float(element);
#else
    Sum value = (Sum)element;
#endif
    return of_sizes ? fabs(value) : value;
}

/* With -0 a single term keeps its sign. */
static ALWAYS_INLINE Sum empty_sum(bool has_terms) {
    return has_terms ? -(Sum)0 : 0;
}

static ALWAYS_INLINE void blend_lines(const Blend *blend, const BlendLine *lines, int count, bool of_sizes) {
    const elem *tables[ABREAST];
    Sum *outputs[ABREAST], sums[ABREAST];
    for (int k = 0; k < count; k++) {
        tables[k] = (const elem *)blend->table + lines[k].table;
        outputs[k] = (Sum *)blend->output + lines[k].output;
    }
    const BlendTerm *terms = blend->terms, *term = terms;
    const BlendPoint *point = blend->points, *last = point + blend->point_count;
    for (bool continues = blend->continues; point < last; point++, continues = false) {
        const BlendTerm *end = terms + point->end;
        for (int k = 0; k < count; k++)
            sums[k] = continues ? outputs[k][point->output] : empty_sum(term < end);
        for (; term < end; term++)
            for (int k = 0; k < count; k++)
                sums[k] += weight_of(term) * value_of(tables[k][term->offset], of_sizes);
        for (int k = 0; k < count; k++)
            outputs[k][point->output] = sums[k];
    }
}

static ALWAYS_INLINE void add_term(Sum *restrict sums, const elem *restrict from, Sum weight, int count,
                                   bool of_sizes) {
#ifdef ELEM_float16
    if (count >= HALF_CHUNK) {
        float widened[PIECE];
        for (int i = 0; i < count; i += HALF_CHUNK)
            float16_widen_chunk(widened + i, from + i);
        for (int i = 0; i < count; i++)
            sums[i] += weight * (Sum)(of_sizes ? fabsf(widened[i]) : widened[i]);
        return;
    }
#endif
#pragma omp simd
    for (int i = 0; i < count; i++)
        sums[i] += weight * value_of(from[i], of_sizes);
}

/* One point of one line. */
typedef struct {
    Sum *output;
    const elem *table;
    const BlendTerm *terms, *end;
    bool continues;
} Run;

static ALWAYS_INLINE void blend_piece(const Run *run, int64_t start, int count, bool of_sizes) {
    Sum sums[PIECE];
    for (int i = 0; i < count; i++)
        sums[i] = empty_sum(run->terms < run->end);
    if (run->continues)
        memcpy(sums, run->output + start, (size_t)count * sizeof(Sum));
    for (const BlendTerm *term = run->terms; term < run->end; term++)
        add_term(sums, run->table + term->offset + start, weight_of(term), count, of_sizes);
    for (int i = 0; i < count; i++)
        run->output[start + i] = sums[i];
}

static ALWAYS_INLINE void blend_runs(const Blend *blend, BlendLine line, bool of_sizes) {
    Run run = {.table = (const elem *)blend->table + line.table, .end = blend->terms};
    for (int64_t point = 0, length = blend->run; point < blend->point_count; point++) {
        run = (Run){(Sum *)blend->output + line.output + blend->points[point].output, run.table, run.end,
                    blend->terms + blend->points[point].end, blend->continues && point == 0};
        int64_t start = 0;
        for (; start + PIECE <= length; start += PIECE)
            blend_piece(&run, start, PIECE, of_sizes);
        for (; start + HALF_CHUNK <= length; start += HALF_CHUNK)
            blend_piece(&run, start, HALF_CHUNK, of_sizes);
        /* A last piece that overlaps the one before computes the same sums again. */
        if (start < length && start > 0 && !run.continues)
            blend_piece(&run, length - HALF_CHUNK, HALF_CHUNK, of_sizes);
        else
            for (; start < length; start++)
                blend_piece(&run, start, 1, of_sizes);
    }
}

static ALWAYS_INLINE void blend_all(const Blend *blend, bool of_sizes) {
    int64_t line = 0;
    for (; blend->run > 1 && line < blend->line_count; line++)
        blend_runs(blend, blend->lines[line], of_sizes);
    for (; line + ABREAST <= blend->line_count; line += ABREAST)
        blend_lines(blend, blend->lines + line, ABREAST, of_sizes);
    for (; line < blend->line_count; line++)
        blend_lines(blend, blend->lines + line, 1, of_sizes);
}

static void blend_loop(const Blend *blend) {
    if (blend->of_sizes)
        blend_all(blend, true);
    else
        blend_all(blend, false);
}
