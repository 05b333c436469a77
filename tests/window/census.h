/* Keeps track of the objects that must be gone once all windows are closed; see ui_wait_finalized(). */
#pragma once

/** Call before any class is derived from GObject. */
void census_start (void);
