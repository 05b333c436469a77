#include "transform/retarget/mends.h"

#include "transform/opset/formulas/formulas.h"
#include "transform/opset/older/older-forms.h"
#include "transform/opset/retype.h"

static void
write_out (GraftPatch *p)
{
  GraftValue *result = graft_write_out (p);

  if (result != NULL)
    graft_patch_finish (p, result);
}

static void
change_type (GraftPatch *p, const GraftObstacle *obstacle)
{
  GraftDType dtype = obstacle->input >= 0
                         ? graft_patch_pick_type (p, obstacle->input, (guint32) obstacle->types, TRUE)
                         : GRAFT_DTYPE_UNKNOWN;

  if (dtype != GRAFT_DTYPE_UNKNOWN)
    graft_patch_retype (p, obstacle->input, dtype);
  else
    write_out (p);
}

static void
state_list (GraftPatch *p, const char *name, int count, gint64 number)
{
  gint64 list[2 * GRAFT_MAX_RANK];

  for (int i = 0; i < count; i++)
    list[i] = number;
  graft_node_set_ints (p->node, name, MAX (count, 0), list);
}

static void
state_kernel_shape (GraftPatch *p)
{
  GraftValue *weights = p->in[graft_node_is (p->node, "QLinearConv") ? 3 : 1];
  int rank = weights != NULL ? graft_patch_rank (p, weights) : -1;
  gint64 sizes[GRAFT_MAX_RANK];

  for (int axis = 2; axis < rank; axis++)
    sizes[axis - 2] = graft_patch_size (p, weights, axis);
  graft_node_set_ints (p->node, "kernel_shape", MAX (rank - 2, 0), sizes);
}

static void
state_attribute (GraftPatch *p, const char *name)
{
  const GraftAttrSchema *known = graft_schema_find_attr (graft_schema_for_node (p->node), name);
  int rank = p->in[0] != NULL ? graft_patch_rank (p, p->in[0]) : 0;
  gint64 axes[GRAFT_MAX_RANK];

  for (int i = 0; i < rank; i++)
    axes[i] = g_str_equal (name, "perm") ? rank - 1 - i : i;
  if (known->default_text != NULL && known->type == GRAFT_ATTR_STRING)
    graft_node_set_string (p->node, name, known->default_text);
  else if (known->default_text != NULL && known->type == GRAFT_ATTR_INT)
    graft_node_set_int (p->node, name, g_ascii_strtoll (known->default_text, NULL, 10));
  else if (known->default_text != NULL && known->type == GRAFT_ATTR_FLOAT)
    graft_node_set_float (p->node, name, (float) g_ascii_strtod (known->default_text, NULL));
  else if (g_str_equal (name, "kernel_shape"))
    state_kernel_shape (p);
  else if (g_str_equal (name, "strides") || g_str_equal (name, "dilations"))
    state_list (p, name, rank - 2, 1);
  else if (g_str_equal (name, "pads") && g_str_equal (graft_patch_string (p, "auto_pad", "NOTSET"), "NOTSET"))
    state_list (p, name, 2 * (rank - 2), 0);
  else if (g_str_equal (name, "perm")
           || (g_str_equal (name, "axes") && g_str_has_prefix (p->node->op_type, "Reduce")))
    graft_node_set_ints (p->node, name, MAX (rank, 0), axes);
  else
    graft_patch_refuse (p, _ ("That attribute has no default to state."));
}

static void
state_padding (GraftPatch *p)
{
  const char *mode = graft_patch_string (p, "auto_pad", "NOTSET");
  int count = graft_patch_rank (p, p->in[0]) - 2;
  gint64 pads[2 * GRAFT_MAX_RANK] = { 0 };

  if (graft_node_find_attr (p->node, "kernel_shape") == NULL)
    state_kernel_shape (p);
  for (int i = 0; i < count && g_str_has_prefix (mode, "SAME"); i++)
    {
      gint64 stride = graft_patch_item (p, "strides", i, 1),
             reach =
                 (graft_patch_item (p, "kernel_shape", i, 1) - 1) * graft_patch_item (p, "dilations", i, 1)
                 + 1;
      gint64 size = stride > 1 ? graft_patch_size (p, p->in[0], 2 + i) : 1;
      gint64 total = MAX (reach - 1 - (size - 1) % MAX (stride, 1), 0);

      pads[i] = (total + g_str_equal (mode, "SAME_LOWER")) / 2;
      pads[count + i] = total - pads[i];
    }
  graft_node_remove_attr (p->node, "auto_pad");
  graft_node_set_ints (p->node, "pads", MAX (2 * count, 0), pads);
}

static void
avoid_value (GraftPatch *p, const char *name)
{
  const GraftAttr *attr = graft_patch_attr (p, name);
  GraftValue *result;

  if (g_str_equal (name, "auto_pad") && !graft_node_is (p->node, "ConvTranspose"))
    state_padding (p);
  else if (attr != NULL && attr->type == GRAFT_ATTR_INT && g_str_equal (name, "axis") && attr->ints[0] < 0)
    graft_node_set_int (p->node, name, graft_patch_axis (p, p->in[0], attr->ints[0]));
  else if ((result = graft_write_without_setting (p, name)) != NULL)
    graft_patch_finish (p, result);
}

static void
broadcast_input (GraftPatch *p, const GraftObstacle *obstacle)
{
  GraftBuilder *b = p->b;
  GraftValue *input = p->node->inputs[obstacle->input];
  const GraftInfo *result = graft_patch_info (p, p->node->outputs[0]);
  gint64 axes[GRAFT_MAX_RANK];
  int missing = result->rank - graft_patch_rank (p, input);

  for (int i = 0; i < missing; i++)
    axes[i] = i;
  if (missing > 0)
    input = GRAFT_OP (b, "Unsqueeze", input, graft_add_ints (b, missing, axes));
  else if (graft_info_get_fixed_shape (result, NULL))
    input = GRAFT_OP (b, "Expand", input, graft_add_sizes (b, result->rank, result->dims));
  else
    /* Measured, since an inferred size may not hold for empty tensors. */
    for (guint i = 0; i < p->node->n_inputs; i++)
      if (p->node->inputs[i] != NULL && p->node->inputs[i] != p->node->inputs[obstacle->input])
        input = GRAFT_OP (b, "Expand", input, graft_add_shape (b, p->node->inputs[i], 0, G_MAXINT));
  graft_builder_set_input (b, p->node, obstacle->input, input);
}

static void
drop_outputs (GraftPatch *p, guint kept)
{
  for (guint i = kept; i < p->node->n_outputs; i++)
    if (graft_patch_wants (p, i))
      {
        write_out (p);
        return;
      }
  for (guint i = kept; i < p->node->n_outputs; i++)
    if (p->node->outputs[i] != NULL)
      graft_build_remove_entries (p->node->outputs[i], GRAFT_ROLE_VALUE_INFO);
  graft_node_set_n_outputs (p->node, kept);
}

static void
pad_with_more_axes (GraftPatch *p, int missing)
{
  static const gint64 zeros[GRAFT_MAX_RANK] = { 0 };
  GraftBuilder *b = p->b;
  int rank = graft_patch_rank (p, p->in[0]);
  GraftValue *axes = graft_add_positions (b, graft_add_int (b, missing)),
             *none = graft_add_ints (b, missing, zeros);
  GraftValue *pads = GRAFT_CONCAT (b, 0, none, graft_add_slice (b, p->in[1], 0, 0, rank), none,
                                   graft_add_slice (b, p->in[1], 0, rank, 2 * rank));
  GraftValue *padded = GRAFT_OP (b, "Pad", GRAFT_OP (b, "Unsqueeze", p->in[0], axes), pads, p->in[2]);

  graft_patch_finish (
      p, GRAFT_OP (b, "Squeeze",
                   graft_with_string (padded, "mode", graft_patch_string (p, "mode", "constant")), axes));
}

static void
meet_limit (GraftPatch *p, const GraftObstacle *obstacle)
{
  const GraftLimit *limit = obstacle->limit;

  if (limit->kind == GRAFT_LIMIT_REQUIRED)
    state_attribute (p, limit->name);
  else if (limit->kind == GRAFT_LIMIT_ONE_OF || limit->kind == GRAFT_LIMIT_NONE_OF
           || limit->kind == GRAFT_LIMIT_POSITIVE)
    avoid_value (p, limit->name);
  else if (limit->kind == GRAFT_LIMIT_RANK && graft_node_is (p->node, "Pad") && p->in[1] != NULL
           && p->in[3] == NULL && graft_patch_rank (p, p->in[0]) < limit->least
           && limit->least <= GRAFT_MAX_RANK)
    pad_with_more_axes (p, limit->least - graft_patch_rank (p, p->in[0]));
  else if (limit->kind == GRAFT_LIMIT_OUTPUTS)
    drop_outputs (p, limit->number);
  else if (limit->kind == GRAFT_LIMIT_SAME_RANK || limit->kind == GRAFT_LIMIT_SAME_SHAPE)
    broadcast_input (p, obstacle);
  else if (limit->kind == GRAFT_LIMIT_CONSTANT && !graft_has_formula (p->node))
    graft_patch_refuse (p, _ ("It depends on the model’s inputs. If only on their sizes, fix those first."));
  else
    write_out (p);
}

void
graft_mend_obstacle (GraftPatch *p, const GraftObstacle *obstacle)
{
  if (obstacle->kind == GRAFT_OBSTACLE_TYPE)
    change_type (p, obstacle);
  else if (obstacle->kind == GRAFT_OBSTACLE_LIMIT)
    meet_limit (p, obstacle);
  else
    write_out (p);
}
