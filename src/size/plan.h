/* What has to change for a model to take other sizes: each constant that holds the old ones, with the
 * explanation that rebuilds it. */
#pragma once

#include "base/job.h"
#include "size/extent.h"
#include "size/table.h"

typedef enum
{
  GRAFT_SIZE_MEND_LIST,    /* entries of a list of sizes, bounds or counts */
  GRAFT_SIZE_MEND_NUMBERS, /* entries of an operand that are made from sizes */
  GRAFT_SIZE_MEND_TABLE,
  GRAFT_SIZE_MEND_PADDING, /* TensorFlow's SAME; the entries are the pads, as the node lists them */
  GRAFT_SIZE_MEND_POOL,    /* the entries are the axes that are pooled to a fixed number of bins */
} GraftSizeMendKind;

typedef struct
{
  guint position;
  gint64 frozen;
  GraftDim size;

  /* GRAFT_SIZE_MEND_NUMBERS: the entry is @factor * @size / @divisor, or has the root of that fraction. */
  GraftDim divisor;
  double factor;
  gboolean root;
} GraftSizeEntry;

typedef struct
{
  GraftSizeMendKind kind;
  GraftId node;
  guint input;
  const char *attr; /* nullable: what holds the list in older opsets */
  GArray *entries;
  const GraftTable *table;
} GraftSizeMend;

typedef struct
{
  const char *name;  /* for a recipe line */
  const char *label; /* to be translated */
} GraftSizeAnswer;

/* A constant with several explanations, which differ at other sizes. */
typedef struct
{
  char *key;
  char *title;
  GraftId node;
  GPtrArray *answers; /* of GraftSizeAnswer, which live for ever */
  guint chosen;
} GraftSizeChoice;

/* An axis of an input that was not named, but that has to change with those that were. */
typedef struct
{
  GraftId input;
  int axis;
  GraftDim size;
} GraftSizeFollower;

typedef struct
{
  GHashTable *frozen;    /* the symbols that change, to the `gint64 *` that they were */
  GHashTable *stand_ins; /* likewise, with all other symbols too */
  GPtrArray *symbols;    /* those that change, in the order of the inputs' axes */

  GPtrArray *mends; /* in the order of their nodes */
  GPtrArray *choices;
  GArray *followers;
  GArray *conditions; /* of GraftSizeCondition */
  GPtrArray *notes;   /* sentences */

  GError *refusal; /* nullable; does not name the node. The choices are still those that may lift it. */
  GraftId culprit;

  /*< private >*/
  GPtrArray *tables;
} GraftSizePlan;

/**
 * @model: its inputs declare the symbols of @frozen
 * @frozen: symbols to the `gint64 *` that the constants were made for; one that was 1 stays 1
 * @answers: (nullable): keys of choices to names of answers
 * Returns: (transfer full): %NULL only if cancelled
 */
GraftSizePlan *graft_size_plan_new (const GraftModel *model, GHashTable *frozen, GHashTable *answers,
                                    const GraftJob *job, GError **error);
void graft_size_plan_free (GraftSizePlan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftSizePlan, graft_size_plan_free)
