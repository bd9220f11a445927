/* Memory that later work will read. A map asks for it a little at a time as it computes, so that no one waits for it.
 */
#pragma once

#include "platform/cache.h"

enum {
    LOOKAHEAD_RANGES = 4,
    LOOKAHEAD_ELEMENTS = 256,
};

typedef struct {
    const char *next;
    int64_t bytes;
} LookaheadRange;

typedef struct {
    LookaheadRange ranges[LOOKAHEAD_RANGES]; /* the last is taken first */
    int count;
    int64_t pace; /* bytes for every LOOKAHEAD_ELEMENTS that are computed */
} Lookahead;

__attribute__((always_inline)) static inline void lookahead_advance(Lookahead *ahead, int64_t elements) {
    if (ahead->count == 0)
        return;
    LookaheadRange *range = &ahead->ranges[ahead->count - 1];
    int64_t wanted = ahead->pace * elements / LOOKAHEAD_ELEMENTS, done = 0;
    for (; done < wanted && done < range->bytes; done += CACHE_LINE)
        __builtin_prefetch(range->next + done, 0, 2);
    if (done < range->bytes)
        *range = (LookaheadRange){range->next + done, range->bytes - done};
    else
        ahead->count--;
}
