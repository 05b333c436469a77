/* Which files the weights of a model are read from. */
#include "model/format/data-path.h"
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
map_initializers (const GraftGraph *graph, gboolean sparse, WeightFunc func, gpointer user_data)
{
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i++)
    {
      GraftEntry *entry = graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i);
      g_autoptr (GraftWeight) other =
          graft_weight_is_sparse (entry->weight) == sparse ? func (entry->weight, user_data) : NULL;

      if (other != NULL)
        graft_entry_set_weight (entry, other);
    }
}

/* Goes in an order that saving and loading keep. */
static void
map_weights (const GraftModel *model, WeightFunc func, gpointer user_data)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint g = 0; g < graphs->len; g++)
    {
      GraftGraph *graph = graphs->pdata[g];

      map_initializers (graph, FALSE, func, user_data);
      map_initializers (graph, TRUE, func, user_data);
      GRAFT_FOR_EACH_NODE (node, graph)
        for (guint i = 0; i < node->n_attrs; i++)
          if (graft_attr_has_weights (&node->attrs[i]))
            map_attr_weights (node, i, func, user_data);
    }
}

static GraftWeight *
append_weight (const GraftWeight *weight, gpointer weights)
{
  g_ptr_array_add (weights, (gpointer) weight);
  return NULL;
}

static GPtrArray *
list_weights (const GraftModel *model)
{
  GPtrArray *weights = g_ptr_array_new ();

  map_weights (model, append_weight, weights);
  return weights;
}

/* @weight: (nullable). @sound: the files that were checked already */
static gboolean
check_files (const GraftWeight *weight, GHashTable *sound, GError **error)
{
  g_autoptr (GraftWeight) current = weight != NULL ? graft_weight_dup_current (weight) : NULL;
  GraftInputFile *file = current != NULL ? graft_weight_get_file (current) : NULL;

  if (file != NULL)
    return !g_hash_table_add (sound, file) || graft_input_file_check (file, error);
  return current == NULL
         || (check_files (current->original, sound, error) && check_files (current->values, sound, error)
             && check_files (current->indices, sound, error));
}

gboolean
graft_model_check_source (const GraftModel *model, GError **error)
{
  g_autoptr (GPtrArray) weights = list_weights (model);
  g_autoptr (GHashTable) sound = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < weights->len; i++)
    if (!check_files (weights->pdata[i], sound, error))
      return FALSE;
  return TRUE;
}

void
graft_model_follow_save (const GraftModel *model, const GraftModel *saved)
{
  g_autoptr (GPtrArray) weights = list_weights (model), written = list_weights (saved);

  for (guint i = 0; weights->len == written->len && i < weights->len; i++)
    {
      const GraftWeight *weight = weights->pdata[i], *successor = written->pdata[i];
      gboolean needs_file =
          graft_weight_get_file (weight) != NULL || weight->original != NULL || weight->sparse != NULL;

      if (needs_file && graft_weight_is_sparse (weight) == graft_weight_is_sparse (successor)
          && graft_info_same_type (weight->info, successor->info) && graft_weight_check (successor, NULL))
        graft_weight_set_successor (weight, successor);
    }
}

char *
graft_weight_dup_data_warning (const GraftWeight *weight)
{
  g_autoptr (GraftWeight) current = graft_weight_dup_current (weight);
  const GraftWeight *part = current->values != NULL ? current->values : current;
  g_autofree char *folder = NULL, *shown = NULL;

  if (part->data_file == NULL || part->data_file->problem != NULL
      || part->data_file != g_hash_table_lookup (part->source->data_files, part->location))
    return NULL;
  folder = g_path_get_dirname (part->source->file->path);
  shown = g_utf8_make_valid (part->location, -1);
  if (strchr (part->location, '\\') != NULL)
    return g_strdup_printf (_ ("The data file “%s” is named with backslashes, so runtimes find it only on "
                               "Windows. Saving the model mends that."),
                            shown);
  if (graft_data_path_is_link (folder, part->location))
    return g_strdup_printf (
        _ ("The data file “%s” is a symbolic or hard link, which onnx 1.24 refuses to load. "
           "Saving the model gives it a file of its own."),
        shown);
  return NULL;
}

/* Data that is not where the model says */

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
