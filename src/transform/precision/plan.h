/* Which nodes compute in the narrow type, and which stay wide, in float32. Private to this folder. */
#pragma once

#include "ops/op.h"
#include "transform/transform.h"

/* Other inputs than the samples may be this many times as loud, or as faint. */
#define GRAFT_HEADROOM 4
#define GRAFT_FLOAT16_MAX 65504.0

/* Why a node is not narrow. */
typedef enum
{
  GRAFT_NARROW,

  /* Its types stay as they are. */
  GRAFT_WIDE_UNKNOWN,
  GRAFT_WIDE_CONTAINER,
  GRAFT_WIDE_OWN_TYPE,

  GRAFT_WIDE_NO_FORM,
  GRAFT_WIDE_ASKED,

  /* The user may release these. */
  GRAFT_WIDE_ALREADY,
  GRAFT_WIDE_SQUARES,
  GRAFT_WIDE_GROWTH,
  GRAFT_WIDE_EPSILON,
  GRAFT_WIDE_MASK,
  GRAFT_WIDE_ANGLE,
  GRAFT_WIDE_SIZES,
  GRAFT_WIDE_DECISION,
  GRAFT_WIDE_STATE,
  GRAFT_WIDE_QUANTIZED,
  GRAFT_WIDE_OVERFLOW,
  GRAFT_WIDE_UNDERFLOW,
  GRAFT_WIDE_ERROR,

  GRAFT_WIDE_FOR_CASTS,
  GRAFT_N_WIDE_REASONS
} GraftWideReason;

typedef struct
{
  gboolean has_floats;
  GraftWideReason reason;
  GraftWideReason released; /* what the user overruled; GRAFT_WIDE_FOR_CASTS if there was no reason yet */
} GraftSite;

typedef struct
{
  float peak;  /* the largest finite magnitude; 0 if it was not seen */
  float least; /* the smallest above 0, of a divisor or what is under a root; otherwise 0 */
} GraftRange;

typedef struct
{
  const GraftModel *model;
  const GraftShapes *shapes;
  GraftDType narrow; /* float32 makes all nodes wide */
  gboolean takes_doubles;
  gboolean changes_inputs, changes_outputs;
  gboolean keeps_casts; /* so that every value keeps its id */

  GPtrArray *nodes;              /* all that have floats, but for Constant nodes; each graph in order */
  GraftSite *sites;              /* by node id */
  GraftRange *ranges;            /* by value id */
  const GraftNode *first_choice; /* nullable: it decides by what a layer computed */
} GraftPrecisionPlan;

/* plan.c */

/** @model and @shapes must outlive it. Returns: (transfer full): with only the reasons that cannot be
 * overruled */
GraftPrecisionPlan *graft_precision_plan_new (const GraftModel *model, const GraftShapes *shapes,
                                              GraftDType narrow);
void graft_precision_plan_free (GraftPrecisionPlan *plan);

/** Whether @value (nullable) is a tensor of a float type that is being converted. */
gboolean graft_precision_converts (const GraftPrecisionPlan *plan, const GraftValue *value);
/** Keeps the first reason that a node gets, and leaves a released one narrow. */
void graft_precision_keep_wide (GraftPrecisionPlan *plan, const GraftNode *node, GraftWideReason reason);
/** The type that @node computes in. */
GraftDType graft_precision_get_type (const GraftPrecisionPlan *plan, const GraftNode *node);

/* One end of a value: it has the type of @node, or else @dtype. With neither, any type will do. */
typedef struct
{
  const GraftNode *node;
  GraftDType dtype;
} GraftPort;

/** The giving end of a value that is not stored. */
GraftPort graft_precision_get_source (const GraftPrecisionPlan *plan, const GraftValue *value);
GraftPort graft_precision_get_reader (const GraftPrecisionPlan *plan, const GraftUse *use);
GraftPort graft_precision_get_result (const GraftPrecisionPlan *plan, const GraftEntry *output);

/** Returns: (nullable): the attribute that sets the type of the first output */
const char *graft_node_find_type_attr (const GraftNode *node);
/** Whether @node casts one float type to another. */
gboolean graft_precision_is_float_cast (const GraftPrecisionPlan *plan, const GraftNode *node);
/** Whether @node turns floats into a choice, where a last bit can change all. */
gboolean graft_precision_decides (const GraftPrecisionPlan *plan, const GraftNode *node);
/** Whether @node multiplies by a matrix of weights. */
gboolean graft_node_is_weighted_layer (const GraftNode *node, const GraftShapes *shapes);

/* rules.c: what samples cannot show, and what they showed. */

/** The largest magnitude that leaves the narrow type some headroom. */
double graft_precision_get_limit (const GraftPrecisionPlan *plan);
void graft_precision_apply_rules (GraftPrecisionPlan *plan);
void graft_precision_apply_ranges (GraftPrecisionPlan *plan);

/* casts.c */

/** Decides the nodes that have no reason, so that few casts are needed. Call it again after adding reasons.
 */
void graft_precision_save_casts (GraftPrecisionPlan *plan);

/** The elements of the constants that @node reads. */
double graft_precision_count_weights (const GraftPrecisionPlan *plan, const GraftNode *node);

/* apply.c */

/**
 * @model: a copy of the plan's
 * @n_changes: (out) (optional)
 */
gboolean graft_precision_apply (const GraftPrecisionPlan *plan, GraftModel *model, guint *n_changes,
                                GError **error);

/* measure.c */

typedef struct _GraftYardstick GraftYardstick;

gboolean graft_precision_measure_constants (GraftPrecisionPlan *plan, const GraftJob *job, GError **error);
/**
 * Runs @reference, the plan's model in float32, and fills in the ranges.
 *
 * Returns: (transfer full): its results on those of @samples that ran to the end
 */
GraftYardstick *graft_precision_measure (GraftPrecisionPlan *plan, const GraftModel *reference,
                                         const GPtrArray *samples, const GraftJob *job, GError **error);
/**
 * Nothing says whether a model takes pictures from 0 to 255. One that does bears them with few wide weights,
 * so their ranges count where that is so. @feeds: a made-up sample
 */
void graft_precision_measure_pixels (GraftPrecisionPlan *plan, const GraftModel *reference, GHashTable *feeds,
                                     const GraftJob *job);
void graft_yardstick_free (GraftYardstick *yardstick);
guint graft_yardstick_count (const GraftYardstick *yardstick);
/** Returns: by what share the worst result of @plan is off on sample @index; negative with @error set */
double graft_yardstick_measure (const GraftYardstick *yardstick, const GraftPrecisionPlan *plan, guint index,
                                const GraftJob *job, GError **error);

/* search.c */

/** Widens the nodes that add the most error, until no result is off by more than @target. */
gboolean graft_precision_reduce_error (GraftPrecisionPlan *plan, const GraftYardstick *yardstick,
                                       double target, const GraftJob *job, GError **error);

/* explain.c */

/** Returns: (transfer container): @node and those that hang together with it and have its @reason */
GPtrArray *graft_precision_list_region (const GraftPrecisionPlan *plan, const GraftNode *node);
/** Returns: (transfer full): what `--keep` and `--release` take for @node, in whatever graph */
char *graft_precision_dup_node_word (const GraftNode *node);
void graft_precision_explain (const GraftPrecisionPlan *plan, GraftReport *report);
/** Fails, saying why, if the plan would convert nothing. */
gboolean graft_precision_refuse_idle (const GraftPrecisionPlan *plan, GraftRewrite *rewrite, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftPrecisionPlan, graft_precision_plan_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftYardstick, graft_yardstick_free)
