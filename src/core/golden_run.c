#include "core/golden_run.h"

GoldenRun golden_run_part(const GoldenRun *run, int64_t first, int64_t count) {
    int64_t start = first - run->first;
    return (GoldenRun){first,
                       count,
                       run->dtype,
                       (const char *)run->values + start * dtype_size(run->dtype),
                       run->above ? run->above + start : NULL,
                       run->below ? run->below + start : NULL,
                       run->rulings ? run->rulings + start : NULL,
                       run->tile};
}
