/* The ai.onnx.ml operators that translate labels and categories. */
#include "ops/elementwise/table.h"
#include "ops/families.h"
#include "ops/operands.h"

typedef struct
{
  const GraftAttr *keys, *values; /* %NULL stands for the places in the other list */
} Translation;

/* CategoryMapper and the first LabelEncoder go either way, by the type of their input. */
static gboolean
is_two_way (const GraftOpContext *ctx)
{
  return ctx->schema->since == 1;
}

static Translation
read_translation (const GraftOpContext *ctx)
{
  const GraftAttr *strings = graft_table_find (ctx, "cats_strings", "classes_strings", NULL);
  const GraftAttr *numbers = graft_table_find (ctx, "cats_int64s", NULL);

  if (!is_two_way (ctx))
    return (Translation){
      graft_table_find (ctx, "keys_tensor", "keys_strings", "keys_int64s", "keys_floats", NULL),
      graft_table_find (ctx, "values_tensor", "values_strings", "values_int64s", "values_floats", NULL),
    };
  return graft_op_input (ctx, 0)->dtype == GRAFT_DTYPE_STRING ? (Translation){ strings, numbers }
                                                              : (Translation){ numbers, strings };
}

static gboolean
shape_translation (GraftOpContext *ctx)
{
  Translation translation = read_translation (ctx);
  GraftDType from = graft_op_input (ctx, 0)->dtype;
  GraftDType to = graft_table_dtype (translation.values);
  const GraftAttr *fallback = graft_op_attr (ctx, "default_tensor");

  if (is_two_way (ctx))
    to = from == GRAFT_DTYPE_STRING  ? GRAFT_DTYPE_INT64
         : from == GRAFT_DTYPE_INT64 ? GRAFT_DTYPE_STRING
                                     : GRAFT_DTYPE_UNKNOWN;
  else if (!graft_table_require_either (ctx, translation.keys, "keys_strings", "keys_int64s")
           || !graft_table_require_keys (ctx, translation.keys, from))
    return FALSE;

  if (graft_schema_find_attr (ctx->schema, "classes_strings") == NULL
      && !graft_table_require_count (ctx, is_two_way (ctx) ? "cats_int64s" : "values_int64s",
                                     translation.values, graft_table_count (translation.keys)))
    return FALSE;
  return (fallback == NULL || graft_table_require_count (ctx, NULL, fallback, 1))
         && graft_op_set_shape_like (ctx, 0, 0, to);
}

static GraftTensor *
load_side (GraftOpContext *ctx, const GraftAttr *side, const GraftAttr *other, GraftDType dtype)
{
  gint64 count = graft_table_count (other);
  GraftTensor *places;

  if (side != NULL || ctx->error != NULL)
    return graft_table_load (ctx, side, dtype);
  places = graft_tensor_new_zeros (dtype, 1, &count, &ctx->error);
  for (gint64 i = 0; places != NULL && i < count; i++)
    graft_tensor_set_int (places, i, i);
  return places;
}

static GraftTensor *
load_default (GraftOpContext *ctx, GraftDType dtype)
{
  const GraftAttr no_string = { .type = GRAFT_ATTR_STRING,
                                .count = 1,
                                .strings = (const char *const[]){ "_Unused" } };
  const GraftAttr no_float = { .type = GRAFT_ATTR_FLOAT, .count = 1, .floats = (const float[]){ -0.0F } };
  const GraftAttr no_int = { .type = GRAFT_ATTR_INT, .count = 1, .ints = (const gint64[]){ -1 } };
  gboolean is_string = dtype == GRAFT_DTYPE_STRING;
  gboolean is_float = graft_dtype_is_float (dtype);
  const GraftAttr *given = graft_table_find (ctx, "default_tensor",
                                             is_string  ? "default_string"
                                             : is_float ? "default_float"
                                                        : "default_int64",
                                             NULL);

  return graft_table_load (ctx,
                           given != NULL ? given
                           : is_string   ? &no_string
                           : is_float    ? &no_float
                                         : &no_int,
                           dtype);
}

static gboolean
run_translation (GraftOpContext *ctx)
{
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  Translation translation = read_translation (ctx);
  GraftTensor *output = graft_op_output (ctx, 0);
  GraftDType dtype = output != NULL ? output->dtype : GRAFT_DTYPE_UNKNOWN;
  g_autoptr (GraftTensor) keys = load_side (ctx, translation.keys, translation.values, input->dtype);
  g_autoptr (GraftTensor) values = load_side (ctx, translation.values, translation.keys, dtype);
  g_autoptr (GraftTensor) fallback = load_default (ctx, dtype);
  g_autoptr (GHashTable) index = NULL;

  if (ctx->error != NULL)
    return FALSE;
  index = graft_table_index_new (keys);
  for (gint64 i = 0; i < input->count; i++)
    {
      gint64 place = graft_table_index_find (index, input, i);

      graft_tensor_copy_elements (output, i, place >= 0 ? values : fallback, MAX (place, 0), 1);
    }
  return TRUE;
}

static const GraftAttr *
find_categories (const GraftOpContext *ctx)
{
  return graft_table_find (ctx, "cats_strings", "cats_int64s", NULL);
}

static gboolean
shape_one_hot (GraftOpContext *ctx)
{
  const GraftInfo *input = graft_op_input (ctx, 0);
  const GraftAttr *categories = find_categories (ctx);
  GraftDim dims[GRAFT_MAX_RANK + 1];

  for (int i = 0; i <= input->rank; i++)
    dims[i] = i < input->rank ? input->dims[i] : graft_dim_int (graft_table_count (categories));
  return graft_table_require_either (ctx, categories, "cats_strings", "cats_int64s")
         && graft_table_require_keys (ctx, categories,
                                      graft_dtype_is_float (input->dtype) ? GRAFT_DTYPE_INT64 : input->dtype)
         && graft_op_set_shape (ctx, 0, GRAFT_DTYPE_FLOAT32, input->rank < 0 ? -1 : input->rank + 1, dims);
}

static gboolean
run_one_hot (GraftOpContext *ctx)
{
  GraftDType dtype = graft_table_dtype (find_categories (ctx));
  GraftTensor *output = graft_op_output_zeros (ctx, 0);
  g_autoptr (GraftTensor) input = graft_op_dup_converted (ctx, 0, dtype);
  g_autoptr (GraftTensor) categories = graft_table_load (ctx, find_categories (ctx), dtype);
  g_autoptr (GHashTable) index = NULL;

  if (ctx->error != NULL)
    return FALSE;
  index = graft_table_index_new (categories);
  for (gint64 i = 0; i < input->count; i++)
    {
      gint64 place = graft_table_index_find (index, input, i);

      if (place >= 0)
        graft_tensor_set_int (output, i * categories->count + place, 1);
      else if (graft_op_int (ctx, "zeros", 1) == 0)
        return graft_op_fail_input (
            ctx, 0, GRAFT_ERROR_RUNTIME,
            _ ("Element %lld is in none of the categories. Set “zeros” to 1 to allow that."), (long long) i);
    }
  return TRUE;
}

static const GraftOp ops[] = {
  { "LabelEncoder", shape_translation, run_translation, .axes = GRAFT_AXES_POINTWISE },
  { "CategoryMapper", shape_translation, run_translation, .axes = GRAFT_AXES_POINTWISE },
  { "OneHotEncoder", shape_one_hot, run_one_hot, .axes = GRAFT_AXES_LEADING },
};

GRAFT_DEFINE_OP_FAMILY (graft_ml_category_ops, "ai.onnx.ml", ops);
