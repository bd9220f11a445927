#include "harness/shrink/symptom.h"

Symptom symptom_of(Arena *arena, const Job *job, const char *message) {
    Symptom symptom = {0};
    for (int i = 0; i < job->result.output_count; i++)
        symptom.wrong_values |= job->result.outputs[i].comparison && !job->result.outputs[i].comparison->passed;
    g_autoptr(GRegex) incidental =
        g_regex_new("^.*?:\\d+:\\d+: "                        /* the case's place */
                    "|;[\\s\\S]*?(?= \\([^()]*:\\d+ in |\\z)" /* the advice, up to any "(k.py:9 in f)" */
                    "|opsrun-\\w+"                            /* a temporary folder */
                    /* a figure, unless it is an exit status or such a line number */
                    "|(?<!\\w|status )(?!(?<=:)\\d+ in )-?(\\d[\\w.+-]*|inf\\b|nan\\b)",
                    G_REGEX_RAW, 0, NULL);
    symptom.words = arena_adopt(arena, g_regex_replace_literal(incidental, message, -1, 0, "", 0, NULL));
    return symptom;
}

bool symptoms_agree(Symptom a, Symptom b) {
    return (a.wrong_values && b.wrong_values) || g_strcmp0(a.words, b.words) == 0;
}
