/* The form of limit-rank. */
#include "app/transform/form.h"

#define FEWEST_AXES 3

static char *
write_rank (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  static const char *const labels[] = { "3", "4", "5", "6", "7", "8", NULL };

  return g_strdup_printf ("limit-rank %u",
                          FEWEST_AXES + graft_fields_choice (fields, "rank", _ ("Most axes"), labels, 1));
}

const GraftTransformForm graft_rank_form = {
  "limit-rank",
  N_ ("Limit the Number of Axes"),
  N_ ("Merges axes that move together, for a runtime that allows only a few."),
  write_rank,
};
