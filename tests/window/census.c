/* LeakSanitizer misses an object that has a signal handler or a weak reference, since GObject's own
 * tables then point to it. So every widget, and every object of ours, is counted here. */
#include "window/census.h"

#include "window/harness.h"

static void (*construct_object) (GObject *object);
static GThread *main_thread;
static GHashTable *alive;

static gboolean
is_ours (gpointer object)
{
  return g_str_has_prefix (G_OBJECT_TYPE_NAME (object), "Graft");
}

static void
forget (gpointer object)
{
  if (g_thread_self () != main_thread)
    g_error ("A %s was finalized on a worker", G_OBJECT_TYPE_NAME (object));
  g_hash_table_remove (alive, object);
}

static void
on_constructed (GObject *object)
{
  construct_object (object);
  if (GTK_IS_WIDGET (object) || (is_ours (object) && !G_IS_APPLICATION (object)))
    {
      g_hash_table_add (alive, object);
      /* A weak reference would go with a mere dispose. */
      g_object_set_data_full (object, "census", object, forget);
    }
}

void
census_start (void)
{
  GObjectClass *base = g_type_class_ref (G_TYPE_OBJECT);

  main_thread = g_thread_self ();
  alive = g_hash_table_new (NULL, NULL);
  construct_object = base->constructed;
  base->constructed = on_constructed;
}

/* A gesture holds the widget that was pressed, for ever if the release never comes. */
static gboolean
is_in_mid_click (GtkWidget *widget)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (widget);

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

      if (GTK_IS_GESTURE (controller) && gtk_gesture_get_last_event (GTK_GESTURE (controller), NULL) != NULL)
        return TRUE;
    }
  return FALSE;
}

/* GTK keeps its tooltip and its drag icon. GTK 4.8 also leaks a widget that holds the focus and is hidden or
 * removed twice within a frame, as its own popovers are; a menu takes its unused separators along. */
static gboolean
is_kept_by_gtk (GtkWidget *widget)
{
  static const char *const types[] = { "GtkTooltipWindow", "GtkDragIcon", "GtkSeparator", NULL };

  return GTK_IS_POPOVER (widget) || g_strv_contains (types, G_OBJECT_TYPE_NAME (widget))
         || (!is_ours (widget) && gtk_widget_get_parent (widget) == NULL && is_in_mid_click (widget));
}

static gboolean
is_leaked (gpointer object, gpointer same, gpointer unused)
{
  if (!GTK_IS_WIDGET (object))
    return TRUE;

  GtkWidget *widget = object;

  while (widget != NULL && !is_kept_by_gtk (widget))
    widget = gtk_widget_get_parent (widget);
  return widget == NULL;
}

static void
print_if_leaked (gpointer object, gpointer same, gpointer unused)
{
  if (is_leaked (object, NULL, NULL) && !(GTK_IS_WIDGET (object) && gtk_widget_get_parent (object) != NULL))
    g_printerr ("Leaked a %s\n", G_OBJECT_TYPE_NAME (object));
}

void
ui_wait_finalized (void)
{
  for (gint64 deadline = ui_deadline (); g_hash_table_find (alive, is_leaked, NULL) != NULL;)
    if (!ui_spin (deadline))
      {
        g_hash_table_foreach (alive, print_if_leaked, NULL);
        ui_fail (G_STRLOC, "all widgets, and all objects of ours, to be finalized");
      }
}
