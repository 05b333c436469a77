#include "app/editing/offers.h"

#include "app/document/text.h"
#include "line/line.h"

/* Typing narrows a longer list faster than scrolling does. */
#define MAX_SHOWN 60

static void
offer_clear (gpointer data)
{
  GraftOffer *offer = data;

  g_free (offer->label);
  g_free (offer->detail);
  g_free (offer->text);
}

GraftOffers *
graft_offers_new (const char *query)
{
  GraftOffers *offers = g_new0 (GraftOffers, 1);

  offers->items = g_array_new (FALSE, FALSE, sizeof (GraftOffer));
  offers->query = g_ascii_strdown (query, -1);
  offers->end = G_MAXSIZE;
  g_array_set_clear_func (offers->items, offer_clear);
  return offers;
}

void
graft_offers_free (GraftOffers *offers)
{
  g_array_unref (offers->items);
  g_free (offers->query);
  g_free (offers->hint);
  g_free (offers);
}

static int
get_score (const GraftOffers *offers, const char *label)
{
  g_autofree char *lower = g_ascii_strdown (label, -1);

  return g_str_equal (lower, offers->query) + g_str_has_prefix (lower, offers->query)
         + (strstr (lower, offers->query) != NULL);
}

/* Returns: where an offer of @score goes */
static guint
find_place (const GraftOffers *offers, int score)
{
  guint place = offers->items->len;

  while (place > 0 && g_array_index (offers->items, GraftOffer, place - 1).score < score)
    place--;
  return place;
}

gboolean
graft_offers_want (const GraftOffers *offers, const char *label)
{
  int score = get_score (offers, label);

  return score > 0 && find_place (offers, score) < MAX_SHOWN;
}

void
graft_offers_add (GraftOffers *offers, const char *label, const char *detail, const char *text)
{
  int score = get_score (offers, label);

  if (!graft_offers_want (offers, label) || (text != NULL && !g_utf8_validate (text, -1, NULL)))
    return;
  g_array_insert_vals (offers->items, find_place (offers, score),
                       &(GraftOffer){ g_strdup (label), g_strdup (detail), g_strdup (text), score }, 1);
  g_array_set_size (offers->items, MIN (offers->items->len, MAX_SHOWN));
}

void
graft_offers_add_values (GraftOffers *offers, const GPtrArray *values, const GraftShapes *shapes)
{
  for (guint i = 0; i < values->len; i++)
    if (graft_offers_want (offers, ((GraftValue *) values->pdata[i])->name))
      {
        const GraftValue *value = values->pdata[i];
        g_autofree char *type = graft_info_to_string (graft_shapes_get (shapes, value));
        g_autofree char *word = graft_line_value_word (value);

        graft_offers_add (offers, value->name, type, word);
      }
}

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
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (self->rows, 0)) != NULL)
    gtk_list_box_remove (self->rows, GTK_WIDGET (row));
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
