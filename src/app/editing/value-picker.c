#include "app/editing/value-picker.h"

#include "app/document/text.h"

#define GRAFT_TYPE_VALUE_PICKER (graft_value_picker_get_type ())
G_DECLARE_FINAL_TYPE (GraftValuePicker, graft_value_picker, GRAFT, VALUE_PICKER, GtkBox)

struct _GraftValuePicker
{
  GtkBox parent_instance;

  GtkMenuButton *button;
  GtkEditable *search;
  GraftOfferList *offers;

  GtkEditable *field;
  GraftOfferFunc list;
  gpointer user_data;
};

G_DEFINE_FINAL_TYPE (GraftValuePicker, graft_value_picker, GTK_TYPE_BOX)

static void
on_search_changed (GraftValuePicker *self)
{
  graft_offer_list_set (self->offers,
                        self->list (self->field, gtk_editable_get_text (self->search), self->user_data),
                        self->field);
}

static void
on_shown (GraftValuePicker *self)
{
  gtk_editable_set_text (self->search, "");
  on_search_changed (self);
}

static void
on_done (GraftValuePicker *self)
{
  gtk_menu_button_popdown (self->button);
  gtk_entry_grab_focus_without_selecting (GTK_ENTRY (self->field));
}

static void
on_search_activated (GraftValuePicker *self)
{
  graft_offer_list_choose (self->offers, TRUE);
}

static gboolean
on_key (GraftValuePicker *self, guint key)
{
  if (key != GDK_KEY_Down && key != GDK_KEY_Up)
    return GDK_EVENT_PROPAGATE;
  if (gtk_widget_get_mapped (GTK_WIDGET (self->offers)))
    graft_offer_list_step (self->offers, key == GDK_KEY_Down ? 1 : -1);
  else if (key == GDK_KEY_Down)
    gtk_menu_button_popup (self->button);
  return GDK_EVENT_STOP;
}

static void
graft_value_picker_class_init (GraftValuePickerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (GRAFT_TYPE_OFFER_LIST);
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/value-picker.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftValuePicker, button);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePicker, search);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePicker, offers);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_shown);
  gtk_widget_class_bind_template_callback (widget_class, on_done);
  gtk_widget_class_bind_template_callback (widget_class, on_key);
}

static void
graft_value_picker_init (GraftValuePicker *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
graft_value_picker_new (GtkEditable *field, const char *name, GraftOfferFunc list, gpointer user_data)
{
  GraftValuePicker *self = g_object_new (GRAFT_TYPE_VALUE_PICKER, NULL);
  g_autofree char *tooltip = g_strdup_printf (_ ("Choose a Value for %s"), name);

  self->field = field;
  self->list = list;
  self->user_data = user_data;
  graft_set_accessible_name (GTK_WIDGET (field), name);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->button), tooltip);
  gtk_box_prepend (GTK_BOX (self), GTK_WIDGET (field));
  return GTK_WIDGET (self);
}
