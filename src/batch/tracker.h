/* The state of one walk through a model, shared by the files of this folder. */
#pragma once

#include "batch/plan.h"
#include "run/session.h"

typedef struct
{
  GraftBatchPlan *plan;
  const GraftJob *job;
  GError *error;
  GraftId culprit;

  /* By value id. */
  guint8 *per_sample; /* depends on the data of an input that holds the batch */
  guint8 *follows;    /* shape arithmetic whose elements change with the batch */

  /* By node id. */
  guint *positions; /* in graph order, counting only nodes that read per-sample data */
  GPtrArray *signatures;

  /* The nodes that run on each sample up to the model's outputs, in order and as a set. */
  GPtrArray *tail;
  GHashTable *tail_members;

  /* Computes shared values; made on first use. */
  GraftSession *session;
  GHashTable *feeds;
} GraftTracker;

/* How the batch passes through a node with a signature. */
typedef struct
{
  int label; /* or GRAFT_CHOICE_EXTRA */
  GraftDim inner;
  GraftPlace indexed; /* in the data, if it is on an axis that the node's indices address */
} GraftChoice;

#define GRAFT_CHOICE_EXTRA (-3)

/* tracker.c */

void graft_tracker_init (GraftTracker *tracker, GraftBatchPlan *plan, const GraftJob *job);
void graft_tracker_clear (GraftTracker *tracker);
gboolean graft_batch_reads_only_the_shape (const GraftNode *node);
/** Returns: (nullable) */
const GraftValue *graft_tracker_find_batched_input (const GraftTracker *tracker, const GraftNode *node);
gboolean graft_tracker_is_batched (const GraftTracker *tracker, const GraftValue *value);
/** Returns: (transfer none) (nullable) */
const GraftSignature *graft_tracker_get_signature (GraftTracker *tracker, const GraftNode *node);
void graft_tracker_set_place (GraftTracker *tracker, const GraftValue *value, GraftPlace place);
/** Returns: a mend of that input, valid until the next is added */
GraftMend *graft_tracker_add_mend (GraftTracker *tracker, GraftMendKind kind, GraftNode *node, guint input);
/** The same for a graph's output. */
GraftMend *graft_tracker_add_output_mend (GraftTracker *tracker, GraftMendKind kind, GraftEntry *output);
/** Refuses the model, naming @node before the reason. Returns: %FALSE */
gboolean graft_tracker_refuse (GraftTracker *tracker, const GraftNode *node, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* walk.c */

gboolean graft_tracker_walk (GraftTracker *tracker, const GraftGraph *graph);

/* passage.c */

/** Brings the batch in an input to @to, adding a mend only if something must change. */
gboolean graft_tracker_deliver (GraftTracker *tracker, GraftNode *node, guint input, GraftPlace to,
                                gboolean broadcasts);
gboolean graft_tracker_pass_signature (GraftTracker *tracker, const GraftSignature *signature);
/** Shared data that @node repeats once for each sample holds the batch at @place from here on. */
gboolean graft_tracker_pass_repetition (GraftTracker *tracker, GraftNode *node, GraftPlace place);

/* choice.c */

/** Where @choice needs the batch in an operand; GRAFT_PLACE_NONE if it has no axis for it. */
GraftPlace graft_choice_get_place (const GraftChoice *choice, const GraftOperand *operand);
/** Whether the sizes would allow @choice once the walk gets there, judging by the inputs from @first to @end.
 */
gboolean graft_choice_will_fit (const GraftTracker *tracker, const GraftSignature *signature,
                                const GraftChoice *choice, guint first, guint end);
/** Returns: (transfer full): every GraftChoice that fits, those that need no move first */
GArray *graft_choice_list (const GraftTracker *tracker, const GraftSignature *signature);
gboolean graft_batch_is_reshape (const GraftNode *node);
/** Where a reshaping node can put a batch that arrives at @place. Returns: how many, the natural one first */
guint graft_choice_list_reshaped (const GraftTracker *tracker, const GraftNode *node, GraftPlace place,
                                  GraftPlace *places);
/** Whether Flatten, Squeeze or Unsqueeze as it stands takes the batch from @from to @to. */
gboolean graft_choice_is_natural (const GraftTracker *tracker, const GraftNode *node, GraftPlace from,
                                  GraftPlace to);

/* lookahead.c */

/* The cost of a value that some reader cannot take per sample at all. */
#define GRAFT_COST_IMPOSSIBLE 100000

/** How badly the readers of @value would be served by @place: 0 for not at all, more the sooner they clash.
 */
guint graft_lookahead_cost (GraftTracker *tracker, const GraftValue *value, GraftPlace place);
/** Returns: the index of the first of the cheapest */
guint graft_lookahead_pick (GraftTracker *tracker, const GraftValue *value, const GraftPlace *places,
                            guint count);

/* arithmetic.c */

/** Whether the elements of @value (nullable) change with the batch. */
gboolean graft_tracker_follows (const GraftTracker *tracker, const GraftValue *value);
/** Keeps every input of @node that follows the batch at its frozen value, but for those in the bits of
 * @except. */
void graft_tracker_pin_inputs (GraftTracker *tracker, GraftNode *node, guint32 except);
/** Passes a node that reads no per-sample data. */
void graft_tracker_pass_arithmetic (GraftTracker *tracker, GraftNode *node);

/* sizes.c */

/** Mends the lists of sizes that @node reads, and pins the rest. */
gboolean graft_tracker_mend_sizes (GraftTracker *tracker, const GraftSignature *signature,
                                   const GraftChoice *choice);
gboolean graft_tracker_mend_reshape (GraftTracker *tracker, GraftNode *node, GraftPlace from, GraftPlace to);
/** Whether a size that follows the batch makes @node repeat shared data once for each sample, and where. */
gboolean graft_tracker_find_repetition (GraftTracker *tracker, const GraftNode *node, GraftPlace *place);

/* shared.c */

/**
 * Fills in @mend, the last one added, so that its value, shared or not, has the batch at @to; or
 * takes it back if nothing needs to change.
 *
 * Returns: %FALSE if the value differs from one position in the batch to the next in a way that
 * cannot be continued
 */
gboolean graft_tracker_plan_arrival (GraftTracker *tracker, GraftMend *mend, GraftPlace to);
/** Whether none of @value's elements can be negative, as far as can be told. */
gboolean graft_tracker_is_nonnegative (GraftTracker *tracker, const GraftValue *value);

/* bodies.c */

gboolean graft_tracker_pass_bodies (GraftTracker *tracker, GraftNode *node);
/** Brings the batch in a graph's output to @to, or pins the output if that is GRAFT_PLACE_NONE. */
gboolean graft_tracker_settle_output (GraftTracker *tracker, GraftEntry *output, GraftPlace to);

/* loops.c */

/** Returns: whether @node reads a result of the tail, and so has become part of it */
gboolean graft_tracker_join_tail (GraftTracker *tracker, GraftNode *node);
/** Takes back the refusal of @node, and the mends from @first_mend on, if it can run on each sample. */
gboolean graft_tracker_pass_in_loop (GraftTracker *tracker, GraftNode *node, guint first_mend);
gboolean graft_tracker_close_tail (GraftTracker *tracker);

/* flat-indices.c */

/** Mends the indices of a node whose signature has_flat_indices, once its outputs have their places. */
void graft_tracker_pass_flat_indices (GraftTracker *tracker, GraftNode *node);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftTracker, graft_tracker_clear)
