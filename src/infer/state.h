/* The inside of GraftShapes, shared by the files of this folder. */
#pragma once

#include "infer/infer.h"
#include "ops/call.h"

/* What is known of one value. */
typedef struct
{
  GraftInfo *current; /* in the present iteration or call; between walks, the result */
  GraftInfo *joined;  /* over all iterations or calls so far */
  gboolean left_out;  /* an input of a function that the present call omits */
} GraftSlot;

struct _GraftShapes
{
  gatomicrefcount ref_count;
  GArray *slots; /* of GraftSlot, by value id */
  GArray *faults;
  GHashTable *blamed;       /* ids of the nodes in @faults, to the position there plus one */
  GHashTable *symbols;      /* names in use, to the GraftDim that each stands for */
  GHashTable *fresh_counts; /* operator names to how many sizes were named after them */
  GArray *sizes;            /* of GraftDim: not negative, though their expression could be */
  GHashTable *least_values; /* interned symbol names to integers */
  gboolean doubted;         /* a rule could not learn the sign of a size */
  gboolean learnt_late;     /* and a least value rose after that */
  gboolean met_unknown_op;
  GArray *settled; /* of gsize, by node id: the revision of a node that reuse.c may carry over, or 0 */
  char *versions;  /* of the IR and the opsets */
};

static inline GraftSlot *
graft_shapes_get_slot (GraftShapes *shapes, const GraftValue *value)
{
  if (value->id >= shapes->slots->len)
    g_array_set_size (shapes->slots, value->id + 1);
  return &g_array_index (shapes->slots, GraftSlot, value->id);
}

/* walk.c */

/** @earlier: (nullable) */
gboolean graft_infer_walk_model (GraftShapes *shapes, const GraftModel *model, const GraftShapes *earlier,
                                 const GraftJob *job, GError **error);

/* reuse.c, for the main graph. @earlier: (nullable) */

char *graft_infer_dup_versions (const GraftModel *model);
/** Takes the info that @earlier has for @value in place of an equal one. @value: (nullable) */
void graft_infer_reuse_info (GraftShapes *shapes, const GraftShapes *earlier, const GraftValue *value);
/** Returns: whether the outputs of @node could be taken from @earlier */
gboolean graft_infer_reuse_node (GraftShapes *shapes, const GraftShapes *earlier, const GraftNode *node);
/** Notes that nothing but @node and its inputs had a say in its outputs. */
void graft_infer_settle_node (GraftShapes *shapes, const GraftNode *node);

/* sources.c: what is known without inferring anything. Infos are new references. */

/** Sets the slots of the main graph's inputs. */
void graft_infer_seed_inputs (GraftShapes *shapes, const GraftModel *model, const GraftInferOptions *options);
/** The type of @weight, with its data if it is small and sound. */
GraftInfo *graft_infer_describe_weight (const GraftWeight *weight);
/** What the file says of @value, as far as its symbols mean something. */
GraftInfo *graft_infer_describe_stored (GraftShapes *shapes, const GraftValue *value);
/** A new symbol for a size that an operator's data decides. */
GraftDim graft_infer_fresh_dim (GraftShapes *shapes, const char *op_type);

/* facts.c */

/** Takes note of what a node that every run reaches requires of the symbols. Returns: %FALSE if nothing */
gboolean graft_infer_learn (GraftShapes *shapes, const GraftOpContext *ctx);
gboolean graft_infer_is_nonnegative (const GraftShapes *shapes, GraftDim dim);

/* contents.c and arithmetic.c: the elements of small outputs, after the rule has given their shapes. */

/** Returns: %FALSE, with ctx->error set, if constant inputs make the kernel fail */
gboolean graft_infer_contents (GraftOpContext *ctx);
/** Returns: %FALSE if the operator is no arithmetic that can be done on symbols */
gboolean graft_infer_arithmetic (GraftOpContext *ctx);

/** Returns: (transfer full): the outputs as they are now */
GPtrArray *graft_infer_dup_outputs (const GraftOpContext *ctx);

/* Elements as fractions with one denominator. */
typedef struct
{
  GraftDim numerator;
  gint64 denominator;
} GraftFraction;

/** Unknown unless it is a whole number, an expression or a float that is an exact simple fraction. */
GraftFraction graft_infer_get_fraction (const GraftInfo *info, gint64 index);
/** Gives output @index these elements, of which there are as many as its fixed shape holds. */
void graft_infer_set_fractions (GraftOpContext *ctx, guint index, const GraftFraction *elements);
/** The number of elements if @info has a small fixed shape, or -1. */
gint64 graft_infer_count_tracked (const GraftInfo *info);
