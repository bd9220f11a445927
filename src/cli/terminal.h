/* What differs on a terminal: colour and the progress bar. Messages go to standard error. */
#pragma once

#include "core/error.h"
#include "platform/meter.h"

#include <stdio.h>

typedef enum { TONE_PLAIN, TONE_HEADING, TONE_GOOD, TONE_WARNING, TONE_BAD } Tone;

Tone status_tone(Status status);

/* A copy in which control characters and stray bytes cannot act on the terminal. */
char *terminal_safe(const char *text);

/* In colour only if the stream is a terminal and NO_COLOR is not set. */
void terminal_write(FILE *stream, Tone tone, const char *text);

/* One line on standard error. */
void terminal_message(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Shows how far a run is, if standard error is a terminal. A message or progress_clear removes it. */
void progress_show(size_t done, size_t total, const char *current);

/* The same as a percentage, for meter_start. */
void progress_show_meter(const Meter *meter);

void progress_clear(void);
