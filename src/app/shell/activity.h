/* The bar that shows long work with its progress and a Cancel button. */
#pragma once

#include "app/shell/workspace.h"

/** Returns: (transfer full): an activity that no window shows yet */
GraftActivity *graft_activity_new (const char *title);

#define GRAFT_TYPE_ACTIVITY_BAR (graft_activity_bar_get_type ())
G_DECLARE_FINAL_TYPE (GraftActivityBar, graft_activity_bar, GRAFT, ACTIVITY_BAR, AdwBin)

/** Shows @activity until it ends. */
void graft_activity_bar_add (GraftActivityBar *self, GraftActivity *activity);
gboolean graft_activity_bar_is_idle (GraftActivityBar *self);
/** Cancels everything, now and from now on. */
void graft_activity_bar_shut (GraftActivityBar *self);
