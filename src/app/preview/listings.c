#include "app/preview/listings.h"

#include "app/preview/listing.h"

#include <math.h>

static void
name_value (GraftListingRow *row, const GraftModel *model, const GraftMatch *match, int column)
{
  const GraftValue *value = graft_model_get_value (model, match->value);

  row->cells[column] = g_strdup (value->name);
  row->cells[column + 1] = g_strdup (value->producer != NULL ? value->producer->op_type : NULL);
}

static void
add_verdict_row (GListStore *rows, const GraftComparison *comparison, const GraftMatch *match)
{
  GraftListingRow *row = graft_listing_add_row (rows, match->node, match->value);

  row->style = match->agrees ? "success" : match->is_excused ? "dim-label" : "error";
  row->cells[0] = g_strdup (match->agrees       ? _ ("Agrees")
                            : match->is_excused ? _ ("No Match")
                                                : _ ("Differs"));
  name_value (row, comparison->model, match, 1);
  row->cells[3] = g_strdup (match->reference);
  if (!match->difference.comparable)
    row->cells[4] = g_strdup (_ ("another shape"));
  else if (!match->is_excused)
    {
      graft_listing_row_set_figure (row, 4, "%.3g", match->difference.max_error);
      graft_listing_row_set_figure (row, 5, _ ("%.1f dB"), match->difference.sqnr_db);
    }
}

static void
add_noise_row (GListStore *rows, const GraftComparison *comparison, const GraftMatch *match,
               const GraftBlame *blame)
{
  GraftListingRow *row = graft_listing_add_row (rows, blame != NULL ? blame->node : match->node, 0);
  const GraftNode *node = graft_model_get_node (comparison->model, row->node);

  row->cells[0] = g_strdup (graft_node_get_label (node));
  row->cells[1] = g_strdup (node->op_type);
  graft_listing_row_set_figure (row, 2, _ ("%+.1f dB"), blame != NULL ? blame->added_db : NAN);
  graft_listing_row_set_figure (row, 3, _ ("%.1f dB"), match != NULL ? match->difference.sqnr_db : NAN);
}

/* Everything differs here, so the rows are a ranking and give no verdict. */
static GtkWidget *
new_noise_listing (const GraftReference *reference)
{
  static const GraftColumn columns[] = {
    { N_ ("Node"), GRAFT_COLUMN_NAME },
    { N_ ("Operator") },
    { N_ ("Error Added"), GRAFT_COLUMN_FIGURE },
    { N_ ("SNR"), GRAFT_COLUMN_FIGURE },
    { NULL },
  };
  g_autoptr (GListStore) rows = g_list_store_new (GRAFT_TYPE_LISTING_ROW);
  g_autoptr (GHashTable) ranked = g_hash_table_new (NULL, NULL);
  const GraftComparison *comparison = reference->comparison;

  for (guint i = 0; i < reference->worst->len; i++)
    {
      const GraftBlame *blame = &g_array_index (reference->worst, GraftBlame, i);

      add_noise_row (rows, comparison, graft_comparison_find (comparison, blame->value), blame);
      g_hash_table_add (ranked, GUINT_TO_POINTER (blame->value));
    }
  for (guint i = 0; i < comparison->matches->len; i++)
    {
      const GraftMatch *match = &g_array_index (comparison->matches, GraftMatch, i);

      if (match->node != 0 && !g_hash_table_contains (ranked, GUINT_TO_POINTER (match->value)))
        add_noise_row (rows, comparison, match, NULL);
    }
  return graft_listing_new (columns, rows, 2);
}

GtkWidget *
graft_match_listing_new (const GraftReference *reference)
{
  static const GraftColumn columns[] = {
    { N_ ("Result") },
    { N_ ("Value"), GRAFT_COLUMN_NAME },
    { N_ ("Operator") },
    { N_ ("Reference"), GRAFT_COLUMN_NAME },
    { N_ ("Largest Error"), GRAFT_COLUMN_FIGURE },
    { N_ ("SNR"), GRAFT_COLUMN_FIGURE },
    { NULL },
  };
  g_autoptr (GListStore) rows = g_list_store_new (GRAFT_TYPE_LISTING_ROW);
  const GArray *matches = reference->comparison->matches;

  if (reference->is_meant_to_differ)
    return new_noise_listing (reference);
  for (guint i = 0; i < matches->len; i++)
    add_verdict_row (rows, reference->comparison, &g_array_index (matches, GraftMatch, i));
  return graft_listing_new (columns, rows, -1);
}

GtkWidget *
graft_change_listing_new (const GraftDiff *diff)
{
  static const GraftColumn columns[] = {
    { N_ ("Change") },
    { N_ ("Where"), GRAFT_COLUMN_NAME },
    { N_ ("What"), GRAFT_COLUMN_NAME },
    { N_ ("Other Model"), GRAFT_COLUMN_TEXT },
    { N_ ("This Model"), GRAFT_COLUMN_TEXT },
    { NULL },
  };
  static const struct
  {
    const char *title, *style;
  } kinds[] = {
    [GRAFT_CHANGE_ADDED] = { N_ ("Added"), "success" },
    [GRAFT_CHANGE_REMOVED] = { N_ ("Removed"), "error" },
    [GRAFT_CHANGE_CHANGED] = { N_ ("Changed"), "warning" },
  };
  g_autoptr (GListStore) rows = g_list_store_new (GRAFT_TYPE_LISTING_ROW);

  /* Shapes that only follow from other changes come last. */
  for (int following = FALSE; following <= TRUE; following++)
    for (guint i = 0; i < diff->changes->len; i++)
      {
        const GraftChange *change = &g_array_index (diff->changes, GraftChange, i);
        GraftListingRow *row =
            change->follows == following ? graft_listing_add_row (rows, change->node, change->value) : NULL;

        if (row == NULL)
          continue;
        row->style = following ? "dim-label" : kinds[change->kind].style;
        row->cells[0] = g_strdup (following ? _ ("Follows") : _ (kinds[change->kind].title));
        row->cells[1] = g_strdup (change->name);
        row->cells[2] = g_strjoin (" ", _ (change->what), change->item, NULL);
        row->cells[3] = g_strdup (change->before);
        row->cells[4] = g_strdup (change->after);
      }
  if (diff->changes->len == 0)
    return gtk_label_new (_ ("The models have the same nodes, attributes, shapes and weights."));
  return graft_listing_new (columns, rows, -1);
}
