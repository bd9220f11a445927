#include "cli/terminal.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int progress_width;

static bool is_terminal(FILE *stream) {
    static int known[STDERR_FILENO + 1];
    int descriptor = fileno(stream);
    if (!known[descriptor])
        known[descriptor] = isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 ? 1 : -1;
    return known[descriptor] > 0;
}

Tone status_tone(Status status) {
    return status == STATUS_OK ? TONE_GOOD : status >= STATUS_FAILED ? TONE_BAD : TONE_WARNING;
}

char *terminal_safe(const char *text) {
    g_autofree char *valid = message_mend(text);
    GString *safe = g_string_new(NULL);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar letter = g_utf8_get_char(next);
        if (g_unichar_iscntrl(letter))
            g_string_append_printf(safe, "\\x%02x", letter);
        else
            g_string_append_unichar(safe, letter);
    }
    return g_string_free(safe, FALSE);
}

void terminal_write(FILE *stream, Tone tone, const char *text) {
    static const int codes[] = {[TONE_HEADING] = 1, [TONE_GOOD] = 32, [TONE_WARNING] = 33, [TONE_BAD] = 31};
    const char *no_colour = g_getenv("NO_COLOR");
    if (tone != TONE_PLAIN && is_terminal(stream) && !(no_colour && no_colour[0]))
        fprintf(stream, "\033[%dm%s\033[0m", codes[tone], text);
    else
        fputs(text, stream);
}

void terminal_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = terminal_safe(text);
    progress_clear();
    fprintf(stderr, "%s\n", safe);
}

static void draw_bar(double share, const char *figure, const char *current) {
    static const char bar[] = "####################";
    enum { BAR_WIDTH = sizeof bar - 1 };
    if (!is_terminal(stderr))
        return;
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    g_autofree char *safe = terminal_safe(current);
    g_autofree char *line = g_strdup_printf("[%-*.*s] %s %s", BAR_WIDTH, (int)(share * BAR_WIDTH), bar, figure, safe);
    /* No character is wider than its bytes, so this cannot wrap. */
    const char *end;
    g_utf8_validate(line, (gssize)MIN(strlen(line), (window.ws_col ? window.ws_col : 80) - 1U), &end);
    /* Spaces erase the old bar, so that NO_COLOR leaves no escape codes at all. */
    progress_clear();
    progress_width = fprintf(stderr, "%.*s", (int)(end - line), line);
}

void progress_show(size_t done, size_t total, const char *current) {
    g_autofree char *figure = g_strdup_printf("%zu/%zu", done + 1, total);
    draw_bar((double)done / (double)total, figure, current);
}

void progress_show_meter(const Meter *meter) {
    const double share = MIN((double)meter->done / (double)MAX(meter->total, 1), 1);
    g_autofree char *figure = g_strdup_printf("%d%%", (int)(100 * share));
    draw_bar(share, figure, meter->label);
}

void progress_clear(void) {
    if (progress_width)
        fprintf(stderr, "\r%*s\r", progress_width, "");
    progress_width = 0;
}
