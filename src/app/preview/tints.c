#include "app/preview/tints.h"

#include "app/canvas/canvas.h"

#include <math.h>

/* The scale is logarithmic, and amounts this far below the largest all get its lowest colour. */
#define WIDEST_RATIO 1e6
#define WIDEST_POWER_RATIO 1e4

typedef struct
{
  GraftRunner *runner;
  const GraftResults *results;
  const GraftReference *reference; /* nullable */
  GHashTable *blames;              /* node ids to their GraftBlame */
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

/* Returns: (nullable): the worst match of @node's outputs that means something */
static const GraftMatch *
find_worst_match (const Findings *findings, const GraftNode *node)
{
  const GraftMatch *worst = NULL;

  for (guint i = 0; i < node->n_outputs; i++)
    {
      const GraftMatch *match = node->outputs[i] != NULL
                                    ? graft_reference_find_match (findings->reference, node->outputs[i]->id)
                                    : NULL;

      if (match != NULL && match == findings->reference->comparison->first_mismatch)
        return match;
      if (match != NULL && (!match->is_excused || findings->reference->is_meant_to_differ)
          && (worst == NULL || match->difference.sqnr_db < worst->difference.sqnr_db))
        worst = match;
    }
  return worst;
}

static double
measure_error (const Findings *findings, const GraftNode *node, char **note)
{
  const GraftMatch *match = find_worst_match (findings, node);

  if (match == NULL)
    return NAN;
  *note = g_strdup_printf (_ ("Off by up to %.3g"), match->difference.max_error);
  return match == findings->reference->comparison->first_mismatch && !findings->reference->is_meant_to_differ
             ? INFINITY
             : match->difference.max_error;
}

/* Decibels are turned into powers, which the logarithmic scale turns back. */
static double
measure_noise (const Findings *findings, const GraftNode *node, char **note)
{
  const GraftMatch *match = find_worst_match (findings, node);

  if (match == NULL)
    return NAN;
  *note = g_strdup_printf (_ ("Signal to noise: %.1f dB"), match->difference.sqnr_db);
  return pow (10, -match->difference.sqnr_db / 10);
}

static double
measure_added (const Findings *findings, const GraftNode *node, char **note)
{
  const GraftBlame *blame = g_hash_table_lookup (findings->blames, GUINT_TO_POINTER (node->id));

  if (blame == NULL)
    return NAN;
  *note = g_strdup_printf (_ ("Error added: %+.1f dB"), blame->added_db);
  return pow (10, blame->added_db / 10);
}

typedef struct
{
  const char *name, *title, *alarm;
  MeasureFunc measure;
  double decibels; /* for each tenfold amount; 0 if the legend gives the amounts themselves */
} Measure;

static const Measure measures[] = {
  { "range", N_ ("Largest Magnitude"), N_ ("NaN, infinity or a failure"), measure_range },
  { "time", N_ ("Time in Milliseconds"), N_ ("Failed"), measure_time },
  { "error", N_ ("Largest Error"), N_ ("First to differ, or beyond measure"), measure_error },
  { "noise", N_ ("Signal to Noise"), N_ ("Beyond measure, or failed"), measure_noise, -10 },
  { "added", N_ ("Error Added"), N_ ("Failed"), measure_added, 10 },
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
  for (GraftId id = 1; id < graft_model_node_id_limit (model); id++)
    {
      const GraftNode *node = graft_model_get_node (model, id);
      GraftCanvasTint tint = { id, GRAFT_TINT_LEVEL, NAN };
      char *note = NULL;

      if (node == NULL)
        continue;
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

static char *
format_end (const Measure *measure, double amount, gboolean is_open)
{
  if (measure->decibels == 0)
    return g_strdup_printf (is_open ? "≤ %.2g" : "%.3g", amount);
  return g_strdup_printf (_ ("%s%.0f dB"),
                          !is_open                ? ""
                          : measure->decibels > 0 ? "≤ "
                                                  : "≥ ",
                          measure->decibels * log10 (amount));
}

static void
show_tints (GraftCanvas *canvas, const Measure *measure, GArray *tints, const char *stale)
{
  GraftCanvasTint *first = (GraftCanvasTint *) tints->data;
  g_autofree char *low_text = NULL, *high_text = NULL;
  GraftCanvasLegend legend = { _ (measure->title), .keeps_colours = measure->measure == NULL };
  double low = NAN, high = NAN, least = NAN;

  for (GraftCanvasTint *tint = first; tint < first + tints->len; tint++)
    if (tint->kind == GRAFT_TINT_STALE)
      legend.stale = stale;
    else if (tint->kind == GRAFT_TINT_CHANGED)
      legend.changed = _ ("May be at fault too");
    else if (tint->kind == GRAFT_TINT_ALARM)
      legend.alarm = _ (measure->alarm);
    else
      {
        least = fmin (least, tint->level);
        low = tint->level > 0 ? fmin (low, tint->level) : low;
        high = fmax (high, tint->level);
      }
  low = fmax (low, high / (measure->decibels != 0 ? WIDEST_POWER_RATIO : WIDEST_RATIO));
  if (low == high && least < low)
    low = high / 10;
  for (GraftCanvasTint *tint = first; tint < first + tints->len; tint++)
    tint->level =
        tint->kind == GRAFT_TINT_LEVEL && tint->level > low ? log (tint->level / low) / log (high / low) : 0;
  if (!isnan (high) && (high > 0 || measure->decibels == 0))
    {
      legend.low = low_text = format_end (measure, low, least < low);
      legend.high = high_text = format_end (measure, high, FALSE);
    }
  graft_canvas_set_tints (canvas, tints->len > 0 ? &legend : NULL, first, tints->len);
}

static void
add_suspects (const GraftReference *reference, GArray *tints)
{
  const GArray *suspects = reference->comparison != NULL && !reference->is_meant_to_differ
                               ? reference->comparison->suspects
                               : NULL;

  for (guint i = 0; suspects != NULL && i < suspects->len; i++)
    g_array_append_val (tints,
                        ((GraftCanvasTint){ g_array_index (suspects, GraftId, i), GRAFT_TINT_CHANGED }));
}

void
graft_tint_canvas (GraftWorkspace *workspace, const char *measure_name, gboolean mark_stale)
{
  const GraftGraph *shown = graft_document_get_graph (graft_workspace_get_document (workspace));
  GraftRunner *runner = graft_runner_of (workspace);
  g_autoptr (GHashTable) blames = g_hash_table_new (NULL, NULL);
  const Findings findings = { runner, graft_runner_get_results (runner), graft_runner_get_reference (runner),
                              blames };
  const Measure *measure = measures;
  g_autoptr (GArray) tints = NULL;
  gboolean was_skipped;

  while (measure->measure != NULL && !g_str_equal (measure->name, measure_name))
    measure++;
  if (findings.results == NULL || (measure->measure == NULL && !mark_stale))
    {
      graft_canvas_set_tints (graft_workspace_get_canvas (workspace), NULL, NULL, 0);
      return;
    }
  for (guint i = 0; findings.reference != NULL && i < findings.reference->worst->len; i++)
    {
      GraftBlame *blame = &g_array_index (findings.reference->worst, GraftBlame, i);

      g_hash_table_insert (blames, GUINT_TO_POINTER (blame->node), blame);
    }
  tints = measure_nodes (&findings, shown->model, measure);
  if (measure->measure == measure_error && !graft_runner_is_outdated (runner))
    add_suspects (findings.reference, tints);
  was_skipped =
      !graft_runner_is_outdated (runner) && graft_results_count_entries (findings.results, shown->id) == 0;
  for (const GraftNode *node = shown->first_node; was_skipped && node != NULL; node = node->next)
    g_array_append_val (tints, ((GraftCanvasTint){ node->id, GRAFT_TINT_STALE }));
  show_tints (graft_workspace_get_canvas (workspace), measure, tints,
              was_skipped ? _ ("Did not run") : _ ("Out of date"));
}
