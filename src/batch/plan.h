/* Follows the batch through a frozen model, much as `vmap` would, and lists what must change for it
 * to work at any size. The frozen model defines what happens to one sample. Nothing is edited here. */
#pragma once

#include "batch/signature.h"

typedef enum
{
  GRAFT_MEND_SIZES,   /* a list of sizes, a target or a bound must become @sizes */
  GRAFT_MEND_PIN,     /* a number read off a shape must stay what it was for one frozen batch */
  GRAFT_MEND_REPEAT,  /* a value that all samples share must come to hold the batch at @to */
  GRAFT_MEND_MOVE,    /* the batch must move from @from to @to */
  GRAFT_MEND_OFFSET,  /* indices, which hold the batch at @to, must step by @sizes from sample to sample */
  GRAFT_MEND_AXES,    /* the node's axes must become @sizes */
  GRAFT_MEND_RESHAPE, /* the node must become a Reshape to @sizes */
  GRAFT_MEND_REBASE,  /* like GRAFT_MEND_OFFSET, for the node's output @input */
  GRAFT_MEND_LOOP,    /* @nodes must run once for each sample */
} GraftMendKind;

typedef struct
{
  GraftMendKind kind;
  GraftNode *node;    /* %NULL for a graph's output */
  GraftEntry *output; /* nullable */
  guint input;
  GraftValue *value; /* what that input or output is in the frozen model */
  GraftPlace from, to;
  GArray *sizes; /* nullable: of GraftDim */

  /* GRAFT_MEND_REPEAT */
  gboolean broadcasts; /* the reader repeats a size of 1 by itself */
  gboolean counts;     /* integers that grow by the same step from each sample to the next */
  GraftTensor *sample; /* nullable: the first sample's part, where the value is fixed */
  GraftTensor *step;   /* nullable: likewise */

  /* GRAFT_MEND_OFFSET; nullable: the indexed sizes, if an index may count from the end */
  GArray *wrap;

  /* GRAFT_MEND_AXES */
  GraftExtraRule axes_rule;

  /* GRAFT_MEND_LOOP. Results that are read after the loop hold the batch on an extra axis. */
  GPtrArray *nodes;
  GPtrArray *crossing; /* the values that they read, and that hold the batch or follow its size */
} GraftMend;

typedef struct
{
  GraftModel *model;
  GraftDim batch; /* the symbol that the plan's sizes use */
  gint64 frozen_size;
  gboolean is_guesswork;    /* the batch passed through an unknown operator or shape */
  GPtrArray *inputs;        /* the model's true inputs */
  GHashTable *frozen_types; /* their names to their GraftInfo at the frozen size */

  GraftShapes *frozen;  /* at the frozen size */
  GraftShapes *claimed; /* nullable: with the symbol that the inputs claim, before any mend */
  GraftShapes *freed;   /* once mended */
  GraftPlace *places;   /* by value id */
  guint8 *counting;     /* by value id: depends on a sample's position in the batch, as indices may */
  GraftId n_values;
  GArray *mends; /* of GraftMend, in graph order */
} GraftBatchPlan;

/**
 * Finds the frozen size and the inputs that hold the batch.
 *
 * @symbol: (nullable). @axes: (nullable): input names to GINT_TO_POINTER (axis), negative for none
 * Returns: (transfer full)
 */
GraftBatchPlan *graft_batch_plan_new (GraftModel *model, const char *symbol, GHashTable *axes,
                                      const GraftJob *job, GError **error);
void graft_batch_plan_free (GraftBatchPlan *plan);

/**
 * Places the batch in every value and lists the mends.
 *
 * @culprit: (out): the node that a refusal names
 */
gboolean graft_batch_plan_track (GraftBatchPlan *plan, GraftId *culprit, const GraftJob *job, GError **error);

/** Returns: (transfer full): a copy of the model whose inputs declare the frozen size */
GraftModel *graft_batch_plan_dup_frozen_model (const GraftBatchPlan *plan);

GraftPlace graft_batch_plan_get_place (const GraftBatchPlan *plan, const GraftValue *value);
/** The sizes of @value with the batch at @place. */
GraftDims graft_batch_plan_get_dims (const GraftBatchPlan *plan, const GraftValue *value, GraftPlace place);
/** Replaces the batch's symbol in @dim with @size. */
GraftDim graft_batch_plan_bind (const GraftBatchPlan *plan, GraftDim dim, gint64 size);

/**
 * Holds shapes inferred with a symbolic batch to the plan's. Unlike a run, that covers large batches.
 *
 * Returns: (nullable): the first node with a result that does not grow with the batch as planned
 */
const GraftNode *graft_batch_plan_find_departure (const GraftBatchPlan *plan, const GraftShapes *shapes);

/**
 * @frozen: (nullable): a pinned size counts unless these shapes have it too, which shows it not to be the
 *   batch; with %NULL none counts
 * Returns: (nullable): the first fault that is more than an obstacle to running the model
 */
const GraftFault *graft_batch_find_fault (const GraftShapes *shapes, const GraftShapes *frozen);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftBatchPlan, graft_batch_plan_free)
