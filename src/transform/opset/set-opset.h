/* Raises a model to a newer version of ONNX's own operator set, keeping what it computes. */
#pragma once

#include "base/job.h"
#include "model/model.h"

typedef struct
{
  int opset;
  gboolean allow_unverified; /* accept a result that could not be run */
} GraftSetOpsetOptions;

typedef struct
{
  guint n_rewritten; /* nodes whose form had to change */
  gboolean verified;
} GraftSetOpsetReport;

/**
 * Converts every graph and function, and runs the model before and after. A node that is too new for
 * the present opset is taken to be in the first form that its operator has.
 *
 * @report: (out) (optional)
 */
gboolean graft_set_opset (GraftModel *model, const GraftSetOpsetOptions *options, GraftSetOpsetReport *report,
                          const GraftJob *job, GError **error);

/** Returns: the lowest IR version of a file that imports @opset */
gint64 graft_opset_get_ir_version (int opset);
