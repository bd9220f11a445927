/* Prepares and runs the nodes of the kind Call. */
#pragma once

#include "graph/kinds/call.h"
#include "graph/schedule/engines.h"

/* The operands of a search for distinct values. The summary is their count and, if it has room, a guide. */
enum { SEARCH_X, SEARCH_VALUES, SEARCH_SUMMARY, SEARCH_PART_OF_X, SEARCH_PLACES };

Prepared call_prepare(Arena *arena, const Operation *operation, Isa isa, int threads);
bool call_run(const void *engine, EngineCall *call);
