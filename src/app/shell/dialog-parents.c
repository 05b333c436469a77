#include "app/shell/dialog-parents.h"

#include <gtk/gtk.h>

static gboolean
on_realized (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer unused)
{
  GObject *widget = g_value_get_object (values);
  GtkWindow *parent = GTK_IS_WINDOW (widget) ? gtk_window_get_transient_for (GTK_WINDOW (widget)) : NULL;

  if (parent != NULL)
    g_object_set_data_full (widget, "graft-parent", g_object_ref (parent), g_object_unref);
  return TRUE;
}

void
graft_dialog_parents_init (void)
{
  g_type_class_ref (GTK_TYPE_WIDGET);
  g_signal_add_emission_hook (g_signal_lookup ("realize", GTK_TYPE_WIDGET), 0, on_realized, NULL, NULL);
}
