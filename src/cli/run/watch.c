#include "cli/run/watch.h"

#include <string.h>

static void
unref_if_any (gpointer data)
{
  if (data != NULL)
    graft_info_unref (data);
}

GraftRunWatch *
graft_run_watch_new (const GraftModel *model, const char *iteration, GError **error)
{
  g_autoptr (GraftRunWatch) watch = g_new (GraftRunWatch, 1);
  g_auto (GStrv) numbers = g_strsplit (iteration != NULL ? iteration : "", ",", -1);

  *watch = (GraftRunWatch){ graft_non_finite_finder_new (model),
                            g_array_new (FALSE, FALSE, sizeof (GraftQuantizerFault)),
                            g_hash_table_new_full (NULL, NULL, NULL, unref_if_any),
                            g_array_new (FALSE, FALSE, sizeof (guint64)) };
  for (guint i = 0; numbers[i] != NULL; i++)
    {
      guint64 number;

      if (!g_ascii_string_to_unsigned (g_strstrip (numbers[i]), 10, 0, G_MAXINT64, &number, NULL))
        {
          graft_fail (error, GRAFT_ERROR_SYNTAX,
                      _ ("--iteration takes a number from 0 up, or one for each loop as in 2,0; not “%s”"),
                      iteration);
          return NULL;
        }
      g_array_append_val (watch->iteration, number);
    }
  return g_steal_pointer (&watch);
}

void
graft_run_watch_free (GraftRunWatch *watch)
{
  graft_non_finite_finder_free (watch->finder);
  g_array_unref (watch->quantizer_faults);
  g_hash_table_unref (watch->picks);
  g_array_unref (watch->iteration);
  g_free (watch);
}

gboolean
graft_run_watch_pick (GraftRunWatch *watch, const GraftModel *model, const char *name)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  gboolean found = FALSE;

  for (guint i = 0; i < graphs->len; i++)
    {
      GraftValue *value = graft_graph_find_local (graphs->pdata[i], name);
      g_autoptr (GraftWeight) weight = value != NULL ? graft_value_dup_constant (value) : NULL;
      g_autoptr (GraftTensor) tensor = weight != NULL ? graft_weight_load (weight, NULL) : NULL;

      if (value != NULL)
        g_hash_table_insert (watch->picks, value, tensor != NULL ? graft_info_new_for_tensor (tensor) : NULL);
      found |= value != NULL;
    }
  return found;
}

gboolean
graft_run_watch_has_picks (const GraftRunWatch *watch)
{
  return g_hash_table_size (watch->picks) > 0;
}

/* One number is the trip of the one loop around the value; otherwise it counts all the times, calls too. */
static gboolean
is_chosen_moment (const GraftRunWatch *watch, const GraftVisit *visit)
{
  const GArray *chosen = watch->iteration;
  GraftMoment moment;

  graft_moment_init (&moment, visit);
  if (chosen->len == 1 && (moment.n_loops != 1 || moment.call != 0))
    return moment.visit == g_array_index (chosen, guint64, 0);
  return chosen->len == 0
         || (chosen->len == moment.n_loops
             && memcmp (chosen->data, moment.iteration, chosen->len * sizeof (guint64)) == 0);
}

static gboolean
see_inside (const GraftValue *value, GraftInfo *data, const GraftVisit *visit, gpointer user_data)
{
  GraftRunWatch *watch = user_data;

  graft_non_finite_finder_see (watch->finder, value, data, visit);
  graft_quantizers_examine (value, data, watch->quantizer_faults);
  if (g_hash_table_contains (watch->picks, value) && is_chosen_moment (watch, visit))
    g_hash_table_insert (watch->picks, (gpointer) value, graft_info_ref (data));
  return TRUE;
}

static gboolean
see (const GraftValue *value, GraftInfo *data, gpointer user_data)
{
  return see_inside (value, data, NULL, user_data);
}

void
graft_run_watch_attach (GraftRunWatch *watch, const GraftModel *model, GraftRunRequest *request)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);

  for (guint i = 0; i < inputs->len; i++)
    {
      GraftInfo *data = g_hash_table_lookup (request->feeds, ((GraftValue *) inputs->pdata[i])->name);

      if (data != NULL)
        see (inputs->pdata[i], data, watch);
    }
  request->watch = see;
  request->watch_inside = see_inside;
  request->watch_data = watch;
}

GraftInfo *
graft_run_watch_get_pick (const GraftRunWatch *watch, const char *name, const GraftValue **value,
                          GError **error)
{
  GraftInfo *found = NULL;
  GHashTableIter iter;
  gpointer pick, data;
  guint count = 0;

  for (g_hash_table_iter_init (&iter, watch->picks); g_hash_table_iter_next (&iter, &pick, &data);)
    if (data != NULL && g_str_equal (((GraftValue *) pick)->name, name))
      {
        *value = pick;
        found = data;
        count++;
      }
  if (count > 1)
    graft_fail (error, GRAFT_ERROR_REFUSED, _ ("Several inner graphs compute a value named “%s”; rename one"),
                name);
  else if (count == 0)
    graft_fail (error, GRAFT_ERROR_REFUSED,
                watch->iteration->len > 0
                    ? _ ("“%s” was not computed in that iteration; they count from 0")
                    : _ ("“%s” was not computed: the run did not reach it, or no output needs it"),
                name);
  return count == 1 ? found : NULL;
}
