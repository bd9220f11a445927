/* Compares one argument or result of a call, by as much as two msprobe dumps have of it. */
#pragma once

#include "harness/compare/findings.h"
#include "io/msprobe.h"

/* `folders` hold the two dump.json, and are resolved. Sets `*by_statistics` if only those were compared. */
TensorFinding compare_dumped_values(Arena *arena, const char *name, const DumpedValue *const values[2],
                                    const char *const folders[2], const CompareOptions *options, bool *by_statistics);
