#include "cli/case_loop.h"
#include "cli/cells.h"
#include "cli/command.h"
#include "harness/actions.h"

static const char *const headings[] = {"inputs", "outputs", NULL};

static void add_row(Table *table, const Result *result) {
    cell_tensors(table, result->inputs, result->input_count);
    cell_tensors(table, result->outputs, result->output_count);
    for (const char *const *text = result->constraints; text && *text; text++)
        table_note(table, "where %s", *text);
}

static bool execute(const Invocation *invocation, Status *status, GError **error) {
    static const CaseLoop loop = {
        .action = action_describe, .lists_every_result = true, .headings = headings, .add_row = add_row};
    return case_loop_execute(&loop, invocation, status, error);
}

const Command command_infer = {
    .name = "infer",
    .operands = "CASES...",
    .summary = "Give output shapes, dtypes and constraints, symbolically and without data",
    .example = "examples/symbolic.yaml --set B=1,8",
    .options = OPTIONS_JSON | OPTIONS_CASES,
    .execute = execute,
};
