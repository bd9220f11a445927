/* Ctrl-C and other requests to stop, held back until the work so far is safe. */
#pragma once

#include <stdbool.h>

/* From here on the first such signal is only noted. A second one ends the process. */
void interrupt_defer(void);

bool interrupt_requested(void);

/* Ends the process by the signal that was noted, if any. */
void interrupt_deliver(void);
