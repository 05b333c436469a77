/* Where nodes go, what is known of them, constants, and rewiring. */
#include "edit/builder/private.h"
#include "edit/builder/settings.h"
#include "model/stored.h"
#include "tensor/convert.h"
#include "tensor/literal.h"

#define MOST_SHARED_ELEMENTS 32

GraftBuilder *
graft_builder_new (GraftModel *model, GraftShapes *shapes)
{
  GraftBuilder *b = g_new0 (GraftBuilder, 1);

  b->model = model;
  b->shapes = shapes != NULL ? graft_shapes_ref (shapes) : NULL;
  b->sources = g_ptr_array_new ();
  b->added = g_ptr_array_new ();
  b->uninferred = g_ptr_array_new ();
  b->loose = g_ptr_array_new ();
  b->constants = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  b->input_sizes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  b->local_sizes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  graft_builder_in (b, model->graph, NULL, "added");
  return b;
}

void
graft_builder_free (GraftBuilder *b)
{
  g_clear_pointer (&b->shapes, graft_shapes_unref);
  g_ptr_array_unref (b->sources);
  g_ptr_array_unref (b->added);
  g_ptr_array_unref (b->uninferred);
  g_ptr_array_unref (b->loose);
  g_hash_table_unref (b->constants);
  g_hash_table_unref (b->input_sizes);
  g_hash_table_unref (b->local_sizes);
  g_clear_error (&b->error);
  g_free (b->wish);
  g_free (b);
}

void
graft_builder_in (GraftBuilder *b, GraftGraph *graph, GraftNode *before, const char *wish)
{
  char *copy = g_strdup (wish);

  g_free (b->wish);
  b->wish = copy;
  b->graph = graph;
  b->before = before;
  b->opset = graft_graph_get_opset (graph, "");
  g_ptr_array_set_size (b->sources, 0);
  g_ptr_array_set_size (b->added, 0);
  g_hash_table_remove_all (b->local_sizes);
}

void
graft_builder_at (GraftBuilder *b, GraftNode *node)
{
  graft_builder_in (b, node->graph, node, graft_node_get_label (node));
  graft_node_collect_reads (node, b->sources);
}

void
graft_builder_after (GraftBuilder *b, GraftNode *node)
{
  graft_builder_at (b, node);
  b->before = node->next;
}

void
graft_builder_refuse (GraftBuilder *b, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  if (b->error == NULL)
    b->error = g_error_new_valist (GRAFT_ERROR, GRAFT_ERROR_REFUSED, format, args);
  va_end (args);
}

gboolean
graft_builder_has_failed (const GraftBuilder *b)
{
  return b->error != NULL;
}

static void
infer_later (GraftBuilder *b, GraftNode *node)
{
  if (b->uninferred->len == 0 || b->uninferred->pdata[b->uninferred->len - 1] != node)
    g_ptr_array_add (b->uninferred, node);
}

/* Late, since attributes are set after a node is added. */
static void
infer_new_nodes (GraftBuilder *b)
{
  for (guint i = 0; b->shapes != NULL && i < b->uninferred->len; i++)
    if (((GraftNode *) b->uninferred->pdata[i])->graph != NULL)
      graft_shapes_update_node (b->shapes, b->uninferred->pdata[i], NULL);
  g_ptr_array_set_size (b->uninferred, 0);
}

const GraftInfo *
graft_builder_info (GraftBuilder *b, const GraftValue *value)
{
  infer_new_nodes (b);
  if (b->shapes == NULL)
    b->shapes = graft_infer (b->model, NULL, NULL, NULL);
  return graft_shapes_get (b->shapes, value);
}

gboolean
graft_builder_done (GraftBuilder *b, GError **error)
{
  infer_new_nodes (b);
  while (b->loose->len > 0)
    graft_build_prune (g_ptr_array_steal_index (b->loose, b->loose->len - 1));
  g_hash_table_remove_all (b->local_sizes);
  if (b->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&b->error));
  return FALSE;
}

GraftValue *
graft_add_verbatim (GraftBuilder *b, const char *op_type, guint n_inputs, GraftValue *const *inputs)
{
  g_autofree char *wish = g_strconcat (b->wish, "/", op_type, NULL);
  GraftNode *node;

  while (n_inputs > 0 && inputs[n_inputs - 1] == NULL)
    n_inputs--;
  node = graft_build_node (b->graph, b->before, op_type, wish, n_inputs, inputs);
  g_ptr_array_add (b->added, node);
  infer_later (b, node);
  g_ptr_array_add (b->loose, node->outputs[0]);
  return node->outputs[0];
}

GraftValue *
graft_add_output (GraftBuilder *b, GraftValue *value)
{
  GraftNode *node = value->producer;

  graft_node_set_output (node, node->n_outputs, graft_build_value (node->graph, node->name));
  infer_later (b, node);
  return node->outputs[node->n_outputs - 1];
}

/* Others may have removed or changed a constant since it was made. */
static gboolean
still_holds (const GraftValue *value, const GraftTensor *tensor)
{
  g_autoptr (GraftTensor) held = graft_value_load_stored (value);

  return held != NULL && graft_tensor_equal (held, tensor);
}

static GraftValue *
add_new_constant (GraftBuilder *b, const GraftTensor *tensor)
{
  g_autofree char *wish = g_strconcat (b->wish, "/constant", NULL);
  g_autoptr (GraftWeight) weight = graft_weight_new (tensor);
  g_autoptr (GraftInfo) info = tensor->count <= GRAFT_MAX_TRACKED_ELEMENTS
                                   ? graft_info_new_for_tensor (tensor)
                                   : graft_info_ref (graft_weight_get_info (weight));
  GraftValue *value;

  if (b->constant_nodes)
    {
      value = graft_build_node (b->graph, b->before, "Constant", wish, 0, NULL)->outputs[0];
      graft_node_set_weight (value->producer, "value", weight);
    }
  else
    {
      value = graft_build_value (graft_build_get_constant_home (b->graph), wish);
      graft_build_define_constant (value, weight);
    }
  if (b->shapes != NULL)
    graft_shapes_set (b->shapes, value, info);
  g_ptr_array_add (b->loose, value);
  return value;
}

GraftValue *
graft_add_tensor (GraftBuilder *b, const GraftTensor *tensor)
{
  g_autofree char *literal = NULL;
  g_autofree char *key = NULL;
  GraftValue *value;

  if (b->constant_nodes || tensor->count > MOST_SHARED_ELEMENTS)
    return add_new_constant (b, tensor);
  literal = graft_tensor_to_literal (tensor);
  key = g_strdup_printf ("%u %s", b->graph->id, literal);
  value = g_hash_table_lookup (b->constants, key);
  if (!still_holds (value, tensor))
    g_hash_table_insert (b->constants, g_steal_pointer (&key), value = add_new_constant (b, tensor));
  return value;
}

static GraftValue *
add_data (GraftBuilder *b, GraftDType dtype, int rank, gint64 count, gconstpointer data)
{
  g_autoptr (GraftTensor) tensor = graft_tensor_new_from_data (dtype, rank, &count, data);

  return graft_add_tensor (b, tensor);
}

GraftValue *
graft_add_ints (GraftBuilder *b, gint64 count, const gint64 *values)
{
  return add_data (b, GRAFT_DTYPE_INT64, 1, count, values);
}

GraftValue *
graft_add_floats (GraftBuilder *b, gint64 count, const float *values)
{
  return add_data (b, GRAFT_DTYPE_FLOAT32, 1, count, values);
}

GraftValue *
graft_add_int (GraftBuilder *b, gint64 number)
{
  return add_data (b, GRAFT_DTYPE_INT64, 0, 1, &number);
}

GraftValue *
graft_add_scalar (GraftBuilder *b, GraftDType dtype, double number)
{
  g_autoptr (GraftTensor) tensor = NULL;

  if (dtype == GRAFT_DTYPE_UNKNOWN || dtype == GRAFT_DTYPE_STRING)
    {
      graft_builder_refuse (b,
                            _ ("“%s” needs a number, and its type is not known. Declare the types of its "
                               "inputs."),
                            b->wish);
      dtype = GRAFT_DTYPE_FLOAT32;
    }
  tensor = graft_tensor_new_zeros (dtype, 0, NULL, NULL);
  graft_tensor_set_double (tensor, 0, number);
  return graft_add_tensor (b, tensor);
}

GraftValue *
graft_add_like (GraftBuilder *b, GraftValue *like, double number)
{
  GraftDType dtype = graft_builder_info (b, like)->dtype;

  if (dtype == GRAFT_DTYPE_UNKNOWN)
    return GRAFT_OP (b, "CastLike", graft_add_scalar (b, GRAFT_DTYPE_FLOAT64, number), like);
  return graft_add_scalar (b, dtype, number);
}

void
graft_builder_set_input (GraftBuilder *b, GraftNode *node, guint index, GraftValue *value)
{
  g_ptr_array_add (b->loose, graft_node_get_input (node, index));
  graft_node_set_input (node, index, value);
  while (node->n_inputs > 1 && node->inputs[node->n_inputs - 1] == NULL)
    graft_node_set_n_inputs (node, node->n_inputs - 1);
}

/* Whether @result was made here for its caller alone, so that its node can give another value instead. */
static gboolean
is_own (const GraftBuilder *b, const GraftValue *result, const GraftGraph *graph)
{
  return result->graph == graph && result->entries == NULL
         && g_ptr_array_find (b->added, result->producer, NULL);
}

static void
define (GraftBuilder *b, GraftValue *value, GraftValue *result)
{
  GraftNode *former = value->producer;
  guint index = value->producer_index;

  infer_new_nodes (b);
  graft_node_set_output (result->producer, result->producer_index, value);
  graft_value_replace_uses (result, value);
  if (former != NULL)
    graft_node_set_output (former, index, result);
}

static void
remove_if_unused (GraftBuilder *b, GraftNode *node, GraftNode *heir)
{
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && graft_value_is_used (node->outputs[i]))
      return;
  if (b->before == node)
    b->before = node->next;
  graft_node_collect_reads (node, b->loose);
  graft_build_remove_node (node);
  if (heir != NULL && *node->name != '\0')
    graft_node_set_name (heir, node->name);
}

void
graft_builder_replace (GraftBuilder *b, GraftValue *value, GraftValue *result)
{
  GraftNode *former = value->producer;

  define (b, value, is_own (b, result, value->graph) ? result : GRAFT_OP (b, "Identity", result));
  if (former != NULL)
    remove_if_unused (b, former, value->producer);
}

void
graft_builder_replace_node (GraftBuilder *b, GraftNode *node, GraftValue *const *results)
{
  g_autoptr (GPtrArray) own = g_ptr_array_new ();
  GraftNode *heir = NULL;

  for (guint i = 0; i < node->n_outputs; i++)
    {
      GraftValue *result = node->outputs[i] != NULL ? results[i] : NULL;

      if (result != NULL && (!is_own (b, result, node->graph) || g_ptr_array_find (own, result, NULL)))
        result = GRAFT_OP (b, "Identity", result);
      g_ptr_array_add (own, result);
    }
  for (guint i = node->n_outputs; i-- > 0;)
    if (own->pdata[i] != NULL)
      {
        heir = ((GraftValue *) own->pdata[i])->producer;
        define (b, node->outputs[i], own->pdata[i]);
      }
  remove_if_unused (b, node, heir);
}

GraftValue *
graft_builder_detach (GraftBuilder *b, GraftValue *value)
{
  GraftNode *node = value->producer;
  g_autofree char *wish = g_strconcat (value->name, "_inner", NULL);
  GraftValue *inner = graft_build_value (value->graph, wish);

  graft_node_set_output (node, value->producer_index, inner);
  infer_later (b, node);
  b->graph = node->graph;
  b->before = node->next;
  if (!g_str_equal (b->wish, graft_node_get_label (node)))
    graft_builder_after (b, node);
  return inner;
}

gint64
graft_builder_spell_axis (GraftBuilder *b, const GraftValue *x, gint64 axis, int new_axes)
{
  if (axis >= 0 || b->opset >= GRAFT_OPSET_NEGATIVE_AXES)
    return axis;
  if (graft_builder_info (b, x)->rank < 0)
    graft_builder_refuse (b, _ ("“%s” counts axes from the end, and its input’s number of axes is not known"),
                          b->wish);
  return axis + graft_builder_info (b, x)->rank + new_axes;
}

static void
spell_axes (GraftBuilder *b, GraftNode *node)
{
  const GraftAttr *attr = graft_node_find_attr (node, "axes");
  g_autofree gint64 *axes = NULL;

  if (attr == NULL || attr->type != GRAFT_ATTR_INTS || attr->count == 0)
    return;
  axes = g_new (gint64, attr->count);
  for (guint i = 0; i < attr->count; i++)
    axes[i] = graft_builder_spell_axis (b, graft_node_get_input (node, 0), attr->ints[i],
                                        graft_node_is (node, "Unsqueeze") ? (int) attr->count : 0);
  graft_node_set_ints (node, "axes", attr->count, axes);
}

void
graft_builder_settle (GraftBuilder *b, GraftNode *node)
{
  g_autoptr (GError) error = NULL;

  if (graft_node_find_misplaced_setting (node) != NULL)
    {
      GraftDType dtype = graft_builder_info (b, graft_node_get_input (node, 0))->dtype;

      if (!graft_node_settle (node, dtype, b->shapes, b->loose, &error))
        graft_builder_refuse (b, "%s", error->message);
    }
  if (b->opset < GRAFT_OPSET_NEGATIVE_AXES)
    spell_axes (b, node);
  infer_later (b, node);
}
