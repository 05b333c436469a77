/* Visits each node with handles for the sizes of its inputs. Most need only their own shape rule. */
#include "infer/probe.h"
#include "size/retracer.h"

typedef gboolean (*Visitor) (GraftRetracer *self, const GraftVisit *visit);

static const Visitor visitors[GRAFT_N_AXES_CLASSES] = {
  [GRAFT_AXES_RESHAPE] = graft_retrace_reshape,     [GRAFT_AXES_CONCAT] = graft_retrace_concat,
  [GRAFT_AXES_SPLIT] = graft_retrace_split,         [GRAFT_AXES_EXPAND] = graft_retrace_expand,
  [GRAFT_AXES_TILE] = graft_retrace_tile,           [GRAFT_AXES_SOURCE] = graft_retrace_range,
  [GRAFT_AXES_RESIZE] = graft_retrace_resize,       [GRAFT_AXES_AFFINE_GRID] = graft_retrace_resize,
  [GRAFT_AXES_SLICE] = graft_retrace_slice,         [GRAFT_AXES_GATHER] = graft_retrace_gather,
  [GRAFT_AXES_ALONG_AXIS] = graft_retrace_top_k,    [GRAFT_AXES_GATHER_ND] = graft_retrace_indexing,
  [GRAFT_AXES_SCATTER_ND] = graft_retrace_indexing, [GRAFT_AXES_INDEX_ELEMENTS] = graft_retrace_indexing,
  [GRAFT_AXES_LEADING] = graft_retrace_pool,
};

static gboolean
is_setting_input (const GraftOp *op, guint index)
{
  switch (graft_op_get_input_trait (op, index)->role)
    {
    case GRAFT_INPUT_SETTING:
    case GRAFT_INPUT_PICKS:
    case GRAFT_INPUT_COUNT:
    case GRAFT_INPUT_SIZES:
    case GRAFT_INPUT_TARGET_SHAPE:
    case GRAFT_INPUT_PARTS:
    case GRAFT_INPUT_AXES:
    case GRAFT_INPUT_OFFSETS:
      return TRUE;
    default:
      return op != NULL && op->axes == GRAFT_AXES_RESIZE && index > 0;
    }
}

static gboolean
computes_setting (const GraftRetracer *self, const GraftNode *node)
{
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && self->values[node->outputs[i]->id].is_setting)
      return TRUE;
  return FALSE;
}

/* Arithmetic on sizes keeps its numbers, and is followed as inference follows it. */
static void
mark_settings (GraftRetracer *self, const GraftGraph *graph)
{
  g_autoptr (GPtrArray) sorted = graft_graph_list_sorted (graph, NULL);

  for (guint n = sorted->len; n-- > 0;)
    {
      const GraftNode *node = sorted->pdata[n];
      const GraftOp *op = graft_op_for_node (node);
      gboolean passes_on = computes_setting (self, node) && op != NULL && op->axes != GRAFT_AXES_MEASURE;

      for (guint i = 0; i < node->n_attrs; i++)
        for (guint k = 0; graft_attr_has_graphs (&node->attrs[i]) && k < node->attrs[i].count; k++)
          mark_settings (self, node->attrs[i].graphs[k]);
      for (guint i = 0; i < node->n_inputs; i++)
        if ((passes_on || is_setting_input (op, i))
            && graft_retracer_get_frozen (self, node->inputs[i])->tensor != NULL)
          self->values[node->inputs[i]->id].is_setting = TRUE;
    }
}

static gboolean
is_rotary (const GraftVisit *visit)
{
  return g_str_equal (visit->op->name, "RotaryEmbedding");
}

/* Whether a constant there may have been made for the size of the data. A layer's weights were not. */
static gboolean
may_be_table (const GraftRetracer *self, const GraftVisit *visit, guint index)
{
  GraftInputRole role = graft_op_get_input_trait (visit->op, index)->role;

  if (visit->op == NULL || is_setting_input (visit->op, index) || computes_setting (self, visit->node))
    return FALSE;
  if (role == GRAFT_INPUT_WEIGHTS)
    return visit->op->axes == GRAFT_AXES_MATMUL
           && graft_retracer_get_frozen (self, visit->node->inputs[index])->rank > 2;
  return index == 0 || role == GRAFT_INPUT_MASK || role == GRAFT_INPUT_POSITIONS
         || visit->op->axes == GRAFT_AXES_BROADCAST || visit->op->axes == GRAFT_AXES_EINSUM
         || graft_op_moves_data (visit->op) || is_rotary (visit);
}

static GraftInfo *
describe_table (GraftRetracer *self, const GraftInfo *frozen)
{
  GraftInfo *info;

  if (graft_info_count (frozen).value < 2)
    return graft_info_ref (frozen);
  info = graft_info_new (frozen->dtype, frozen->rank, frozen->dims);
  for (int axis = 0; axis < info->rank; axis++)
    if (frozen->dims[axis].value > 1)
      info->dims[axis] = graft_extent_get_handle (
          graft_extents_add_open (self->extents, frozen->dims[axis].value, GRAFT_EXTENT_STORED));
  return info;
}

static GraftInfo *
describe_input (GraftRetracer *self, const GraftVisit *visit, guint index)
{
  GraftValue *value = visit->node->inputs[index];
  const GraftInfo *frozen = graft_retracer_get_frozen (self, value);

  if (value == NULL)
    return NULL;
  if (graft_retracer_find_stored (value) != NULL)
    return may_be_table (self, visit, index) ? describe_table (self, frozen) : graft_info_ref (frozen);
  return self->values[value->id].info != NULL
             ? graft_extents_refresh (self->extents, self->values[value->id].info)
             : graft_info_ref (graft_info_unknown ());
}

/* Whether @dim changes. What is open of it is fixed, since the node at hand cannot be followed. */
static gboolean
close_dim (GraftRetracer *self, GraftDim dim)
{
  GraftExtent *extent = graft_extents_look_up (self->extents, dim);

  if (graft_extent_is_open (extent))
    graft_extents_fix (self->extents, extent);
  return graft_extents_changes (self->extents, extent);
}

static gboolean
close_info (GraftRetracer *self, const GraftInfo *info)
{
  gboolean changes = FALSE;

  if (info == NULL)
    return FALSE;
  for (int axis = 0; axis < info->rank; axis++)
    changes |= close_dim (self, info->dims[axis]);
  for (gint64 i = 0; info->elements != NULL && i < graft_info_count (info).value; i++)
    changes |= graft_dim_is_unknown (info->elements[i]) || close_dim (self, info->elements[i]);
  for (guint i = 0; info->items != NULL && i < info->items->len; i++)
    changes |= close_info (self, info->items->pdata[i]);
  return close_info (self, info->item) || changes;
}

static gboolean
close_reads (GraftRetracer *self, const GraftNode *node)
{
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();
  gboolean changes = FALSE;

  graft_node_collect_reads (node, reads);
  for (guint i = 0; i < reads->len; i++)
    {
      const GraftValue *value = reads->pdata[i];
      const GraftTraced *traced = &self->values[value->id];

      changes |= close_info (self, traced->info);
      /* Arithmetic on sizes that could not be followed. */
      changes |= traced->is_setting && traced->info != NULL && traced->info->tensor == NULL
                 && traced->info->elements == NULL;
    }
  return changes;
}

/* Of two operands that are broadcast together, the rule may have kept the one that is 1. */
static GraftExtent *
find_broadcast_axis (GraftRetracer *self, const GraftVisit *visit, int from_end, gint64 frozen)
{
  for (guint i = 0; i < visit->inputs->len; i++)
    {
      const GraftInfo *info = visit->inputs->pdata[i];

      if (info != NULL && info->rank >= from_end
          && graft_dim_is (graft_extents_freeze (self->extents, info->dims[info->rank - from_end]), frozen))
        return graft_retracer_get_axis (self, visit, i, -from_end);
    }
  return NULL;
}

static GraftExtent *
take_axis (GraftRetracer *self, const GraftVisit *visit, const GraftInfo *frozen, const GraftInfo *ruled,
           int axis)
{
  GraftDim number = frozen->dims[axis];
  GraftExtent *extent;

  if (!graft_dim_is_int (number))
    return graft_extents_look_up (self->extents, graft_dim_unknown ());
  if (ruled->rank == frozen->rank && !graft_dim_is_unknown (ruled->dims[axis]))
    {
      extent = graft_extents_look_up (self->extents, ruled->dims[axis]);
      if (extent->frozen != number.value)
        extent = find_broadcast_axis (self, visit, frozen->rank - axis, number.value);
      if (extent != NULL)
        return extent;
    }
  return close_reads (self, visit->node) ? graft_extents_add_obscure (self->extents, number.value)
                                         : graft_extents_look_up (self->extents, number);
}

static void
take_output (GraftRetracer *self, const GraftVisit *visit, guint index, const GraftInfo *ruled)
{
  const GraftValue *value = visit->node->outputs[index];
  const GraftInfo *frozen = graft_retracer_get_frozen (self, value);
  GraftExtent *axes[GRAFT_MAX_RANK];

  if (value == NULL)
    return;
  if (frozen->kind != GRAFT_KIND_TENSOR || ruled->tensor != NULL || ruled->elements != NULL)
    {
      self->values[value->id].info = graft_info_ref (ruled);
      return;
    }
  for (int axis = 0; axis < frozen->rank; axis++)
    axes[axis] = take_axis (self, visit, frozen, ruled, axis);
  graft_retracer_set_axes (self, visit, index, axes);
}

static void
equate (GraftOpContext *ctx, GraftDim a, GraftDim b)
{
  GraftExtents *extents = ((GraftRetracer *) ctx->driver_data)->extents;

  graft_extents_merge (extents, graft_extents_look_up (extents, a), graft_extents_look_up (extents, b));
}

void
graft_retracer_apply_rule (GraftRetracer *self, const GraftVisit *visit)
{
  static const GraftOpDriver driver = { .equate = equate };
  g_autoptr (GPtrArray) outputs = visit->op != NULL && visit->op->axes != GRAFT_AXES_BODY
                                      ? graft_infer_apply (visit->node, visit->inputs, &driver, self, NULL)
                                      : NULL;

  for (guint i = 0; i < visit->node->n_outputs; i++)
    take_output (self, visit, i, outputs != NULL ? outputs->pdata[i] : graft_info_unknown ());
}

static int
get_rank (const GraftVisit *visit, int input)
{
  const GraftInfo *info =
      input >= 0 && (guint) input < visit->inputs->len ? visit->inputs->pdata[input] : NULL;

  return info != NULL ? info->rank : -1;
}

/* Axes count from the end. Nothing happens unless both are there, and were equal. */
static void
match_axes (GraftRetracer *self, const GraftVisit *visit, int input, int axis, int other, int other_axis)
{
  GraftExtent *a, *b;

  if (get_rank (visit, input) < -axis || get_rank (visit, other) < -other_axis)
    return;
  a = graft_retracer_get_axis (self, visit, (guint) input, axis);
  b = graft_retracer_get_axis (self, visit, (guint) other, other_axis);
  if (a->frozen == b->frozen)
    graft_extents_merge (self->extents, a, b);
}

/* Their rules let an operand be of any size that might fit. */
static void
match_operands (GraftRetracer *self, const GraftVisit *visit)
{
  const GraftNode *node = visit->node;
  int weights = graft_op_find_input (visit->op, GRAFT_INPUT_WEIGHTS);
  int mask = graft_op_find_input (visit->op, GRAFT_INPUT_MASK);

  switch (visit->op->axes)
    {
    case GRAFT_AXES_MATMUL:
      match_axes (self, visit, 0, -1, weights, get_rank (visit, weights) > 1 ? -2 : -1);
      break;
    case GRAFT_AXES_GEMM:
      match_axes (self, visit, 0, graft_node_get_int (node, "transA", 0) ? -2 : -1, weights,
                  graft_node_get_int (node, "transB", 0) ? -1 : -2);
      break;
    case GRAFT_AXES_LAYER_NORM:
      for (int axis = -get_rank (visit, 1); axis < 0; axis++)
        match_axes (self, visit, 0, axis, 1, axis);
      break;
    case GRAFT_AXES_ATTENTION:
      /* The rows of a mask are the queries, and its columns the keys. */
      if (weights < 0)
        match_axes (self, visit, 0, -2, mask, -2);
      match_axes (self, visit, weights < 0 && get_rank (visit, 1) > 2, -2, mask, -1);
      break;
    default:
      if (weights > 0 && get_rank (visit, weights) > 2 && visit->op->axes == GRAFT_AXES_LEADING)
        graft_extents_fix (self->extents, graft_retracer_get_axis (self, visit, 0, 1));
      for (int input = 1; is_rotary (visit) && input < 3 && get_rank (visit, input) == 3; input++)
        match_axes (self, visit, 0, -2, input, -2);
    }
  match_axes (self, visit, 0, get_rank (visit, 0) > 2 ? -2 : -1,
              graft_op_find_input (visit->op, GRAFT_INPUT_POSITIONS), -1);
}

/* Inner graphs */

static gboolean walk_graph (GraftRetracer *self, const GraftGraph *graph, const GraftJob *job,
                            GError **error);

static void
take_branch (GraftRetracer *self, const GraftVisit *visit, const GraftGraph *branch)
{
  for (guint i = 0; i < MIN (visit->node->n_outputs, graft_graph_count (branch, GRAFT_ROLE_OUTPUT)); i++)
    {
      const GraftValue *output = visit->node->outputs[i];
      const GraftValue *inner = graft_graph_get_entry (branch, GRAFT_ROLE_OUTPUT, i)->value;
      const GraftInfo *info = self->values[inner->id].info, *earlier;

      if (output == NULL || info == NULL)
        continue;
      if ((earlier = self->values[output->id].info) == NULL)
        take_output (self, visit, i, info);
      for (int axis = 0; earlier != NULL && earlier->rank == info->rank && axis < info->rank; axis++)
        graft_extents_merge (self->extents, graft_extents_look_up (self->extents, earlier->dims[axis]),
                             graft_extents_look_up (self->extents, info->dims[axis]));
    }
}

static gboolean
walk_branches (GraftRetracer *self, const GraftVisit *visit, const GraftJob *job, GError **error)
{
  GraftDim condition = graft_info_get_element (graft_retracer_get_frozen (self, visit->node->inputs[0]), 0);

  for (int taken = 1; taken >= 0; taken--)
    {
      const GraftAttr *attr = graft_node_find_attr (visit->node, taken ? "then_branch" : "else_branch");

      if (graft_dim_is (condition, !taken))
        continue;
      if (!walk_graph (self, attr->graphs[0], job, error))
        return FALSE;
      self->extents->node = visit->node;
      take_branch (self, visit, attr->graphs[0]);
    }
  for (guint i = 0; i < visit->node->n_outputs; i++)
    if (visit->node->outputs[i] != NULL && self->values[visit->node->outputs[i]->id].info == NULL)
      take_output (self, visit, i, graft_info_unknown ());
  return TRUE;
}

static gboolean
holds_changing_number (GraftRetracer *self, const GraftValue *value, const GPtrArray *reads)
{
  const GraftInfo *frozen = graft_retracer_get_frozen (self, value);
  const GraftInfo *traced = value != NULL ? self->values[value->id].info : NULL;

  if (frozen->tensor == NULL || !graft_dtype_is_integer (frozen->dtype) || frozen->rank > 1
      || (traced != NULL ? traced->tensor == NULL : !graft_value_is_stored (value)))
    return FALSE;
  for (guint r = 0; r < reads->len; r++)
    {
      const GraftInfo *info = self->values[((GraftValue *) reads->pdata[r])->id].info;

      for (int axis = 0; info != NULL && axis < info->rank; axis++)
        {
          GraftExtent *extent = graft_extents_look_up (self->extents, info->dims[axis]);

          for (gint64 i = 0; graft_extents_changes (self->extents, extent) && i < frozen->tensor->count; i++)
            if (extent->frozen > 1 && graft_dim_is (graft_info_get_element (frozen, i), extent->frozen))
              return TRUE;
        }
    }
  return FALSE;
}

static const GraftValue *
find_changing_number (GraftRetracer *self, const GraftNode *node, const GPtrArray *reads)
{
  const GraftValue *found = NULL;

  for (guint i = 0; i < node->n_inputs; i++)
    if (holds_changing_number (self, node->inputs[i], reads))
      return node->inputs[i];
  for (guint i = 0; i < node->n_attrs; i++)
    for (guint k = 0; graft_attr_has_graphs (&node->attrs[i]) && k < node->attrs[i].count; k++)
      GRAFT_FOR_EACH_NODE (inner, node->attrs[i].graphs[k])
        found = found != NULL ? found : find_changing_number (self, inner, reads);
  return found;
}

/* Loops and operators that Graft does not know. */
static void
visit_closed (GraftRetracer *self, const GraftVisit *visit)
{
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();
  const GraftValue *number;

  graft_node_collect_reads (visit->node, reads);
  if (close_reads (self, visit->node))
    {
      if (visit->op == NULL)
        graft_retracer_refuse (self, visit->node,
                               _ ("Graft does not know what this operator does with another size. Replace it "
                                  "with standard operators first."));
      else if ((number = find_changing_number (self, visit->node, reads)) != NULL)
        graft_retracer_refuse (
            self, visit->node,
            _ ("“%s” seems to hold the old size, and sizes are not followed through loops. "
               "Compute it from the input, or export the model again."),
            number->name);
    }
  graft_retracer_apply_rule (self, visit);
}

static void
mark_data (GraftRetracer *self, const GraftVisit *visit)
{
  const GraftNode *node = visit->node;
  gboolean from_data = graft_node_has_graphs (node) || graft_op_has_flag (visit->op, GRAFT_OP_RANDOM);
  gboolean is_measured = FALSE;

  for (guint i = 0; i < node->n_inputs; i++)
    if (graft_op_get_input_trait (visit->op, i)->role == GRAFT_INPUT_SHAPE_ONLY)
      is_measured = TRUE;
    else if (node->inputs[i] != NULL)
      {
        from_data |= self->values[node->inputs[i]->id].from_data;
        is_measured |= self->values[node->inputs[i]->id].is_measured;
      }
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      {
        self->values[node->outputs[i]->id].from_data = from_data;
        self->values[node->outputs[i]->id].is_measured = is_measured;
      }
}

static gboolean
has_known_ranks (const GraftRetracer *self, const GraftVisit *visit)
{
  for (guint i = 0; i < visit->inputs->len; i++)
    if (visit->inputs->pdata[i] != NULL && ((GraftInfo *) visit->inputs->pdata[i])->rank < 0)
      return FALSE;
  return graft_retracer_get_frozen (self, graft_node_get_output (visit->node, 0))->rank >= 0;
}

static gboolean
visit_node (GraftRetracer *self, const GraftNode *node, const GraftJob *job, GError **error)
{
  GraftVisit *visit = g_new (GraftVisit, 1);

  *visit = (GraftVisit){ node, graft_op_for_node (node), graft_info_array_new () };
  g_ptr_array_add (self->visits, visit);
  self->visit_of[node->id] = visit;
  self->extents->node = node;
  for (guint i = 0; i < node->n_inputs; i++)
    g_ptr_array_add (visit->inputs, describe_input (self, visit, i));
  mark_data (self, visit);
  if (graft_node_is (node, "If"))
    return walk_branches (self, visit, job, error);
  if (visit->op == NULL || visit->op->axes == GRAFT_AXES_BODY)
    visit_closed (self, visit);
  else if (computes_setting (self, node) || !has_known_ranks (self, visit))
    graft_retracer_apply_rule (self, visit);
  else if (!graft_retrace_same_padding (self, visit)
           && (visitors[visit->op->axes] == NULL || !visitors[visit->op->axes](self, visit)))
    {
      match_operands (self, visit);
      graft_retracer_apply_rule (self, visit);
    }
  return TRUE;
}

static gboolean
walk_graph (GraftRetracer *self, const GraftGraph *graph, const GraftJob *job, GError **error)
{
  g_autoptr (GPtrArray) sorted = graft_graph_list_sorted (graph, NULL);

  for (guint i = 0; i < sorted->len; i++)
    {
      const GraftNode *node = sorted->pdata[i];

      if (graft_retracer_find_stored (graft_node_get_output (node, 0)) == NULL
          && (!graft_job_check (job, error) || !visit_node (self, node, job, error)))
        return FALSE;
    }
  return TRUE;
}

gboolean
graft_retracer_walk (GraftRetracer *self, const GraftJob *job, GError **error)
{
  mark_settings (self, self->model->graph);
  graft_retracer_find_same_padding (self);
  return walk_graph (self, self->model->graph, job, error);
}
