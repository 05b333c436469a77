/* Tells what stayed wide and why, with one entry for each group of nodes that hang together. */
#include "line/line.h"
#include "transform/precision/plan.h"
#include "transform/precision/precision.h"

static const char *const reasons[GRAFT_N_WIDE_REASONS] = {
  [GRAFT_WIDE_UNKNOWN] = N_ ("Graft does not know which types it takes"),
  [GRAFT_WIDE_CONTAINER] = N_ ("sequences, maps and optional values keep their type"),
  [GRAFT_WIDE_OWN_TYPE] = N_ ("in another type it would give other numbers"),
  [GRAFT_WIDE_NO_FORM] = N_ ("the model’s opset has no narrower form of it"),
  [GRAFT_WIDE_ASKED] = N_ ("the line keeps it"),
  [GRAFT_WIDE_ALREADY] = N_ ("it was in float32 already"),
  [GRAFT_WIDE_SQUARES] = N_ ("a sum of squares overflows on loud values"),
  [GRAFT_WIDE_GROWTH] = N_ ("a long sum or an exponential can grow without bound"),
  [GRAFT_WIDE_EPSILON] = N_ ("a tiny constant would lose its digits or become zero"),
  [GRAFT_WIDE_MASK] = N_ ("a mask or a bound is too large for the type"),
  [GRAFT_WIDE_ANGLE] = N_ ("angles grow with the position, and need all their digits"),
  [GRAFT_WIDE_SIZES] = N_ ("sizes, counts and positions must stay exact"),
  [GRAFT_WIDE_DECISION] = N_ ("rounding would tip its choices"),
  [GRAFT_WIDE_STATE] = N_ ("errors would add up in the state of a loop"),
  [GRAFT_WIDE_QUANTIZED] = N_ ("runtimes compute it in integers"),
  [GRAFT_WIDE_OVERFLOW] = N_ ("its numbers come too close to the largest of the type"),
  [GRAFT_WIDE_UNDERFLOW] = N_ ("it divides by, or takes the root of, tiny numbers"),
  [GRAFT_WIDE_ERROR] = N_ ("its rounding would change the outputs too much"),
};

static GraftWideReason
get_reason (const GraftPrecisionPlan *plan, const GraftNode *node)
{
  const GraftSite *site = &plan->sites[node->id];

  return !site->has_floats ? GRAFT_NARROW : site->released != GRAFT_NARROW ? site->released : site->reason;
}

static void
add_neighbours (const GraftPrecisionPlan *plan, const GraftValue *value, GPtrArray *region, GHashTable *seen)
{
  if (!graft_precision_converts (plan, value) || graft_value_is_stored (value)
      || !g_hash_table_add (seen, (gpointer) value))
    return;
  for (guint i = 0; i <= value->n_uses; i++)
    {
      GraftNode *node = i < value->n_uses ? value->uses[i].node : value->producer;

      if (node != NULL && get_reason (plan, node) == get_reason (plan, region->pdata[0])
          && g_hash_table_add (seen, node))
        g_ptr_array_add (region, node);
    }
}

GPtrArray *
graft_precision_list_region (const GraftPrecisionPlan *plan, const GraftNode *node)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GraftWideReason reason = get_reason (plan, node);
  GPtrArray *region = g_ptr_array_new ();

  g_ptr_array_add (region, (gpointer) node);
  g_hash_table_add (seen, (gpointer) node);

  for (guint i = 0; i < region->len && reason != GRAFT_NARROW && reason != GRAFT_WIDE_FOR_CASTS; i++)
    {
      const GraftNode *member = region->pdata[i];

      for (guint k = 0; k < member->n_inputs; k++)
        add_neighbours (plan, member->inputs[k], region, seen);
      for (guint k = 0; k < member->n_outputs; k++)
        add_neighbours (plan, member->outputs[k], region, seen);
    }
  return region;
}

static float
find_peak (const GraftPrecisionPlan *plan, const GPtrArray *region)
{
  float peak = 0;

  for (guint i = 0; i < region->len; i++)
    {
      const GraftNode *node = region->pdata[i];

      for (guint k = 0; k < node->n_inputs + node->n_outputs; k++)
        {
          const GraftValue *value = k < node->n_inputs ? node->inputs[k] : node->outputs[k - node->n_inputs];

          peak = MAX (peak, value != NULL ? plan->ranges[value->id].peak : 0);
        }
    }
  return peak;
}

char *
graft_precision_dup_node_word (const GraftNode *node)
{
  const GraftValue *output = graft_node_get_output (node, 0);
  g_autofree char *word = graft_line_node_word (node);

  /* The line has no --in, so a position would count in the main graph. */
  return *word == '@' && node->graph->owner != NULL && output != NULL ? graft_word_escape (output->name)
                                                                      : g_steal_pointer (&word);
}

static void
explain_region (const GraftPrecisionPlan *plan, const GPtrArray *region, GraftReport *report)
{
  const GraftNode *node = region->pdata[0];
  GraftWideReason reason = get_reason (plan, node);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *word = graft_precision_dup_node_word (node);
  GraftNodeChange *change;

  if (reason == GRAFT_WIDE_FOR_CASTS)
    g_string_append (text, _ ("Stays wide if it needs to"));
  else if (region->len == 1)
    g_string_printf (text, _ ("Stays wide: %s"), _ (reasons[reason]));
  else
    g_string_printf (text,
                     g_dngettext (GETTEXT_PACKAGE, "Stays wide with %u more node: %s",
                                  "Stays wide with %u more nodes: %s", region->len - 1),
                     region->len - 1, _ (reasons[reason]));
  if (reason == GRAFT_WIDE_OVERFLOW)
    g_string_append_printf (text, _ (" (up to %.3g)"), find_peak (plan, region));

  change = graft_report_add_change (report, node, "%s", text->str);
  /* The search comes after the releases, which therefore cannot know its groups. */
  if (reason > GRAFT_WIDE_ASKED && (reason != GRAFT_WIDE_ERROR || region->len == 1))
    graft_node_change_set_skip (change, "--release", word, plan->sites[node->id].released != GRAFT_NARROW);
}

void
graft_precision_explain (const GraftPrecisionPlan *plan, GraftReport *report)
{
  g_autofree guint8 *is_told = g_new0 (guint8, graft_model_node_id_limit (plan->model));
  guint counts[GRAFT_N_WIDE_REASONS] = { 0 };

  for (guint i = 0; i < plan->nodes->len; i++)
    {
      const GraftNode *node = plan->nodes->pdata[i];
      const GraftSite *site = &plan->sites[node->id];
      g_autoptr (GPtrArray) region = NULL;

      if (graft_precision_is_float_cast (plan, node) && site->released == GRAFT_NARROW)
        continue;
      counts[site->reason]++;
      if (is_told[node->id]
          || (site->released == GRAFT_NARROW
              && (site->reason == GRAFT_NARROW || site->reason == GRAFT_WIDE_FOR_CASTS)))
        continue;
      region = graft_precision_list_region (plan, node);
      for (guint k = 0; k < region->len; k++)
        is_told[((GraftNode *) region->pdata[k])->id] = TRUE;
      explain_region (plan, region, report);
    }

  if (plan->narrow == GRAFT_DTYPE_FLOAT32)
    return;
  graft_report_add_note (report,
                         g_dngettext (GETTEXT_PACKAGE, "%u node computes in %s.", "%u nodes compute in %s.",
                                      counts[GRAFT_NARROW]),
                         counts[GRAFT_NARROW], graft_dtype_name (plan->narrow));
  if (counts[GRAFT_WIDE_FOR_CASTS] > 0)
    graft_report_add_note (report,
                           g_dngettext (GETTEXT_PACKAGE, "%u more node stays wide, which saves casts.",
                                        "%u more nodes stay wide, which saves casts.",
                                        counts[GRAFT_WIDE_FOR_CASTS]),
                           counts[GRAFT_WIDE_FOR_CASTS]);
}

gboolean
graft_precision_refuse_idle (const GraftPrecisionPlan *plan, GraftRewrite *rewrite, GError **error)
{
  guint counts[GRAFT_N_WIDE_REASONS] = { 0 }, most = 0;
  const GraftNode *example = NULL;

  for (guint i = 0; i < plan->nodes->len; i++)
    {
      const GraftNode *node = plan->nodes->pdata[i];
      GraftWideReason reason = plan->sites[node->id].reason;

      if (reason == GRAFT_NARROW && !graft_node_is (node, "Cast"))
        return TRUE;
      if (reason != GRAFT_NARROW && reason != GRAFT_WIDE_FOR_CASTS && ++counts[reason] > most)
        {
          most = counts[reason];
          example = node;
        }
    }

  if (counts[GRAFT_WIDE_ERROR] > 0)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("No part of the model stays within %.2g%% in %s. Allow a larger error."),
                       100 * rewrite->claim.allowed_error, graft_dtype_name (plan->narrow));
  if (plan->changes_inputs || graft_model_get_precision (plan->model, plan->shapes) == plan->narrow)
    return TRUE;
  if (example != NULL)
    return graft_rewrite_refuse (
        rewrite, example, error, _ ("No node would compute in %s. This one stays wide, like most: %s."),
        graft_dtype_name (plan->narrow), _ (reasons[plan->sites[example->id].reason]));
  return graft_fail (error, GRAFT_ERROR_REFUSED,
                     plan->nodes->len == 0 ? _ ("The model has no floats to convert to %s.")
                                           : _ ("The casts to %s would cost more than this model saves. Let "
                                                "the inputs and outputs change too."),
                     graft_dtype_name (plan->narrow));
}
