#include "window/clicks.h"

#include <gtk/gtk.h>

static GHashTable *pressed; /* gestures, without a reference */

static void
drop_gesture (gpointer unused, GObject *gesture)
{
  g_hash_table_remove (pressed, gesture);
}

static gboolean
note_gesture (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer unused)
{
  if (g_hash_table_add (pressed, g_value_get_object (values)))
    g_object_weak_ref (g_value_get_object (values), drop_gesture, NULL);
  return TRUE;
}

/* A short time would not do: a list ignores a click whose release comes later than that. */
void
clicks_start_counting (void)
{
  pressed = g_hash_table_new (NULL, NULL);
  g_object_set (gtk_settings_get_default (), "gtk-double-click-time", G_MAXINT / 2, NULL);
  g_type_class_ref (GTK_TYPE_GESTURE_CLICK);
  g_signal_add_emission_hook (g_signal_lookup ("pressed", GTK_TYPE_GESTURE_CLICK), 0, note_gesture, NULL,
                              NULL);
}

/* A spin button's arrow that was removed in mid-click has outlived what its handlers use. */
static void
reset_unless_removed (GtkEventController *gesture)
{
  GtkWidget *widget = gtk_event_controller_get_widget (gesture);

  if (widget == NULL || gtk_widget_get_root (widget) == NULL)
    return;
  gtk_event_controller_reset (g_object_ref (gesture));
  g_object_unref (gesture);
}

void
clicks_forget (void)
{
  GHashTableIter iter;
  gpointer gesture;

  /* One at a time, since resetting a gesture can end another. */
  for (g_hash_table_iter_init (&iter, pressed); g_hash_table_iter_next (&iter, &gesture, NULL);
       g_hash_table_iter_init (&iter, pressed))
    {
      g_hash_table_iter_remove (&iter);
      g_object_weak_unref (gesture, drop_gesture, NULL);
      reset_unless_removed (gesture);
    }
}
