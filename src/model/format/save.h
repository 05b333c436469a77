/* Saving, with the size of a model file as a parameter. */
#pragma once

#include "model/io.h"

/** graft_model_save(), moving weights to external data if the file would pass @largest_file bytes. */
gboolean graft_model_save_within (const GraftModel *model, const char *path, guint64 largest_file,
                                  const GraftJob *job, GError **error);
