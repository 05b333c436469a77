/* The kinds of rewrite, as users know them and can turn them off. */
#pragma once

#include "transform/report.h"

typedef enum
{
  GRAFT_REWRITE_CONSTANTS,
  GRAFT_REWRITE_DUPLICATES,
  GRAFT_REWRITE_SIZES,
  GRAFT_REWRITE_CONTROL,
  GRAFT_REWRITE_NO_OPS,
  GRAFT_REWRITE_CASTS,
  GRAFT_REWRITE_RESHAPES,
  GRAFT_REWRITE_TRANSPOSES,
  GRAFT_REWRITE_SLICES,
  GRAFT_REWRITE_SPLITS,
  GRAFT_REWRITE_CONCATS,

  /* These round differently. */
  GRAFT_REWRITE_PADDING,
  GRAFT_REWRITE_GEMM,
  GRAFT_REWRITE_UNWRAP_GEMM,
  GRAFT_REWRITE_WEIGHTS,
  GRAFT_REWRITE_GELU,
  GRAFT_REWRITE_HARD_SWISH,
  GRAFT_REWRITE_DIVISION,
  GRAFT_REWRITE_NORMALIZATION,
  GRAFT_N_REWRITES
} GraftRewriteKind;

#define GRAFT_FIRST_FUSION GRAFT_REWRITE_PADDING

typedef struct
{
  gboolean skipped[GRAFT_N_REWRITES];
  guint counts[GRAFT_N_REWRITES]; /* how often each applied */
  GHashTable *awaiting_opset;     /* see GraftRewriter */
} GraftRewrites;

void graft_rewrites_init (GraftRewrites *self);
void graft_rewrites_clear (GraftRewrites *self);

gboolean graft_rewrites_skip (GraftRewrites *self, const char *name, GError **error);
/** Lists those that applied or were skipped, and says what a newer opset would fuse in @model. */
void graft_rewrites_report (const GraftRewrites *self, const GraftModel *model, GraftReport *report);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftRewrites, graft_rewrites_clear)
