/* The ai.onnx.ml operators that read or make maps. */
#include "ops/elementwise/table.h"
#include "ops/families.h"
#include "ops/operands.h"

static gboolean
require_map (GraftOpContext *ctx)
{
  GraftKind kind = graft_op_input (ctx, 0)->kind;

  return kind == GRAFT_KIND_MAP || kind == GRAFT_KIND_UNKNOWN
         || graft_op_fail_input (ctx, 0, GRAFT_ERROR_TYPE, _ ("%s needs a map as its input."),
                                 ctx->node->op_type);
}

/* @part: 0 for the keys, 1 for the values */
static const GraftTensor *
get_map_part (const GraftOpContext *ctx, guint part)
{
  return ((const GraftInfo *) g_ptr_array_index (graft_op_input (ctx, 0)->items, part))->tensor;
}

static const GraftAttr *
find_vocabulary (const GraftOpContext *ctx)
{
  return graft_table_find (ctx, "string_vocabulary", "int64_vocabulary", NULL);
}

static gboolean
shape_dict_vectorizer (GraftOpContext *ctx)
{
  const GraftInfo *map = graft_op_input (ctx, 0);
  const GraftAttr *vocabulary = find_vocabulary (ctx);
  const GraftInfo *values =
      map->items != NULL && map->items->len == 2 ? g_ptr_array_index (map->items, 1) : map->item;
  const GraftDim dims[] = { graft_dim_int (1), graft_dim_int (graft_table_count (vocabulary)) };

  return require_map (ctx)
         && graft_table_require_either (ctx, vocabulary, "string_vocabulary", "int64_vocabulary")
         && graft_table_require_keys (ctx, vocabulary, map->dtype)
         && graft_op_set_shape (ctx, 0, values != NULL ? values->dtype : GRAFT_DTYPE_UNKNOWN, 2, dims);
}

static gboolean
run_dict_vectorizer (GraftOpContext *ctx)
{
  GraftTensor *output = graft_op_output_zeros (ctx, 0);
  g_autoptr (GraftTensor) vocabulary =
      graft_table_load (ctx, find_vocabulary (ctx), get_map_part (ctx, 0)->dtype);
  g_autoptr (GHashTable) index = graft_table_index_new (get_map_part (ctx, 0));

  for (gint64 i = 0; vocabulary != NULL && i < vocabulary->count; i++)
    {
      gint64 place = graft_table_index_find (index, vocabulary, i);

      if (place >= 0)
        graft_tensor_copy_elements (output, i, get_map_part (ctx, 1), place, 1);
    }
  return vocabulary != NULL;
}

static gboolean
is_sparse (const GraftOpContext *ctx)
{
  return g_str_equal (graft_op_string (ctx, "map_form", "DENSE"), "SPARSE");
}

static gboolean
shape_cast_map (GraftOpContext *ctx)
{
  const GraftInfo *map = graft_op_input (ctx, 0);
  GraftDim dims[] = { graft_dim_int (1), graft_dim_int (graft_op_int (ctx, "max_map", 1)) };

  if (!require_map (ctx))
    return FALSE;
  if (map->dtype == GRAFT_DTYPE_STRING)
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_TYPE, _ ("CastMap needs a map whose keys are integers."));
  if (!is_sparse (ctx))
    dims[1] =
        map->items != NULL ? graft_info_count (g_ptr_array_index (map->items, 0)) : graft_op_fresh_dim (ctx);
  return graft_op_set_shape (
      ctx, 0, graft_dtype_from_name (graft_op_string (ctx, "cast_to", "TO_FLOAT") + strlen ("TO_")), 2, dims);
}

static int
compare_by_key (gconstpointer a, gconstpointer b, gpointer keys)
{
  gint64 first = graft_tensor_get_int (keys, *(const gint64 *) a);
  gint64 second = graft_tensor_get_int (keys, *(const gint64 *) b);

  return (first > second) - (first < second);
}

static gboolean
run_cast_map (GraftOpContext *ctx)
{
  const GraftTensor *keys = get_map_part (ctx, 0);
  GraftTensor *output = graft_op_output_zeros (ctx, 0);
  g_autoptr (GraftTensor) values =
      output != NULL ? graft_tensor_convert (get_map_part (ctx, 1), output->dtype, &ctx->error) : NULL;
  g_autofree gint64 *order = g_new (gint64, keys->count);

  if (values == NULL)
    return FALSE;
  for (gint64 i = 0; i < output->count; i++)
    graft_tensor_set_double (output, i, 0);
  for (gint64 i = 0; i < keys->count; i++)
    order[i] = i;
  g_qsort_with_data (order, (int) keys->count, sizeof *order, compare_by_key, (gpointer) keys);

  for (gint64 i = 0; i < keys->count; i++)
    {
      gint64 place = is_sparse (ctx) ? graft_tensor_get_int (keys, order[i]) : i;

      if (place < 0)
        return graft_op_fail_input (ctx, 0, GRAFT_ERROR_RUNTIME,
                                    _ ("A key is negative, so it has no place in the output."));
      if (place < output->count)
        graft_tensor_copy_elements (output, place, values, order[i], 1);
    }
  return TRUE;
}

static const GraftAttr *
find_labels (const GraftOpContext *ctx)
{
  return graft_table_find (ctx, "classlabels_strings", "classlabels_int64s", NULL);
}

/* @parts: (nullable) (transfer full) */
static GraftInfo *
new_map (const GraftOpContext *ctx, GPtrArray *parts)
{
  g_autoptr (GraftInfo) value = graft_info_new (GRAFT_DTYPE_FLOAT32, 0, NULL);
  GraftInfo *map = graft_info_new_container (GRAFT_KIND_MAP, value, parts);

  map->dtype = graft_table_dtype (find_labels (ctx));
  return map;
}

/* @maps: (nullable) (transfer full) */
static gboolean
set_maps (GraftOpContext *ctx, GPtrArray *maps)
{
  g_autoptr (GraftInfo) map = new_map (ctx, NULL);

  return graft_op_set_info (ctx, 0, graft_info_new_container (GRAFT_KIND_SEQUENCE, map, maps));
}

static gboolean
shape_zip_map (GraftOpContext *ctx)
{
  GraftDim width = graft_op_input_dim (ctx, 0, MAX (graft_op_input (ctx, 0)->rank - 1, 0));

  return graft_table_require_either (ctx, find_labels (ctx), "classlabels_strings", "classlabels_int64s")
         && graft_op_require_rank (ctx, 0, 1, 2)
         && (!graft_dim_is_int (width)
             || graft_table_require_count (ctx, NULL, find_labels (ctx), width.value))
         && set_maps (ctx, NULL);
}

static gboolean
run_zip_map (GraftOpContext *ctx)
{
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  g_autoptr (GraftTensor) labels =
      graft_table_load (ctx, find_labels (ctx), graft_table_dtype (find_labels (ctx)));
  GPtrArray *maps;

  if (labels == NULL)
    return FALSE;
  maps = graft_info_array_new ();
  for (gint64 at = 0; at < input->count; at += labels->count)
    {
      g_autoptr (GraftTensor) row = graft_tensor_new_view (input, at, 1, &labels->count);
      GPtrArray *parts = graft_info_array_new ();

      g_ptr_array_add (parts, graft_info_new_for_tensor (labels));
      g_ptr_array_add (parts, graft_info_new_for_tensor (row));
      g_ptr_array_add (maps, new_map (ctx, parts));
    }
  return set_maps (ctx, maps);
}

static const GraftOp ops[] = {
  { "DictVectorizer", shape_dict_vectorizer, run_dict_vectorizer, .axes = GRAFT_AXES_MIXED },
  { "CastMap", shape_cast_map, run_cast_map, .axes = GRAFT_AXES_MIXED },
  { "ZipMap", shape_zip_map, run_zip_map, .axes = GRAFT_AXES_MIXED },
};

GRAFT_DEFINE_OP_FAMILY (graft_ml_map_ops, "ai.onnx.ml", ops);
