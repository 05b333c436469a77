/* What a field could hold. */
#pragma once

#include "infer/infer.h"

typedef struct
{
  char *label, *detail;
  char *text; /* nullable: what choosing it puts in the field */
  int score;
} GraftOffer;

typedef struct
{
  GArray *items; /* of GraftOffer */
  char *query;   /* in lower case */
  char *hint;    /* nullable: how the field is written */
  gsize start;   /* in the field's text: an offer replaces the bytes from here */
  gsize end;     /* to here; G_MAXSIZE for all */
} GraftOffers;

/** @query: what labels must contain. Returns: (transfer full) */
GraftOffers *graft_offers_new (const char *query);
void graft_offers_free (GraftOffers *offers);

/** Whether an offer with @label would be listed, to save making the others. */
gboolean graft_offers_want (const GraftOffers *offers, const char *label);
/** Labels that begin with the query come first. @text: (nullable) */
void graft_offers_add (GraftOffers *offers, const char *label, const char *detail, const char *text);
/** Adds each of @values with its type, to be put in as a recipe word. */
void graft_offers_add_values (GraftOffers *offers, const GPtrArray *values, const GraftShapes *shapes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftOffers, graft_offers_free)
