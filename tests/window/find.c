/* Finding widgets by what a user sees of them. */
#include "window/harness.h"

typedef gboolean (*Matcher) (GtkWidget *widget, const char *text);

/* Returns: (nullable): what @widget itself displays */
static const char *
get_text (GtkWidget *widget)
{
  if (GTK_IS_LABEL (widget))
    return gtk_label_get_text (GTK_LABEL (widget));
  if (GTK_IS_INSCRIPTION (widget))
    return gtk_inscription_get_text (GTK_INSCRIPTION (widget));
  return GTK_IS_TEXT (widget) ? gtk_editable_get_text (GTK_EDITABLE (widget)) : NULL;
}

static gboolean
has_name (GtkWidget *widget, const char *name)
{
  return g_str_equal (gtk_widget_get_name (widget), name)
         || g_strcmp0 (g_object_get_data (G_OBJECT (widget), "graft-accessible-name"), name) == 0;
}

static gboolean
has_label (GtkWidget *widget, const char *name)
{
  if (GTK_IS_TEXT (widget))
    return g_strcmp0 (gtk_text_get_placeholder_text (GTK_TEXT (widget)), name) == 0;
  if (ADW_IS_PREFERENCES_ROW (widget))
    return g_strcmp0 (adw_preferences_row_get_title (ADW_PREFERENCES_ROW (widget)), name) == 0;
  return g_strcmp0 (get_text (widget), name) == 0
         || g_strcmp0 (gtk_widget_get_tooltip_text (widget), name) == 0;
}

static gboolean
has_id (GtkWidget *widget, const char *name)
{
  return g_strcmp0 (gtk_buildable_get_buildable_id (GTK_BUILDABLE (widget)), name) == 0;
}

static gboolean
contains_text (GtkWidget *widget, const char *text)
{
  if (GTK_IS_TEXT_VIEW (widget))
    {
      g_autofree char *all = NULL;

      g_object_get (gtk_text_view_get_buffer (GTK_TEXT_VIEW (widget)), "text", &all, NULL);
      return strstr (all, text) != NULL;
    }
  return get_text (widget) != NULL && strstr (get_text (widget), text) != NULL;
}

static gboolean
print_text (GtkWidget *widget, const char *unused)
{
  if (get_text (widget) != NULL && *get_text (widget) != '\0')
    g_printerr (" [%s]", get_text (widget));
  return FALSE;
}

/* @in_popover: whether a match counts only within a popover */
static GtkWidget *
search (GtkWidget *widget, Matcher matches, const char *text, gboolean in_popover)
{
  if (!gtk_widget_get_mapped (widget) || g_str_equal (G_OBJECT_TYPE_NAME (widget), "GtkTooltipWindow"))
    return NULL;
  in_popover = in_popover && !GTK_IS_POPOVER (widget);
  if (!in_popover && matches (widget, text))
    return widget;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    {
      GtkWidget *found = search (child, matches, text, in_popover);

      if (found != NULL)
        return found;
    }
  return NULL;
}

/* What is on top comes first: the newest window, and its popovers. */
static GtkWidget *
search_screen (GtkWidget *within, const Matcher *matchers, const char *text)
{
  GListModel *windows = gtk_window_get_toplevels ();

  for (guint i = within != NULL ? 1 : g_list_model_get_n_items (windows); i-- > 0;)
    {
      g_autoptr (GtkWidget) root =
          within != NULL ? g_object_ref (within) : g_list_model_get_item (windows, i);

      for (int in_popover = TRUE; in_popover >= FALSE; in_popover--)
        for (const Matcher *matcher = matchers; *matcher != NULL; matcher++)
          {
            GtkWidget *found = search (root, *matcher, text, in_popover);

            if (found != NULL)
              return found;
          }
    }
  return NULL;
}

GtkWidget *
ui_lookup (GtkWidget *within, const char *name)
{
  return search_screen (within, (const Matcher[]){ has_name, has_label, has_id, NULL }, name);
}

GtkWidget *
ui_find (const char *name)
{
  for (gint64 deadline = ui_deadline (); ui_lookup (NULL, name) == NULL;)
    if (!ui_spin (deadline))
      ui_fail ("ui_find", name);
  return ui_lookup (NULL, name);
}

gboolean
ui_shows (GtkWidget *within, const char *text)
{
  return search_screen (within, (const Matcher[]){ contains_text, NULL }, text) != NULL;
}

void
ui_fail (const char *place, const char *awaited)
{
  static gboolean failing;

  if (!failing && gtk_is_initialized ())
    {
      failing = TRUE;
      g_printerr ("On screen:");
      search_screen (NULL, (const Matcher[]){ print_text, NULL }, NULL);
      g_printerr ("\n");
      ui_screenshot ("failure");
    }
  g_error ("%s: waited in vain for: %s", place, awaited);
}
