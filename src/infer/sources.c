/* Where inference starts from: inputs, weights and stored shapes, and the symbols that they bring. */
#include "infer/state.h"

#include <string.h>

/* Of an input's name in a symbol made from it; edges have little room. */
#define MAX_STEM_LENGTH 16

gboolean
graft_dim_is_nameless (GraftDim dim)
{
  static const char *const placeholders[] = { "", "-1", "?", "*", "None", NULL };
  const char *name = graft_dim_get_symbol (dim);

  return graft_dim_is_unknown (dim) || dim.value < 0
         || (name != NULL && g_strv_contains (placeholders, name));
}

static GraftDim
define_symbol (GraftShapes *shapes, const char *name, GraftDim meaning)
{
  g_hash_table_insert (shapes->symbols, g_strdup (name), g_memdup2 (&meaning, sizeof meaning));
  return meaning;
}

static GraftDim
define_input_symbol (GraftShapes *shapes, const char *name, const GraftInferOptions *options)
{
  const gint64 *size = options->symbols != NULL ? g_hash_table_lookup (options->symbols, name) : NULL;

  return define_symbol (shapes, name, size != NULL ? graft_dim_int (*size) : graft_dim_symbol (name));
}

/* `image_dim0` for axis 0 of `model/image:0`. */
static char *
dup_axis_name (const GraftShapes *shapes, const char *input, int axis)
{
  const char *slash = strrchr (input, '/');
  g_autoptr (GString) name = g_string_new (NULL);

  for (const char *c = slash != NULL ? slash + 1 : input; *c != '\0' && *c != ':'; c++)
    if (g_ascii_isalpha (*c) || (name->len > 0 && (g_ascii_isdigit (*c) || *c == '_')))
      g_string_append_c (name, *c);
  g_string_truncate (name, MAX_STEM_LENGTH);
  g_string_append_printf (name, "%sdim%d", name->len > 0 ? "_" : "", axis);
  for (gsize length = name->len, number = 2; g_hash_table_contains (shapes->symbols, name->str); number++)
    g_string_append_printf (g_string_truncate (name, length), "_%" G_GSIZE_FORMAT, number);
  return g_string_free (g_steal_pointer (&name), FALSE);
}

static GraftDim
look_up_symbol (GraftDim symbol, gpointer user_data)
{
  const GraftShapes *shapes = user_data;
  const GraftDim *meaning = g_hash_table_lookup (shapes->symbols, graft_dim_get_symbol (symbol));

  return meaning != NULL ? *meaning : graft_dim_unknown ();
}

/* The items of a container may each have another size under one name, so only numbers are kept. */
static GraftInfo *
keep_fixed_sizes (const GraftInfo *type)
{
  g_autoptr (GraftInfo) item = type->item != NULL ? keep_fixed_sizes (type->item) : NULL;
  GraftInfo *result;

  if (type->kind == GRAFT_KIND_UNKNOWN || type->rank > GRAFT_MAX_RANK)
    return graft_info_ref (graft_info_unknown ());
  result = type->kind == GRAFT_KIND_TENSOR ? graft_info_new (type->dtype, type->rank, NULL)
                                           : graft_info_new_container (type->kind, item, NULL);
  result->dtype = type->dtype;
  for (int i = 0; i < type->rank; i++)
    if (graft_dim_is_int (type->dims[i]) && type->dims[i].value >= 0)
      result->dims[i] = type->dims[i];
  return result;
}

static GraftInfo *
describe_input (GraftShapes *shapes, const char *name, const GraftInfo *type,
                const GraftInferOptions *options)
{
  GraftInfo *info;

  if (type->tensor != NULL || type->items != NULL)
    return type->items == NULL && type->tensor->count > GRAFT_MAX_TRACKED_ELEMENTS
               ? graft_info_dup_type (type)
               : graft_info_ref (type);
  info = keep_fixed_sizes (type);
  for (int i = 0; i < info->rank; i++)
    if (graft_dim_is_nameless (type->dims[i]))
      {
        g_autofree char *symbol = dup_axis_name (shapes, name, i);

        info->dims[i] = define_input_symbol (shapes, symbol, options);
      }
    else if (graft_dim_depends_on_data (type->dims[i]))
      info->dims[i] = type->dims[i];
    else
      info->dims[i] = graft_dim_substitute (type->dims[i], look_up_symbol, shapes);
  return info;
}

/* Returns: (nullable): %NULL for an input that keeps its initializer */
static const GraftInfo *
get_input_type (const GraftEntry *entry, const GraftInferOptions *options)
{
  const GraftInfo *given =
      options->input_types != NULL ? g_hash_table_lookup (options->input_types, entry->value->name) : NULL;

  if (given != NULL)
    return given;
  return graft_value_find_entry (entry->value, GRAFT_ROLE_INITIALIZER) == NULL ? entry->type : NULL;
}

void
graft_infer_seed_inputs (GraftShapes *shapes, const GraftModel *model, const GraftInferOptions *options)
{
  const GPtrArray *entries = model->graph->entries[GRAFT_ROLE_INPUT];
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  /* The model's own names come first, so that no made-up one takes their place. */
  for (guint i = 0; i < entries->len; i++)
    {
      const GraftInfo *type = get_input_type (entries->pdata[i], options);

      for (int axis = 0; type != NULL && axis < type->rank; axis++)
        if (!graft_dim_is_nameless (type->dims[axis]))
          graft_dim_collect_symbols (type->dims[axis], names);
      for (guint k = 0; k < names->len; k++)
        define_input_symbol (shapes, names->pdata[k], options);
      g_ptr_array_set_size (names, 0);
    }
  for (guint i = 0; i < entries->len; i++)
    {
      const GraftEntry *entry = entries->pdata[i];
      const GraftInfo *type = get_input_type (entry, options);
      GraftSlot *slot = graft_shapes_get_slot (shapes, entry->value);

      if (type != NULL && slot->current == NULL)
        slot->current = describe_input (shapes, entry->value->name, type, options);
    }
}

GraftInfo *
graft_infer_describe_weight (const GraftWeight *weight)
{
  const GraftInfo *type = graft_weight_get_info (weight);
  g_autoptr (GraftTensor) tensor =
      graft_infer_count_tracked (type) >= 0 ? graft_weight_load (weight, NULL) : NULL;

  if (tensor != NULL)
    return graft_info_new_for_tensor (tensor);
  return graft_info_get_fixed_shape (type, NULL) ? graft_info_ref (type) : keep_fixed_sizes (type);
}

/* A name that no input has stands for a size that data decides, unless it spells a sum of known ones. */
static GraftDim
interpret_stored_dim (GraftShapes *shapes, GraftDim dim)
{
  const char *name = graft_dim_get_symbol (dim);
  GraftDim meaning = graft_dim_substitute (dim, look_up_symbol, shapes);

  if (name == NULL || !graft_dim_is_unknown (meaning))
    return meaning;
  meaning = graft_dim_parse (name);
  meaning = graft_dim_is_int (meaning) ? graft_dim_unknown ()
                                       : graft_dim_substitute (meaning, look_up_symbol, shapes);
  return graft_dim_is_unknown (meaning) ? define_symbol (shapes, name, graft_dim_data_symbol (name))
                                        : meaning;
}

GraftInfo *
graft_infer_describe_stored (GraftShapes *shapes, const GraftValue *value)
{
  const GraftInfo *type = graft_info_unknown ();
  GraftInfo *info;

  for (const GraftEntry *entry = value->entries; entry != NULL; entry = entry->next_of_value)
    if (entry->type->rank > type->rank || type->kind == GRAFT_KIND_UNKNOWN)
      type = entry->type;
  info = keep_fixed_sizes (type);
  for (int i = 0; i < info->rank; i++)
    if (!graft_dim_is_nameless (type->dims[i]))
      info->dims[i] = interpret_stored_dim (shapes, type->dims[i]);
  return info;
}

GraftDim
graft_infer_fresh_dim (GraftShapes *shapes, const char *op_type)
{
  g_autofree char *stem = g_ascii_strdown (op_type, -1);
  g_autofree char *name = NULL;
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (shapes->fresh_counts, stem));

  do
    {
      g_free (name);
      name = g_strdup_printf ("%s_%u", stem, ++count);
    }
  while (g_hash_table_contains (shapes->symbols, name));
  g_hash_table_insert (shapes->fresh_counts, g_steal_pointer (&stem), GUINT_TO_POINTER (count));
  return graft_dim_data_symbol (name);
}
