/* Computes the golden of an operator that is a graph, with its leeways, and shows it to viewers as it is made. */
#pragma once

#include "core/golden_run.h"
#include "ops/plan.h"

typedef struct Review Review;

/* Sets each output's `exact`, `either_zero` and `leeways`. */
bool review_describe_outputs(Problem *problem, GError **error);

/* Of every output. The plan gives the inputs, and need not have run. The review lives in its arena. */
Review *review_new(const Plan *reference, GError **error);

/* The same at less cost, with leeways that may be too small; or NULL. See glance_graph. */
Review *review_new_glance(const Review *review);

/* Of one output, with a ruling on each element of `got`, unless that is NULL. See appeal_graph. */
Review *review_new_appeal(const Plan *reference, int output, const Tensor *got, bool not_finite, GError **error);

size_t review_workspace_bytes(const Review *review);

/* Whether some data may have no result. */
bool review_can_fail(const Review *review);

/* A viewer for each output under review; one with no `view` is passed over. Fails only for a bad index. */
bool review_run(Review *review, const Viewer *viewers, void *workspace, GError **error);
