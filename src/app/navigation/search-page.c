/* The sidebar's first page: a search field above the outline, or above what the search finds. */
#include "app/navigation/parts.h"
#include "app/navigation/place-list.h"
#include "app/navigation/search-index.h"

#define PAGE_NAME "outline"

#define GRAFT_TYPE_SEARCH_PAGE (graft_search_page_get_type ())
G_DECLARE_FINAL_TYPE (GraftSearchPage, graft_search_page, GRAFT, SEARCH_PAGE, GtkBox)

struct _GraftSearchPage
{
  GtkBox parent_instance;

  GtkEditable *entry;
  GtkLabel *summary;
  GtkWidget *summary_bar, *select_all_button;
  GtkWidget *outline;
  GraftPlaceList *results; /* from the first search on */

  GraftWorkspace *workspace;
  GraftDocument *document;
  GraftSearchIndex *index; /* nullable: of the current model and shapes */
  gboolean searching;      /* one at a time; the newest text is looked up next */
  gboolean go_when_found;
};

G_DEFINE_FINAL_TYPE (GraftSearchPage, graft_search_page, GTK_TYPE_BOX)

typedef struct
{
  char *query;
  guint generation;
  GraftModel *model;
  GraftShapes *shapes;
  GraftSearchIndex *index; /* made by the worker if need be */
} Search;

static void search (GraftSearchPage *self);

static void
search_free (gpointer data)
{
  Search *request = data;

  g_clear_pointer (&request->index, graft_search_index_unref);
  graft_shapes_unref (request->shapes);
  graft_model_unref (request->model);
  g_free (request->query);
  g_free (request);
}

static void
search_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Search *request = data;

  if (request->index == NULL)
    request->index = graft_search_index_new (request->model, request->shapes);
  g_task_return_pointer (task, graft_search_index_find (request->index, request->query),
                         (GDestroyNotify) g_array_unref);
}

static gboolean
has_query (GraftSearchPage *self)
{
  const char *text = gtk_editable_get_text (self->entry);

  return text[strspn (text, " \t\n")] != '\0';
}

static void
on_chosen (GraftSearchPage *self, guint position)
{
  graft_place_go (graft_place_list_get (self->results, position), self->workspace);
}

/* Goes round at either end. */
static void
step (GraftSearchPage *self, int direction)
{
  if (self->searching)
    self->go_when_found = TRUE;
  if (self->searching || !has_query (self) || graft_place_list_count (self->results) == 0)
    return;

  guint count = graft_place_list_count (self->results);
  guint selected = graft_place_list_get_selected (self->results);
  guint position = selected != GTK_INVALID_LIST_POSITION ? (selected + count + direction) % count
                   : direction > 0                       ? 0
                                                         : count - 1;

  graft_place_list_select (self->results, position);
  on_chosen (self, position);
}

static void
show_matches (GraftSearchPage *self, const GArray *matches)
{
  GArray *places = g_array_sized_new (FALSE, FALSE, sizeof (GraftPlace), matches->len);
  g_autofree char *count =
      g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u match", "%u matches", matches->len), matches->len);
  guint n_nodes = 0;

  if (self->results == NULL)
    {
      self->results = graft_place_list_new (self->document, _ ("Search Results"), TRUE);
      g_signal_connect_swapped (self->results, "chosen", G_CALLBACK (on_chosen), self);
      g_signal_connect_swapped (self->results, "opened", G_CALLBACK (on_chosen), self);
      gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->results));
    }
  for (guint i = 0; i < matches->len; i++)
    {
      const GraftMatch *match = &g_array_index (matches, GraftMatch, i);

      g_array_append_val (places, ((GraftPlace){ match->node, match->value }));
      n_nodes += match->node != 0;
    }
  graft_place_list_set_places (self->results, places);
  gtk_widget_set_visible (self->select_all_button, n_nodes > 1);
  gtk_label_set_text (self->summary,
                      matches->len > 0 ? count
                                       : _ ("Nothing matches. Try a name, an operator, an attribute such as "
                                            "group=1, a shape such as 64x56, or paste an error message."));
}

static void
show_results (GraftSearchPage *self, gboolean shown)
{
  gtk_widget_set_visible (self->outline, !shown);
  gtk_widget_set_visible (self->summary_bar, shown);
  if (self->results != NULL)
    gtk_widget_set_visible (GTK_WIDGET (self->results), shown);
}

static void
on_found (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GraftSearchPage) self = data;
  g_autoptr (GArray) matches = g_task_propagate_pointer (G_TASK (result), NULL);
  const Search *request = g_task_get_task_data (G_TASK (result));

  self->searching = FALSE;
  if (!gtk_widget_get_realized (GTK_WIDGET (self)))
    return;

  gboolean same_model = request->generation == graft_document_get_generation (self->document);

  if (same_model && self->index == NULL)
    self->index = graft_search_index_ref (request->index);
  if (!same_model || !g_str_equal (request->query, gtk_editable_get_text (self->entry)))
    {
      search (self);
      return;
    }
  show_matches (self, matches);
  show_results (self, TRUE);
  if (self->go_when_found)
    step (self, 1);
  self->go_when_found = FALSE;
}

static void
search (GraftSearchPage *self)
{
  if (!has_query (self))
    show_results (self, FALSE);
  if (!has_query (self) || self->searching)
    return;

  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_found, g_object_ref (self));
  Search request = {
    g_strdup (gtk_editable_get_text (self->entry)),
    graft_document_get_generation (self->document),
    graft_model_ref (graft_document_get_model (self->document)),
    graft_shapes_ref (graft_document_get_shapes (self->document)),
    self->index != NULL ? graft_search_index_ref (self->index) : NULL,
  };

  self->searching = TRUE;
  g_task_set_task_data (task, g_memdup2 (&request, sizeof request), search_free);
  g_task_run_in_thread (task, search_worker);
}

static void
on_typed (GraftSearchPage *self)
{
  self->go_when_found = FALSE;
  if (self->results != NULL)
    graft_place_list_select (self->results, GTK_INVALID_LIST_POSITION);
  search (self);
}

static void
on_shapes_changed (GraftSearchPage *self)
{
  g_clear_pointer (&self->index, graft_search_index_unref);
  search (self);
}

static void
on_next (GraftSearchPage *self)
{
  step (self, 1);
}

static void
on_previous (GraftSearchPage *self)
{
  step (self, -1);
}

static void
on_stop (GraftSearchPage *self)
{
  gtk_editable_set_text (self->entry, "");
  gtk_widget_grab_focus (GTK_WIDGET (graft_workspace_get_canvas (self->workspace)));
}

static const GraftNode *
get_matching_node (GraftSearchPage *self, guint position)
{
  return graft_model_get_node (graft_document_get_model (self->document),
                               graft_place_list_get (self->results, position)->node);
}

/* A selection lies in one graph: that on show if it has a match, else that of the first. */
static void
on_select_all (GraftSearchPage *self)
{
  guint count = self->results != NULL && has_query (self) && !self->searching
                    ? graft_place_list_count (self->results)
                    : 0;
  g_autoptr (GArray) nodes = g_array_new (FALSE, FALSE, sizeof (GraftId));
  const GraftGraph *graph = NULL;
  const GraftNode *node;
  guint n_elsewhere = 0;

  for (guint i = 0; i < count; i++)
    if ((node = get_matching_node (self, i)) != NULL
        && (graph == NULL || node->graph == graft_document_get_graph (self->document)))
      graph = node->graph;
  for (guint i = 0; i < count; i++)
    if ((node = get_matching_node (self, i)) != NULL && node->graph == graph)
      g_array_append_val (nodes, node->id);
    else
      n_elsewhere += node != NULL;
  if (graph == NULL)
    return;
  graft_document_show_graph (self->document, graph->id);
  graft_document_select_nodes (self->document, (const GraftId *) nodes->data, nodes->len);
  gtk_widget_grab_focus (GTK_WIDGET (graft_workspace_get_canvas (self->workspace)));
  if (n_elsewhere > 0)
    {
      g_autofree char *text =
          g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u match in another graph is not selected",
                                        "%u matches in other graphs are not selected", n_elsewhere),
                           n_elsewhere);

      graft_workspace_toast (self->workspace, text);
    }
}

static gboolean
on_key (GraftSearchPage *self, guint key, guint code, GdkModifierType modifiers)
{
  if (!has_query (self) && key == GDK_KEY_Down)
    graft_outline_focus (self->outline);
  else if (key == GDK_KEY_Down || key == GDK_KEY_Up)
    step (self, key == GDK_KEY_Down ? 1 : -1);
  else if (key == GDK_KEY_Return && (modifiers & GDK_ALT_MASK))
    on_select_all (self);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

static void
graft_search_page_finalize (GObject *object)
{
  g_clear_pointer (&GRAFT_SEARCH_PAGE (object)->index, graft_search_index_unref);
  G_OBJECT_CLASS (graft_search_page_parent_class)->finalize (object);
}

static void
graft_search_page_class_init (GraftSearchPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = graft_search_page_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/search-page.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftSearchPage, entry);
  gtk_widget_class_bind_template_child (widget_class, GraftSearchPage, summary);
  gtk_widget_class_bind_template_child (widget_class, GraftSearchPage, summary_bar);
  gtk_widget_class_bind_template_child (widget_class, GraftSearchPage, select_all_button);
  gtk_widget_class_bind_template_callback (widget_class, on_select_all);
  gtk_widget_class_bind_template_callback (widget_class, on_typed);
  gtk_widget_class_bind_template_callback (widget_class, on_next);
  gtk_widget_class_bind_template_callback (widget_class, on_previous);
  gtk_widget_class_bind_template_callback (widget_class, on_stop);
  gtk_widget_class_bind_template_callback (widget_class, on_key);
}

static void
graft_search_page_init (GraftSearchPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static GtkWidget *
build_page (GraftWorkspace *workspace)
{
  GraftSearchPage *self = g_object_new (GRAFT_TYPE_SEARCH_PAGE, NULL);

  self->workspace = workspace;
  self->document = graft_workspace_get_document (workspace);
  self->outline = graft_outline_new (workspace);
  gtk_box_append (GTK_BOX (self), self->outline);
  g_signal_connect_object (self->document, "shapes-changed", G_CALLBACK (on_shapes_changed), self,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

static void
search_action (GSimpleAction *action, GVariant *words, gpointer workspace)
{
  GraftSearchPage *self = GRAFT_SEARCH_PAGE (graft_workspace_show_sidebar_page (workspace, PAGE_NAME));

  if (words != NULL)
    gtk_editable_set_text (self->entry, g_variant_get_string (words, NULL));
  gtk_widget_grab_focus (GTK_WIDGET (self->entry));
  gtk_editable_select_region (self->entry, 0, -1);
}

void
graft_search_attach (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = { { "search", search_action }, { "search-for", search_action, "s" } };

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  graft_workspace_add_sidebar_page (workspace, PAGE_NAME, _ ("Outline"), build_page);
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_NAVIGATE, _ ("Search"), "<Control>f",
                                "win.search");
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_NAVIGATE, _ ("Select all matches"), "<Alt>Return",
                                NULL);
}
