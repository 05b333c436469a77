/* Fixes of layers that were exported in training mode. */
#include "edit/builder.h"
#include "model/stored.h"
#include "tensor/convert.h"
#include "transform/fix/remedy.h"

static gboolean
gives_only_its_result (const GraftNode *node)
{
  for (guint i = 1; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && graft_value_is_used (node->outputs[i]))
      return FALSE;
  return graft_node_get_output (node, 0) != NULL;
}

static void
drop_later_outputs (GraftNode *node)
{
  for (guint i = 1; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      graft_build_remove_entries (node->outputs[i], GRAFT_ROLE_VALUE_INFO);
  graft_node_set_n_outputs (node, 1);
}

static gboolean
is_plain_norm (const GraftFixSite *site)
{
  return graft_node_is (site->node, "BatchNormalization") && site->node->n_inputs == 5
         && gives_only_its_result (site->node) && graft_node_get_int (site->node, "spatial", 1) == 1;
}

/* The statistics of a batch of one are those of its sample. */
static gboolean
normalises_one_sample (const GraftFixSite *site)
{
  const GraftInfo *data = graft_shapes_get (site->shapes, graft_node_get_input (site->node, 0));

  return is_plain_norm (site) && data->rank > 2 && graft_dim_is (data->dims[0], 1)
         && graft_shapes_get (site->shapes, site->node->inputs[1])->dtype == data->dtype;
}

static gboolean
normalise_each_sample (GraftFixSite *site, GError **error)
{
  GraftNode *node = site->node;
  g_autoptr (GraftBuilder) b = graft_builder_new (site->model, site->shapes);
  const char *label = graft_node_get_label (node);

  drop_later_outputs (node);
  graft_builder_at (b, node);
  graft_builder_replace (b, node->outputs[0],
                         graft_with_float (graft_add_op (b, "InstanceNormalization", 3, node->inputs),
                                           "epsilon", graft_node_get_float (node, "epsilon", 1e-5F)));
  return graft_builder_done (b, error)
         && graft_fix_note (
             site, _ ("Replaced “%s” with InstanceNormalization, which gives the same numbers."), label);
}

static gboolean
is_all (const GraftFixSite *site, guint index, double number)
{
  g_autoptr (GraftTensor) data = graft_value_load_stored (site->node->inputs[index]);

  for (gint64 i = 0; data != NULL && i < data->count; i++)
    if (graft_tensor_get_double (data, i) != number)
      return FALSE;
  return TRUE;
}

/* A layer that keeps no statistics is exported with a mean of 0 and a variance of 1. */
static gboolean
has_stored_statistics (const GraftFixSite *site)
{
  return is_plain_norm (site) && !(is_all (site, 3, 0) && is_all (site, 4, 1));
}

static gboolean
use_stored_statistics (GraftFixSite *site, GError **error)
{
  drop_later_outputs (site->node);
  graft_node_remove_attr (site->node, "training_mode");
  return graft_fix_note (site, _ ("“%s” now uses its stored statistics, which changes its results."),
                         graft_node_get_label (site->node));
}

static gboolean
is_dropout (const GraftFixSite *site)
{
  return graft_node_is (site->node, "Dropout");
}

static gboolean
stop_dropping (GraftFixSite *site, GError **error)
{
  g_autoptr (GraftBuilder) b = graft_builder_new (site->model, site->shapes);

  graft_builder_set_input (b, site->node, 2, NULL);
  return graft_builder_done (b, error)
         && graft_fix_note (site, _ ("“%s” now keeps every element, which changes its results."),
                            graft_node_get_label (site->node));
}

const GraftRemedy graft_training_remedies[] = {
  { GRAFT_FINDING_TRAINING_MODE, N_ ("Normalise Each Sample"), GRAFT_FIX_QUICK, normalises_one_sample,
    normalise_each_sample },
  { GRAFT_FINDING_TRAINING_MODE, N_ ("Use Stored Statistics"), GRAFT_FIX_QUICK, has_stored_statistics,
    use_stored_statistics, .changes_results = TRUE },
  { GRAFT_FINDING_TRAINING_MODE, N_ ("Turn Off Dropout"), GRAFT_FIX_QUICK, is_dropout, stop_dropping,
    .changes_results = TRUE },
  { 0 },
};
