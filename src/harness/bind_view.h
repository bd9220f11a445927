/* Types a `view`: a strided window on a tensor. */
#pragma once

#include "core/node.h"
#include "harness/source.h"

/* Sets source->view, checked against the bounds of the tensor that `source` already describes. */
bool bind_view(Problem *problem, const Node *node, const char *name, Source *source, GError **error);
