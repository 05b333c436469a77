/* A tensor's statistics and histogram, and its errors against a reference. */
#pragma once

#include "view/probe.h"

#include <gtk/gtk.h>

/** Returns: (transfer floating) */
GtkWidget *graft_summary_widget_new (const GraftProbe *probe);
