#include "app/batch/blocker-row.h"

#include "app/document/text.h"

struct _GraftBlockerRow
{
  AdwBin parent_instance;
  GtkCheckButton *include;
  GtkLabel *name, *op_type, *reason, *before, *after;
  GraftId node; /* 0 while it is being filled */
};

G_DEFINE_FINAL_TYPE (GraftBlockerRow, graft_blocker_row, ADW_TYPE_BIN)

static void
on_toggled (GraftBlockerRow *self)
{
  if (self->node != 0)
    gtk_widget_activate_action (GTK_WIDGET (self), "batch.toggle", "u", self->node);
}

static void
show_text (GtkLabel *label, const char *prefix, const char *text)
{
  g_autofree char *whole = g_strconcat (prefix, text, NULL);
  g_autofree char *shown = graft_display_text (whole);

  gtk_label_set_text (label, shown);
}

void
graft_blocker_row_show (GraftBlockerRow *self, const GraftBatchBlocker *blocker, gboolean optional)
{
  g_autofree char *name = graft_display_name (blocker->label);
  g_autofree char *purpose = g_strdup_printf (_ ("Change %s"), name);

  self->node = 0;
  gtk_check_button_set_active (self->include, !blocker->kept);
  gtk_widget_set_sensitive (GTK_WIDGET (self->include), optional);
  graft_set_accessible_name (GTK_WIDGET (self->include), purpose);
  gtk_label_set_text (self->name, name);
  show_text (self->op_type, "", blocker->op_type);
  show_text (self->reason, "", blocker->reason);
  show_text (self->before, "− ", blocker->before);
  show_text (self->after, "+ ", blocker->after);
  self->node = blocker->node;
}

static void
graft_blocker_row_class_init (GraftBlockerRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/blocker-row.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftBlockerRow, include);
  gtk_widget_class_bind_template_child (widget_class, GraftBlockerRow, name);
  gtk_widget_class_bind_template_child (widget_class, GraftBlockerRow, op_type);
  gtk_widget_class_bind_template_child (widget_class, GraftBlockerRow, reason);
  gtk_widget_class_bind_template_child (widget_class, GraftBlockerRow, before);
  gtk_widget_class_bind_template_child (widget_class, GraftBlockerRow, after);
  gtk_widget_class_bind_template_callback (widget_class, on_toggled);
}

static void
graft_blocker_row_init (GraftBlockerRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
