/* Fixes of declared, frozen and ill-fitting sizes. */
#include "check/declarations.h"
#include "infer/probe.h"
#include "ops/op.h"
#include "transform/batch/dynamic-batch.h"
#include "transform/fix/remedy.h"
#include "transform/size/change-size.h"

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

static void
add_stale_entry (GHashTable *by_value, const GraftValue *value, GraftEntry *entry)
{
  if (!g_hash_table_contains (by_value, value))
    g_hash_table_insert (by_value, (gpointer) value, g_ptr_array_new ());
  g_ptr_array_add (g_hash_table_lookup (by_value, value), entry);
}

/* Returns: (transfer full): values to their stale entries, and to those that follow from them */
static GHashTable *
group_stale_entries (const GraftFixSite *site)
{
  g_autoptr (GArray) stale = graft_list_stale_entries (site->model, site->shapes);
  GHashTable *by_value = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < stale->len; i++)
    {
      const GraftStaleEntry *item = &g_array_index (stale, GraftStaleEntry, i);

      add_stale_entry (by_value, item->root, item->entry);
      if (item->entry->value != item->root)
        add_stale_entry (by_value, item->entry->value, item->entry);
    }
  return by_value;
}

static gboolean
refresh_stale (GraftFixSite *site, GError **error)
{
  const GPtrArray *entries;
  guint count = 0;

  if (*site->stale_entries == NULL)
    *site->stale_entries = group_stale_entries (site);
  entries = g_hash_table_lookup (*site->stale_entries, site->value);
  for (guint i = 0; entries != NULL && i < entries->len; i++)
    {
      GraftEntry *entry = entries->pdata[i];
      const GraftInfo *former = entry->type;

      refresh_entry (entry, site->shapes);
      count += entry->type != former;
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
  for (guint i = 0; i < graft_graph_count (site->model->graph, GRAFT_ROLE_INPUT); i++)
    {
      const GraftValue *input = graft_graph_get_entry (site->model->graph, GRAFT_ROLE_INPUT, i)->value;
      const GraftInfo *type = graft_shapes_get (site->shapes, input);

      if (input != site->value && type->rank > 0 && !graft_dim_is_int (type->dims[0]))
        return FALSE;
    }
  return !graft_build_inputs_have_symbol (site->model, "batch");
}

/* From the end, since they are named from the start. */
static gboolean
has_negative_input (const GraftGraph *graph)
{
  for (guint i = graft_graph_count (graph, GRAFT_ROLE_INPUT); i-- > 0;)
    if (graft_info_find_negative_axis (graft_graph_get_entry (graph, GRAFT_ROLE_INPUT, i)->type) >= 0)
      return TRUE;
  return FALSE;
}

static gboolean
has_negative_entry (const GraftValue *value)
{
  for (const GraftEntry *entry = value->entries; entry != NULL; entry = entry->next_of_value)
    if (graft_info_find_negative_axis (entry->type) >= 0)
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
  gboolean is_negative = has_negative_entry (site->value);
  g_autoptr (GraftShapes) shapes = NULL;
  g_autofree char *shape = NULL;

  if (input != NULL)
    name_input_sizes (site, input);

  /* Until every input has names, the rest would get names that no input has. */
  if (is_negative && !has_negative_input (site->model->graph))
    {
      if ((shapes = graft_infer (site->model, NULL, site->job, error)) == NULL)
        return FALSE;
      refresh_negative_entries (site->model, shapes, GRAFT_ROLE_OUTPUT);
      refresh_negative_entries (site->model, shapes, GRAFT_ROLE_VALUE_INFO);
    }
  shape =
      graft_info_shape_to_string (input != NULL ? input->type : graft_shapes_get (site->shapes, site->value));

  return graft_fix_note (site, _ ("“%s” now has the shape %s."), site->value->name, shape);
}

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
  { GRAFT_FINDING_STALE_SHAPE, N_ ("Refresh Shape"), GRAFT_FIX_QUICK, NULL, refresh_stale },
  { GRAFT_FINDING_NEGATIVE_DIM, N_ ("Name the Size"), GRAFT_FIX_QUICK, NULL, name_negative_sizes },
  { GRAFT_FINDING_FROZEN_DIM, N_ ("Free the Size"), GRAFT_FIX_SLOW, can_retrace, free_size },
  { GRAFT_FINDING_FROZEN_DIM, N_ ("Free the Batch"), GRAFT_FIX_SLOW, holds_batch, free_batch },
  { GRAFT_FINDING_PARTIAL_BATCH, N_ ("Free the Batch"), GRAFT_FIX_SLOW, can_free_batch, free_batch },
  { 0 },
};
