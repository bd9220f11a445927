/* Mode labels: how the tensors of an algebra operator line up. */
#pragma once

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

/* The tensor along the target's axes, with a stride of 0 for each mode that it lacks. */
Tensor modes_view(const Tensor *tensor, const Modes *modes, const Tensor *target, const Modes *target_modes);
