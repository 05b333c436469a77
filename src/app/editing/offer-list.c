#include "app/editing/offer-list.h"

#include "app/document/text.h"
#include "app/shell/widgets.h"

struct _GraftOfferList
{
  AdwBin parent_instance;

  GtkListBox *rows;
  GtkScrolledWindow *scroller;
  GraftOffers *offers;
  GtkEditable *field;
};

G_DEFINE_FINAL_TYPE (GraftOfferList, graft_offer_list, ADW_TYPE_BIN)

static guint chosen_signal;

static GtkWidget *
make_row (const GraftOffer *offer)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 18);
  GtkWidget *detail = graft_name_label_new (offer->detail, offer->text != NULL ? "dim-label" : NULL);

  g_object_set (detail, "hexpand", TRUE, "xalign", 1.0F, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  gtk_box_append (GTK_BOX (box),
                  graft_name_label_new (offer->label, offer->text == NULL ? "dim-label" : NULL));
  gtk_box_append (GTK_BOX (box), detail);
  return g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "focusable", FALSE, "activatable",
                       offer->text != NULL, "selectable", offer->text != NULL, NULL);
}

void
graft_offer_list_set (GraftOfferList *self, GraftOffers *offers, GtkEditable *field)
{
  graft_list_box_remove_rows (self->rows, 0, G_MAXINT);
  g_clear_pointer (&self->offers, graft_offers_free);
  self->offers = offers;
  self->field = field;
  for (guint i = 0; i < offers->items->len; i++)
    gtk_list_box_append (self->rows, make_row (&g_array_index (offers->items, GraftOffer, i)));
  gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->scroller), 0);
}

void
graft_offer_list_step (GraftOfferList *self, int steps)
{
  GtkListBoxRow *row = gtk_list_box_get_selected_row (self->rows);
  int index = (row != NULL ? gtk_list_box_row_get_index (row) : -1) + steps;
  graphene_rect_t bounds;

  row = index >= 0 ? gtk_list_box_get_row_at_index (self->rows, index) : NULL;
  if (row != NULL || index < 0)
    gtk_list_box_select_row (self->rows, row);
  if (row != NULL && gtk_widget_compute_bounds (GTK_WIDGET (row), GTK_WIDGET (self->rows), &bounds))
    gtk_adjustment_clamp_page (gtk_scrolled_window_get_vadjustment (self->scroller), bounds.origin.y,
                               bounds.origin.y + 2 * bounds.size.height);
}

static gboolean
put_in_field (GraftOfferList *self, GtkListBoxRow *row)
{
  const char *offered =
      row != NULL ? g_array_index (self->offers->items, GraftOffer, gtk_list_box_row_get_index (row)).text
                  : NULL;
  g_autoptr (GString) text = NULL;
  GtkEditable *field = self->field;
  const char *old;
  glong position;

  if (offered == NULL)
    return FALSE;
  old = gtk_editable_get_text (field);
  text = g_string_append (g_string_new_len (old, (gssize) self->offers->start), offered);
  position = g_utf8_strlen (text->str, -1);
  g_string_append (text, old + MIN (self->offers->end, strlen (old)));
  gtk_editable_set_text (field, text->str);
  gtk_editable_set_position (field, (int) position);
  g_signal_emit (self, chosen_signal, 0);
  return TRUE;
}

gboolean
graft_offer_list_choose (GraftOfferList *self, gboolean or_first)
{
  GtkListBoxRow *row = gtk_list_box_get_selected_row (self->rows);

  return put_in_field (self, row == NULL && or_first ? gtk_list_box_get_row_at_index (self->rows, 0) : row);
}

/* Choosing makes new rows, and the list still needs the old one. */
static void
on_row_activated (GraftOfferList *self, GtkListBoxRow *row)
{
  g_autoptr (GtkListBoxRow) held = g_object_ref (row);

  put_in_field (self, held);
}

static void
graft_offer_list_finalize (GObject *object)
{
  g_clear_pointer (&GRAFT_OFFER_LIST (object)->offers, graft_offers_free);
  G_OBJECT_CLASS (graft_offer_list_parent_class)->finalize (object);
}

static void
graft_offer_list_class_init (GraftOfferListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = graft_offer_list_finalize;
  chosen_signal =
      g_signal_new ("chosen", GRAFT_TYPE_OFFER_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/offer-list.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftOfferList, rows);
  gtk_widget_class_bind_template_child (widget_class, GraftOfferList, scroller);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
graft_offer_list_init (GraftOfferList *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
