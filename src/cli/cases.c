#include "cli/command.h"
#include "cli/terminal.h"
#include "harness/draft/draft.h"

#include <string.h>

static bool execute(const Invocation *invocation, Status *status G_GNUC_UNUSED, GError **error) {
    if (!invocation->operands[0])
        return fail(error, STATUS_INVALID,
                    "cases needs an operator or a case file, as in: opsrun cases ops.py:rms_norm x=8,4096 gamma=4096");
    DraftRequest request = {invocation->operands[0], invocation->operands + 1, .output = invocation->output};
    if (invocation->claim.shape) {
        const char *list = extents_text(invocation->arena, invocation->claim.rank, invocation->claim.shape);
        request.shape = arena_printf(invocation->arena, "%.*s", (int)strlen(list) - 2, list + 1);
    }
    int count;
    g_autofree char *text = draft_suite(&request, &invocation->settings, &count, error);
    if (text && request.output)
        terminal_message("Wrote %d cases to %s.", count, request.output);
    else if (text)
        fputs(text, stdout);
    return text != NULL;
}

const Command command_cases = {
    .name = "cases",
    .operands = "OP [NAME=SHAPE[:DTYPE]...] [NAME=VALUE...]",
    .summary = "Write a suite of cases for an operator, a Python function or an example case",
    .example = "examples/torch_ops.py:rms_norm x=8,4096 gamma=4096 epsilon=1e-5 -o suite.yaml",
    .options = OPTIONS_DRAFT,
    .execute = execute,
};
