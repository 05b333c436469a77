/* A second model as an operand of a line: a file, or `base64:` and the file's bytes. */
#pragma once

#include "line/request.h"

/** Returns: (transfer full): the word that holds a model's file itself */
char *graft_model_word_for_bytes (GBytes *bytes);

/**
 * Loads the model in the first operand, and rewrites the line so that it gives the same model for ever: a
 * small file goes into the line, and of a large one its whole path and a `--checksum`, which is checked.
 *
 * Returns: (transfer full): frozen
 */
GraftModel *graft_request_read_model (GraftRequest *request, GError **error);

/**
 * @verify: whether the conversion must be proved
 * Returns: (transfer full): @model as it is in ONNX's opset @version, or itself if that is the same
 */
GraftModel *graft_model_dup_at_opset (const GraftModel *model, int version, gboolean verify,
                                      const GraftJob *job, GError **error);
