#include "core/case.h"

void case_reject(Case *self, Arena *arena, GError *error) {
    error_locate(&error, self->place);
    if (self->status == STATUS_OK) {
        self->status = error_status(error);
        self->message = arena_text(arena, error->message);
    }
    g_error_free(error);
}
