/* The way from the main graph to the body or function on show. */
#include "app/document/scope.h"
#include "app/document/text.h"
#include "app/navigation/parts.h"

/* Deeper graphs keep only the first and the last few. */
#define MAX_CRUMBS 4
#define MAX_CRUMB_CHARS 28

static const GraftGraph *
get_outer (const GraftGraph *graph)
{
  return graph->function != NULL ? graph->model->graph : graft_graph_get_parent (graph);
}

static char *
dup_crumb (const GraftGraph *graph)
{
  g_autofree char *title = graft_dup_graph_title (graph);

  return graph->owner != NULL ? g_strdup_printf ("%s: %s", graft_node_get_label (graph->owner), title)
                              : g_steal_pointer (&title);
}

static void
prepend_crumb (GtkBox *box, const GraftGraph *graph, gboolean is_current)
{
  g_autofree char *text = dup_crumb (graph);
  GtkWidget *label = graft_name_label_new (text, is_current ? "current-crumb" : NULL);

  gtk_label_set_max_width_chars (GTK_LABEL (label), MAX_CRUMB_CHARS);
  if (is_current)
    {
      gtk_box_prepend (box, label);
      return;
    }

  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "child", label, "has-frame", FALSE, "focus-on-click", FALSE, NULL);

  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "u", graph->id);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "win.go-up-to");
  gtk_box_prepend (box, gtk_label_new ("›"));
  gtk_box_prepend (box, button);
}

static void
update (GtkBox *box, GraftDocument *document)
{
  const GraftGraph *current = graft_document_get_graph (document);
  guint count = 0;

  while (gtk_widget_get_first_child (GTK_WIDGET (box)) != NULL)
    gtk_box_remove (box, gtk_widget_get_first_child (GTK_WIDGET (box)));
  for (const GraftGraph *graph = current; graph != NULL; graph = get_outer (graph))
    if (++count < MAX_CRUMBS || get_outer (graph) == NULL)
      prepend_crumb (box, graph, graph == current);
    else if (count == MAX_CRUMBS)
      gtk_box_prepend (box, gtk_label_new ("… ›"));
  graft_workspace_enable_action (graft_workspace_of (GTK_WIDGET (box)), "go-up", get_outer (current) != NULL);
}

/* Coming out of a body lands on the node that has it. */
static void
go_up_action (GSimpleAction *action, GVariant *graph_id, gpointer workspace)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  const GraftGraph *current = graft_document_get_graph (document);
  const GraftGraph *wanted = graph_id != NULL
                                 ? graft_model_get_graph (current->model, g_variant_get_uint32 (graph_id))
                                 : get_outer (current);

  if (wanted == NULL)
    return;

  const GraftNode *owner =
      current->owner != NULL ? graft_node_get_ancestor_in (current->owner, wanted) : NULL;

  if (owner == NULL)
    graft_document_show_graph (document, wanted->id);
  else
    {
      graft_document_select_node (document, owner->id);
      graft_document_reveal_selection (document);
    }
}

void
graft_breadcrumb_attach (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = { { "go-up", go_up_action }, { "go-up-to", go_up_action, "u" } };
  GraftDocument *document = graft_workspace_get_document (workspace);
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "name", "breadcrumb", NULL);

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_NAVIGATE, _ ("Leave a body or function"),
                                "<Alt>Up", "win.go-up");
  graft_workspace_add_widget (workspace, GRAFT_SLOT_PATH_START, box);
  g_signal_connect_object (document, "graph-changed", G_CALLBACK (update), box, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "model-changed", G_CALLBACK (update), box, G_CONNECT_SWAPPED);
  update (GTK_BOX (box), document);
}
