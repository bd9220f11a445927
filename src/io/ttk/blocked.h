/* A table gives a blocked tensor's stored shape, and the logical one in another column. */
#pragma once

#include "core/node.h"

/* One tensor's entries. Each may be NULL. */
typedef struct {
    const Node *format, *dtype, *stored_shape, *ori_shape, *ori_format;
} TableTensor;

/* Whether any of these labels names a blocked layout, be it one that opsrun lacks. */
bool formats_are_blocked(const Node *formats);

/* A case's keys for a tensor whose format is blocked: shape, format, c0 and ori_format. With no stored shape, as where
 * an output's is left to inference, there is no shape and no c0. */
const Node *blocked_keys(Arena *arena, TableTensor tensor, GError **error);

/* `tensor` with the format, c0 and ori_format that `other` has. */
const Node *with_format_of(Arena *arena, const Node *tensor, const Node *other);

/* The label of a tensor's logical axes, in capitals: ND unless either entry, which may be NULL, gives another. */
const Node *plain_format(Arena *arena, const Node *format, const Node *ori_format, Place place);
