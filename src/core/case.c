#include "core/case.h"

#include <string.h>

const char *plain_operator_name(const char *name) {
    return g_str_has_prefix(name, BENCH_PREFIX) || g_str_has_prefix(name, IR_PREFIX) ? strchr(name, '.') + 1 : name;
}

bool case_may_call_function(const Node *op, const Node *define) {
    const char *name = op && op->text ? op->text : "";
    return node_present(define) || strchr(name, ':') || (strchr(name, '.') && plain_operator_name(name) == name);
}

void case_reject(Case *self, Arena *arena, GError *error) {
    error_locate(&error, self->place);
    if (self->status == STATUS_OK) {
        self->status = error_status(error);
        self->message = arena_text(arena, error->message);
    }
    g_error_free(error);
}

void case_note(Case *self, Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    self->notes = arena_append_text(arena, self->notes, arena_adopt(arena, g_strdup_vprintf(format, arguments)));
    va_end(arguments);
}
