/* For count_patterns_tmpl.c, with AVX-512: counts bytes without touching a counter for each.
 *
 * Bytes are dealt into four queues by their top two bits. The other six then pick one bit of a 64-bit word, and a queue
 * adds up its words bit position by bit position, as a circuit would. Dealing waits for stores and adding for
 * arithmetic, so each step does a block of both. */
#pragma once

#include "ops/native/histogram/count_tmpl.h"

#include "platform/isa.h"

#include <immintrin.h>
#include <string.h>

#define WITH_COMPRESS __attribute__((target("avx512vbmi2")))

typedef uint64_t Words __attribute__((vector_size(VECTOR_BYTES), may_alias));

enum {
    QUEUES = 4,
    POSITIONS = 64,
    WORD_LANES = VECTOR_BYTES / sizeof(uint64_t),
    TREE_DIGITS = 6, /* the words of a block leave one carry above these */
    DIGITS = 16,
    BLOCK_BYTES = WORD_LANES << TREE_DIGITS,
    BACKLOG = QUEUES * BLOCK_BYTES, /* dealt but not added, so that the longest queue always holds a block */
    QUEUE_BYTES = 3 * BACKLOG,
    FEWEST_DEALT = 8 * BACKLOG,
};

_Static_assert((COUNT_CHUNK_BYTES - BACKLOG) / WORD_LANES < 1 << DIGITS, "a chunk of equal bytes must fit the digits");

typedef struct {
    Words digits[DIGITS]; /* a bit of digits[d] is binary digit d of the count for that lane and position */
    uint8_t bytes[QUEUE_BYTES];
    uint8_t *head; /* aligned */
} Queue;

WITH_COMPRESS static ALWAYS_INLINE void deal(uint8_t *tails[QUEUES], const uint8_t *x) {
    const __m512i bytes = _mm512_loadu_si512(x), tops = bytes & _mm512_set1_epi8(-POSITIONS);
    __builtin_prefetch(x + 2 * BACKLOG);
#pragma GCC unroll 4
    for (int q = 0; q < QUEUES; q++) {
        __mmask64 belongs = _mm512_cmpeq_epi8_mask(tops, _mm512_set1_epi8((char)(q * POSITIONS)));
        _mm512_storeu_si512(tails[q], _mm512_maskz_compress_epi8(belongs, bytes));
        tails[q] += __builtin_popcountll(belongs);
    }
}

/* Returns the carries. */
static ALWAYS_INLINE Words add_pair(Words *digit, Words a, Words b) {
    enum { ODD = 0x96, CARRY_FROM_SUM = 0xd4 }; /* truth tables; the second has the sum in place of one term */
    const __m512i before = (__m512i)*digit, after = _mm512_ternarylogic_epi64((__m512i)b, before, (__m512i)a, ODD);
    *digit = (Words)after;
    return (Words)_mm512_ternarylogic_epi64(before, (__m512i)a, after, CARRY_FROM_SUM);
}

/* Takes the `index`-th vector of a block. Each waits for the next of its weight, and their carries go up. */
static ALWAYS_INLINE void add_words(Words *digits, Words *waiting, int index, Words words) {
    int d = 0;
#pragma GCC unroll 6
    for (; d < __builtin_ctz(~(unsigned)index); d++)
        words = add_pair(&digits[d], waiting[d], words);
    waiting[d] = words;
}

WITH_COMPRESS static ALWAYS_INLINE void add_and_deal(Queue *queue, uint8_t *tails[QUEUES], const uint8_t *x) {
    const Words *block = (const Words *)queue->head;
    Words digits[TREE_DIGITS], waiting[TREE_DIGITS + 1];
    for (int d = 0; d < TREE_DIGITS; d++)
        digits[d] = queue->digits[d];
#pragma GCC unroll 8
    for (int i = 0; i < BLOCK_BYTES / VECTOR_BYTES; i++) {
        const Words bytes = block[i];
        deal(tails, x + (ptrdiff_t)i * VECTOR_BYTES);
#pragma GCC unroll 8
        for (int k = 0; k < 8; k++) /* a rotation reads only the low six bits of its count */
            add_words(digits, waiting, 8 * i + k,
                      (Words)_mm512_rolv_epi64(_mm512_set1_epi64(1), (__m512i)(bytes >> 8 * k)));
    }
    for (int d = 0; d < TREE_DIGITS; d++)
        queue->digits[d] = digits[d];
    Words carries = waiting[TREE_DIGITS];
    for (int d = TREE_DIGITS; d < DIGITS; d++) {
        queue->digits[d] ^= carries;
        carries &= ~queue->digits[d];
    }
    queue->head += BLOCK_BYTES;
}

/* Returns the longest queue, and sees that each has room for a block. */
static ALWAYS_INLINE Queue *prepare_step(Queue *queues, uint8_t *tails[QUEUES]) {
    int64_t best = 0; /* a length and its queue in one number, so that choosing takes no branch */
#pragma GCC unroll 4
    for (int q = 0; q < QUEUES; q++) {
        Queue *queue = &queues[q];
        int64_t length = tails[q] - queue->head;
        if (tails[q] > queue->bytes + QUEUE_BYTES - BLOCK_BYTES) {
            queue->head = memmove(queue->bytes, queue->head, (size_t)length);
            tails[q] = queue->head + length;
        }
        best = MAX(best, length * QUEUES + q);
    }
    return &queues[(uint64_t)best % QUEUES];
}

static void read_digits(uint32_t counts[POSITIONS], const Words digits[DIGITS]) {
    __m512i sums[POSITIONS / 16];
    memcpy(sums, counts, sizeof sums);
    for (int d = 0; d < DIGITS; d++)
        for (int lane = 0; lane < WORD_LANES; lane++)
#pragma GCC unroll 4
            for (int i = 0; i < POSITIONS / 16; i++)
                sums[i] = _mm512_mask_add_epi32(sums[i], (__mmask16)(digits[d][lane] >> 16 * i), sums[i],
                                                _mm512_set1_epi32(1 << d));
    memcpy(counts, sums, sizeof sums);
}

/* `count` is a multiple of BLOCK_BYTES, and BACKLOG at least. */
WITH_COMPRESS static void count_blocks(const Tables *tables, const uint8_t *x, int64_t count) {
    Queue queues[QUEUES];
    uint8_t *tails[QUEUES];
    for (int q = 0; q < QUEUES; q++) {
        memset(queues[q].digits, 0, sizeof queues[q].digits);
        queues[q].head = tails[q] = queues[q].bytes;
    }
    for (int64_t i = 0; i < BACKLOG; i += VECTOR_BYTES)
        deal(tails, x + i);
    for (int64_t i = BACKLOG; i < count; i += BLOCK_BYTES)
        add_and_deal(prepare_step(queues, tails), tails, x + i);
#pragma GCC unroll 4
    for (int q = 0; q < QUEUES; q++) {
        read_digits(tables->of[0] + (ptrdiff_t)q * POSITIONS, queues[q].digits);
        for (const uint8_t *byte = queues[q].head; byte < tails[q]; byte++)
            tables->of[(uintptr_t)byte % COUNT_COPIES][*byte]++;
    }
}

/* Adds the first bytes to the tables, and returns how many. */
static int64_t count_one_hot(const Tables *tables, const uint8_t *x, int64_t count) {
    if (count < FEWEST_DEALT || !isa_avx512_compresses_bytes())
        return 0;
    int64_t whole = count - count % BLOCK_BYTES;
    count_blocks(tables, x, whole);
    return whole;
}
