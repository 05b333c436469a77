#include "transform/batch/mend.h"

#include "ops/schema/schema.h"
#include "transform/batch/loop.h"
#include "transform/batch/relocate.h"
#include "transform/batch/report.h"

static GraftValue *
get_target (const GraftMend *mend)
{
  return mend->node != NULL ? graft_node_get_input (mend->node, mend->input) : mend->output->value;
}

/* A graph's output keeps its name, so the value that had it gets another. */
static void
replace_output (GraftMender *mender, GraftEntry *output, GraftValue *value)
{
  GraftValue *old = output->value;
  const char *name = old->name;

  if (value->producer == NULL || value->graph != output->graph || graft_value_is_output (value))
    value = GRAFT_OP (mender->b, "Identity", value);
  graft_entry_set_value (output, value);
  if (old->graph == output->graph && old->producer != NULL && !graft_value_is_output (old))
    {
      g_autofree char *other = graft_model_dup_unique_value_name (mender->plan->model, name);

      graft_value_set_name (old, other);
      graft_value_set_name (value, name);
    }
}

static void
set_target (GraftMender *mender, const GraftMend *mend, GraftValue *value)
{
  GraftValue *old = get_target (mend);

  if (old == value)
    return;
  if (mend->node != NULL)
    graft_builder_set_input (mender->b, mend->node, mend->input, value);
  else
    replace_output (mender, mend->output, value);
}

static const GraftDim *
get_sizes (const GraftMend *mend)
{
  return (const GraftDim *) mend->sizes->data;
}

/* Scales give the same result as sizes only if a float holds each ratio exactly. */
static gboolean
turn_sizes_into_scales (GraftMender *mender, const GraftMend *mend)
{
  GraftNode *node = mend->node;
  GraftDims in = graft_dims_of (mender->plan->frozen, mender->b->sources->pdata[0], 0);
  GraftDims out = graft_dims_of (mender->plan->frozen, node->outputs[0], 0);
  gint64 count = mend->sizes->len;
  g_autoptr (GraftTensor) tensor = NULL;
  float scales[GRAFT_MAX_RANK];

  if (mender->size > 0 || count != in.rank || graft_node_find_attr (node, "axes") != NULL
      || !g_str_equal (graft_node_get_string (node, "keep_aspect_ratio_policy", "stretch"), "stretch")
      || g_str_equal (graft_node_get_string (node, "coordinate_transformation_mode", ""),
                      "tf_crop_and_resize"))
    return FALSE;
  for (int i = 0; i < in.rank; i++)
    {
      GraftDim sixteenths = graft_dim_floor_div (graft_dim_mul (out.dims[i], graft_dim_int (16)), in.dims[i]);

      if (!graft_dim_is_int (sixteenths)
          || !graft_dim_is_multiple (graft_dim_mul (out.dims[i], graft_dim_int (16)), in.dims[i]))
        return FALSE;
      scales[i] = (float) sixteenths.value / 16;
    }
  tensor = graft_tensor_new_from_data (GRAFT_DTYPE_FLOAT32, 1, &count, scales);
  graft_builder_set_input (mender->b, node, 2, graft_add_tensor (mender->b, tensor));
  graft_builder_set_input (mender->b, node, 3, NULL);
  return TRUE;
}

/* Old opsets take the list as an attribute, which can hold only numbers. */
static void
set_list_attr (GraftMender *mender, const GraftMend *mend, const char *name)
{
  g_autofree gint64 *values = g_new (gint64, mend->sizes->len + 1);
  gboolean fixed = TRUE, equal = TRUE;

  for (guint i = 0; i < mend->sizes->len; i++)
    {
      GraftDim size = graft_mender_bind (mender, get_sizes (mend)[i]);

      values[i] = size.value;
      fixed &= graft_dim_is_int (size);
      equal &= graft_dim_same (get_sizes (mend)[i], get_sizes (mend)[0]);
    }
  if (fixed)
    graft_node_set_ints (mend->node, name, mend->sizes->len, values);
  else if (equal && g_str_equal (name, "split"))
    graft_node_remove_attr (mend->node, name);
  else
    graft_mender_give_up (mender);
}

static void
mend_sizes (GraftMender *mender, const GraftMend *mend)
{
  GraftValue *old = get_target (mend), *list;
  GraftDType dtype;

  if (old == NULL)
    {
      set_list_attr (mender, mend,
                     graft_node_is (mend->node, "Split") ? "split"
                     : mend->input == 1                  ? "starts"
                                                         : "ends");
      return;
    }
  if (graft_node_is (mend->node, "Resize") && turn_sizes_into_scales (mender, mend))
    return;
  dtype = graft_shapes_get (mender->plan->frozen, mend->value)->dtype;
  if (dtype == GRAFT_DTYPE_INT32)
    for (guint i = 0; i < mend->sizes->len; i++)
      g_array_index (mend->sizes, GraftDim, i).value =
          CLAMP (get_sizes (mend)[i].value, G_MININT32, G_MAXINT32);
  list = graft_mender_sizes (mender, get_sizes (mend), (int) mend->sizes->len,
                             dtype == GRAFT_DTYPE_INT64 ? old : NULL);
  set_target (mender, mend, graft_add_cast (mender->b, list, dtype));
}

static void
mend_axes (GraftMender *mender, const GraftMend *mend)
{
  GraftNode *node = mend->node;
  const GraftSchema *schema = graft_schema_for_node (node);
  const char *name = mend->axes_rule == GRAFT_EXTRA_AXIS   ? "axis"
                     : mend->axes_rule == GRAFT_EXTRA_AXES ? "axes"
                                                           : "perm";
  GraftMend as_input = *mend;
  GraftValue *list;
  GraftDType dtype = GRAFT_DTYPE_INT64;

  if (graft_schema_find_attr (schema, name) != NULL)
    {
      if (mend->axes_rule == GRAFT_EXTRA_AXIS)
        graft_node_set_int (node, name, get_sizes (mend)[0].value);
      else
        set_list_attr (mender, mend, name);
      return;
    }
  as_input.input = graft_node_is (node, "Slice") ? 3 : 1;
  if (mend->axes_rule == GRAFT_EXTRA_AXIS)
    {
      g_autoptr (GraftTensor) axis = graft_tensor_new_from_data (dtype, 0, NULL, &get_sizes (mend)[0].value);

      set_target (mender, &as_input, graft_mender_change_constant (mender, get_target (&as_input), axis));
      return;
    }
  if (graft_node_is (node, "Slice")
      && graft_shapes_get (mender->plan->frozen, node->inputs[1])->dtype == GRAFT_DTYPE_INT32)
    dtype = GRAFT_DTYPE_INT32;
  list = graft_mender_sizes (mender, get_sizes (mend), (int) mend->sizes->len, get_target (&as_input));
  set_target (mender, &as_input, graft_add_cast (mender->b, list, dtype));
}

static guint
count_open (const GraftMender *mender, const GraftDims *dims)
{
  guint count = 0;

  for (int i = 0; i < dims->rank; i++)
    count += !graft_dim_is_int (graft_mender_bind (mender, dims->dims[i]));
  return count;
}

/* What the author wrote stays, where it still holds. */
static void
keep_spelling (const GraftMender *mender, const GraftMend *mend, GraftDims *target)
{
  const GraftInfo *old = graft_shapes_get (mender->plan->frozen, mend->value);

  for (int i = 0; i < target->rank; i++)
    if (graft_dim_is (target->dims[i], -1))
      return;
  for (int i = 0; old->tensor != NULL && old->tensor->count == target->rank && i < target->rank; i++)
    if (graft_dim_is (graft_info_get_element (old, i), -1))
      target->dims[i] = graft_dim_int (-1);
}

static void
mend_reshape (GraftMender *mender, const GraftMend *mend)
{
  GraftNode *node = mend->node;
  GraftDims in = graft_batch_plan_get_dims (mender->plan, mender->b->sources->pdata[0], mend->from);
  GraftDims target = { (int) mend->sizes->len };
  gboolean was_reshape = graft_node_is (node, "Reshape"), copies;

  for (int i = 0; i < target.rank; i++)
    target.dims[i] = get_sizes (mend)[i];
  copies = graft_node_get_int (node, "allowzero", 0) == 0 || count_open (mender, &target) > 1;
  graft_mender_spell_target (mender, &in, &target, copies);
  if (was_reshape)
    keep_spelling (mender, mend, &target);
  else
    graft_node_set_op (node, node->domain, "Reshape");
  while ((!was_reshape || (copies && graft_node_get_int (node, "allowzero", 0) != 0)) && node->n_attrs > 0)
    graft_node_remove_attr (node, node->attrs[0].name);
  set_target (mender, mend,
              graft_mender_sizes (mender, target.dims, target.rank, was_reshape ? get_target (mend) : NULL));
}

static void
apply_mend (GraftMender *mender, const GraftMend *mend)
{
  switch (mend->kind)
    {
    case GRAFT_MEND_SIZES:
      mend_sizes (mender, mend);
      break;
    case GRAFT_MEND_PIN:
      set_target (mender, mend, graft_mender_pin (mender, mend->value));
      break;
    case GRAFT_MEND_REPEAT:
      set_target (mender, mend, graft_relocate_repeat (mender, mend, get_target (mend)));
      break;
    case GRAFT_MEND_MOVE:
      set_target (mender, mend, graft_relocate_move (mender, mend, get_target (mend)));
      break;
    case GRAFT_MEND_OFFSET:
      set_target (mender, mend, graft_relocate_offset (mender, mend, get_target (mend)));
      break;
    case GRAFT_MEND_AXES:
      mend_axes (mender, mend);
      break;
    case GRAFT_MEND_RESHAPE:
      mend_reshape (mender, mend);
      break;
    case GRAFT_MEND_REBASE:
      graft_builder_replace (
          mender->b, mend->value,
          graft_relocate_offset (mender, mend, graft_builder_detach (mender->b, mend->value)));
      break;
    case GRAFT_MEND_LOOP:
      graft_mender_add_loop (mender, mend);
      break;
    }
}

/* Returns: (nullable): the node that a mend is listed under */
static GraftNode *
get_blamed_node (const GraftMend *mend)
{
  return mend->node != NULL              ? mend->node
         : mend->value->producer != NULL ? mend->value->producer
                                         : mend->output->graph->owner;
}

/* The sources stay a node's original inputs through all its mends. */
static void
go_to (GraftBuilder *b, const GraftMend *mend)
{
  if (mend->node == NULL)
    {
      graft_builder_in (b, mend->output->graph, NULL, mend->value->name);
      g_ptr_array_add (b->sources, mend->value);
    }
  else if (b->before != mend->node)
    graft_builder_at (b, mend->node);
  g_ptr_array_set_size (b->added, 0);
}

gboolean
graft_batch_apply_mends (GraftRewrite *rewrite, GraftBatchPlan *plan, gint64 size,
                         const GPtrArray *kept_nodes, GError **error)
{
  g_auto (GraftMender) mender = { NULL };
  g_autoptr (GError) cause = NULL;

  graft_mender_init (&mender, plan, size);
  for (guint i = 0; i < plan->mends->len; i++)
    {
      const GraftMend *mend = &g_array_index (plan->mends, GraftMend, i);
      GraftNode *blamed = get_blamed_node (mend);
      gboolean kept = g_ptr_array_find ((GPtrArray *) kept_nodes, blamed, NULL);
      GraftNodeChange *change = graft_batch_report_begin_mend (rewrite->report, plan, mend, blamed, kept);

      go_to (mender.b, mend);
      if (!kept)
        apply_mend (&mender, mend);
      graft_batch_report_end_mend (change, &mender, mend);
      if (graft_builder_has_failed (mender.b) && !graft_builder_done (mender.b, &cause))
        return graft_rewrite_refuse (
            rewrite, blamed, error,
            _ ("%s. Give the inputs' other dimensions fixed sizes, or raise the opset, and try again."),
            cause->message);
    }
  if (!graft_mender_finish (&mender, error))
    return FALSE;
  /* An output that was given another value may have been all that needed its first one. */
  for (guint i = 0; i < plan->mends->len; i++)
    if (g_array_index (plan->mends, GraftMend, i).node == NULL)
      graft_build_prune (g_array_index (plan->mends, GraftMend, i).value);
  return TRUE;
}
