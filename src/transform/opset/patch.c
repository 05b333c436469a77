#include "transform/opset/patch.h"

#include "run/session.h"

void
graft_patch_init (GraftPatch *p, GraftBuilder *b, GraftNode *node, int form, GraftReport *report)
{
  *p = (GraftPatch){ b, node, form, report };
  for (guint i = 0; i < GRAFT_PATCH_MAX_INPUTS; i++)
    p->in[i] = graft_node_get_input (node, i);
  graft_builder_at (b, node);
}

gboolean
graft_patch_check_sound (GraftPatch *p, const GraftShapes *shapes)
{
  const GArray *faults = graft_shapes_get_faults (shapes);

  for (guint i = 0; i < faults->len; i++)
    {
      const GraftFault *fault = &g_array_index (faults, GraftFault, i);

      if (fault->node == p->node->id && fault->error->code != GRAFT_ERROR_FROZEN_DIM
          && fault->error->code != GRAFT_ERROR_NOT_IN_OPSET && fault->error->code != GRAFT_ERROR_UNKNOWN_OP
          && fault->error->code != GRAFT_ERROR_UNSUPPORTED)
        graft_patch_refuse (p, _ ("It has a fault, to be mended first: %s."), fault->error->message);
    }
  return !graft_builder_has_failed (p->b);
}

static gboolean
reads_constants_only (const GraftNode *node)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && !graft_value_is_stored (node->inputs[i]))
      return FALSE;
  return node->n_outputs == 1;
}

/* So that a rule need not tell fixed sizes from open ones. */
static void
fold_added_nodes (GraftBuilder *b)
{
  for (guint i = 0; i < b->added->len; i++)
    {
      const GraftNode *node = b->added->pdata[i];
      const GraftTensor *known = graft_builder_info (b, node->outputs[0])->tensor;

      if (known != NULL && node->outputs[0]->n_uses > 0 && reads_constants_only (node))
        graft_value_replace_uses (node->outputs[0], graft_add_tensor (b, known));
    }
}

void
graft_patch_finish (GraftPatch *p, GraftValue *first)
{
  g_autofree GraftValue **results = g_new0 (GraftValue *, p->node->n_outputs + GRAFT_PATCH_MAX_OUTPUTS);

  p->out[0] = first;
  memcpy (results, p->out, sizeof p->out);
  for (guint i = 0; i < p->node->n_outputs; i++)
    if (results[i] == NULL && graft_patch_wants (p, i))
      graft_patch_refuse (p, _ ("Its output %u is read, and cannot be computed another way."), i);
  if (graft_builder_has_failed (p->b))
    return;
  fold_added_nodes (p->b);
  graft_builder_replace_node (p->b, p->node, results);
}

GraftValue *
graft_patch_refuse (GraftPatch *p, const char *reason, ...)
{
  g_autofree char *text = NULL;
  va_list args;

  va_start (args, reason);
  text = g_strdup_vprintf (reason, args);
  va_end (args);
  graft_builder_refuse (p->b, "%s", text);
  return NULL;
}

void
graft_patch_add_condition (GraftPatch *p, const char *condition)
{
  if (!g_ptr_array_find_with_equal_func (p->report->conditions, condition, g_str_equal, NULL))
    graft_report_add_condition (p->report, "%s", condition);
}

const GraftAttr *
graft_patch_attr (GraftPatch *p, const char *name)
{
  const GraftAttr *attr = graft_node_find_attr (p->node, name);

  if (attr != NULL)
    p->read_attrs |= 1ULL << MIN (attr - p->node->attrs, 63);
  if (attr != NULL && attr->reference != NULL)
    graft_patch_refuse (p, _ ("Its attribute “%s” comes from its function’s caller."), name);
  return attr;
}

gint64
graft_patch_int (GraftPatch *p, const char *name, gint64 fallback)
{
  graft_patch_attr (p, name);
  return graft_node_get_int (p->node, name, fallback);
}

gint64
graft_patch_item (GraftPatch *p, const char *name, int index, gint64 fallback)
{
  const GraftAttr *attr = graft_patch_attr (p, name);

  return attr != NULL && attr->type == GRAFT_ATTR_INTS && index < (int) attr->count ? attr->ints[index]
                                                                                    : fallback;
}

double
graft_patch_float (GraftPatch *p, const char *name, double fallback)
{
  return graft_patch_attr (p, name) != NULL ? graft_node_get_float (p->node, name, (float) fallback)
                                            : fallback;
}

const char *
graft_patch_string (GraftPatch *p, const char *name, const char *fallback)
{
  graft_patch_attr (p, name);
  return graft_node_get_string (p->node, name, fallback);
}

gboolean
graft_patch_has_string (GraftPatch *p, const char *name, const char *text)
{
  return g_str_equal (graft_patch_string (p, name, ""), text);
}

gint64
graft_patch_take_int (GraftPatch *p, const char *name, gint64 fallback)
{
  gint64 value = graft_patch_int (p, name, fallback);

  graft_node_remove_attr (p->node, name);
  p->read_attrs = 0;
  return value;
}

GraftValue *
graft_patch_set_input (GraftPatch *p, guint index, GraftValue *value)
{
  graft_builder_set_input (p->b, p->node, index, p->in[index] = value);
  return NULL;
}

GraftValue *
graft_patch_refuse_setting (GraftPatch *p, const char *name)
{
  return graft_patch_refuse (p, _ ("That opset lacks its setting of “%s”."), name);
}

gboolean
graft_patch_is_given (GraftPatch *p, guint input)
{
  return p->in[input] != NULL && !graft_dim_is (graft_info_count (graft_patch_info (p, p->in[input])), 0);
}

gboolean
graft_patch_is_default (const GraftPatch *p, const GraftAttr *attr)
{
  const GraftSchema *schema = graft_schema_find (graft_node_get_domain (p->node), p->node->op_type, p->form);
  const GraftAttrSchema *known = schema != NULL ? graft_schema_find_attr (schema, attr->name) : NULL;
  const char *text = known != NULL ? known->default_text : NULL;
  gboolean all_ones = attr->type == GRAFT_ATTR_INTS && g_str_equal (attr->name, "dilations");

  for (guint i = 0; all_ones && i < attr->count; i++)
    all_ones = attr->ints[i] == 1;
  if (text == NULL || attr->count != 1)
    return all_ones && attr->reference == NULL;
  if (attr->type == GRAFT_ATTR_STRING)
    return g_str_equal (attr->strings[0], text);
  if (attr->type == GRAFT_ATTR_FLOAT)
    return attr->floats[0] == (float) g_ascii_strtod (text, NULL);
  return attr->type == GRAFT_ATTR_INT && attr->ints[0] == g_ascii_strtoll (text, NULL, 10);
}

gboolean
graft_patch_wants (const GraftPatch *p, guint output)
{
  const GraftValue *value = graft_node_get_output (p->node, output);

  return value != NULL && graft_value_is_used (value);
}

const GraftInfo *
graft_patch_info (GraftPatch *p, const GraftValue *value)
{
  return graft_builder_info (p->b, value);
}

int
graft_patch_rank (GraftPatch *p, const GraftValue *value)
{
  int rank = graft_patch_info (p, value)->rank;

  if (rank < 0)
    graft_patch_refuse (p, _ ("The number of axes of “%s” is not known. Declare its shape."), value->name);
  return rank;
}

int
graft_patch_axis (GraftPatch *p, const GraftValue *value, gint64 axis)
{
  int rank = graft_patch_rank (p, value);

  if (axis >= -rank && axis < rank)
    return (int) (axis + rank) % rank;
  graft_patch_refuse (p, _ ("“%s” has no axis %lld."), value->name, (long long) axis);
  return -1;
}

gint64
graft_patch_size (GraftPatch *p, const GraftValue *value, int axis)
{
  if ((axis = graft_patch_axis (p, value, axis)) < 0)
    return -1;
  if (graft_dim_is_int (graft_patch_info (p, value)->dims[axis]))
    return graft_patch_info (p, value)->dims[axis].value;
  graft_patch_refuse (p, _ ("Axis %d of “%s” has no fixed size. Fix the sizes of the model’s inputs."), axis,
                      value->name);
  return -1;
}

const GraftTensor *
graft_patch_constant (GraftPatch *p, const GraftValue *value)
{
  const GraftTensor *tensor = graft_patch_info (p, value)->tensor;

  if (tensor == NULL)
    graft_patch_refuse (p, _ ("Its input “%s” is not a constant."), value != NULL ? value->name : "");
  return tensor;
}

GraftValue *
graft_patch_with (GraftPatch *p, const char *op_type, GraftValue *x, double number)
{
  return GRAFT_OP (p->b, op_type, x, graft_add_like (p->b, x, number));
}

GraftValue *
graft_patch_widen (GraftPatch *p, GraftValue *x)
{
  return graft_dtype_is_narrow_float (graft_patch_info (p, x)->dtype)
             ? graft_add_cast (p->b, x, GRAFT_DTYPE_FLOAT32)
             : x;
}

GraftValue *
graft_patch_merge_axes (GraftPatch *p, GraftValue *x, int start, int end)
{
  GraftBuilder *b = p->b;
  int rank = graft_patch_rank (p, x), count = 0;
  GraftValue *pieces[3], *merged;

  if (end - start < 2)
    return end == start ? graft_add_unsqueeze (b, x, start) : x;
  merged = graft_add_dim (b, x, start);
  for (int axis = start + 1; axis < end; axis++)
    merged = GRAFT_OP (b, "Mul", merged, graft_add_dim (b, x, axis));
  if (start > 0)
    pieces[count++] = graft_add_shape (b, x, 0, start);
  pieces[count++] = merged;
  if (end < rank)
    pieces[count++] = graft_add_shape (b, x, end, rank);
  return GRAFT_OP (b, "Reshape", x, graft_add_concat (b, 0, count, pieces));
}

GraftValue *
graft_patch_move_axis (GraftPatch *p, GraftValue *x, int from, int to)
{
  int rank = graft_patch_rank (p, x);
  gint64 order[GRAFT_MAX_RANK];

  for (int i = 0, next = 0; i < rank; i++)
    {
      next += next == from;
      order[i] = i == to ? from : next++;
    }
  return graft_add_transpose (p->b, x, MAX (rank, 0), order);
}

GraftValue *
graft_patch_as_column (GraftPatch *p, GraftValue *x, int count)
{
  gint64 axes[GRAFT_MAX_RANK];

  for (int i = 0; i < count; i++)
    axes[i] = i + 1;
  return count > 0 ? GRAFT_OP (p->b, "Unsqueeze", x, graft_add_ints (p->b, count, axes)) : x;
}

GraftTensor *
graft_evaluate_like (const GraftNode *like, int opset, guint count, GraftTensor *const *inputs,
                     GError **error)
{
  g_autoptr (GraftModel) model = graft_model_new ();
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_autoptr (GraftSession) session = NULL;
  g_autoptr (GraftRun) run = NULL;
  GraftNode *node =
      graft_build_node (model->graph, NULL, like->op_type, graft_node_get_label (like), 0, NULL);

  model->ir_version = GRAFT_IR_FREE_INITIALIZERS;
  graft_model_set_opset (model, "", opset);
  for (guint i = 0; i < like->n_attrs; i++)
    graft_node_set_attr (node, &like->attrs[i]);
  for (guint i = 0; i < count; i++)
    graft_node_set_input (node, i,
                          inputs[i] != NULL ? graft_build_constant (model->graph, "in", inputs[i]) : NULL);
  graft_graph_add_entry (model->graph, GRAFT_ROLE_OUTPUT, node->outputs[0], NULL);
  session = graft_session_new (model, 1);
  run = graft_session_run (session, &(GraftRunRequest){ feeds }, NULL, error);
  if (run == NULL || !graft_run_check (run, NULL, error))
    return NULL;
  return graft_tensor_ref (graft_run_get (run, node->outputs[0])->tensor);
}
