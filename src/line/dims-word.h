/* Reads sizes and shapes as they are typed. graft_line_dims_word() writes them. */
#pragma once

#include "model/model.h"

/** @name, @axis: of the value that the size is for, after which `?` names a new symbol */
gboolean graft_dim_word_parse (const GraftModel *model, const char *name, int axis, const char *word,
                               GraftDim *dim, GError **error);

/** Returns: (transfer full): a tensor of @dtype with the shape @word */
GraftInfo *graft_dims_word_parse (const GraftModel *model, const char *name, GraftDType dtype,
                                  const char *word, GError **error);
