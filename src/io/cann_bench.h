/* CANN Bench's cases.yaml: `cases` lists maps of operator, case_id, input_shape, dtype, attrs, value_range and note. */
#pragma once

#include "core/case.h"

/* Whether a YAML document is such a file, or the proto.yaml that lies beside one. */
bool cann_bench_recognises(const Node *document);

/* Appends a Case, in a case file's own terms, for each of its entries. A bad one is appended with its error. */
bool cann_bench_read(Arena *arena, const Node *document, GPtrArray *cases, GError **error);
