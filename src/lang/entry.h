/* What reading a signature and tracing share. */
#pragma once

#include "lang/run/tracer.h"

/* Runs the work with a new tracer, and turns a failure into an error. */
bool with_tracer(Graph *graph, Place asked_at, void (*work)(Tracer *t, void *context), void *context, GError **error);

/* What the script's top level leaves under the name. */
Value entry_function(Tracer *t, Script *script, const char *name);
