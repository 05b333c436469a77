#include "inputs/sample.h"

#include "inputs/sample-data.h"
#include "inputs/sample-shapes.h"
#include "inputs/size-guess.h"
#include "run/feeds.h"
#include "tensor/convert.h"

#define MAX_DESCRIBED_INPUTS 4

/* What a length most likely measures: an open axis after the batch, else the second axis, of an input. */
static gint64
find_sequence_length (const GPtrArray *inputs, GHashTable *types)
{
  gint64 fallback = 0;

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *declared = graft_feed_get_declared_type (input);
      const GraftInfo *type = g_hash_table_lookup (types, input->name);

      for (int axis = 1; axis < MIN (declared->rank, type->rank); axis++)
        if (!graft_dim_same (declared->dims[axis], type->dims[axis]))
          return type->dims[axis].value;
      if (fallback == 0 && type->rank > 1)
        fallback = type->dims[1].value;
    }
  return fallback;
}

static gboolean
has_every_input (const GPtrArray *inputs, GHashTable *feeds)
{
  for (guint i = 0; i < inputs->len; i++)
    if (!g_hash_table_contains (feeds, ((GraftValue *) inputs->pdata[i])->name))
      return FALSE;
  return TRUE;
}

gboolean
graft_sample_inputs (const GraftModel *model, const GraftSampleOptions *options, GHashTable *feeds,
                     GError **error)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GraftShapes) shapes = NULL;
  g_autoptr (GHashTable) types = NULL;

  if (has_every_input (inputs, feeds))
    return TRUE;
  types = graft_sample_choose_shapes (model, options, feeds, &shapes);
  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *type = g_hash_table_lookup (types, input->name);
      GraftInputUse use;
      GraftInfo *data;

      if (g_hash_table_contains (feeds, input->name))
        continue;
      use = graft_input_find_use (input, shapes);
      if (use.kind == GRAFT_USE_LENGTH && use.limit == 0)
        use.limit = find_sequence_length (inputs, types);
      data = type->tensor != NULL ? graft_info_ref (type)
                                  : graft_sample_make_data (input, type, &use, options, error);
      if (data == NULL)
        return FALSE;
      g_hash_table_insert (feeds, g_strdup (input->name), data);
    }
  return TRUE;
}

gboolean
graft_sample_has_settings (const GraftModel *model)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);

  for (guint i = 0; i < inputs->len; i++)
    if (graft_dim_is (graft_info_count (graft_feed_get_declared_type (inputs->pdata[i])), 1))
      return TRUE;
  return FALSE;
}

gboolean
graft_sample_has_floats (const GraftModel *model)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);

  for (guint i = 0; i < inputs->len; i++)
    if (graft_dtype_is_float (graft_feed_get_declared_type (inputs->pdata[i])->dtype))
      return TRUE;
  return FALSE;
}

gboolean
graft_sample_has_lone_axis (const GraftModel *model, GHashTable *feeds)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GHashTable) sizes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftInfo *type = graft_feed_get_declared_type (inputs->pdata[i]);
      const GraftInfo *data = g_hash_table_lookup (feeds, ((GraftValue *) inputs->pdata[i])->name);

      for (int axis = 0; data != NULL && axis < MIN (type->rank, data->rank); axis++)
        {
          g_autofree char *key = graft_sample_dup_axis_key (type, axis);
          const GraftDim *size = &data->dims[axis],
                         *other = key != NULL ? g_hash_table_lookup (sizes, key) : NULL;

          if (other != NULL && other->value != size->value && MIN (other->value, size->value) <= 1)
            return TRUE;
          if (key != NULL)
            g_hash_table_insert (sizes, g_steal_pointer (&key), (gpointer) size);
        }
    }
  return FALSE;
}

char *
graft_sample_describe (const GraftModel *model, GHashTable *feeds)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GString) text = g_string_new (NULL);
  const GraftInfo *last = NULL;
  guint count = 0;

  for (guint i = 0; i < inputs->len && count <= MAX_DESCRIBED_INPUTS; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *data = g_hash_table_lookup (feeds, input->name);
      g_autofree char *shape = NULL;

      /* The layers of a cache say nothing new. */
      if (data == NULL || data->tensor == NULL
          || (last != NULL && data->rank > 2 && graft_info_same_type (data, last)))
        continue;
      last = data;
      shape = graft_info_shape_to_string (data);
      g_string_append (text, count > 0 ? ", " : "");
      if (count++ == MAX_DESCRIBED_INPUTS)
        g_string_append (text, "…");
      else if (data->tensor->count == 1 && data->rank <= 1)
        {
          g_string_append_printf (text, "%s = ", input->name);
          graft_tensor_append_excerpt (data->tensor, 0, text);
        }
      else
        g_string_append_printf (text, "%s %s", input->name, shape);
    }
  return g_strdup (count > 0 ? text->str : _ ("its inputs"));
}
