/* Mode labels: how the tensors of an algebra operator line up. */
#pragma once

#include "graph/build.h"
#include "ops/attr.h"
#include "ops/infer.h"

/* A tensor with the attribute that labels it. */
typedef struct {
    const Operand *operand;
    const char *attribute;
    const Modes *modes; /* points into the problem's attributes */
} Labelled;

/* The axis that has this label, or -1. */
int mode_axis(const Modes *modes, const char *label);

/* Checks that each input has one label a dimension and that a label has one extent everywhere, and gives the output
 * the extents of its labels. */
bool modes_infer(InferContext *context, const Labelled *inputs, int count, Labelled output, GError **error);

/* For an operator that sums over nothing: checks that the output has every mode of the inputs. */
bool modes_require_kept(const Problem *problem, const Labelled *inputs, int count, Labelled output, GError **error);

/* The labels of a node's axes, of which there may be more than a tensor has. */
typedef struct {
    int count;
    const char *labels[GRAPH_MAX_RANK];
} ModeSpace;

ModeSpace mode_space_of(const Modes *modes);

/* Appends the labels of `modes` that the space lacks, or only those that `filter` has too, and returns the new axes. */
AxisSet mode_space_add(ModeSpace *space, const Modes *modes, const Modes *filter);

/* x along a space that has all its modes, with extent 1 for each mode that x lacks. */
const GraphNode *modes_align(Graph *graph, const GraphNode *x, const Modes *modes, const ModeSpace *space);
