/* Fixes of declared and frozen sizes. */
#include "batch/plan.h"
#include "check/declarations.h"
#include "transform/batch/dynamic-batch.h"
#include "transform/fix/remedy.h"

/* The names that an output's sizes have are kept, unless a number is what is wrong. */
static void
refresh_entry (GraftEntry *entry, const GraftShapes *shapes)
{
  const GraftInfo *inferred = graft_shapes_get (shapes, entry->value), *declared = entry->type;
  g_autoptr (GraftInfo) type =
      graft_info_new (inferred->dtype != GRAFT_DTYPE_UNKNOWN ? inferred->dtype : declared->dtype,
                      inferred->rank >= 0 ? inferred->rank : declared->rank, NULL);

  for (int i = 0; i < type->rank; i++)
    {
      GraftDim said = declared->rank == type->rank ? declared->dims[i] : graft_dim_unknown ();
      GraftDim real =
          inferred->rank >= 0 ? graft_build_declared_dim (inferred->dims[i]) : graft_dim_unknown ();
      gboolean keep = graft_dim_is_int (said) ? graft_dim_is_unknown (real) : TRUE;

      type->dims[i] = keep && !graft_dim_is_nameless (said) ? said : real;
    }
  graft_entry_set_type (entry, type);
}

static gboolean
refresh_stale (GraftFixSite *site, GError **error)
{
  g_autoptr (GArray) stale = graft_list_stale_entries (site->model, site->shapes);
  guint count = 0;

  for (guint i = 0; i < stale->len; i++)
    {
      const GraftStaleEntry *item = &g_array_index (stale, GraftStaleEntry, i);

      if (item->root == site->value || item->entry->value == site->value)
        {
          refresh_entry (item->entry, site->shapes);
          count++;
        }
    }
  return count == 0
         || graft_fix_note (site,
                            g_dngettext (GETTEXT_PACKAGE, "Refreshed %u declared shape, of “%s”.",
                                         "Refreshed %u declared shapes, from “%s” on.", count),
                            count, site->value->name);
}

/* Several inputs need not share one batch, so only a lone open first axis is called that. */
static gboolean
has_the_only_open_batch (const GraftFixSite *site)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (site->model);

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftInfo *type = graft_shapes_get (site->shapes, inputs->pdata[i]);

      if (inputs->pdata[i] != site->value && type->rank > 0 && !graft_dim_is_int (type->dims[0]))
        return FALSE;
    }
  return !graft_build_inputs_have_symbol (site->model, "batch");
}

static gboolean
has_negative_entry (const GraftGraph *graph, GraftRole role)
{
  for (guint i = 0; i < graft_graph_count (graph, role); i++)
    if (graft_info_find_negative_axis (graft_graph_get_entry (graph, role, i)->type) >= 0)
      return TRUE;
  return FALSE;
}

static void
refresh_negative_entries (GraftModel *model, const GraftShapes *shapes, GraftRole role)
{
  for (guint i = 0; i < graft_graph_count (model->graph, role); i++)
    if (graft_info_find_negative_axis (graft_graph_get_entry (model->graph, role, i)->type) >= 0)
      refresh_entry (graft_graph_get_entry (model->graph, role, i), shapes);
}

static void
name_input_sizes (GraftFixSite *site, GraftEntry *input)
{
  const GraftInfo *inferred = graft_shapes_get (site->shapes, site->value);
  g_autoptr (GraftInfo) type = graft_info_new (input->type->dtype, input->type->rank, input->type->dims);

  for (int i = 0; i < MIN (type->rank, inferred->rank); i++)
    if (type->dims[i].value < 0)
      type->dims[i] = i == 0 && !graft_dim_is_int (inferred->dims[0]) && has_the_only_open_batch (site)
                          ? graft_dim_symbol ("batch")
                          : inferred->dims[i];
  graft_entry_set_type (input, type);
}

static gboolean
name_negative_sizes (GraftFixSite *site, GError **error)
{
  GraftEntry *input = graft_value_find_entry (site->value, GRAFT_ROLE_INPUT);
  g_autoptr (GraftShapes) shapes = NULL;
  g_autofree char *shape = NULL;

  if (input != NULL)
    name_input_sizes (site, input);
  if ((shapes = graft_infer (site->model, NULL, site->job, error)) == NULL)
    return FALSE;
  /* Until every input has names, the rest would get names that no input has. */
  if (!has_negative_entry (site->model->graph, GRAFT_ROLE_INPUT))
    {
      refresh_negative_entries (site->model, shapes, GRAFT_ROLE_OUTPUT);
      refresh_negative_entries (site->model, shapes, GRAFT_ROLE_VALUE_INFO);
    }
  shape = graft_info_shape_to_string (graft_shapes_get (shapes, site->value));
  return graft_fix_note (site, _ ("“%s” now has the shape %s."), site->value->name, shape);
}

static gboolean
holds_batch (const GraftFixSite *site)
{
  return site->finding->holds_batch;
}

static gboolean
can_follow_batch (const GraftFixSite *site)
{
  g_autoptr (GraftBatchPlan) plan = graft_batch_plan_new (site->model, NULL, NULL, NULL, NULL);
  GraftId culprit;

  return plan != NULL && graft_batch_plan_track (plan, &culprit, NULL, NULL);
}

static gboolean
free_batch (GraftFixSite *site, GError **error)
{
  return graft_rewrite_run (site->rewrite, &graft_dynamic_batch, NULL, error);
}

const GraftRemedy graft_shape_remedies[] = {
  { GRAFT_FINDING_STALE_SHAPE, N_ ("Refresh Shape"), GRAFT_FIX_QUICK, NULL, refresh_stale },
  { GRAFT_FINDING_NEGATIVE_DIM, N_ ("Name the Size"), GRAFT_FIX_QUICK, NULL, name_negative_sizes },
  { GRAFT_FINDING_FROZEN_DIM, N_ ("Free the Batch"), GRAFT_FIX_SLOW, holds_batch, free_batch },
  { GRAFT_FINDING_PARTIAL_BATCH, N_ ("Free the Batch"), GRAFT_FIX_SLOW, can_follow_batch, free_batch },
  { 0 },
};
