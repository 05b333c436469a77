#include "app/shell/sidebar.h"

#include "app/shell/widgets.h"

#define MAX_BADGE 99

typedef struct
{
  GraftPageFunc build;
  GtkWidget *badge;
} Page;

struct _GraftSidebar
{
  GtkBox parent_instance;

  GtkBox *tabs;
  GtkStack *stack;
  GHashTable *pages;
};

G_DEFINE_FINAL_TYPE (GraftSidebar, graft_sidebar, GTK_TYPE_BOX)

void
graft_sidebar_add_page (GraftSidebar *self, const char *name, const char *title, GraftPageFunc build)
{
  Page *page = g_new0 (Page, 1);
  GtkWidget *tab = gtk_toggle_button_new ();
  GtkWidget *content = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);

  page->build = build;
  page->badge = gtk_label_new (NULL);
  gtk_widget_add_css_class (page->badge, "count-badge");
  gtk_widget_set_valign (page->badge, GTK_ALIGN_CENTER);
  gtk_widget_set_visible (page->badge, FALSE);
  g_hash_table_insert (self->pages, g_strdup (name), page);

  gtk_box_append (GTK_BOX (content), gtk_label_new (title));
  gtk_box_append (GTK_BOX (content), page->badge);
  gtk_widget_set_halign (content, GTK_ALIGN_CENTER);
  gtk_button_set_child (GTK_BUTTON (tab), content);
  gtk_widget_add_css_class (tab, "flat");
  gtk_widget_set_hexpand (tab, TRUE);
  gtk_accessible_update_property (GTK_ACCESSIBLE (tab), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (tab), "s", name);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (tab), "win.show-page");
  gtk_box_append (self->tabs, tab);
}

GtkWidget *
graft_sidebar_show_page (GraftSidebar *self, const char *name)
{
  const Page *page = g_hash_table_lookup (self->pages, name);

  if (page == NULL)
    return NULL;
  if (gtk_stack_get_child_by_name (self->stack, name) == NULL)
    gtk_stack_add_named (self->stack, page->build (graft_workspace_of (GTK_WIDGET (self))), name);
  gtk_stack_set_visible_child_name (self->stack, name);
  return gtk_stack_get_visible_child (self->stack);
}

void
graft_sidebar_set_badge (GraftSidebar *self, const char *name, guint count, gboolean urgent)
{
  const Page *page = g_hash_table_lookup (self->pages, name);

  g_return_if_fail (page != NULL);

  g_autofree char *text = g_strdup_printf (count > MAX_BADGE ? "%u+" : "%u", MIN (count, MAX_BADGE));

  gtk_label_set_text (GTK_LABEL (page->badge), text);
  gtk_widget_set_visible (page->badge, count > 0);
  graft_widget_set_css_class (page->badge, "urgent", urgent);
}

static void
graft_sidebar_finalize (GObject *object)
{
  g_hash_table_unref (GRAFT_SIDEBAR (object)->pages);
  G_OBJECT_CLASS (graft_sidebar_parent_class)->finalize (object);
}

static void
graft_sidebar_class_init (GraftSidebarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = graft_sidebar_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/sidebar.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftSidebar, tabs);
  gtk_widget_class_bind_template_child (widget_class, GraftSidebar, stack);
}

static void
graft_sidebar_init (GraftSidebar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->pages = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}
