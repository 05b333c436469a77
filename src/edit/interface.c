#include "edit/interface.h"

GraftInfo *
graft_edit_get_type (const GraftValue *value, const GraftShapes *shapes)
{
  for (GraftRole role = 0; role < GRAFT_N_ROLES; role++)
    {
      const GraftEntry *entry = graft_value_find_entry (value, role);

      if (entry != NULL && entry->type->kind != GRAFT_KIND_UNKNOWN)
        return entry->type;
    }
  return graft_shapes_get (shapes, value);
}

gboolean
graft_edit_declare (GraftValue *value, const GraftInfo *type, GError **error)
{
  if (graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) != NULL
      || graft_node_is (value->producer, "Constant"))
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("“%s” is a constant, so its data decides its type and shape. Reshape or cast the "
                          "tensor instead."),
                       value->name);

  if (value->graph->function != NULL)
    {
      GraftEntry *stored = graft_value_find_entry (value, GRAFT_ROLE_VALUE_INFO);

      if (stored == NULL)
        return graft_fail (error, GRAFT_ERROR_REFUSED,
                           _ ("“%s” is in a function, where types and shapes come from the caller. Declare "
                              "them there."),
                           value->name);
      graft_entry_set_type (stored, type);
      return TRUE;
    }

  if (value->entries == NULL)
    graft_graph_add_entry (value->graph, GRAFT_ROLE_VALUE_INFO, value, type);
  for (GraftEntry *entry = value->entries; entry != NULL; entry = entry->next_of_value)
    graft_entry_set_type (entry, type);
  return TRUE;
}

GraftDim
graft_edit_fresh_symbol (const GraftModel *model, const char *name, int axis)
{
  g_autoptr (GString) symbol = g_string_new (g_ascii_isalpha (*name) ? "" : "_");
  gsize length;

  g_string_append_printf (symbol, "%s_dim%d", name, axis);
  g_strcanon (symbol->str, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');

  length = symbol->len;
  for (guint n = 2; graft_build_inputs_have_symbol (model, symbol->str); n++)
    g_string_append_printf (g_string_truncate (symbol, length), "_%u", n);
  return graft_dim_symbol (symbol->str);
}

static GraftEntry *
find_listed (const GraftGraph *graph, GraftRole role, const GraftValue *value)
{
  for (GraftEntry *entry = value->entries; entry != NULL; entry = entry->next_of_value)
    if (entry->role == role && entry->graph == graph)
      return entry;
  return NULL;
}

GraftEntry *
graft_edit_require_entry (const GraftGraph *graph, GraftRole role, const GraftValue *value, GError **error)
{
  GraftEntry *entry = find_listed (graph, role, value);

  if (entry == NULL)
    graft_fail (error, GRAFT_ERROR_REFUSED,
                role == GRAFT_ROLE_INPUT ? _ ("“%s” is not an input of the graph.")
                                         : _ ("“%s” is not an output of the graph."),
                value->name);
  return entry;
}

gboolean
graft_edit_add_input (GraftGraph *graph, const char *name, const GraftInfo *type, GError **error)
{
  GraftValue *value = graft_edit_claim_value (graph, name, error);

  if (value == NULL)
    return FALSE;

  graft_build_remove_entries (value, GRAFT_ROLE_VALUE_INFO);
  graft_graph_add_entry (graph, GRAFT_ROLE_INPUT, value, type);
  return TRUE;
}

gboolean
graft_edit_remove_input (GraftGraph *graph, GraftValue *value, GError **error)
{
  GraftEntry *entry = graft_edit_require_entry (graph, GRAFT_ROLE_INPUT, value, error);
  gboolean has_data = graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) != NULL;

  if (entry == NULL)
    return FALSE;
  if (has_data && graph->model->ir_version < GRAFT_IR_FREE_INITIALIZERS)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("Before IR version 4 the initializer “%s” has to be an input too. Raise the IR "
                          "version first."),
                       value->name);
  if (!has_data && value->n_uses > 0)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("“%s” still reads the input “%s”. Delete or rewire it, or give the input a "
                          "constant value."),
                       graft_node_get_label (value->uses[0].node), value->name);
  if (!has_data && graft_value_is_output (value))
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("The input “%s” is also an output. Remove the output first."), value->name);

  graft_entry_remove (entry);
  if (!has_data)
    graft_build_remove_entries (value, GRAFT_ROLE_VALUE_INFO);
  return TRUE;
}

/* Returns: how many outputs the graphs of @node call for, or -1 if they disagree or it is not known */
static int
count_owed_outputs (const GraftNode *node)
{
  int count = -1;

  if (!graft_node_is (node, "If") && !graft_node_is (node, "Loop") && !graft_node_is (node, "Scan"))
    return -1;

  for (guint i = 0; i < node->n_attrs; i++)
    if (node->attrs[i].type == GRAFT_ATTR_GRAPH && node->attrs[i].count == 1)
      {
        int returned = graft_graph_count (node->attrs[i].graphs[0], GRAFT_ROLE_OUTPUT);

        if (count >= 0 && count != returned)
          return -1;
        count = returned;
      }

  /* A loop's body returns its condition first. */
  return graft_node_is (node, "Loop") ? count - 1 : count;
}

/* A Scan's lists of axes and directions have an entry for each scanned output. */
static void
append_zero (GraftNode *node, const char *name)
{
  const GraftAttr *attr = graft_node_find_attr (node, name);
  g_autofree gint64 *values = NULL;

  if (attr == NULL || attr->type != GRAFT_ATTR_INTS || attr->reference != NULL)
    return;
  values = g_new0 (gint64, attr->count + 1);
  for (guint i = 0; i < attr->count; i++)
    values[i] = attr->ints[i];
  graft_node_set_ints (node, name, attr->count + 1, values);
}

gboolean
graft_edit_extend_owner (GraftNode *owner, const char *name)
{
  g_autofree char *wish = NULL;

  if (count_owed_outputs (owner) != (int) owner->n_outputs + 1)
    return FALSE;

  wish = g_strdup_printf ("%s_%s", graft_node_get_label (owner), name);
  graft_node_set_output (owner, owner->n_outputs, graft_build_value (owner->graph, wish));
  append_zero (owner, "scan_output_axes");
  append_zero (owner, "scan_output_directions");
  return TRUE;
}

static GraftValue *
add_alias (GraftGraph *graph, GraftValue *value, const char *name, GError **error)
{
  g_autofree char *fresh = graft_model_dup_unique_value_name (graph->model, value->name);
  GraftValue *alias = graft_edit_claim_value (graph, name != NULL ? name : fresh, error);
  g_autofree char *node_name = NULL;
  GraftNode *identity;

  if (alias == NULL)
    return NULL;

  node_name = graft_model_dup_unique_node_name (graph->model, alias->name);
  identity = graft_graph_add_node (graph, NULL, "", "Identity", node_name);
  graft_node_set_output (identity, 0, alias);
  graft_node_set_input (identity, 0, value);
  return graft_edit_check_read (identity, value, error) ? alias : NULL;
}

gboolean
graft_edit_add_output (GraftGraph *graph, GraftValue *value, const char *name, const GraftShapes *shapes,
                       GError **error)
{
  const GraftInfo *inferred = graft_shapes_get (shapes, value);
  g_autoptr (GraftInfo) type = graft_build_declared_type (
      inferred->kind != GRAFT_KIND_UNKNOWN ? inferred : graft_edit_get_type (value, shapes));

  if (g_strcmp0 (name, value->name) == 0)
    name = NULL;
  if (!graft_value_is_defined (value))
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("Nothing defines “%s”, so it cannot be an output."),
                       value->name);
  if (name == NULL && find_listed (graph, GRAFT_ROLE_OUTPUT, value) != NULL)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” is an output already."), value->name);
  if (!graft_edit_check_visible (graph, value, error))
    return FALSE;

  if (name != NULL || value->graph != graph)
    value = add_alias (graph, value, name, error);
  if (value == NULL)
    return FALSE;

  graft_graph_add_entry (graph, GRAFT_ROLE_OUTPUT, value, graph->function == NULL ? type : NULL);
  if (graph->owner != NULL)
    graft_edit_extend_owner (graph->owner, value->name);
  return TRUE;
}

gboolean
graft_edit_remove_output (GraftGraph *graph, GraftValue *value, GError **error)
{
  GraftEntry *entry = graft_edit_require_entry (graph, GRAFT_ROLE_OUTPUT, value, error);

  if (entry == NULL)
    return FALSE;

  graft_entry_remove (entry);
  if (graft_node_is (value->producer, "Identity") && !graft_value_is_used (value))
    graft_build_remove_node (value->producer);
  else if (!graft_value_is_defined (value) && !graft_value_is_used (value))
    graft_build_remove_entries (value, GRAFT_ROLE_VALUE_INFO);
  return TRUE;
}
