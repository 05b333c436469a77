/* Takes time out of what counts as a double click, which on a loaded machine cannot be relied on. */
#pragma once

/** From now on, clicks in one place add up however far apart they are. Call once GTK has started. */
void clicks_start_counting (void);
/** Makes the next click a first one. */
void clicks_forget (void);
