/* The value of --from-format and its like. */
#pragma once

#include "core/layout.h"
#include "core/node.h"

/* Reads NAME[,c0=N][,axes=LETTERS]. A plain label such as NHWC gives LAYOUT_PLAIN with those axes. */
bool format_option_read(Arena *arena, const Node *value, const char *option, Layout *layout, GError **error);
