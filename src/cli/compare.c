#include "cli/command.h"
#include "cli/listing.h"
#include "harness/judge/compare_files.h"
#include "io/report.h"

#include <inttypes.h>

static void print_mismatch(Arena *arena, const char *label, int rank, const Mismatch *mismatch) {
    printf("%-11s %s: got %s, want %s\n", label, extents_text(arena, rank, mismatch->index), mismatch->got,
           mismatch->want);
}

static void print_comparison(Arena *arena, const Comparison *comparison, Status status) {
    terminal_write(stdout, status_tone(status), status_name(status));
    printf(" by the rule %s%s%s\n", comparison->rule, comparison->verdict ? ": " : "",
           comparison->verdict ? comparison->verdict : "");
    if (comparison->count == 0)
        return;
    printf("mismatches  %" PRId64 " of %" PRId64 "%s%s\n", comparison->mismatches, comparison->count,
           comparison->where ? ", " : "", comparison->where ? comparison->where : "");
    if (comparison->mismatches) {
        print_mismatch(arena, "first", comparison->rank, &comparison->first);
        print_mismatch(arena, "worst", comparison->rank, &comparison->worst);
    }
    if (comparison->kind)
        printf("kind        %s\n", comparison->kind);
    printf("max error   %.3g absolute, %.3g relative, %.3g ulp\n", comparison->max_abs, comparison->max_rel,
           comparison->max_ulp);
    if (comparison->unjudged)
        printf("unjudged    %" PRId64 ", too near 0 to tell an error from cancellation\n", comparison->unjudged);
    if (comparison->nan_disagreements)
        printf("NaN         on one side only in %" PRId64 "\n", comparison->nan_disagreements);
}

static bool execute(const Invocation *invocation, Status *status, GError **error) {
    const char *const *files = invocation->operands;
    if (g_strv_length((char **)files) != 2)
        return fail(error, STATUS_INVALID, "compare takes two files, GOT and WANT; see opsrun compare --help");
    const Comparison *comparison =
        compare_files(invocation->arena, files[0], files[1], &invocation->claim, &invocation->settings, error);
    if (!comparison)
        return false;
    *status = comparison->passed ? STATUS_OK : STATUS_FAILED;
    if (invocation->json) {
        g_autoptr(cJSON) json = report_comparison(comparison);
        print_json(json);
    } else {
        print_comparison(invocation->arena, comparison, *status);
    }
    fflush(stdout);
    if (comparison->advice)
        terminal_message("%s", comparison->advice);
    return true;
}

const Command command_compare = {
    .name = "compare",
    .operands = "GOT WANT",
    .summary = "Judge one .npy or .bin file against another",
    .example = "dump.bin golden.npy --rule mixed",
    .options = OPTIONS_JSON | OPTIONS_JUDGE | OPTIONS_COMPARE,
    .execute = execute,
};
