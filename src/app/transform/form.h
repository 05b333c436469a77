/* What the panel needs to know of a transform. */
#pragma once

#include "app/transform/fields.h"
#include "infer/infer.h"

/* Texts are marked with N_(). */
typedef struct
{
  const char *action; /* `win.ACTION` opens it, from the Tools menu in workspace.ui */
  const char *title;
  const char *introduction; /* one or two short sentences */

  /* Asks @fields for each value, and writes the recipe lines, of which the last is a transform. It is called
   * after every change of a field or of the model.
   * Returns: (transfer full): without a last newline; %NULL with @error saying what is still to be given */
  char *(*write) (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error);
  const char *keys; /* nullable: a shortcut */
} GraftTransformForm;

extern const GraftTransformForm graft_batch_form, graft_simplify_form, graft_opset_form, graft_rank_form,
    graft_precision_form, graft_dequantize_form, graft_merge_form, graft_preprocess_form,
    graft_postprocess_form, graft_size_form;
