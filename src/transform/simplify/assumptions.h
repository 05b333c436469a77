/* What simplification may take the open sizes of the inputs to be. A name promises nothing: exporters give
 * one name to axes that differ, and callers send empty inputs. */
#pragma once

#include "infer/infer.h"

typedef struct
{
  /* Each is for GraftInferOptions.input_types. */
  GHashTable *for_rewriting; /* every axis has a symbol of its own, which may be 0 */
  GHashTable *for_storing;   /* an axis keeps its name, unless the model runs with it unlike its namesakes */
} GraftAssumptions;

void graft_assumptions_init (GraftAssumptions *assumptions, const GraftModel *model, const GraftJob *job);
void graft_assumptions_clear (GraftAssumptions *assumptions);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftAssumptions, graft_assumptions_clear)
