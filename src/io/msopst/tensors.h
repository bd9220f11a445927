/* An entry of input_desc or output_desc, which stands for a tensor in each of several cases. */
#pragma once

#include "core/case.h"

/* The fields that may be lists, slowest first. */
typedef enum { VARIED_FORMAT, VARIED_SHAPE, VARIED_TYPE, VARIED_DISTRIBUTION, VARIED_RANGE, VARIED_COUNT } Varied;

typedef struct {
    Place place;
    const Node *choices[VARIED_COUNT];                     /* lists, none empty */
    const Node *ori_formats, *ori_shapes, *typical_shapes; /* lists, or NULL */
    const Node *value;
    const char *name;
    int64_t combinations;
    bool is_input;
} Description;

enum { MOST_COMBINATIONS = 100000 };

/* Notes go to `spec`. */
bool description_read(Arena *arena, const Node *object, bool is_input, Description *self, Case *spec, GError **error);

/* Whether it has a combination for each of the leader's: it has as many, or each field has one entry or the leader's
 * number of them. */
bool description_follows(const Description *self, const Description *leader);

/* Which entry of each field a case takes. */
typedef struct {
    int of[VARIED_COUNT];
} Combination;

Combination description_combination(const Description *self, const Description *leader, int64_t index);

/* A tensor as a table's row has it, and a null for an omitted one. `as_stored` disregards a blocked format. */
const Node *description_tensor(Arena *arena, const Description *self, Combination taken, bool as_stored,
                               GError **error);

/* The entry of a list that may have one for all; NULL if it has none. */
const Node *entry_or_only(const Node *list, int index);
