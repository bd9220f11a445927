#include "io/formats/formats.h"

#include <stdbool.h>
#include <string.h>

static bool xml_allows(gunichar character) {
    return character >= ' ' && character != 0xFFFE && character != 0xFFFF;
}

/* g_markup_escape_text will not do: it writes control characters as references, which XML 1.0 forbids too. */
void append_markup_text(GString *text, const char *plain) {
    g_autofree char *valid = g_utf8_make_valid(plain ? plain : "", -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '&')
            g_string_append(text, "&amp;");
        else if (character == '<')
            g_string_append(text, "&lt;");
        else if (character == '>')
            g_string_append(text, "&gt;");
        else if (strchr("\"'\t\n\r", *at)) /* A parser turns bare white space in an attribute into spaces. */
            g_string_append_printf(text, "&#%u;", character);
        else
            g_string_append_unichar(text, xml_allows(character) ? character : 0xFFFD);
    }
}
