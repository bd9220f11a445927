/* Built for: float64 */
#include "kernels/kernel_tmpl.h"
#include "kernels/select/suppress.h"

enum { BLOCK = 64 }; /* kept boxes, between two chances to stop */

typedef struct {
    double *x1, *y1, *x2, *y2, *area;
} Columns;

/* A corner that is NaN makes its box's area NaN, so the extremes need not pass it on. */
static ALWAYS_INLINE double shared_side(double low, double high, double other_low, double other_high) {
    double side = MIN(high, other_high) - MAX(low, other_low);
    return side < 0 ? 0 : side;
}

static bool any_suppresses(Columns kept, int64_t first, int64_t end, const double *box, double area,
                           SuppressionRule rule) {
    const double x1 = box[0], y1 = box[1], x2 = box[2], y2 = box[3];
    int64_t above = 0, within = 0;
    for (int64_t k = first; k < end; k++) {
        double overlap = shared_side(x1, x2, kept.x1[k], kept.x2[k]) * shared_side(y1, y2, kept.y1[k], kept.y2[k]);
        double share = overlap / (kept.area[k] + area - overlap + rule.epsilon);
        above += share > rule.threshold;
        within += share <= rule.threshold;
    }
    return rule.nan_suppresses ? within < end - first : above > 0;
}

static void suppress(uint8_t *is_kept, const double *boxes, int64_t count, SuppressionRule rule, double *scratch) {
    const Columns kept = {scratch, scratch + count, scratch + 2 * count, scratch + 3 * count, scratch + 4 * count};
    for (int64_t i = 0, kept_count = 0; i < count; i++) {
        const double *box = boxes + i * BOX_CORNERS, area = (box[2] - box[0]) * (box[3] - box[1]);
        bool stays = true;
        for (int64_t first = 0; stays && first < kept_count; first += BLOCK)
            stays = !any_suppresses(kept, first, MIN(first + BLOCK, kept_count), box, area, rule);
        kept.x1[kept_count] = box[0];
        kept.y1[kept_count] = box[1];
        kept.x2[kept_count] = box[2];
        kept.y2[kept_count] = box[3];
        kept.area[kept_count] = area;
        kept_count += is_kept[i] = stays;
    }
}

static const SuppressionKernels kernels = {suppress};
EXPORT_KERNELS(SuppressionKernels, kernels);
