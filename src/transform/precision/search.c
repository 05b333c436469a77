/* Finds the nodes whose rounding matters. Independent errors add as squares, so a stretch of the model can be
 * tried as the only narrow part, and the worst stretch is halved until single nodes are left. */
#include "transform/precision/plan.h"

#include <math.h>

#define MAX_TRIALS 120
#define MAX_TRIALS_OF_LARGE_MODEL 24
#define LARGE_MODEL_ELEMENTS 1e8

typedef struct
{
  guint start, end; /* among the candidates */
  double error;
} Stretch;

typedef struct
{
  GraftPrecisionPlan *plan;
  const GraftYardstick *yardstick;
  const GraftJob *job;
  GPtrArray *candidates;
  GArray *stretches;
  guint sample; /* the worst */
  guint n_trials, max_trials;
} Search;

/* Returns: negative with @error set */
static double
measure_worst (Search *self, GError **error)
{
  double worst = 0;

  for (guint i = 0; i < graft_yardstick_count (self->yardstick); i++)
    {
      double share = graft_yardstick_measure (self->yardstick, self->plan, i, self->job, error);

      if (share < 0)
        return share;
      if (share > worst)
        self->sample = i;
      worst = MAX (worst, share);
    }
  return worst;
}

static gboolean
add_stretch (Search *self, guint start, guint end, GError **error)
{
  GraftPrecisionPlan trial = *self->plan;
  g_autofree GraftSite *sites =
      g_memdup2 (trial.sites, graft_model_node_id_limit (trial.model) * sizeof *sites);
  Stretch stretch = { start, end };

  trial.sites = sites;
  for (guint i = 0; i < self->candidates->len; i++)
    if (i < start || i >= end)
      graft_precision_keep_wide (&trial, self->candidates->pdata[i], GRAFT_WIDE_ERROR);
  graft_job_report (self->job, (double) self->n_trials++ / self->max_trials,
                    _ ("Finding the nodes whose rounding matters"));
  stretch.error = graft_yardstick_measure (self->yardstick, &trial, self->sample, self->job, error);
  g_array_append_val (self->stretches, stretch);
  return stretch.error >= 0;
}

static double
add_up (const GArray *stretches, guint *worst)
{
  double sum = 0;

  *worst = 0;
  for (guint i = 0; i < stretches->len; i++)
    {
      sum += pow (g_array_index (stretches, Stretch, i).error, 2);
      if (g_array_index (stretches, Stretch, i).error > g_array_index (stretches, Stretch, *worst).error)
        *worst = i;
    }
  return sqrt (sum);
}

/* Widens at least one stretch, and goes on until the others seem to add up to no more than @target. */
static gboolean
widen_worst (Search *self, double target, GError **error)
{
  gboolean has_widened = FALSE;
  guint worst;

  while ((add_up (self->stretches, &worst) > target || !has_widened) && self->stretches->len > 0)
    {
      Stretch stretch = g_array_index (self->stretches, Stretch, worst);
      guint middle = (stretch.start + stretch.end) / 2;

      g_array_remove_index (self->stretches, worst);
      if (middle > stretch.start && self->n_trials < self->max_trials)
        {
          if (!add_stretch (self, stretch.start, middle, error)
              || !add_stretch (self, middle, stretch.end, error))
            return FALSE;
          continue;
        }
      for (guint i = stretch.start; i < stretch.end; i++)
        graft_precision_keep_wide (self->plan, self->candidates->pdata[i], GRAFT_WIDE_ERROR);
      has_widened = TRUE;
    }
  return TRUE;
}

static gboolean
is_large (const GraftPrecisionPlan *plan)
{
  double count = 0;

  for (guint i = 0; i < graft_graph_count (plan->model->graph, GRAFT_ROLE_INITIALIZER); i++)
    count += (double) graft_info_count (
                 graft_graph_get_entry (plan->model->graph, GRAFT_ROLE_INITIALIZER, i)->type)
                 .value;
  return count > LARGE_MODEL_ELEMENTS;
}

gboolean
graft_precision_reduce_error (GraftPrecisionPlan *plan, const GraftYardstick *yardstick, double target,
                              const GraftJob *job, GError **error)
{
  g_autoptr (GPtrArray) candidates = g_ptr_array_new ();
  g_autoptr (GArray) stretches = g_array_new (FALSE, FALSE, sizeof (Stretch));
  Search self = { plan,      yardstick,
                  job,       candidates,
                  stretches, .max_trials = is_large (plan) ? MAX_TRIALS_OF_LARGE_MODEL : MAX_TRIALS };
  double share, aim = target;

  graft_job_report (job, -1, _ ("Measuring the error"));
  share = measure_worst (&self, error);
  for (guint i = 0; i < plan->nodes->len; i++)
    {
      const GraftSite *site = &plan->sites[((GraftNode *) plan->nodes->pdata[i])->id];

      if (site->reason == GRAFT_NARROW && site->released == GRAFT_NARROW)
        g_ptr_array_add (candidates, plan->nodes->pdata[i]);
    }
  if (share <= target || candidates->len == 0)
    return share >= 0;

  /* What is left with all of them wide, such as a released node, no search can mend. */
  if (!add_stretch (&self, 0, 0, error))
    return FALSE;
  if (g_array_index (stretches, Stretch, 0).error > target)
    return TRUE;

  g_array_index (stretches, Stretch, 0) = (Stretch){ 0, candidates->len, share };
  while (share > target && stretches->len > 0)
    {
      if (!widen_worst (&self, aim, error))
        return FALSE;
      graft_precision_save_casts (plan);
      share = measure_worst (&self, error);
      aim *= 0.8;
    }
  return share >= 0;
}
