#include "app/preview/tints.h"

#include "app/canvas/canvas.h"

#include <math.h>

/* The scale is logarithmic, and amounts this far below the largest all get its lowest colour. */
#define WIDEST_RATIO 1e6

typedef struct
{
  GraftRunner *runner;
  const GraftResults *results;
  const GraftMatch **matches; /* by value id */
} Findings;

/* A node's amount, which is infinite if it is off the scale and NaN if there is none. */
typedef double (*MeasureFunc) (const Findings *findings, const GraftNode *node, char **note);

static double
measure_range (const Findings *findings, const GraftNode *node, char **note)
{
  double min = NAN, max = NAN;

  for (guint i = 0; i < node->n_outputs; i++)
    {
      const GraftValue *value = node->outputs[i];
      const GraftSummary *summary =
          value != NULL ? graft_results_get_summary (findings->results, value->id) : NULL;

      if (summary != NULL && summary->stats.n_nan + summary->stats.n_inf > 0)
        {
          *note = g_strdup_printf (_ ("%.0f NaN, %.0f infinite"), (double) summary->stats.n_nan,
                                   (double) summary->stats.n_inf);
          return INFINITY;
        }
      if (summary != NULL && summary->stats.n_finite > 0)
        {
          min = fmin (min, summary->stats.min);
          max = fmax (max, summary->stats.max);
        }
    }
  *note = g_strdup_printf (_ ("From %.4g to %.4g"), min, max);
  return fmax (fabs (min), fabs (max));
}

static double
measure_time (const Findings *findings, const GraftNode *node, char **note)
{
  double time = graft_results_get_node_time (findings->results, node->id);

  *note = g_strdup_printf (_ ("%.3g ms"), time);
  return time >= 0 ? time : NAN;
}

static double
measure_error (const Findings *findings, const GraftNode *node, char **note)
{
  const GraftReference *reference = graft_runner_get_reference (findings->runner);
  gboolean is_first = FALSE;
  double error = NAN;

  for (guint i = 0; i < node->n_outputs; i++)
    {
      const GraftMatch *match = node->outputs[i] != NULL ? findings->matches[node->outputs[i]->id] : NULL;

      if (match == NULL)
        continue;
      error = fmax (error, match->difference.max_error);
      is_first |= match == reference->comparison->first_mismatch;
    }
  *note = g_strdup_printf (_ ("Off by up to %.3g"), error);
  return is_first ? INFINITY : error;
}

typedef struct
{
  const char *name, *title, *alarm;
  MeasureFunc measure;
} Measure;

static const Measure measures[] = {
  { "range", N_ ("Largest Magnitude"), N_ ("NaN, infinity or a failure"), measure_range },
  { "time", N_ ("Time in Milliseconds"), N_ ("Failed"), measure_time },
  { "error", N_ ("Largest Error"), N_ ("First to differ, or beyond measure"), measure_error },
  { "none", N_ ("Since the Last Run") },
};

static void
clear_tint (gpointer tint)
{
  g_free ((char *) ((GraftCanvasTint *) tint)->note);
}

/* Leaves each level as the amount itself. */
static GArray *
measure_nodes (const Findings *findings, const GraftModel *model, const Measure *measure)
{
  GArray *tints = g_array_sized_new (FALSE, FALSE, sizeof (GraftCanvasTint), model->graph->n_nodes + 1);

  g_array_set_clear_func (tints, clear_tint);
  GRAFT_FOR_EACH_NODE (node, model->graph)
    {
      GraftCanvasTint tint = { node->id, GRAFT_TINT_LEVEL, NAN };
      char *note = NULL;

      if (graft_runner_is_node_stale (findings->runner, node))
        tint.kind = GRAFT_TINT_STALE;
      else if (measure->measure == NULL || graft_node_is (node, "Constant"))
        continue;
      else if (graft_runner_find_fault (findings->runner, node) != NULL
               || isinf (tint.level = measure->measure (findings, node, &note)))
        tint.kind = GRAFT_TINT_ALARM;
      tint.note = note;
      if (tint.kind == GRAFT_TINT_LEVEL && isnan (tint.level))
        g_free (note);
      else
        g_array_append_val (tints, tint);
    }
  return tints;
}

static void
show_tints (GraftCanvas *canvas, const Measure *measure, GArray *tints)
{
  GraftCanvasTint *first = (GraftCanvasTint *) tints->data;
  g_autofree char *low_text = NULL, *high_text = NULL;
  GraftCanvasLegend legend = { _ (measure->title) };
  double low = NAN, high = NAN, least = NAN;

  for (GraftCanvasTint *tint = first; tint < first + tints->len; tint++)
    if (tint->kind == GRAFT_TINT_STALE)
      legend.stale = _ ("Out of date");
    else if (tint->kind == GRAFT_TINT_ALARM)
      legend.alarm = _ (measure->alarm);
    else
      {
        least = fmin (least, tint->level);
        low = tint->level > 0 ? fmin (low, tint->level) : low;
        high = fmax (high, tint->level);
      }
  low = fmax (low, high / WIDEST_RATIO);
  if (low == high && least < low)
    low = high / 10;
  for (GraftCanvasTint *tint = first; tint < first + tints->len; tint++)
    tint->level =
        tint->kind == GRAFT_TINT_LEVEL && tint->level > low ? log (tint->level / low) / log (high / low) : 0;
  if (!isnan (high))
    {
      legend.low = low_text = g_strdup_printf (least < low ? "≤ %.2g" : "%.2g", low);
      legend.high = high_text = g_strdup_printf ("%.3g", high);
    }
  graft_canvas_set_tints (canvas, tints->len > 0 ? &legend : NULL, first, tints->len);
}

void
graft_tint_canvas (GraftWorkspace *workspace, const char *measure_name, gboolean mark_stale)
{
  const GraftModel *model = graft_document_get_model (graft_workspace_get_document (workspace));
  GraftRunner *runner = graft_runner_of (workspace);
  const GraftReference *reference = graft_runner_get_reference (runner);
  const GraftComparison *comparison = reference != NULL ? reference->comparison : NULL;
  GraftId limit = graft_model_value_id_limit (model);
  g_autofree const GraftMatch **matches = g_new0 (const GraftMatch *, limit);
  const Findings findings = { runner, graft_runner_get_results (runner), matches };
  const Measure *measure = measures;
  g_autoptr (GArray) tints = NULL;

  while (measure->measure != NULL && !g_str_equal (measure->name, measure_name))
    measure++;
  if (findings.results == NULL || (measure->measure == NULL && !mark_stale))
    {
      graft_canvas_set_tints (graft_workspace_get_canvas (workspace), NULL, NULL, 0);
      return;
    }
  for (guint i = 0; comparison != NULL && i < comparison->matches->len; i++)
    {
      const GraftMatch *match = &g_array_index (comparison->matches, GraftMatch, i);

      if (match->value < limit)
        matches[match->value] = match;
    }
  tints = measure_nodes (&findings, model, measure);
  show_tints (graft_workspace_get_canvas (workspace), measure, tints);
}
