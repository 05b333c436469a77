#include "recipe/defaults.h"

#include "ops/op.h"

/* What an unknown rank is taken for: that of a batch of pictures. */
#define USUAL_RANK 4

#define OPERATORS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define POOLS "AveragePool", "MaxPool", "LpPool"
#define CHANNEL_NORMS "BatchNormalization", "InstanceNormalization", "GroupNormalization"
#define LAYER_NORMS "LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization"

/* One or more numbers of a shape or a list. */
typedef enum
{
  END,
  ZERO,
  ONE,
  CHANNELS, /* of the input */
  FEATURES, /* the input's last size */
  WIDTH,
  WIDTH_OF_3_GATES,
  WIDTH_OF_4_GATES,
  ONE_FOR_EACH_AXIS,
  AXES_BACKWARDS,
  SPATIAL_ONES, /* one number for each axis after the channels */
  SPATIAL_TWOS,
  SPATIAL_THREES,
} Term;

typedef struct
{
  const char *const *operators;
  const char *parameter;

  /* One of these three gives the value. */
  const char *text; /* as it stands */
  const char *fill; /* a tensor of the input's type, with @terms for its shape */
  GraftDType list;  /* @terms as a tensor of this type; with none of the three, as an attribute */
  Term terms[7];
} Default;

static const Default defaults[] = {
  { OPERATORS ("Gemm"), "B", .fill = "random", .terms = { WIDTH, FEATURES } },
  { OPERATORS ("Gemm"), "C", .fill = "zeros", .terms = { WIDTH } },
  { OPERATORS ("Gemm"), "transB", "1" },
  { OPERATORS ("MatMul"), "B", .fill = "random", .terms = { FEATURES, WIDTH } },
  { OPERATORS ("Conv"), "W", .fill = "random", .terms = { WIDTH, CHANNELS, SPATIAL_THREES } },
  { OPERATORS ("Conv"), "kernel_shape", .terms = { SPATIAL_THREES } },
  { OPERATORS ("Conv"), "pads", .terms = { SPATIAL_ONES, SPATIAL_ONES } },
  { OPERATORS ("ConvTranspose"), "W", .fill = "random", .terms = { CHANNELS, WIDTH, SPATIAL_TWOS } },
  { OPERATORS ("Conv", "ConvTranspose"), "B", .fill = "zeros", .terms = { WIDTH } },
  { OPERATORS ("ConvTranspose", POOLS), "kernel_shape", .terms = { SPATIAL_TWOS } },
  { OPERATORS ("ConvTranspose", POOLS), "strides", .terms = { SPATIAL_TWOS } },
  { OPERATORS ("AdaptiveAveragePool", "AdaptiveMaxPool"), "output_size", .terms = { SPATIAL_ONES } },
  { OPERATORS ("RNN"), "W", .fill = "random", .terms = { ONE, WIDTH, FEATURES } },
  { OPERATORS ("RNN"), "R", .fill = "random", .terms = { ONE, WIDTH, WIDTH } },
  { OPERATORS ("GRU"), "W", .fill = "random", .terms = { ONE, WIDTH_OF_3_GATES, FEATURES } },
  { OPERATORS ("GRU"), "R", .fill = "random", .terms = { ONE, WIDTH_OF_3_GATES, WIDTH } },
  { OPERATORS ("LSTM"), "W", .fill = "random", .terms = { ONE, WIDTH_OF_4_GATES, FEATURES } },
  { OPERATORS ("LSTM"), "R", .fill = "random", .terms = { ONE, WIDTH_OF_4_GATES, WIDTH } },
  { OPERATORS ("RNN", "GRU", "LSTM"), "hidden_size", .terms = { WIDTH } },
  { OPERATORS (CHANNEL_NORMS), "scale", .fill = "ones", .terms = { CHANNELS } },
  { OPERATORS (CHANNEL_NORMS), "B", .fill = "zeros", .terms = { CHANNELS } },
  { OPERATORS (CHANNEL_NORMS), "bias", .fill = "zeros", .terms = { CHANNELS } },
  { OPERATORS (CHANNEL_NORMS), "mean", .fill = "zeros", .terms = { CHANNELS } },
  { OPERATORS (CHANNEL_NORMS), "input_mean", .fill = "zeros", .terms = { CHANNELS } },
  { OPERATORS (CHANNEL_NORMS), "var", .fill = "ones", .terms = { CHANNELS } },
  { OPERATORS (CHANNEL_NORMS), "input_var", .fill = "ones", .terms = { CHANNELS } },
  { OPERATORS ("GroupNormalization"), "num_groups", .terms = { CHANNELS } },
  { OPERATORS (LAYER_NORMS), "Scale", .fill = "ones", .terms = { FEATURES } },
  { OPERATORS (LAYER_NORMS), "scale", .fill = "ones", .terms = { FEATURES } },
  { OPERATORS (LAYER_NORMS), "B", .fill = "zeros", .terms = { FEATURES } },
  { OPERATORS ("LRN"), "size", "5" },
  { OPERATORS ("PRelu"), "slope", .fill = "0.25", .terms = { ONE } },
  { OPERATORS ("Add", "Sub"), "B", .fill = "zeros" },
  { OPERATORS ("Pow"), "Y", .fill = "2" },
  { OPERATORS ("Clip"), "min", .fill = "0" },
  { OPERATORS ("Clip"), "max", .fill = "6" },
  { OPERATORS ("QuantizeLinear"), "y_scale", "float32[]=1" },
  { OPERATORS ("QuantizeLinear"), "y_zero_point", "uint8[]=0" },
  { OPERATORS ("DequantizeLinear"), "x_scale", "float32[]=1" },
  { OPERATORS ("Reshape"), "shape", "int64[2]=0,-1" },
  { OPERATORS ("Expand"), "shape", .list = GRAFT_DTYPE_INT64, .terms = { ONE_FOR_EACH_AXIS } },
  { OPERATORS ("Tile"), "repeats", .list = GRAFT_DTYPE_INT64, .terms = { ONE_FOR_EACH_AXIS } },
  { OPERATORS ("Transpose"), "perm", .terms = { AXES_BACKWARDS } },
  { OPERATORS ("Unsqueeze", "Slice"), "axes", "int64[1]=0" },
  { OPERATORS ("Concat"), "axis", "0" },
  { OPERATORS ("Split"), "num_outputs", "1" },
  { OPERATORS ("Slice"), "starts", "int64[1]=0" },
  { OPERATORS ("Slice"), "ends", "int64[1]=1" },
  { OPERATORS ("Gather"), "indices", "int64[1]=0" },
  { OPERATORS ("Pad"), "pads", .list = GRAFT_DTYPE_INT64,
    .terms = { ZERO, ZERO, SPATIAL_ONES, ZERO, ZERO, SPATIAL_ONES } },
  { OPERATORS ("Resize", "Upsample"), "scales", .list = GRAFT_DTYPE_FLOAT32,
    .terms = { ONE, ONE, SPATIAL_TWOS } },
  { OPERATORS ("DepthToSpace", "SpaceToDepth"), "blocksize", "2" },
  { OPERATORS ("TopK"), "K", "int64[1]=1" },
  { OPERATORS ("TopK"), "k", "1" },
  { OPERATORS ("CumSum", "CumProd"), "axis", "int64[]=-1" },
  { OPERATORS ("Einsum"), "equation", "...->..." },
  { OPERATORS ("BitShift"), "direction", "LEFT" },
  { OPERATORS ("Constant"), "value", "float32[]=0" },
  { OPERATORS ("If"), "then_branch", "{}" },
  { OPERATORS ("If"), "else_branch", "{}" },
  { OPERATORS ("Loop", "Scan", "SequenceMap"), "body", "{}" },
};

static GraftDim
get_size (const GraftInfo *input, int axis)
{
  return axis >= 0 && axis < input->rank ? input->dims[axis] : graft_dim_unknown ();
}

GraftDim
graft_defaults_get_width (const GraftSchema *schema, const GraftInfo *input)
{
  return get_size (input, g_str_has_prefix (schema->name, "Conv") ? 1 : input->rank - 1);
}

static void
repeat (GPtrArray *numbers, GraftDim size, int count)
{
  for (int i = 0; i < count; i++)
    g_ptr_array_add (numbers, graft_dim_is_int (size) ? graft_dim_to_string (size) : g_strdup ("?"));
}

static void
add_numbers (GPtrArray *numbers, Term term, const GraftInfo *input, GraftDim width)
{
  int rank = input->rank >= 0 ? input->rank : USUAL_RANK;

  switch (term)
    {
    case ZERO:
    case ONE:
      repeat (numbers, graft_dim_int (term == ONE), 1);
      break;
    case CHANNELS:
    case FEATURES:
      repeat (numbers, get_size (input, term == CHANNELS ? 1 : input->rank - 1), 1);
      break;
    case WIDTH:
      repeat (numbers, width, 1);
      break;
    case WIDTH_OF_3_GATES:
    case WIDTH_OF_4_GATES:
      repeat (numbers, graft_dim_mul (width, graft_dim_int (term == WIDTH_OF_3_GATES ? 3 : 4)), 1);
      break;
    case ONE_FOR_EACH_AXIS:
      repeat (numbers, graft_dim_int (1), rank);
      break;
    case AXES_BACKWARDS:
      for (int axis = input->rank - 1; axis >= 0; axis--)
        repeat (numbers, graft_dim_int (axis), 1);
      break;
    default:
      repeat (numbers, graft_dim_int (1 + term - SPATIAL_ONES), rank - 2);
    }
}

static const char *
get_type_name (const GraftInfo *input)
{
  return graft_dtype_name (input->dtype != GRAFT_DTYPE_UNKNOWN ? input->dtype : GRAFT_DTYPE_FLOAT32);
}

static char *
write_default (const Default *row, const GraftInfo *input, GraftDim width, gboolean *uses_width)
{
  g_autoptr (GPtrArray) numbers = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *joined = NULL;

  if (row->text != NULL)
    return g_strdup (row->text);

  for (const Term *term = row->terms; *term != END; term++)
    {
      add_numbers (numbers, *term, input, width);
      *uses_width |= *term == WIDTH;
    }
  g_ptr_array_add (numbers, NULL);
  joined = g_strjoinv (",", (char **) numbers->pdata);

  if (row->fill != NULL)
    return g_strdup_printf ("%s[%s]=%s", get_type_name (input), joined, row->fill);
  if (row->list != GRAFT_DTYPE_UNKNOWN)
    return g_strdup_printf ("%s[%u]=%s", graft_dtype_name (row->list), numbers->len - 1, joined);
  return g_steal_pointer (&joined);
}

char *
graft_defaults_dup (const GraftSchema *schema, const char *parameter, const GraftInfo *input, GraftDim width,
                    gboolean *uses_width)
{
  if (*schema->domain != '\0')
    return NULL;
  if (g_str_equal (schema->name, "Cast") && g_str_equal (parameter, "to"))
    return g_strdup (get_type_name (input));

  for (guint i = 0; i < G_N_ELEMENTS (defaults); i++)
    if (g_str_equal (defaults[i].parameter, parameter)
        && g_strv_contains (defaults[i].operators, schema->name))
      return write_default (&defaults[i], input, width, uses_width);
  return NULL;
}

static GraftAxesClass
get_axes (const GraftSchema *schema)
{
  const GraftOp *op = graft_op_find (schema->domain, schema->name);

  return op != NULL ? op->axes : GRAFT_AXES_MIXED;
}

gboolean
graft_defaults_takes_rank (const GraftSchema *schema, int rank)
{
  if (rank < 0)
    return TRUE;
  if (get_axes (schema) == GRAFT_AXES_GEMM)
    return rank == 2;
  if (get_axes (schema) == GRAFT_AXES_RECURRENT)
    return rank == 3;
  if (schema->category == GRAFT_CATEGORY_POOL || graft_schema_find_attr (schema, "kernel_shape") != NULL)
    return rank >= 3;
  return graft_schema_find_attr (schema, "blocksize") == NULL || rank == 4;
}

GraftInfo *
graft_defaults_dup_input_type (const GraftSchema *schema)
{
  GraftDim batch = graft_dim_symbol ("batch"), features = graft_dim_int (64), side = graft_dim_int (224);
  guint32 allowed = schema->inputs[0].tensor_dtypes;
  GraftDType dtype = allowed == 0 ? GRAFT_DTYPE_FLOAT32 : (GraftDType) g_bit_nth_lsf (allowed, 0);

  if (get_axes (schema) == GRAFT_AXES_RECURRENT)
    return graft_info_new (dtype, 3, (GraftDim[]){ graft_dim_symbol ("sequence"), batch, features });
  if (get_axes (schema) == GRAFT_AXES_GEMM || get_axes (schema) == GRAFT_AXES_MATMUL)
    return graft_info_new (dtype, 2, (GraftDim[]){ batch, features });
  return graft_info_new (dtype, 4, (GraftDim[]){ batch, graft_dim_int (3), side, side });
}
