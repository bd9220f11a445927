/* The *.op files, which the Makefile turns into one string each. */
#include "lang/trace.h"

#pragma GCC diagnostic ignored "-Woverlength-strings"

#define EMBEDDED(path, text) {path, text, sizeof text - 1},

const EmbeddedFile embedded_files[] = {
#include "op_files.inc"
    {0}};
