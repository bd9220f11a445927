/* Names, kept once for good so that they compare by address. GLib's quarks would leak their table as it grows. */
#pragma once

const char *intern(const char *name);

/* NULL for a name that has not been interned. */
const char *find_interned(const char *name);
