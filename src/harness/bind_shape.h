/* Types a shape as a case writes it. */
#pragma once

#include "core/node.h"
#include "ops/problem.h"

bool bind_shape(Problem *problem, const Node *node, Shape *shape, GError **error);
