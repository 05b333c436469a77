#include "app/editing/offers.h"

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
