#include "edit/names.h"

static gboolean
is_within (const GraftGraph *graph, const GraftGraph *outer)
{
  while (graph != NULL && graph != outer)
    graph = graft_graph_get_parent (graph);
  return graph != NULL;
}

/* Refuses a name that is empty, or that @graph, a graph around it or a graph within it defines. */
static gboolean
check_value_name (const GraftGraph *graph, const char *name, GError **error)
{
  g_autoptr (GPtrArray) namesakes = graft_model_list_values_named (graph->model, name);

  if (*name == '\0')
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("A value cannot have an empty name."));

  for (guint i = 0; i < namesakes->len; i++)
    {
      const GraftValue *other = namesakes->pdata[i];

      if (graft_value_is_defined (other)
          && (is_within (graph, other->graph) || is_within (other->graph, graph)))
        return graft_fail (error, GRAFT_ERROR_REFUSED,
                           _ ("The name “%s” is in use by another value. Choose a different one."), name);
    }
  return TRUE;
}

gboolean
graft_edit_check_node_name (const GraftGraph *graph, const char *name, GError **error)
{
  g_autofree char *unique = graft_model_dup_unique_node_name (graph->model, name);

  if (g_str_equal (unique, name))
    return TRUE;
  GRAFT_FOR_EACH_NODE (node, graph)
    if (*name != '\0' && g_str_equal (node->name, name))
      return graft_fail (error, GRAFT_ERROR_REFUSED,
                         _ ("The name “%s” is in use by another node. Choose a different one."), name);
  return TRUE;
}

/* Hands over the reads of @missing that can see @value. */
static void
redirect (GraftValue *missing, GraftValue *value)
{
  g_autofree GraftUse *uses = g_memdup2 (missing->uses, missing->n_uses * sizeof *uses);
  guint n_uses = missing->n_uses;
  GraftEntry *next;

  for (guint i = 0; i < n_uses; i++)
    if (is_within (uses[i].node->graph, value->graph))
      graft_node_set_input (uses[i].node, uses[i].index, value);

  for (GraftEntry *entry = missing->entries; entry != NULL; entry = next)
    {
      next = entry->next_of_value;
      if (!is_within (entry->graph, value->graph))
        continue;
      if (entry->role == GRAFT_ROLE_VALUE_INFO && graft_value_find_entry (value, entry->role) != NULL)
        graft_entry_remove (entry);
      else
        graft_entry_set_value (entry, value);
    }
}

/* A file binds by name, so the model in memory must join whatever a reader of the file would. */
static void
adopt_missing_reads (GraftValue *value, const char *name)
{
  g_autoptr (GPtrArray) namesakes = graft_model_list_values_named (value->graph->model, name);

  for (guint i = 0; i < namesakes->len; i++)
    if (namesakes->pdata[i] != value && !graft_value_is_defined (namesakes->pdata[i]))
      redirect (namesakes->pdata[i], value);
}

GraftValue *
graft_edit_claim_value (GraftGraph *graph, const char *name, GError **error)
{
  GraftValue *value;

  if (!check_value_name (graph, name, error))
    return NULL;

  value = graft_graph_find_local (graph, name);
  if (value == NULL)
    value = graft_graph_add_value (graph, name);
  adopt_missing_reads (value, name);
  return value;
}

/* Renaming a name that nothing defines to one that exists mends its readers. */
static gboolean
rename_missing (GraftValue *missing, const char *name, GError **error)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (missing->graph->model);

  if (*name == '\0')
    return check_value_name (missing->graph, name, error);

  graft_value_set_name (missing, name);
  for (guint i = graphs->len; i > 0; i--)
    {
      g_autoptr (GPtrArray) values = graft_graph_list_definitions (graphs->pdata[i - 1], name);
      GraftValue *target = values->len > 0 ? values->pdata[0] : NULL;

      for (guint j = 0; target != NULL && j < missing->n_uses; j++)
        if (is_within (missing->uses[j].node->graph, target->graph)
            && !graft_edit_check_read (missing->uses[j].node, target, error))
          return FALSE;
      if (target != NULL)
        redirect (missing, target);
    }
  return TRUE;
}

gboolean
graft_edit_rename_value (GraftValue *value, const char *name, GError **error)
{
  guint n_uses = value->n_uses;

  if (g_str_equal (value->name, name))
    return TRUE;
  if (!graft_value_is_defined (value))
    return rename_missing (value, name, error);
  if (!check_value_name (value->graph, name, error))
    return FALSE;

  adopt_missing_reads (value, name);
  graft_value_set_name (value, name);

  for (guint i = 0; value->n_uses > n_uses && i < value->n_uses; i++)
    if (!graft_edit_check_read (value->uses[i].node, value, error))
      return FALSE;
  return TRUE;
}

gboolean
graft_edit_rename_node (GraftNode *node, const char *name, GError **error)
{
  if (!g_str_equal (node->name, name) && !graft_edit_check_node_name (node->graph, name, error))
    return FALSE;

  graft_node_set_name (node, name);
  return TRUE;
}

gboolean
graft_edit_check_visible (const GraftGraph *graph, const GraftValue *value, GError **error)
{
  for (; graph != NULL; graph = graft_graph_get_parent (graph))
    {
      g_autoptr (GPtrArray) values = graft_graph_list_definitions (graph, value->name);

      if (values->len > 1 || (values->len == 1 && values->pdata[0] != value))
        return graft_fail (error, GRAFT_ERROR_REFUSED,
                           _ ("More than one value is called “%s”. Rename one of them first."), value->name);
      if (graph == value->graph)
        return TRUE;
    }
  return graft_fail (error, GRAFT_ERROR_REFUSED,
                     _ ("“%s” belongs to another graph, and cannot be read from here."), value->name);
}

static gboolean
depends_on (const GraftValue *value, const GraftNode *node)
{
  g_autofree guint8 *seen = g_new0 (guint8, graft_model_node_id_limit (node->graph->model));
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  g_ptr_array_add (pending, (gpointer) value);
  while (pending->len > 0)
    {
      const GraftValue *next = g_ptr_array_steal_index (pending, pending->len - 1);

      if (next->producer == node)
        return TRUE;
      if (next->producer == NULL || next->graph != node->graph || seen[next->producer->id])
        continue;

      seen[next->producer->id] = TRUE;
      graft_node_collect_reads (next->producer, pending);
    }
  return FALSE;
}

gboolean
graft_edit_check_read (const GraftNode *reader, const GraftValue *value, GError **error)
{
  if (value == NULL)
    return TRUE;
  if (!graft_value_is_defined (value))
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("Nothing defines “%s”. Add the node, input or tensor that gives it first."),
                       value->name);
  if (!graft_edit_check_visible (reader->graph, value, error))
    return FALSE;
  if (depends_on (value, graft_node_get_ancestor_in (reader, value->graph)))
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("“%s” cannot read “%s”, which is computed from it. That would make a cycle."),
                       graft_node_get_label (reader), value->name);
  return TRUE;
}
