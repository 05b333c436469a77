/* A model as an exporter traces it: a text in which `<(h+1)//2>` stands for that number at the size traced.
 */
#pragma once

#include "support/feeds.h"
#include "support/transform.h"

/** @folded: whether constants are computed ahead, into tables. Returns: (transfer full) */
GraftModel *trace_model (const char *text, gint64 h, gint64 w, gboolean folded);

/** Returns: (transfer full): @text with numbers for what stands between `<` and `>` */
char *fill_in_sizes (const char *text, gint64 h, gint64 w);

/** Runs both on random data for the inputs of @truth. Returns: %FALSE if @model stops with an error */
gboolean assert_same_unless_stopped (const GraftModel *model, const GraftModel *truth);
