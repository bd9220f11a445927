#include "kernels/formula/steps.h"

#include <math.h>

static void run_mixed(const Step *step, void *to, const void *x, const void *y, int64_t count) {
    if (step->by_reciprocal && step->forms.of[1] == FORM_SINGLE) {
        g_assert(y);
        const float divisor = *(const float *)y, reciprocal = 1 / divisor;
        if (isnormal(divisor) && isnormal(reciprocal)) {
            step->by_reciprocal(to, x, &reciprocal, &step->forms, count);
            return;
        }
    }
    step->mixed(to, x, y, &step->forms, count);
}

static const void *address_of(const Program *program, const Location *at, const void *const *inputs, int64_t first,
                              const char *registers) {
    return at->storage == IN_INPUT      ? (const char *)inputs[at->index] + first * at->size
           : at->storage == IN_REGISTER ? registers + at->index * program->register_bytes
                                        : at->constant;
}

static void run_block(const Program *program, void *output, const void *const *inputs, int64_t first, int64_t count,
                      char *registers) {
    Arguments arguments = {.single = NO_SINGLE};
    for (const Step *step = program->steps; step < program->steps + program->step_count; step++) {
        void *to = step->to.storage == IN_OUTPUT ? output : registers + step->to.index * program->register_bytes;
        if (step->paired) {
            const void *of[MAX_PAIRED_ARITY];
            for (int i = 0; i < step->arity; i++)
                of[i] = address_of(program, &step->from[i], inputs, first, registers);
            step->paired(to, of, step->singles, count);
            continue;
        }
        for (int i = 0; i < step->arity; i++)
            arguments.of[i] = address_of(program, &step->from[i], inputs, first, registers);
        arguments.scales = step->scales;
        arguments.single = step->single;
        if (step->loop)
            step->loop(to, &arguments, count);
        else if (step->mixed)
            run_mixed(step, to, arguments.of[0], arguments.of[1], count);
        else
            convert(step->conversion, to, arguments.of[0], count);
    }
}

void program_run(const Program *program, void *to, const void *const *inputs, int64_t first, int64_t count,
                 void *scratch) {
    for (int64_t done = 0; done < count; done += program->block)
        run_block(program, (char *)to + done * program->output_size, inputs, first + done,
                  MIN(program->block, count - done), scratch);
}

static void walk_rows(const Step *step, const Rows *rows) {
    Arguments arguments = {
        .scales = step->scales, .single = step->single, .more_rows = rows->count - 1, .to_pitch = rows->pitch};
    for (int i = 0; i < step->arity; i++) {
        arguments.of[i] = rows->inputs[step->from[i].index];
        arguments.pitches[i] = rows->input_pitches[step->from[i].index];
    }
    step->loop(rows->to, &arguments, rows->length);
}

static bool walks_rows(const Program *program) {
    return program->block != PROGRAM_BLOCK && program->steps->walks_rows;
}

bool program_wants_single(const Program *program) {
    return walks_rows(program) && !program->steps->scales;
}

void program_run_rows(const Program *program, const Rows *rows, void *scratch) {
    if (walks_rows(program)) {
        walk_rows(program->steps, rows);
        return;
    }
    for (int64_t row = 0; row < rows->count; row++) {
        if (row > 0)
            rows_advance(rows);
        program_run(program, rows->to + row * rows->pitch, rows->inputs, 0, rows->length, scratch);
    }
}
