#include "app/inspector/inspector.h"

#include "app/canvas/canvas.h"
#include "app/document/text.h"
#include "app/editing/announce.h"
#include "app/inspector/page.h"

#define INSPECTOR_KEY "graft-inspector"

#define GRAFT_TYPE_INSPECTOR (graft_inspector_get_type ())
G_DECLARE_FINAL_TYPE (GraftInspector, graft_inspector, GRAFT, INSPECTOR, GtkBox)

struct _GraftInspector
{
  GtkBox parent_instance;

  GtkLabel *title;
  GtkLabel *subtitle;
  GtkWidget *documentation_button;
  GtkWidget *model_button;
  GtkScrolledWindow *scroller;
  GraftForm *form;

  GraftWorkspace *workspace;
  GraftDocument *document;
  char *subject; /* tells what the form describes from anything else */
  GArray *guests;
  guint refresh_source;
};

G_DEFINE_FINAL_TYPE (GraftInspector, graft_inspector, GTK_TYPE_BOX)

static char *
dup_subject (GraftDocument *document)
{
  const GraftValue *value = graft_document_get_selected_value (document);
  guint n_nodes;
  const GraftId *nodes = graft_document_get_selected_nodes (document, &n_nodes);

  if (value != NULL)
    return g_strdup_printf ("value %u", value->id);
  if (n_nodes > 0)
    return g_strdup_printf ("%u nodes from %u", n_nodes, nodes[0]);
  return g_strdup_printf ("graph %u", graft_document_get_graph (document)->id);
}

static void
describe (GraftInspector *self, GraftPage *page)
{
  const GraftGroup *group = graft_canvas_get_selected_group (graft_workspace_get_canvas (self->workspace));
  const GraftValue *value = graft_document_get_selected_value (self->document);
  const GraftGraph *graph = graft_document_get_graph (self->document);
  guint n_nodes;
  const GraftId *nodes = graft_document_get_selected_nodes (self->document, &n_nodes);

  if (value != NULL)
    graft_page_describe_value (page, value);
  else if (n_nodes == 1)
    graft_page_describe_node (page, graft_document_get_selected_node (self->document));
  else if (n_nodes > 1)
    graft_page_describe_nodes (page, nodes, n_nodes, group != NULL ? group->name : NULL);
  else if (graph != page->model->graph)
    graft_page_describe_graph (page, graph);
  else
    graft_page_describe_model (page);
  gtk_widget_set_visible (self->model_button, value != NULL || n_nodes > 0);
}

static void
set_label (GtkLabel *label, char *text)
{
  g_autofree char *valid = graft_display_name (text != NULL ? text : "");

  gtk_label_set_text (label, valid);
  g_free (text);
}

static void
start_afresh (GraftInspector *self)
{
  graft_form_clear (self->form);
  gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->scroller), 0);
}

static gboolean
refresh (gpointer data)
{
  GraftInspector *self = data;
  g_autofree char *subject = dup_subject (self->document);

  /* This may apply a typed text, so the model is looked at only afterwards. */
  if (g_strcmp0 (subject, self->subject) != 0)
    start_afresh (self);
  g_free (self->subject);
  self->subject = g_steal_pointer (&subject);

  g_autoptr (GHashTable) initials = graft_model_choose_initials (graft_document_get_model (self->document),
                                                                 graft_document_get_shapes (self->document));
  GraftPage page = { self->form,
                     graft_document_get_model (self->document),
                     graft_document_get_shapes (self->document),
                     graft_document_get_model_shapes (self->document),
                     initials,
                     self->workspace,
                     self->guests };

  graft_form_begin (self->form);
  describe (self, &page);
  graft_form_end (self->form);
  set_label (self->title, page.title);
  set_label (self->subtitle, page.subtitle);
  gtk_widget_set_visible (self->documentation_button, page.documentation_url != NULL);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->documentation_button), "s",
                                    page.documentation_url != NULL ? page.documentation_url : "");
  g_free (page.documentation_url);
  self->refresh_source = 0;
  return G_SOURCE_REMOVE;
}

/* One edit sends several signals, and may come from the very row that has to go. */
static void
queue_refresh (GraftInspector *self)
{
  if (self->refresh_source == 0 && gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->refresh_source =
        g_idle_add_full (self->subject != NULL ? G_PRIORITY_HIGH_IDLE : G_PRIORITY_LOW, refresh, self, NULL);
}

/* After a reload the same ids mean other things. */
static void
on_reloaded (GraftInspector *self)
{
  graft_form_begin (self->form);
  graft_form_end (self->form);
}

static void
graft_inspector_map (GtkWidget *widget)
{
  GraftInspector *self = GRAFT_INSPECTOR (widget);

  GTK_WIDGET_CLASS (graft_inspector_parent_class)->map (widget);
  if (self->subject != NULL || graft_canvas_is_settled (graft_workspace_get_canvas (self->workspace)))
    queue_refresh (self);
}

/* The first page waits for the first picture, which it would otherwise hold up. */
static void
on_layout_changed (GraftInspector *self)
{
  if (self->subject == NULL)
    queue_refresh (self);
}

static void
graft_inspector_unmap (GtkWidget *widget)
{
  g_clear_handle_id (&GRAFT_INSPECTOR (widget)->refresh_source, g_source_remove);
  GTK_WIDGET_CLASS (graft_inspector_parent_class)->unmap (widget);
}

static void
select_action (GtkWidget *widget, const char *name, GVariant *id)
{
  GraftDocument *document = GRAFT_INSPECTOR (widget)->document;

  if (g_str_equal (name, "inspector.select-node"))
    graft_document_select_node (document, g_variant_get_uint32 (id));
  else
    graft_document_select_value (document, g_variant_get_uint32 (id));
  graft_document_reveal_selection (document);
}

static void
show_graph_action (GtkWidget *widget, const char *name, GVariant *id)
{
  graft_document_show_graph (GRAFT_INSPECTOR (widget)->document, g_variant_get_uint32 (id));
}

static void
deselect_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  graft_document_clear_selection (GRAFT_INSPECTOR (widget)->document);
}

static void
apply_action (GtkWidget *widget, const char *name, GVariant *line)
{
  graft_editing_apply_in_sight (GRAFT_INSPECTOR (widget)->workspace, g_variant_get_bytestring (line));
}

static void
open_url_action (GtkWidget *widget, const char *name, GVariant *url)
{
  gtk_show_uri (GTK_WINDOW (GRAFT_INSPECTOR (widget)->workspace), g_variant_get_string (url, NULL),
                GDK_CURRENT_TIME);
}

static void
graft_inspector_finalize (GObject *object)
{
  g_free (GRAFT_INSPECTOR (object)->subject);
  g_array_unref (GRAFT_INSPECTOR (object)->guests);
  G_OBJECT_CLASS (graft_inspector_parent_class)->finalize (object);
}

static void
graft_inspector_class_init (GraftInspectorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = graft_inspector_finalize;
  widget_class->map = graft_inspector_map;
  widget_class->unmap = graft_inspector_unmap;

  g_type_ensure (GRAFT_TYPE_FORM);
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/inspector.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftInspector, title);
  gtk_widget_class_bind_template_child (widget_class, GraftInspector, subtitle);
  gtk_widget_class_bind_template_child (widget_class, GraftInspector, documentation_button);
  gtk_widget_class_bind_template_child (widget_class, GraftInspector, model_button);
  gtk_widget_class_bind_template_child (widget_class, GraftInspector, scroller);
  gtk_widget_class_bind_template_child (widget_class, GraftInspector, form);
  gtk_widget_class_install_action (widget_class, "inspector.select-node", "u", select_action);
  gtk_widget_class_install_action (widget_class, "inspector.select-value", "u", select_action);
  gtk_widget_class_install_action (widget_class, "inspector.show-graph", "u", show_graph_action);
  gtk_widget_class_install_action (widget_class, "inspector.deselect", NULL, deselect_action);
  gtk_widget_class_install_action (widget_class, "inspector.apply", "ay", apply_action);
  gtk_widget_class_install_action (widget_class, "inspector.open-url", "s", open_url_action);
}

static void
graft_inspector_init (GraftInspector *self)
{
  self->guests = g_array_new (FALSE, FALSE, sizeof (GraftInspectorFunc));
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_swapped (self->form, "outdated", G_CALLBACK (queue_refresh), self);
}

void
graft_inspector_attach (GraftWorkspace *workspace)
{
  GraftInspector *self = g_object_new (GRAFT_TYPE_INSPECTOR, NULL);

  self->workspace = workspace;
  self->document = graft_workspace_get_document (workspace);
  g_signal_connect_object (self->document, "reloaded", G_CALLBACK (on_reloaded), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->document, "shapes-changed", G_CALLBACK (queue_refresh), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->document, "selection-changed", G_CALLBACK (queue_refresh), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (graft_workspace_get_canvas (workspace), "group-selected",
                           G_CALLBACK (queue_refresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (graft_workspace_get_canvas (workspace), "layout-changed",
                           G_CALLBACK (on_layout_changed), self, G_CONNECT_SWAPPED);
  g_object_set_data (G_OBJECT (workspace), INSPECTOR_KEY, self);
  graft_workspace_add_widget (workspace, GRAFT_SLOT_INSPECTOR, GTK_WIDGET (self));
}

void
graft_inspector_add_section (GraftWorkspace *workspace, GraftInspectorFunc describe_more)
{
  g_array_append_val (GRAFT_INSPECTOR (g_object_get_data (G_OBJECT (workspace), INSPECTOR_KEY))->guests,
                      describe_more);
}

void
graft_inspector_refresh (GraftWorkspace *workspace)
{
  if (!graft_workspace_is_closed (workspace))
    queue_refresh (g_object_get_data (G_OBJECT (workspace), INSPECTOR_KEY));
}
