/* The rules of operators that move, cut and index data. */
#include "batch/signature-rules.h"

#include <string.h>

/* Labels for the axes of indices, apart from those of the data. */
#define INDEX_LABEL(axis) ((gint8) (GRAFT_MAX_RANK + (axis)))

static int
label_data (GraftRuleContext *rule)
{
  graft_rule_label_outputs (rule);
  return graft_rule_label_input (rule, 0, GRAFT_OPERAND_DATA)->frozen.rank;
}

gboolean
graft_rule_transpose (GraftRuleContext *rule)
{
  GraftDim perm[2 * GRAFT_MAX_RANK];
  int rank = label_data (rule),
      count = graft_batch_read_list (rule->node, rule->shapes, "perm", G_MAXUINT, perm);

  if (count != 0 && count != rank)
    return FALSE;
  for (int i = 0; i < rank; i++)
    rule->signature->outputs->labels[i] =
        (gint8) graft_rule_add_axis (rule, count > 0 ? perm[i].value : rank - 1 - i, rank);
  rule->signature->extra = GRAFT_EXTRA_PERM;
  return TRUE;
}

static gboolean
cut_along_axis (GraftRuleContext *rule, int rank)
{
  rule->signature->blockwise = graft_rule_add_axis (rule, graft_node_get_int (rule->node, "axis", 0), rank);
  rule->signature->extra = GRAFT_EXTRA_AXIS;
  return rule->signature->blockwise >= 0;
}

gboolean
graft_rule_split (GraftRuleContext *rule)
{
  return cut_along_axis (rule, label_data (rule));
}

gboolean
graft_rule_concat (GraftRuleContext *rule)
{
  for (guint i = 0; i < rule->node->n_inputs; i++)
    if (!graft_batch_is_quantization_setting (rule->node, i))
      graft_rule_label_input (rule, i, GRAFT_OPERAND_DATA);
  return cut_along_axis (rule, graft_rule_label_outputs (rule)->frozen.rank);
}

static gboolean
keeps_size (const GraftRuleContext *rule, int axis)
{
  return graft_dim_matches (rule->signature->inputs->frozen.dims[axis],
                            rule->signature->outputs->frozen.dims[axis]);
}

/* Without a list, the first @count axes. Returns: %FALSE if one is not a known axis */
static gboolean
read_axes (GraftRuleContext *rule, guint index, int count, int rank)
{
  GraftDim axes[2 * GRAFT_MAX_RANK];
  int given = graft_batch_read_list (rule->node, rule->shapes, "axes", index, axes);

  if (count < 0 || (given != 0 && given != count) || rule->signature->outputs->frozen.rank != rank)
    return FALSE;
  for (int i = 0; i < count; i++)
    if ((given > 0 && !graft_dim_is_int (axes[i]))
        || graft_rule_add_axis (rule, given > 0 ? axes[i].value : i, rank) < 0)
      return FALSE;
  return TRUE;
}

gboolean
graft_rule_slice (GraftRuleContext *rule)
{
  GraftSignature *signature = rule->signature;
  GraftDim starts[2 * GRAFT_MAX_RANK], steps[2 * GRAFT_MAX_RANK];
  int rank = label_data (rule), count = graft_batch_read_list (rule->node, rule->shapes, "starts", 1, starts);
  int n_steps = graft_batch_read_list (rule->node, rule->shapes, NULL, 4, steps);

  if (!read_axes (rule, 3, count, rank) || (n_steps != 0 && n_steps != count))
    return FALSE;
  for (int i = 0; i < count; i++)
    {
      int axis = (int) signature->axes[i];
      GraftDim size = signature->inputs->frozen.dims[axis];
      gboolean in_order = n_steps == 0 || graft_dim_is (steps[i], 1);

      if (in_order && keeps_size (rule, axis))
        continue;
      if (in_order && signature->blockwise < 0 && graft_dim_is_int (starts[i]) && graft_dim_is_int (size))
        {
          signature->blockwise = axis;
          signature->block_offset = graft_dim_int (
              CLAMP (starts[i].value < 0 ? starts[i].value + size.value : starts[i].value, 0, size.value));
        }
      else
        graft_rule_work_along (rule, axis);
    }
  signature->extra = GRAFT_EXTRA_AXES;
  return TRUE;
}

gboolean
graft_rule_expand (GraftRuleContext *rule)
{
  int rank = graft_rule_label_outputs (rule)->frozen.rank;

  if (graft_op_moves_data (rule->op))
    graft_rule_broadcast_input (rule, 0, rank);
  rule->signature->extra = GRAFT_EXTRA_FREE;
  return TRUE;
}

gboolean
graft_rule_tile (GraftRuleContext *rule)
{
  int rank = label_data (rule);

  for (int axis = 0; axis < rank && rule->signature->outputs->frozen.rank == rank; axis++)
    if (!keeps_size (rule, axis) && rule->signature->blockwise < 0)
      rule->signature->blockwise = axis;
    else if (!keeps_size (rule, axis))
      graft_rule_work_along (rule, axis);
  return rule->signature->outputs->frozen.rank == rank;
}

gboolean
graft_rule_pad (GraftRuleContext *rule)
{
  GraftDim pads[2 * GRAFT_MAX_RANK];
  int rank = label_data (rule), count = graft_batch_read_list (rule->node, rule->shapes, "pads", 1, pads);

  if (count < 0 || !read_axes (rule, 3, count / 2, rank))
    return FALSE;
  for (int i = 0; i < count / 2; i++)
    if (!graft_dim_is (pads[i], 0) || !graft_dim_is (pads[i + count / 2], 0))
      graft_rule_work_along (rule, (int) rule->signature->axes[i]);
  return TRUE;
}

gboolean
graft_rule_resize (GraftRuleContext *rule)
{
  const GraftAttr *axes = graft_node_find_attr (rule->node, "axes");
  int rank = label_data (rule);

  if (!read_axes (rule, G_MAXUINT, axes != NULL ? (int) axes->count : rank, rank))
    return FALSE;
  for (int axis = 0; axis < rank; axis++)
    if (!keeps_size (rule, axis))
      graft_rule_work_along (rule, axis);
  return TRUE;
}

/* The output has one more axis than the input, at @axis. */
static gboolean
label_with_new_axis (GraftRuleContext *rule, gint64 given)
{
  int rank = label_data (rule), axis = graft_rule_add_axis (rule, given, rank + 1);

  for (int i = axis; axis >= 0 && i <= rank && i < GRAFT_MAX_RANK; i++)
    rule->signature->outputs->labels[i] = (gint8) (i == axis ? GRAFT_AXIS_WORKED : i - 1);
  rule->signature->extra = GRAFT_EXTRA_AXIS;
  return axis >= 0;
}

gboolean
graft_rule_one_hot (GraftRuleContext *rule)
{
  return label_with_new_axis (rule, graft_node_get_int (rule->node, "axis", -1));
}

gboolean
graft_rule_reverse_sequence (GraftRuleContext *rule)
{
  int rank = label_data (rule), axis = (int) graft_node_get_int (rule->node, "batch_axis", 1);
  GraftOperand *lengths = graft_rule_label_input (rule, 1, GRAFT_OPERAND_DATA);

  for (int i = 0; i < rank; i++)
    if (i != axis)
      graft_rule_work_along (rule, i);
  if (lengths != NULL)
    lengths->labels[0] = (gint8) axis;
  return lengths != NULL;
}

/* Labels data and indices for a node that indexes @count axes from @first on. Returns: (nullable): the
 * indices */
static GraftOperand *
label_indexed (GraftRuleContext *rule, int first, gint64 count)
{
  GraftOperand *data = rule->signature->inputs,
               *indices = graft_rule_label_input (rule, 1, GRAFT_OPERAND_INDICES);
  int rank = label_data (rule);

  if (indices == NULL || indices->frozen.rank < 0 || first < 0 || count < 1 || first + count > rank)
    return NULL;
  memset (data->labels + first, GRAFT_AXIS_INDEXED, (gsize) count);
  for (int i = 0; i < indices->frozen.rank; i++)
    indices->labels[i] = INDEX_LABEL (i);
  return indices;
}

static void
append_labels (GraftOperand *operand, int *length, const gint8 *labels, int count)
{
  for (int i = 0; i < count && *length < operand->frozen.rank; i++)
    operand->labels[(*length)++] = labels[i];
}

gboolean
graft_rule_gather (GraftRuleContext *rule)
{
  GraftOperand *data = rule->signature->inputs, *output = rule->signature->outputs;
  gboolean is_plain = rule->op->axes == GRAFT_AXES_GATHER;
  int axis = graft_rule_add_axis (rule, graft_node_get_int (rule->node, is_plain ? "axis" : "gather_axis", 0),
                                  data->frozen.rank),
      length = 0;
  const GraftOperand *indices = label_indexed (rule, axis, 1);

  if (indices == NULL)
    return FALSE;
  append_labels (output, &length, data->labels, axis);
  append_labels (output, &length, indices->labels, indices->frozen.rank);
  append_labels (output, &length, data->labels + axis + 1, data->frozen.rank - axis - 1);
  if (is_plain)
    rule->signature->extra = GRAFT_EXTRA_AXIS;
  else
    data->role = GRAFT_OPERAND_SETTING;
  return TRUE;
}

/* The indices are flattened, so the batch can come with them only if they are a list in all but shape. */
gboolean
graft_rule_features (GraftRuleContext *rule)
{
  GraftOperand *output = rule->signature->outputs;
  int rank = rule->signature->inputs->frozen.rank;
  GraftOperand *indices = label_indexed (rule, rank - 1, 1);

  if (indices == NULL || output->frozen.rank < 1)
    return FALSE;
  /* A list of features gives one row. */
  output->labels[0] = rank == 1 ? GRAFT_AXIS_WORKED : 0;
  output->labels[output->frozen.rank - 1] = GRAFT_AXIS_WORKED;
  for (int axis = 0; axis < indices->frozen.rank; axis++)
    if (output->labels[output->frozen.rank - 1] == GRAFT_AXIS_WORKED
        && graft_dim_matches (indices->frozen.dims[axis], graft_dims_product (&indices->frozen, 0)))
      output->labels[output->frozen.rank - 1] = indices->labels[axis];
    else
      indices->labels[axis] = GRAFT_AXIS_WORKED;
  return TRUE;
}

/* The last axis of the indices holds coordinates; @slices gets the labels of what they pick out. */
static gboolean
label_coordinates (GraftRuleContext *rule, int batch_dims, GraftOperand *slices)
{
  const GraftDims *sizes = &rule->signature->inputs[1].frozen;
  GraftOperand *data = rule->signature->inputs;
  gint64 depth = sizes->rank > 0 ? sizes->dims[sizes->rank - 1].value : 0;
  GraftOperand *indices = label_indexed (rule, batch_dims, depth);
  int length = 0;

  if (indices == NULL || batch_dims >= sizes->rank)
    return FALSE;
  memcpy (indices->labels, data->labels, (gsize) batch_dims);
  indices->labels[sizes->rank - 1] = GRAFT_AXIS_WORKED;
  slices->role = GRAFT_OPERAND_DATA;
  append_labels (slices, &length, indices->labels, sizes->rank - 1);
  append_labels (slices, &length, data->labels + batch_dims + depth,
                 data->frozen.rank - batch_dims - (int) depth);
  return TRUE;
}

gboolean
graft_rule_gather_nd (GraftRuleContext *rule)
{
  gint64 batch_dims = graft_node_get_int (rule->node, "batch_dims", 0);

  return rule->node->n_inputs == 2 && batch_dims < GRAFT_MAX_RANK
         && label_coordinates (rule, (int) batch_dims, rule->signature->outputs);
}

gboolean
graft_rule_scatter_nd (GraftRuleContext *rule)
{
  GraftSignature *signature = rule->signature;

  if (rule->node->n_inputs != 3 || !label_coordinates (rule, 0, &signature->inputs[2]))
    return FALSE;
  memcpy (signature->outputs->labels, signature->inputs->labels, GRAFT_MAX_RANK);
  return TRUE;
}

gboolean
graft_rule_index_elements (GraftRuleContext *rule)
{
  GraftSignature *signature = rule->signature;
  GraftOperand *data = signature->inputs;
  int axis = graft_rule_add_axis (rule, graft_node_get_int (rule->node, "axis", 0), data->frozen.rank);
  GraftOperand *indices = label_indexed (rule, axis, 1);
  GraftOperand *updates = graft_rule_label_input (rule, 2, GRAFT_OPERAND_DATA);

  if (indices == NULL)
    return FALSE;
  memcpy (indices->labels, data->labels, GRAFT_MAX_RANK);
  indices->labels[axis] = INDEX_LABEL (axis);
  if (updates != NULL)
    memcpy (updates->labels, indices->labels, GRAFT_MAX_RANK);
  memcpy (signature->outputs->labels, updates != NULL ? data->labels : indices->labels, GRAFT_MAX_RANK);
  return TRUE;
}

gboolean
graft_rule_items (GraftRuleContext *rule)
{
  graft_rule_label_outputs (rule);
  for (guint i = 0;
       i < rule->node->n_inputs && graft_op_get_input_trait (rule->op, i)->role == GRAFT_INPUT_KEPT; i++)
    {
      const GraftInfo *info =
          rule->node->inputs[i] != NULL ? graft_shapes_get (rule->shapes, rule->node->inputs[i]) : NULL;
      gboolean is_empty = info != NULL && info->items != NULL && info->items->len == 0;

      graft_rule_label_input (rule, i, is_empty ? GRAFT_OPERAND_IGNORED : GRAFT_OPERAND_DATA);
    }
  /* Items may differ in size, so their shapes are compared only by running the model. */
  for (guint i = 0; i < rule->node->n_inputs; i++)
    if (rule->signature->inputs[i].frozen.rank == rule->signature->outputs->frozen.rank)
      rule->signature->inputs[i].frozen = rule->signature->outputs->frozen;
  rule->signature->extra = GRAFT_EXTRA_FREE;
  return TRUE;
}

gboolean
graft_rule_split_to_sequence (GraftRuleContext *rule)
{
  GraftOperand *output = rule->signature->outputs;
  int rank = label_data (rule),
      axis = graft_rule_add_axis (rule, graft_node_get_int (rule->node, "axis", 0), rank);

  if (axis < 0)
    return FALSE;
  graft_rule_work_along (rule, axis);
  for (int i = axis; output->frozen.rank < rank && i < output->frozen.rank; i++)
    output->labels[i] = (gint8) (i + 1);
  rule->signature->extra = GRAFT_EXTRA_AXIS;
  return TRUE;
}

gboolean
graft_rule_concat_from_sequence (GraftRuleContext *rule)
{
  if (graft_node_get_int (rule->node, "new_axis", 0) != 0)
    return label_with_new_axis (rule, graft_node_get_int (rule->node, "axis", 0));
  return graft_rule_split_to_sequence (rule);
}
