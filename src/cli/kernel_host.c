#include "cli/command.h"
#include "harness/external/host.h"
#include "harness/external/message.h"

static bool execute(const Invocation *invocation, Status *status G_GNUC_UNUSED, GError **error) {
    return kernel_host_serve(invocation->operands[0] ? invocation->operands[0] : ".", error);
}

const Command command_kernel_host = {
    .name = KERNEL_HOST_COMMAND,
    .operands = "FOLDER",
    .summary = "Be the child process of --kernel",
    .example = "FOLDER",
    .internal = true,
    .execute = execute,
};
