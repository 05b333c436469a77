#include "run/changes.h"

#include "run/moment.h"

#include <string.h>

static gboolean same_graph (const GraftGraph *a, const GraftGraph *b);

static gboolean
same_item (const GraftAttr *a, const GraftAttr *b, guint i)
{
  switch (a->type)
    {
    case GRAFT_ATTR_INT:
    case GRAFT_ATTR_INTS:
      return a->ints[i] == b->ints[i];
    case GRAFT_ATTR_FLOAT:
    case GRAFT_ATTR_FLOATS:
      return memcmp ((const char *) &a->floats[i], (const char *) &b->floats[i], sizeof (float)) == 0;
    case GRAFT_ATTR_STRING:
    case GRAFT_ATTR_STRINGS:
      return g_str_equal (a->strings[i], b->strings[i]);
    case GRAFT_ATTR_TYPE:
    case GRAFT_ATTR_TYPES:
      return graft_info_same_type (a->types[i], b->types[i]);
    default:
      return TRUE;
    }
}

gboolean
graft_attr_same_plain (const GraftAttr *a, const GraftAttr *b)
{
  if (a->type != b->type || a->count != b->count || g_strcmp0 (a->reference, b->reference) != 0)
    return FALSE;
  for (guint i = 0; i < a->count; i++)
    if (!same_item (a, b, i))
      return FALSE;
  return TRUE;
}

/* Versions share the weights that were not edited, so no data needs reading. */
static gboolean
same_attrs (const GraftAttr *a, const GraftAttr *b, guint count)
{
  for (guint done = 0; done < count; done++, a++, b++)
    {
      if (!g_str_equal (a->name, b->name) || !graft_attr_same_plain (a, b))
        return FALSE;
      for (guint i = 0; i < a->count; i++)
        if ((graft_attr_has_weights (a) && a->weights[i] != b->weights[i])
            || (graft_attr_has_graphs (a) && !same_graph (a->graphs[i], b->graphs[i])))
          return FALSE;
    }
  return TRUE;
}

static gboolean
same_values (GraftValue *const *a, GraftValue *const *b, guint count)
{
  for (guint i = 0; i < count; i++)
    if ((a[i] != NULL ? a[i]->id : 0) != (b[i] != NULL ? b[i]->id : 0))
      return FALSE;
  return TRUE;
}

static gboolean
same_node (const GraftNode *a, const GraftNode *b)
{
  const char *domain = graft_node_get_domain (a);

  return g_str_equal (a->op_type, b->op_type) && g_str_equal (domain, graft_node_get_domain (b))
         && g_str_equal (a->overload, b->overload)
         && graft_graph_get_opset (a->graph, domain) == graft_graph_get_opset (b->graph, domain)
         && a->n_inputs == b->n_inputs && same_values (a->inputs, b->inputs, a->n_inputs)
         && a->n_outputs == b->n_outputs && same_values (a->outputs, b->outputs, a->n_outputs)
         && a->n_attrs == b->n_attrs && same_attrs (a->attrs, b->attrs, a->n_attrs);
}

static gboolean
same_entries (const GraftGraph *a, const GraftGraph *b, GraftRole role)
{
  if (graft_graph_count (a, role) != graft_graph_count (b, role))
    return FALSE;
  for (guint i = 0; i < graft_graph_count (a, role); i++)
    {
      const GraftEntry *first = graft_graph_get_entry (a, role, i),
                       *second = graft_graph_get_entry (b, role, i);

      if (first->value->id != second->value->id || first->weight != second->weight)
        return FALSE;
    }
  return TRUE;
}

static gboolean
same_graph (const GraftGraph *a, const GraftGraph *b)
{
  const GraftNode *other = b->first_node;

  if (a->n_nodes != b->n_nodes || !same_entries (a, b, GRAFT_ROLE_INPUT)
      || !same_entries (a, b, GRAFT_ROLE_OUTPUT) || !same_entries (a, b, GRAFT_ROLE_INITIALIZER))
    return FALSE;
  for (const GraftNode *node = a->first_node; node != NULL; node = node->next, other = other->next)
    if (!same_node (node, other))
      return FALSE;
  return TRUE;
}

static gboolean
same_functions (const GraftModel *a, const GraftModel *b)
{
  if (a->functions->len != b->functions->len)
    return FALSE;
  for (guint i = 0; i < a->functions->len; i++)
    {
      const GraftFunction *first = a->functions->pdata[i], *second = b->functions->pdata[i];

      if (!g_str_equal (first->name, second->name) || first->n_attrs != second->n_attrs
          || !same_attrs (first->attrs, second->attrs, first->n_attrs)
          || !same_graph (first->body, second->body))
        return FALSE;
    }
  return TRUE;
}

static gboolean
same_source (const GraftValue *old, const GraftValue *value)
{
  for (GraftRole role = 0; role < GRAFT_N_ROLES; role++)
    {
      const GraftEntry *was = graft_value_find_entry (old, role), *is = graft_value_find_entry (value, role);

      if (role != GRAFT_ROLE_INPUT && role != GRAFT_ROLE_INITIALIZER)
        continue;
      if ((was == NULL) != (is == NULL)
          || (is != NULL && (was->weight != is->weight || !graft_info_same_type (was->type, is->type))))
        return FALSE;
    }
  return old->producer == NULL;
}

static gboolean
reads_only_unchanged (const GraftNode *node, const guint8 *unchanged)
{
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();

  graft_node_collect_reads (node, reads);
  for (guint i = 0; i < reads->len; i++)
    if (!unchanged[((GraftValue *) reads->pdata[i])->id])
      return FALSE;
  return TRUE;
}

static gboolean
has_id (GHashTable *ids, GraftId id)
{
  return ids != NULL && g_hash_table_contains (ids, GUINT_TO_POINTER (id));
}

guint8 *
graft_model_mark_unchanged (const GraftModel *before, const GraftModel *after, GHashTable *changed)
{
  g_autoptr (GPtrArray) nodes = graft_graph_list_sorted (after->graph, NULL);
  guint8 *unchanged = g_new0 (guint8, graft_model_value_id_limit (after));
  gboolean functions_changed = !same_functions (before, after), inside_changed = FALSE;

  for (GraftId id = 1; id < graft_model_value_id_limit (after); id++)
    {
      const GraftValue *value = graft_model_get_value (after, id), *old = graft_model_get_value (before, id);

      if (value != NULL && old != NULL && value->producer == NULL)
        unchanged[id] = !has_id (changed, id) && same_source (old, value);
    }
  for (guint i = 0; i < nodes->len; i++)
    {
      const GraftNode *node = nodes->pdata[i], *old = graft_model_get_node (before, node->id);
      gboolean may_call = graft_node_has_inside (node) || (old != NULL && graft_node_has_inside (old));

      if (old == NULL || (functions_changed && may_call) || !same_node (old, node)
          || !reads_only_unchanged (node, unchanged))
        {
          inside_changed |= may_call;
          continue;
        }
      for (guint output = 0; output < node->n_outputs; output++)
        if (node->outputs[output] != NULL)
          unchanged[node->outputs[output]->id] = !has_id (changed, node->outputs[output]->id);
    }
  for (GraftId id = 1; id < graft_model_value_id_limit (after); id++)
    {
      const GraftValue *value = graft_model_get_value (after, id);

      if (value != NULL && value->graph != after->graph)
        unchanged[id] = !inside_changed;
    }
  return unchanged;
}
