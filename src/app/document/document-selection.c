#include "app/document/document-private.h"
#include "app/document/scope.h"

GraftGraph *
graft_document_get_graph (GraftDocument *self)
{
  return graft_model_get_graph (graft_document_get_model (self), self->graph);
}

void
graft_document_forget_selection (GraftDocument *self)
{
  g_array_set_size (self->selected_nodes, 0);
  g_hash_table_remove_all (self->selected_set);
  self->selected_value = 0;
  self->selected_reader = 0;
}

gboolean
graft_document_prune_selection (GraftDocument *self)
{
  GraftModel *model = graft_document_get_model (self);
  guint before = self->selected_nodes->len;
  guint kept = 0;

  for (guint i = 0; i < before; i++)
    {
      GraftId id = g_array_index (self->selected_nodes, GraftId, i);
      const GraftNode *node = graft_model_get_node (model, id);

      if (node != NULL && node->graph->id == self->graph)
        g_array_index (self->selected_nodes, GraftId, kept++) = id;
      else
        g_hash_table_remove (self->selected_set, GUINT_TO_POINTER (id));
    }
  g_array_set_size (self->selected_nodes, kept);

  const GraftValue *value = graft_document_get_selected_value (self);

  if (self->selected_value != 0
      && (value == NULL || (!graft_value_is_defined (value) && !graft_value_is_used (value))))
    {
      graft_document_forget_selection (self);
      return TRUE;
    }
  return kept != before;
}

static void
announce_selection (GraftDocument *self, GraftId graph)
{
  if (graph != self->graph)
    {
      self->graph = graph;
      g_signal_emit_by_name (self, "graph-changed");
    }
  g_signal_emit_by_name (self, "selection-changed");
}

void
graft_document_show_graph (GraftDocument *self, GraftId graph)
{
  if (graft_model_get_graph (graft_document_get_model (self), graph) == NULL)
    return;
  graft_document_forget_selection (self);
  announce_selection (self, graph);
}

gboolean
graft_document_has_selection (GraftDocument *self)
{
  return self->selected_nodes->len > 0 || self->selected_value != 0;
}

void
graft_document_clear_selection (GraftDocument *self)
{
  if (graft_document_has_selection (self))
    graft_document_show_graph (self, self->graph);
}

void
graft_document_select_nodes (GraftDocument *self, const GraftId *nodes, guint n_nodes)
{
  GraftModel *model = graft_document_get_model (self);
  /* @nodes may be the selection itself. */
  g_autofree GraftId *wanted = g_memdup2 (nodes, n_nodes * sizeof *nodes);
  const GraftGraph *graph = NULL;

  graft_document_forget_selection (self);
  for (guint i = 0; i < n_nodes; i++)
    {
      const GraftNode *node = graft_model_get_node (model, wanted[i]);

      if (node == NULL || (graph != NULL && node->graph != graph))
        continue;
      graph = node->graph;
      if (g_hash_table_add (self->selected_set, GUINT_TO_POINTER (node->id)))
        g_array_append_val (self->selected_nodes, node->id);
    }
  announce_selection (self, graph != NULL ? graph->id : self->graph);
}

void
graft_document_select_node (GraftDocument *self, GraftId node)
{
  graft_document_select_nodes (self, &node, 1);
}

void
graft_document_toggle_node (GraftDocument *self, GraftId node)
{
  g_autoptr (GArray) nodes = g_array_new (FALSE, FALSE, sizeof (GraftId));

  for (guint i = 0; i < self->selected_nodes->len; i++)
    if (g_array_index (self->selected_nodes, GraftId, i) != node)
      g_array_append_val (nodes, g_array_index (self->selected_nodes, GraftId, i));
  if (!graft_document_is_node_selected (self, node))
    g_array_append_val (nodes, node);
  graft_document_select_nodes (self, (const GraftId *) nodes->data, nodes->len);
}

void
graft_document_select_value (GraftDocument *self, GraftId value)
{
  const GraftValue *found = graft_model_get_value (graft_document_get_model (self), value);

  if (found == NULL)
    return;
  graft_document_forget_selection (self);
  self->selected_value = value;

  const GraftGraph *graph = graft_document_get_graph (self);
  /* A value of an inner graph is used within the outer ones too, but cannot be seen there. */
  gboolean is_inner =
      found->graph->owner != NULL && graft_node_get_ancestor_in (found->graph->owner, graph) != NULL;

  announce_selection (self,
                      !is_inner && graft_value_is_used_within (found, graph) ? graph->id : found->graph->id);
}

void
graft_document_select_edge (GraftDocument *self, GraftId reader, guint index)
{
  const GraftNode *node = graft_model_get_node (graft_document_get_model (self), reader);
  const GraftValue *value = node != NULL ? graft_node_get_input (node, index) : NULL;

  if (value == NULL)
    return;
  graft_document_forget_selection (self);
  self->selected_value = value->id;
  self->selected_reader = reader;
  self->selected_input = index;
  announce_selection (self, node->graph->id);
}

void
graft_document_reveal_selection (GraftDocument *self)
{
  g_signal_emit_by_name (self, "reveal");
}

const GraftId *
graft_document_get_selected_nodes (GraftDocument *self, guint *n_nodes)
{
  *n_nodes = self->selected_nodes->len;
  return (const GraftId *) self->selected_nodes->data;
}

gboolean
graft_document_is_node_selected (GraftDocument *self, GraftId node)
{
  return g_hash_table_contains (self->selected_set, GUINT_TO_POINTER (node));
}

GraftNode *
graft_document_get_selected_node (GraftDocument *self)
{
  if (self->selected_nodes->len != 1)
    return NULL;
  return graft_model_get_node (graft_document_get_model (self),
                               g_array_index (self->selected_nodes, GraftId, 0));
}

GraftValue *
graft_document_get_selected_value (GraftDocument *self)
{
  if (self->selected_value == 0)
    return NULL;
  return graft_model_get_value (graft_document_get_model (self), self->selected_value);
}

GraftNode *
graft_document_get_selected_reader (GraftDocument *self, guint *index)
{
  if (self->selected_reader == 0)
    return NULL;

  GraftNode *reader = graft_model_get_node (graft_document_get_model (self), self->selected_reader);

  /* An edit may have rewired it since. */
  if (reader == NULL
      || graft_node_get_input (reader, self->selected_input) != graft_document_get_selected_value (self))
    return NULL;
  if (index != NULL)
    *index = self->selected_input;
  return reader;
}
