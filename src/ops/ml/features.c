/* The ai.onnx.ml operators that pick, fill in and rescale numeric features. */
#include "ops/elementwise/kernels.h"
#include "ops/elementwise/table.h"
#include "ops/families.h"
#include "ops/operands.h"

FLOAT_KERNELS (binarize, x > alpha)
FLOAT_KERNELS (impute, x == z || (isnan (x) && isnan (z)) ? y : x)
DEFINE_KERNEL (impute_i64, gint64, gint64, x == z ? y : x)
FLOAT_KERNELS (rescale, (x - y) * z)

static gboolean
shape_extractor (GraftOpContext *ctx)
{
  const GraftInfo *input = graft_op_input (ctx, 0);
  int rank = input->rank == 1 ? 2 : input->rank;
  GraftDim dims[GRAFT_MAX_RANK];

  for (int i = 0; i < rank; i++)
    dims[i] = i == rank - 1      ? graft_info_count (graft_op_input (ctx, 1))
              : input->rank == 1 ? graft_dim_int (1)
                                 : input->dims[i];
  return graft_op_require_rank (ctx, 0, 1, GRAFT_MAX_RANK)
         && graft_op_set_shape (ctx, 0, input->dtype, rank, dims);
}

static gboolean
run_extractor (GraftOpContext *ctx)
{
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  const GraftTensor *indices = graft_op_tensor (ctx, 1);
  gint64 width = input->shape[input->rank - 1];
  GraftTensor *output = graft_op_output (ctx, 0);

  for (gint64 i = 0; output != NULL && i < output->count; i++)
    {
      gint64 index = graft_tensor_get_int (indices, i % indices->count);

      if (index < 0 || index >= width)
        return graft_op_fail_input (ctx, 1, GRAFT_ERROR_RUNTIME,
                                    _ ("An index is %lld, but there are only %lld features, counted from 0."),
                                    (long long) index, (long long) width);
      graft_tensor_copy_elements (output, i, input, i / indices->count * width + index, 1);
    }
  return output != NULL;
}

static gboolean
shape_vectorizer (GraftOpContext *ctx)
{
  const GraftAttr *widths = graft_op_attr (ctx, "inputdimensions");
  GraftDim dims[] = { graft_dim_unknown (), graft_dim_int (0) };

  if (!graft_table_require_count (ctx, "inputdimensions", widths, ctx->n_inputs))
    return FALSE;
  for (guint i = 0; i < ctx->n_inputs; i++)
    {
      GraftDim rows = graft_op_input (ctx, i)->rank == 1 ? graft_dim_int (1) : graft_op_input_dim (ctx, i, 0);

      if (!graft_op_require_rank (ctx, i, 1, GRAFT_MAX_RANK))
        return FALSE;
      if (widths->ints[i] < 0 || widths->ints[i] > GRAFT_MAX_ELEMENTS)
        return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                              _ ("“inputdimensions” holds a width that is out of range."));
      if (!graft_op_unify_dim (ctx, &dims[0], rows, (int) i))
        return graft_op_fail_input (ctx, (int) i, GRAFT_ERROR_SHAPE,
                                    _ ("Input %u has another number of rows than those before it."), i);
      dims[1] = graft_dim_add (dims[1], graft_dim_int (widths->ints[i]));
    }
  return graft_op_set_shape (ctx, 0, GRAFT_DTYPE_FLOAT32, 2, dims);
}

static gboolean
run_vectorizer (GraftOpContext *ctx)
{
  const gint64 *widths = graft_op_attr (ctx, "inputdimensions")->ints;
  GraftTensor *output = graft_op_output_zeros (ctx, 0);
  gint64 at = 0;

  for (gint64 row = 0; output != NULL && row < output->shape[0]; row++)
    for (guint i = 0; i < ctx->n_inputs; at += widths[i++])
      {
        const GraftTensor *input = graft_op_tensor (ctx, i);
        gint64 width = input->count / output->shape[0];

        for (gint64 j = 0; j < MIN (width, widths[i]); j++)
          graft_tensor_set_double (output, at + j, graft_tensor_get_double (input, row * width + j));
      }
  return output != NULL;
}

/* Such a list has one value for all features, or one for each. */
static gboolean
check_feature_list (GraftOpContext *ctx, const GraftAttr *list)
{
  int rank = graft_op_input (ctx, 0)->rank;
  GraftDim width = graft_op_input_dim (ctx, 0, MAX (rank - 1, 0));

  return graft_op_require_rank (ctx, 0, 1, GRAFT_MAX_RANK)
         && (graft_table_count (list) <= 1 || !graft_dim_is_int (width)
             || graft_table_require_count (ctx, NULL, list, width.value));
}

/* Returns: (transfer full) (nullable): @list, or @fallback if that is %NULL */
static GraftTensor *
load_or (GraftOpContext *ctx, const GraftAttr *list, float fallback)
{
  return list != NULL ? graft_table_load (ctx, list, graft_table_dtype (list))
                      : graft_tensor_new_from_data (GRAFT_DTYPE_FLOAT32, 0, NULL, &fallback);
}

static const GraftAttr *
find_imputed (const GraftOpContext *ctx)
{
  return graft_table_find (ctx, "imputed_value_floats", "imputed_value_int64s", NULL);
}

static gboolean
shape_imputer (GraftOpContext *ctx)
{
  return graft_table_require_either (ctx, find_imputed (ctx), "imputed_value_floats", "imputed_value_int64s")
         && graft_table_require_keys (ctx, find_imputed (ctx), graft_op_input (ctx, 0)->dtype)
         && check_feature_list (ctx, find_imputed (ctx)) && graft_op_shape_like_input (ctx);
}

static gboolean
run_imputer (GraftOpContext *ctx)
{
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  const char *name = graft_dtype_is_float (input->dtype) ? "replaced_value_float" : "replaced_value_int64";
  g_autoptr (GraftTensor) imputed = load_or (ctx, find_imputed (ctx), 0);
  g_autoptr (GraftTensor) replaced = load_or (ctx, graft_op_attr (ctx, name), 0);

  return ctx->error == NULL
         && graft_map_apply (ctx, GRAFT_MAP_OP (FLOATS (impute), .i64 = impute_i64),
                             (const GraftTensor *[]){ input, imputed, replaced }, graft_op_output (ctx, 0));
}

static gboolean
shape_scaler (GraftOpContext *ctx)
{
  return check_feature_list (ctx, graft_op_attr (ctx, "offset"))
         && check_feature_list (ctx, graft_op_attr (ctx, "scale"))
         && graft_op_set_shape_like (ctx, 0, 0, GRAFT_DTYPE_FLOAT32);
}

static gboolean
run_scaler (GraftOpContext *ctx)
{
  g_autoptr (GraftTensor) offset = load_or (ctx, graft_table_find (ctx, "offset", NULL), 0);
  g_autoptr (GraftTensor) scale = load_or (ctx, graft_table_find (ctx, "scale", NULL), 1);

  return ctx->error == NULL
         && graft_map_apply (ctx, GRAFT_MAP_OP (FLOATS (rescale)),
                             (const GraftTensor *[]){ graft_op_tensor (ctx, 0), offset, scale },
                             graft_op_output (ctx, 0));
}

static gboolean
shape_normalizer (GraftOpContext *ctx)
{
  return graft_op_require_rank (ctx, 0, 1, 2) && graft_op_set_shape_like (ctx, 0, 0, GRAFT_DTYPE_FLOAT32);
}

static double
measure (const char *norm, const double *values, gint64 count)
{
  double largest = -INFINITY, sizes = 0, squares = 0;

  for (gint64 i = 0; i < count; i++)
    {
      largest = fmax (largest, values[i]);
      sizes += fabs (values[i]);
      squares += values[i] * values[i];
    }
  return g_str_equal (norm, "MAX") ? largest : g_str_equal (norm, "L1") ? sizes : sqrt (squares);
}

static gboolean
run_normalizer (GraftOpContext *ctx)
{
  const char *norm = graft_op_string (ctx, "norm", "MAX");
  g_autoptr (GraftTensor) input = graft_op_dup_converted (ctx, 0, GRAFT_DTYPE_FLOAT64);
  GraftTensor *output = input != NULL ? graft_op_output (ctx, 0) : NULL;

  for (gint64 at = 0; output != NULL && at < input->count;)
    {
      const double *row = (const double *) input->data + at;
      gint64 width = input->shape[input->rank - 1];
      double size = measure (norm, row, width);

      for (gint64 i = 0; i < width; i++)
        graft_tensor_set_double (output, at++, size != 0 ? row[i] / size : row[i]);
    }
  return output != NULL;
}

static const GraftOp ops[] = {
  { "Binarizer", GRAFT_UNARY (FLOATS (binarize), .attrs = { { "threshold", 0 } }), .flags = GRAFT_OP_STEPS },
  { "ArrayFeatureExtractor", shape_extractor, run_extractor, .axes = GRAFT_AXES_FEATURES,
    GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }, { GRAFT_INPUT_INDEX, .table = 0, .axis = -1 }) },
  { "FeatureVectorizer", shape_vectorizer, run_vectorizer, .axes = GRAFT_AXES_MIXED },
  { "Imputer", shape_imputer, run_imputer, .axes = GRAFT_AXES_LEADING },
  { "Scaler", shape_scaler, run_scaler, .axes = GRAFT_AXES_LEADING },
  { "Normalizer", shape_normalizer, run_normalizer, .axes = GRAFT_AXES_LEADING },
};

GRAFT_DEFINE_OP_FAMILY (graft_ml_feature_ops, "ai.onnx.ml", ops);
