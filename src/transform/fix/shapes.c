/* Fixes of frozen and ill-fitting sizes. */
#include "infer/probe.h"
#include "ops/op.h"
#include "transform/batch/dynamic-batch.h"
#include "transform/fix/remedy.h"
#include "transform/size/change-size.h"

static gboolean
can_retrace (const GraftFixSite *site)
{
  return site->finding->can_retrace;
}

static gboolean
free_size (GraftFixSite *site, GError **error)
{
  return graft_rewrite_run (site->rewrite, &graft_change_size, NULL, error);
}

static gboolean
holds_batch (const GraftFixSite *site)
{
  return site->finding->holds_batch;
}

static gboolean
can_free_batch (const GraftFixSite *site)
{
  g_autoptr (GraftModel) model = graft_model_copy (site->model);
  g_autoptr (GraftModel) freed = NULL;
  g_autoptr (GraftReport) report = NULL;

  graft_model_freeze (model);
  report = graft_transform_run (&graft_dynamic_batch, (const char *[]){ "--unverified", NULL }, model,
                                &(GraftTransformOptions){ site->shapes }, &freed, NULL);
  return report->refusal == NULL;
}

static gboolean
free_batch (GraftFixSite *site, GError **error)
{
  return graft_rewrite_run (site->rewrite, &graft_dynamic_batch, NULL, error);
}

/* Returns: the input that is a constant with a spare axis, such as a bias of [1, 8, 1, 1]; or -1 */
static int
find_padded_list (const GraftFixSite *site)
{
  const GraftOp *op = graft_op_for_node (site->node);
  const GraftInfo *info = graft_shapes_get (site->shapes, site->value);
  GraftDim count = graft_info_count (info);
  gboolean is_list = FALSE;

  for (int axis = 0; axis < info->rank; axis++)
    is_list |= graft_dim_same (info->dims[axis], count);
  if (!is_list || info->rank == 1 || !graft_value_is_stored (site->value) || graft_op_is_elementwise (op))
    return -1;
  for (guint i = 1; i < site->node->n_inputs; i++)
    if (site->node->inputs[i] == site->value && graft_op_get_input_trait (op, i)->role != GRAFT_INPUT_WEIGHTS
        && graft_op_get_input_trait (op, i)->role != GRAFT_INPUT_MOVED)
      {
        g_autoptr (GPtrArray) inputs = graft_infer_list_inputs (site->shapes, site->node);
        g_autoptr (GPtrArray) outputs = NULL;

        graft_info_unref (inputs->pdata[i]);
        inputs->pdata[i] = graft_info_new (info->dtype, 1, &count);
        outputs = graft_infer_probe (site->shapes, site->node, inputs, NULL);
        return outputs != NULL ? (int) i : -1;
      }
  return -1;
}

static gboolean
has_padded_list (const GraftFixSite *site)
{
  return find_padded_list (site) >= 0;
}

static gboolean
flatten_list (GraftFixSite *site, GError **error)
{
  g_autoptr (GraftWeight) weight = graft_value_dup_constant (site->value);
  g_autoptr (GraftTensor) data = graft_weight_load (weight, error);
  g_autoptr (GraftTensor) list = data != NULL ? graft_tensor_new_view (data, 0, 1, &data->count) : NULL;

  if (list == NULL)
    return FALSE;
  graft_build_set_constant_input (site->node, (guint) find_padded_list (site), list);
  return graft_fix_note (site, _ ("Made “%s” a list for “%s”."), site->value->name,
                         graft_node_get_label (site->node));
}

/* PyTorch lets an empty list be joined to a tensor of any shape. */
static gboolean
is_empty_list (const GraftFixSite *site, const GraftValue *value)
{
  const GraftInfo *info = graft_shapes_get (site->shapes, value);

  return info->rank == 1 && graft_dim_is (info->dims[0], 0);
}

static gboolean
joins_empty_list (const GraftFixSite *site)
{
  guint count = 0;

  for (guint i = 0; graft_node_is (site->node, "Concat") && i < site->node->n_inputs; i++)
    count += is_empty_list (site, site->node->inputs[i]);
  return count > 0 && count < site->node->n_inputs;
}

static gboolean
leave_out_empty_lists (GraftFixSite *site, GError **error)
{
  GraftNode *node = site->node;
  g_autofree GraftValue **former = g_memdup2 (node->inputs, node->n_inputs * sizeof *former);
  guint count = node->n_inputs;

  graft_node_set_n_inputs (node, 0);
  for (guint i = 0; i < count; i++)
    if (!is_empty_list (site, former[i]))
      graft_node_set_input (node, node->n_inputs, former[i]);
  for (guint i = 0; i < count; i++)
    graft_build_prune (former[i]);
  return graft_fix_note (site, _ ("Left the empty inputs out of “%s”."), graft_node_get_label (node));
}

const GraftRemedy graft_shape_remedies[] = {
  { GRAFT_FINDING_SHAPE_MISMATCH, N_ ("Reshape Input"), GRAFT_FIX_QUICK, has_padded_list, flatten_list },
  { GRAFT_FINDING_SHAPE_MISMATCH, N_ ("Remove Empty Ones"), GRAFT_FIX_QUICK, joins_empty_list,
    leave_out_empty_lists },
  { GRAFT_FINDING_FROZEN_DIM, N_ ("Free the Size"), GRAFT_FIX_SLOW, can_retrace, free_size },
  { GRAFT_FINDING_FROZEN_DIM, N_ ("Free the Batch"), GRAFT_FIX_SLOW, holds_batch, free_batch },
  { GRAFT_FINDING_PARTIAL_BATCH, N_ ("Free the Batch"), GRAFT_FIX_SLOW, can_free_batch, free_batch },
  { 0 },
};
