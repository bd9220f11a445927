#include "kernels/sample/taps.h"

/* The positions rise, so only the last taps can be of the same element. */
enum { RECENT_TAPS = 4 };

/* A weight of 0 stays apart, since it makes NaN of an infinity. */
static int64_t add_tap(Tap *taps, int64_t count, int64_t most, Tap tap) {
    for (int64_t i = count - 1; i >= 0 && i >= count - RECENT_TAPS; i--) {
        if (taps[i].index == tap.index && (taps[i].weight == 0) == (tap.weight == 0)) {
            taps[i].weight += tap.weight;
            return count;
        }
    }
    if (count < most)
        taps[count++] = tap;
    return count;
}

/* Only the parts near the axis are visited, however long the stretch is. */
int64_t taps_of_mean(Tap *taps, Edge edge, int64_t extent, double start, double width, double parts) {
    if (!isfinite(start) || !isfinite(width) || !isfinite(parts)) {
        taps[0] = (Tap){0, NAN};
        return 1;
    }
    if (parts < 1)
        return 0;
    start = width < 0 ? start + width : start;
    parts = width == 0 ? 1 : parts;
    double step = fabs(width) / parts, first = start < -1 ? floor((-1 - start) / step - 0.5) : 0;
    first = first > 0 ? first : 0;
    double visited = fmin(parts - first, ((double)extent + 1) / step + 3);
    int64_t count = 0;
    for (int64_t part = 0; (double)part < visited; part++) {
        double position = start + (first + (double)part + 0.5) * step;
        Tap pair[2];
        int found =
            position >= -1 && position <= (double)extent ? taps_at(pair, READ_LINEAR, edge, extent, position) : 0;
        for (int i = 0; i < found; i++)
            count = add_tap(taps, count, most_taps(READ_MEAN, extent), (Tap){pair[i].index, pair[i].weight / parts});
    }
    return count;
}
