#include "inputs/inputs.h"

#include "inputs/sample.h"
#include "inputs/value-files.h"
#include "run/feeds.h"
#include "run/session.h"
#include "tensor/literal.h"

#define MOST_LISTED 5

typedef struct
{
  const GraftInputs *inputs;
  const GraftModel *model;
  GHashTable *feeds;
  GPtrArray *notices;
  GPtrArray *strangers; /* the names in the set that are no input */
} Loader;

static void
free_source (gpointer source)
{
  g_free (((GraftSource *) source)->text);
  g_free (source);
}

GraftInputs *
graft_inputs_new (void)
{
  GraftInputs *inputs = g_new0 (GraftInputs, 1);

  inputs->sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_source);
  inputs->symbols = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return inputs;
}

GraftInputs *
graft_inputs_copy (const GraftInputs *inputs)
{
  GraftInputs *copy = graft_inputs_new ();
  GHashTableIter iter;
  gpointer name, value;

  copy->path = g_strdup (inputs->path);
  copy->holds_references = inputs->holds_references;
  copy->seed = inputs->seed;
  for (g_hash_table_iter_init (&iter, inputs->sources); g_hash_table_iter_next (&iter, &name, &value);)
    graft_inputs_set_source (copy, name, value);
  for (g_hash_table_iter_init (&iter, inputs->symbols); g_hash_table_iter_next (&iter, &name, &value);)
    graft_inputs_set_symbol (copy, name, *(gint64 *) value);
  return copy;
}

void
graft_inputs_free (GraftInputs *inputs)
{
  g_hash_table_unref (inputs->sources);
  g_hash_table_unref (inputs->symbols);
  g_free (inputs->path);
  g_free (inputs);
}

void
graft_inputs_set_source (GraftInputs *inputs, const char *name, const GraftSource *source)
{
  GraftSource *copy = g_memdup2 (source, sizeof *source);

  copy->text = g_strdup (source->text != NULL ? source->text : "");
  g_hash_table_insert (inputs->sources, g_strdup (name), copy);
}

void
graft_inputs_set_symbol (GraftInputs *inputs, const char *symbol, gint64 size)
{
  g_hash_table_insert (inputs->symbols, g_strdup (symbol), g_memdup2 (&size, sizeof size));
}

gboolean
graft_inputs_check_target (const GraftInputs *inputs, const char *target, GError **error)
{
  GHashTableIter iter;
  GraftSource *source;

  for (g_hash_table_iter_init (&iter, inputs->sources);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &source);)
    if (source->kind == GRAFT_SOURCE_FILE
        && !graft_values_check_target (target, source->text, GRAFT_ROLE_INPUT, error))
      return FALSE;
  return inputs->path == NULL || graft_values_check_target (target, inputs->path, GRAFT_ROLE_INPUT, error);
}

gboolean
graft_path_is_image (const char *path)
{
  return graft_path_get_value_kind (path) == GRAFT_FILE_OTHER;
}

GPtrArray *
graft_model_list_input_symbols (const GraftModel *model, const GraftShapes *shapes)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  GPtrArray *symbols = g_ptr_array_new ();

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftInfo *type = graft_shapes_get (shapes, inputs->pdata[i]);

      for (int axis = 0; axis < type->rank; axis++)
        graft_dim_collect_symbols (type->dims[axis], symbols);
    }
  return symbols;
}

/* @notice: (transfer full) */
static void
add_notice (const Loader *loader, char *notice)
{
  if (loader->notices != NULL)
    g_ptr_array_add (loader->notices, notice);
  else
    g_free (notice);
}

/* @data: (nullable): %NULL after a failure */
static gboolean
feed (const Loader *loader, const GraftValue *value, const GraftInfo *data, GError **error)
{
  GraftInfo *adapted = data != NULL ? graft_feed_adapt (value, data, loader->notices, error) : NULL;

  if (adapted != NULL)
    g_hash_table_insert (loader->feeds, g_strdup (value->name), adapted);
  return adapted != NULL;
}

/* Files */

static gboolean
load_set (const Loader *loader, GError **error)
{
  g_autoptr (GHashTable) set =
      graft_values_read (loader->inputs->path, loader->model, GRAFT_ROLE_INPUT, error);
  g_autoptr (GList) names = NULL;

  if (set == NULL)
    return FALSE;
  names = g_list_sort (g_hash_table_get_keys (set), (GCompareFunc) g_strcmp0);
  for (const GList *name = names; name != NULL; name = name->next)
    {
      const GraftValue *value = graft_graph_find_local (loader->model->graph, name->data);

      /* Feeding a dump's inner values would pass them off as results. */
      if (value == NULL || graft_value_find_entry (value, GRAFT_ROLE_INPUT) == NULL)
        g_ptr_array_add (loader->strangers, g_strdup (name->data));
      else if (!g_hash_table_contains (loader->inputs->sources, value->name)
               && !feed (loader, value, g_hash_table_lookup (set, value->name), error))
        return FALSE;
    }
  if (names != NULL && loader->strangers->len == g_hash_table_size (set))
    return graft_fail (error, GRAFT_ERROR_NOT_FOUND,
                       _ ("No name in “%s” is an input of the model; the first is “%s”"),
                       loader->inputs->path, (const char *) names->data);
  return TRUE;
}

/* A key that matches nothing beside an input that has nothing is most likely a slip of the name. */
static gboolean
report_strangers (const Loader *loader, const GPtrArray *made_up, GError **error)
{
  const GPtrArray *strangers = loader->strangers;
  g_autoptr (GString) names = g_string_new (NULL);

  if (strangers->len == 0)
    return TRUE;
  for (guint i = 0; i < MIN (strangers->len, MOST_LISTED); i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", (const char *) strangers->pdata[i]);
  g_string_append (names, strangers->len > MOST_LISTED ? ", …" : "");
  if (made_up->len > 0)
    return graft_fail (
        error, GRAFT_ERROR_NOT_FOUND,
        _ ("“%s” has nothing for the input “%s”, but has names that match no input: %s. Rename the "
           "array, or give that input by itself."),
        loader->inputs->path, (const char *) made_up->pdata[0], names->str);
  if (!loader->inputs->holds_references)
    add_notice (loader, g_strdup_printf (_ ("Arrays in “%s” that name no input were left out: %s."),
                                         loader->inputs->path, names->str));
  return TRUE;
}

static GraftInfo *
read_from_archive (const Loader *loader, const GraftValue *value, const char *path, GError **error)
{
  g_autoptr (GHashTable) set = graft_values_read (path, loader->model, GRAFT_ROLE_INPUT, error);
  g_autoptr (GList) all = set != NULL ? g_hash_table_get_values (set) : NULL;

  if (set == NULL)
    return NULL;
  if (g_hash_table_contains (set, value->name))
    return graft_info_ref (g_hash_table_lookup (set, value->name));
  if (g_hash_table_size (set) == 1)
    return graft_info_ref (all->data);
  graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("“%s” has no array named “%s”"), path, value->name);
  return NULL;
}

static GraftInfo *
read_image (const Loader *loader, const GraftValue *value, const GraftInfo *type, const GraftSource *source,
            GError **error)
{
  g_autofree char *summary = NULL;
  g_autoptr (GraftTensor) tensor = graft_image_load (source->text, type, &source->image, &summary, error);

  if (tensor == NULL)
    return NULL;
  add_notice (loader, g_strdup_printf (_ ("The image for “%s” was read as %s."), value->name, summary));
  return graft_info_new_for_tensor (tensor);
}

static GraftInfo *
read_file (const Loader *loader, const GraftValue *value, const GraftSource *source, GError **error)
{
  GraftValueFileKind kind = graft_path_get_value_kind (source->text);
  g_autoptr (GraftShapes) shapes = NULL;
  g_autofree char *text = NULL;
  GraftInfo *data;

  if (kind == GRAFT_FILE_SET)
    return read_from_archive (loader, value, source->text, error);
  if (kind != GRAFT_FILE_OTHER && kind != GRAFT_FILE_RAW)
    return graft_value_file_read (source->text, graft_feed_get_declared_type (value), error);

  shapes = graft_infer (loader->model, &(GraftInferOptions){ NULL, loader->inputs->symbols }, NULL, NULL);
  if (kind == GRAFT_FILE_OTHER)
    return read_image (loader, value, graft_shapes_get (shapes, value), source, error);
  if ((data = graft_value_file_read (source->text, graft_shapes_get (shapes, value), error)) == NULL)
    return NULL;
  text = graft_info_to_string (data);
  add_notice (loader, g_strdup_printf (_ ("The bare numbers for “%s” were read as %s."), value->name, text));
  return data;
}

/* Constants */

/* Fills the shape that made-up data was given. A list sets the length of an open vector instead. */
static GraftInfo *
make_constant (const Loader *loader, const GraftValue *value, const char *text, GError **error)
{
  const GraftInfo *like = g_hash_table_lookup (loader->feeds, value->name);
  g_auto (GStrv) items = graft_split_list (text, error);
  g_autofree char *literal = NULL, *joined = NULL;
  g_autoptr (GraftTensor) list = NULL, tensor = NULL;

  if (items == NULL)
    return NULL;
  if (like == NULL || like->tensor == NULL)
    {
      graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” is not an input that takes a plain tensor"),
                  value->name);
      return NULL;
    }
  joined = g_strjoinv (",", items);
  literal = g_strdup_printf ("%s[%u]=%s", graft_dtype_name (like->dtype), g_strv_length (items), joined);
  list = graft_tensor_parse (literal, error);
  if (list == NULL)
    {
      g_prefix_error (error, _ ("The constant for “%s” cannot be read: "), value->name);
      return NULL;
    }
  if (list->count != 1 && list->count != like->tensor->count)
    {
      const gint64 row[] = { 1, list->count };

      tensor = like->rank == 2 ? graft_tensor_new_view (list, 0, 2, row) : graft_tensor_ref (list);
      return graft_info_new_for_tensor (tensor);
    }

  tensor = graft_tensor_new (like->dtype, like->rank, like->tensor->shape, error);
  for (gint64 i = 0; tensor != NULL && i < tensor->count; i += list->count)
    graft_tensor_copy_elements (tensor, i, list, 0, list->count);
  return tensor != NULL ? graft_info_new_for_tensor (tensor) : NULL;
}

static gboolean
load_sources (const Loader *loader, GraftSourceKind kind, GError **error)
{
  g_autoptr (GList) names =
      g_list_sort (g_hash_table_get_keys (loader->inputs->sources), (GCompareFunc) g_strcmp0);

  for (const GList *name = names; name != NULL; name = name->next)
    {
      const GraftSource *source = g_hash_table_lookup (loader->inputs->sources, name->data);
      const GraftValue *value = graft_graph_find_local (loader->model->graph, name->data);
      g_autoptr (GraftInfo) data = NULL;

      if (source->kind != kind)
        continue;
      if (value == NULL)
        return graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("The model has no input named “%s”"),
                           (const char *) name->data);
      data = kind == GRAFT_SOURCE_FILE ? read_file (loader, value, source, error)
                                       : make_constant (loader, value, source->text, error);
      if (!feed (loader, value, data, error))
        return FALSE;
    }
  return TRUE;
}

/* Made-up data */

static gboolean
is_made_up (const Loader *loader, const char *name)
{
  const GraftSource *source = g_hash_table_lookup (loader->inputs->sources, name);

  return source != NULL ? source->kind == GRAFT_SOURCE_RANDOM : !g_hash_table_contains (loader->feeds, name);
}

/* Constants take their shapes from a first sample; the second agrees with the lengths of their lists. */
static gboolean
make_up_the_rest (const Loader *loader, GError **error)
{
  const GraftSampleOptions options = { loader->inputs->seed, loader->inputs->symbols };
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (loader->model);
  g_autoptr (GPtrArray) made_up = g_ptr_array_new ();
  gboolean has_constants = FALSE;

  for (guint i = 0; i < inputs->len; i++)
    {
      const char *name = ((GraftValue *) inputs->pdata[i])->name;

      if (is_made_up (loader, name))
        g_ptr_array_add (made_up, (gpointer) name);
      else
        has_constants |= !g_hash_table_contains (loader->feeds, name);
    }
  if (!report_strangers (loader, made_up, error)
      || !graft_sample_inputs (loader->model, &options, loader->feeds, error)
      || !load_sources (loader, GRAFT_SOURCE_CONSTANT, error))
    return FALSE;

  for (guint i = 0; i < made_up->len; i++)
    {
      if (has_constants)
        g_hash_table_remove (loader->feeds, made_up->pdata[i]);
      if (loader->inputs->path != NULL)
        add_notice (loader,
                    g_strdup_printf (_ ("“%s” has nothing for the input “%s”, which gets random data."),
                                     loader->inputs->path, (const char *) made_up->pdata[i]));
    }
  return graft_sample_inputs (loader->model, &options, loader->feeds, error);
}

GHashTable *
graft_inputs_load (const GraftInputs *inputs, const GraftModel *model, GPtrArray *notices, GError **error)
{
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_autoptr (GPtrArray) strangers = g_ptr_array_new_with_free_func (g_free);
  const Loader loader = { inputs, model, feeds, notices, strangers };

  if ((inputs->path != NULL && !load_set (&loader, error))
      || !load_sources (&loader, GRAFT_SOURCE_FILE, error) || !make_up_the_rest (&loader, error))
    return NULL;
  return g_steal_pointer (&feeds);
}
