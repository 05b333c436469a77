/* What the mends of a plan are built with: the builder, and sizes that know of the batch. */
#pragma once

#include "batch/plan.h"
#include "edit/builder.h"

typedef struct
{
  GraftBuilder *b;
  GraftBatchPlan *plan;
  gint64 size; /* above 0 if the batch is being fixed */

  /*< private >*/
  GArray *copies;             /* of constants that were changed for some of their readers */
  GHashTable *last_copies;    /* those constants, to the number of their last copy */
  GraftValue *sample_numbers; /* nullable: a list in the main graph */
} GraftMender;

void graft_mender_init (GraftMender *self, GraftBatchPlan *plan, gint64 size);
/** Removes what the mends left unused, and hands the names of replaced constants on. */
gboolean graft_mender_finish (GraftMender *self, GError **error);
void graft_mender_clear (GraftMender *self);

/** @dim with the batch at the size being fixed, if one is. */
GraftDim graft_mender_bind (const GraftMender *self, GraftDim dim);
/** Notes that a size is needed which the opset or the shapes do not allow to be computed. */
void graft_mender_give_up (GraftMender *self);

/** Returns: a constant of @tensor for one reader of @old: @old itself, changed, if it has no other */
GraftValue *graft_mender_change_constant (GraftMender *self, GraftValue *old, const GraftTensor *tensor);
/** Returns: a list of int64, a constant where it can be. @old: (nullable): the list that it replaces */
GraftValue *graft_mender_sizes (GraftMender *self, const GraftDim *sizes, int count, GraftValue *old);
/** Turns @sizes, from a tensor of sizes @in, into a Reshape target with as many 0 and -1 as will serve. */
void graft_mender_spell_target (const GraftMender *self, const GraftDims *in, GraftDims *sizes,
                                gboolean copies);
GraftValue *graft_mender_reshape (GraftMender *self, GraftValue *value, const GraftDims *in,
                                  const GraftDims *out);
/** Returns: 0, 1, 2... for each sample, as int64 on @axis of a tensor of @rank */
GraftValue *graft_mender_sample_numbers (GraftMender *self, int axis, int rank);
/** Returns: what @value, whose elements follow the batch, is in the frozen model */
GraftValue *graft_mender_pin (GraftMender *self, const GraftValue *value);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftMender, graft_mender_clear)
