/* Changes the open sizes of inputs until inference finds no fault. Private to this folder. */
#pragma once

#include "infer/infer.h"
#include "inputs/sample.h"
#include "run/session.h"

typedef struct
{
  const GraftValue *input;
  int axis;
} GraftInputAxis;

/* Open axes that change together: all of one name, or a part of them that may differ from the rest. */
typedef struct
{
  GArray *axes; /* of GraftInputAxis */
  gboolean is_part;
} GraftAxisGroup;

typedef struct
{
  const GraftModel *model;
  const GraftSampleOptions *options;
  GHashTable *feeds;
  GPtrArray *inputs;
  GArray *groups; /* of GraftAxisGroup, whole names first; none that the caller has fixed */
  guint tries_left;
  GraftShapes *latest;   /* nullable: each try infers only what differs from the one before */
  GraftSession *session; /* nullable: for graft_probe_indices() */
} GraftSizeSolver;

/* Sizes for every input, and what the model makes of them. */
typedef struct
{
  GHashTable *types;
  GraftShapes *shapes;
  const GraftNode *faulty; /* nullable: the first node whose sizes do not fit */
  guint n_known;           /* values with a plain shape, which grows as faults are mended */
} GraftSizing;

void graft_size_solver_init (GraftSizeSolver *solver, const GraftModel *model,
                             const GraftSampleOptions *options, GHashTable *feeds);
void graft_size_solver_clear (GraftSizeSolver *solver);
/** Allows the inferences that a model of this size can afford, divided by @share. */
void graft_size_solver_refill (GraftSizeSolver *solver, guint share);

/** @types: (transfer full). Each returns (transfer full). */
GraftSizing *graft_sizing_new (GraftSizeSolver *solver, GHashTable *types);
GraftSizing *graft_sizing_new_changed (GraftSizeSolver *solver, const GraftSizing *from,
                                       const GraftAxisGroup *group, gint64 size);
void graft_sizing_free (GraftSizing *sizing);
gint64 graft_sizing_get (const GraftSizing *sizing, const GraftAxisGroup *group);

/** @kept: (nullable): axes that stay as they are. Returns: whether @sizing is now without a fault */
gboolean graft_size_solver_mend (GraftSizeSolver *solver, GraftSizing **sizing, const GraftAxisGroup *kept);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftSizeSolver, graft_size_solver_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftSizing, graft_sizing_free)
