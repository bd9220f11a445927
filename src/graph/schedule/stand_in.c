#include "graph/evaluation.h"

const Evaluation *fused_evaluation(const Computation *computation, const FusedOptions *options,
                                   G_GNUC_UNUSED GError **error) {
    return naive_evaluation(computation, options->threads);
}
