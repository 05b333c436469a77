/* Adds the few nodes and constants that a mend needs, in the forms of the model's own opset. */
#pragma once

#include "batch/plan.h"

typedef struct
{
  GraftBatchPlan *plan;
  gint64 size; /* above 0 if the batch is being fixed */

  /* Where new nodes go, and what they are named after. */
  GraftGraph *graph;
  GraftNode *before; /* nullable */
  const char *wish;
  GPtrArray *sources; /* values whose sizes or elements may be read there */
  GString *added;     /* the operators added there */

  GHashTable *made;    /* the text of a size or a constant to a value that later nodes can share */
  GArray *copies;      /* of constants that were changed for some of their readers */
  GPtrArray *replaced; /* values that may have lost their last reader */
  gboolean stuck;      /* a size could not be computed */
} GraftBuilder;

void graft_builder_init (GraftBuilder *builder, GraftBatchPlan *plan, gint64 size);
/** Removes what the mends left unused, and hands the names of replaced constants on. */
void graft_builder_finish (GraftBuilder *builder);
void graft_builder_clear (GraftBuilder *builder);

int graft_builder_get_opset (const GraftBuilder *builder);
/** @dim with the batch at the size being fixed, if one is. */
GraftDim graft_builder_bind (const GraftBuilder *builder, GraftDim dim);

/** Returns: the new node's output. @second: (nullable) */
GraftValue *graft_builder_add (GraftBuilder *builder, const char *op_type, GraftValue *first,
                               GraftValue *second);
GraftValue *graft_builder_constant (GraftBuilder *builder, const GraftTensor *tensor);
/** Returns: a constant of @tensor for one reader of @old: @old itself, changed, if it has no other */
GraftValue *graft_builder_change_constant (GraftBuilder *builder, GraftValue *old, const GraftTensor *tensor);
GraftValue *graft_builder_cast (GraftBuilder *builder, GraftValue *value, GraftDType from, GraftDType to);

/** Returns: a list of int64, a constant where it can be. @old: (nullable): the list that it replaces */
GraftValue *graft_builder_sizes (GraftBuilder *builder, const GraftDim *sizes, int count, GraftValue *old);
/** Turns @sizes, from a tensor of sizes @in, into a Reshape target with as many 0 and -1 as will serve. */
void graft_builder_spell_target (const GraftBuilder *builder, const GraftDims *in, GraftDims *sizes,
                                 gboolean copies);
GraftValue *graft_builder_reshape (GraftBuilder *builder, GraftValue *value, const GraftDims *in,
                                   const GraftDims *out);
/** Returns: 0, 1, 2... for each sample, as int64 on @axis of a tensor of @rank */
GraftValue *graft_builder_sample_numbers (GraftBuilder *builder, int axis, int rank);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftBuilder, graft_builder_clear)
