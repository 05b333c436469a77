/* The names of a model's classes. Each list is a GPtrArray of strings, indexed by class. */
#pragma once

#include "model/model.h"

/**
 * Reads a name on each line, or a list or dictionary as JSON and Python write them, or the `id2label` of
 * a Hugging Face configuration.
 *
 * Returns: (transfer full)
 */
GPtrArray *graft_labels_parse (const char *text, GError **error);
GPtrArray *graft_labels_read (const char *path, GError **error);
/** Returns: (transfer full) (nullable): those in the model's metadata */
GPtrArray *graft_model_dup_labels (const GraftModel *model);
