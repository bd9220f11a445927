#include "cli/case_loop.h"
#include "cli/cells.h"
#include "cli/command.h"
#include "harness/actions.h"

#include <math.h>

static const char *const headings[] = {"arch", "core", "solution", ">host time", "outputs", NULL};

static void add_row(Table *table, const Result *result) {
    table_cell(table, TONE_PLAIN, result->arch);
    table_cell(table, TONE_PLAIN, result->core);
    table_cell(table, TONE_PLAIN, result->solution);
    cell_duration(table, result->timing ? result->timing->median : NAN);
    cell_tensors(table, result->outputs, result->output_count);
}

static bool execute(const Invocation *invocation, Status *status, GError **error) {
    static const CaseLoop loop = {.action = action_run,
                                  .layout = {.report = "report", .tensors = AREA_RESULTS},
                                  .timed = true,
                                  .headings = headings,
                                  .add_row = add_row};
    return case_loop_execute(&loop, invocation, status, error);
}

const Command command_run = {
    .name = "run",
    .operands = "CASES...",
    .summary = "Run each case once; write its outputs and report.json",
    .example = "cases/qr.yaml --out results",
    .options = OPTIONS_JSON | OPTIONS_CASES | OPTIONS_EXECUTE | OPTIONS_JUDGE | OPTIONS_RUN,
    .execute = execute,
};
