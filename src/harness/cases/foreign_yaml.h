/* Tells the YAML of other tools from a case file with a mistake in it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* False wherever there is doubt. */
bool yaml_is_foreign(GBytes *text);
