/* Finding external data that is not where the model says. */
#include "model/format/weight-private.h"
#include "model/io.h"
#include "model/mutate.h"

/* Returns: (transfer full) (nullable): a weight to take @weight's place */
typedef GraftWeight *(*WeightFunc) (const GraftWeight *weight, gpointer user_data);

static void
map_attr_weights (GraftNode *node, guint index, WeightFunc func, gpointer user_data)
{
  GraftAttr attr = node->attrs[index];
  g_autoptr (GPtrArray) weights = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_weight_unref);
  gboolean changed = FALSE;

  for (guint i = 0; i < attr.count; i++)
    {
      GraftWeight *other = func (attr.weights[i], user_data);

      changed |= other != NULL;
      g_ptr_array_add (weights, other != NULL ? other : graft_weight_ref (attr.weights[i]));
    }
  attr.data = weights->pdata;
  if (changed)
    graft_node_set_attr (node, &attr);
}

static void
map_weights (const GraftModel *model, WeightFunc func, gpointer user_data)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint g = 0; g < graphs->len; g++)
    {
      GraftGraph *graph = graphs->pdata[g];

      for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i++)
        {
          GraftEntry *entry = graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i);
          g_autoptr (GraftWeight) other = func (entry->weight, user_data);

          if (other != NULL)
            graft_entry_set_weight (entry, other);
        }
      GRAFT_FOR_EACH_NODE (node, graph)
        for (guint i = 0; i < node->n_attrs; i++)
          if (graft_attr_has_weights (&node->attrs[i]))
            map_attr_weights (node, i, func, user_data);
    }
}

static gboolean
lacks_data (const GraftWeight *weight, GError **error)
{
  g_autoptr (GError) fault = NULL;

  if (graft_weight_check (weight, &fault) || !g_error_matches (fault, GRAFT_ERROR, GRAFT_ERROR_MISSING_DATA))
    return FALSE;
  g_propagate_error (error, g_steal_pointer (&fault));
  return TRUE;
}

typedef struct
{
  const char *location;
  GraftInputFile *file;
  guint n_found;
  GError *error;
} Search;

static GraftWeight *
try_file (const GraftWeight *weight, gpointer user_data)
{
  Search *search = user_data;
  g_autoptr (GraftWeight) located = graft_weight_dup_located (weight, search->location, search->file);

  if (located != NULL && search->error == NULL && !lacks_data (located, &search->error))
    search->n_found++;
  return NULL;
}

static GraftWeight *
use_file (const GraftWeight *weight, gpointer user_data)
{
  const Search *search = user_data;

  return graft_weight_dup_located (weight, search->location, search->file);
}

gboolean
graft_model_locate_data (GraftModel *model, const char *location, const char *path, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autoptr (GraftInputFile) file = graft_input_file_open (absolute, error);
  Search search = { location, file };

  if (file == NULL)
    return FALSE;
  map_weights (model, try_file, &search);
  if (search.error != NULL)
    {
      g_propagate_error (error, search.error);
      return FALSE;
    }
  if (search.n_found == 0)
    return graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("No tensor has its data in “%s”"), location);
  map_weights (model, use_file, &search);
  return TRUE;
}
