/* Light or dark, and the style sheets. */
#pragma once

#include <adwaita.h>

/** Call once GTK has started. Adds the action `app.color-scheme`. */
void graft_appearance_init (GApplication *application);
