/* Changes to attributes. */
#include "model/private.h"

#include <string.h>

static gboolean
has_types (const GraftAttr *attr)
{
  return attr->type == GRAFT_ATTR_TYPE || attr->type == GRAFT_ATTR_TYPES;
}

void
graft_model_hold_attr (GraftModel *model, GraftAttr *attr)
{
  if (!graft_attr_has_weights (attr) && !has_types (attr))
    return;
  attr->data = graft_arena_copy (model->arena, attr->data, attr->count * sizeof (gpointer));
  for (guint i = 0; i < attr->count; i++)
    if (has_types (attr))
      graft_model_hold_type (model, attr->types[i]);
    else
      graft_model_hold_weight (model, attr->weights[i]);
}

/* Whatever @attr points to is copied or held, and @owner (nullable) gets its graphs. */
static void
adopt_attr (GraftModel *model, GraftNode *owner, GraftAttr *attr)
{
  attr->name = graft_store_share_word (model->store, attr->name);
  if (attr->reference != NULL)
    attr->reference = graft_model_intern (model, attr->reference);

  if (attr->type == GRAFT_ATTR_INT || attr->type == GRAFT_ATTR_INTS)
    attr->data = graft_store_copy (model->store, attr->data, attr->count * sizeof (gint64));
  else if (attr->type == GRAFT_ATTR_FLOAT || attr->type == GRAFT_ATTR_FLOATS)
    attr->data = graft_store_copy (model->store, attr->data, attr->count * sizeof (float));
  else if (attr->type == GRAFT_ATTR_STRING || attr->type == GRAFT_ATTR_STRINGS)
    {
      const char **strings = graft_store_copy (model->store, attr->data, attr->count * sizeof (char *));

      for (guint i = 0; i < attr->count; i++)
        strings[i] = graft_model_intern (model, strings[i]);
      attr->strings = strings;
    }
  else if (graft_attr_has_graphs (attr))
    {
      attr->data = graft_arena_copy (model->arena, attr->data, attr->count * sizeof (GraftGraph *));
      for (guint i = 0; i < attr->count; i++)
        attr->graphs[i]->owner = owner;
    }
  else
    graft_model_hold_attr (model, attr);
}

static gboolean
lists_graph (const GraftAttr *attr, const GraftGraph *graph)
{
  for (guint i = 0; attr != NULL && graft_attr_has_graphs (attr) && i < attr->count; i++)
    if (attr->graphs[i] == graph)
      return TRUE;
  return FALSE;
}

void
graft_attr_drop_graphs (const GraftAttr *attr, const GraftAttr *kept)
{
  for (guint i = 0; graft_attr_has_graphs (attr) && i < attr->count; i++)
    if (!lists_graph (kept, attr->graphs[i]))
      graft_graph_drop (attr->graphs[i]);
}

static void
append_attr (GraftModel *model, GraftNode *owner, GraftAttr **attrs, guint *count, guint *room,
             const GraftAttr *attr)
{
  GraftAttr copy = *attr;

  if (*count >= *room)
    {
      GraftAttr *longer;

      *room = MAX (1, 2 * *count);
      longer = graft_arena_new0 (model->arena, GraftAttr, *room);
      if (*count > 0)
        memcpy (longer, *attrs, *count * sizeof *longer);
      *attrs = longer;
    }
  adopt_attr (model, owner, &copy);
  (*attrs)[(*count)++] = copy;
}

void
graft_function_append_attr (GraftFunction *function, const GraftAttr *attr)
{
  g_return_if_fail (!function->body->model->frozen);

  append_attr (function->body->model, NULL, &function->attrs, &function->n_attrs, &function->attrs_capacity,
               attr);
}

void
graft_node_append_attr (GraftNode *node, const GraftAttr *attr)
{
  g_return_if_fail (!node->graph->model->frozen);

  append_attr (node->graph->model, node, &node->attrs, &node->n_attrs, &node->attrs_capacity, attr);
  graft_node_revise (node);
}

void
graft_node_set_attr (GraftNode *node, const GraftAttr *attr)
{
  GraftAttr *present = (GraftAttr *) graft_node_find_attr (node, attr->name);
  GraftAttr copy = *attr;

  g_return_if_fail (!node->graph->model->frozen);

  copy.origin = present != NULL ? present->origin : NULL;
  if (present == NULL)
    {
      graft_node_append_attr (node, &copy);
      return;
    }
  graft_attr_drop_graphs (present, &copy);
  adopt_attr (node->graph->model, node, &copy);
  *present = copy;
  graft_node_revise (node);
}

void
graft_node_set_int (GraftNode *node, const char *name, gint64 value)
{
  graft_node_set_attr (node, &(GraftAttr){ name, GRAFT_ATTR_INT, 1, .ints = &value });
}

void
graft_node_set_ints (GraftNode *node, const char *name, guint count, const gint64 *values)
{
  graft_node_set_attr (node, &(GraftAttr){ name, GRAFT_ATTR_INTS, count, .ints = values });
}

void
graft_node_set_float (GraftNode *node, const char *name, float value)
{
  graft_node_set_attr (node, &(GraftAttr){ name, GRAFT_ATTR_FLOAT, 1, .floats = &value });
}

void
graft_node_set_string (GraftNode *node, const char *name, const char *value)
{
  graft_node_set_attr (node, &(GraftAttr){ name, GRAFT_ATTR_STRING, 1, .strings = &value });
}

void
graft_node_set_weight (GraftNode *node, const char *name, GraftWeight *weight)
{
  graft_node_set_attr (node, &(GraftAttr){ name, GRAFT_ATTR_TENSOR, 1, .weights = &weight });
}

gboolean
graft_node_remove_attr (GraftNode *node, const char *name)
{
  GraftAttr *attr = (GraftAttr *) graft_node_find_attr (node, name);

  g_return_val_if_fail (!node->graph->model->frozen, FALSE);

  if (attr == NULL)
    return FALSE;
  graft_attr_drop_graphs (attr, NULL);
  node->n_attrs--;
  memmove (attr, attr + 1, (gsize) (node->attrs + node->n_attrs - attr) * sizeof *attr);
  graft_node_revise (node);
  return TRUE;
}
