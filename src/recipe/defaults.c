#include "recipe/defaults.h"

/* In a pattern, $T is the input's element type, $C its channels, $L its last size, $R its rank and $D
 * twice that; $W is the layer's width, $G three times and $H four times that. {a} repeats a for each axis
 * after the channels, and <a> for every axis. $V lists the axes backwards. */
typedef struct
{
  const char *operators; /* apart by spaces */
  const char *parameter;
  const char *pattern;
} Default;

#define POOLS "AveragePool MaxPool LpPool"
#define CHANNEL_NORMS "BatchNormalization InstanceNormalization GroupNormalization"
#define LAYER_NORMS "LayerNormalization RMSNormalization SimplifiedLayerNormalization"
#define QUANTIZERS "QuantizeLinear DequantizeLinear"

static const Default defaults[] = {
  { "Gemm", "B", "$T[$W,$L]=random" },
  { "Gemm", "C", "$T[$W]=zeros" },
  { "Gemm", "transB", "1" },
  { "MatMul", "B", "$T[$L,$W]=random" },
  { "Conv", "W", "$T[$W,$C,{3}]=random" },
  { "Conv", "kernel_shape", "{3}" },
  { "Conv", "pads", "{1},{1}" },
  { "ConvTranspose", "W", "$T[$C,$W,{2}]=random" },
  { "Conv ConvTranspose", "B", "$T[$W]=zeros" },
  { "ConvTranspose " POOLS, "kernel_shape", "{2}" },
  { "ConvTranspose " POOLS, "strides", "{2}" },
  { "AdaptiveAveragePool AdaptiveMaxPool", "output_size", "{1}" },
  { "RNN", "W", "$T[1,$W,$L]=random" },
  { "RNN", "R", "$T[1,$W,$W]=random" },
  { "GRU", "W", "$T[1,$G,$L]=random" },
  { "GRU", "R", "$T[1,$G,$W]=random" },
  { "LSTM", "W", "$T[1,$H,$L]=random" },
  { "LSTM", "R", "$T[1,$H,$W]=random" },
  { "RNN GRU LSTM", "hidden_size", "$W" },
  { CHANNEL_NORMS, "scale", "$T[$C]=ones" },
  { CHANNEL_NORMS, "B", "$T[$C]=zeros" },
  { CHANNEL_NORMS, "bias", "$T[$C]=zeros" },
  { CHANNEL_NORMS, "mean", "$T[$C]=zeros" },
  { CHANNEL_NORMS, "input_mean", "$T[$C]=zeros" },
  { CHANNEL_NORMS, "var", "$T[$C]=ones" },
  { CHANNEL_NORMS, "input_var", "$T[$C]=ones" },
  { "GroupNormalization", "num_groups", "$C" },
  { LAYER_NORMS, "Scale", "$T[$L]=ones" },
  { LAYER_NORMS, "scale", "$T[$L]=ones" },
  { LAYER_NORMS, "B", "$T[$L]=zeros" },
  { "LRN", "size", "5" },
  { "PRelu", "slope", "$T[1]=0.25" },
  { "Add Sub", "B", "$T[]=zeros" },
  { "Pow", "Y", "$T[]=2" },
  { "Clip", "min", "$T[]=0" },
  { "Clip", "max", "$T[]=6" },
  { "Cast", "to", "$T" },
  { QUANTIZERS, "y_scale", "float32[]=1" },
  { QUANTIZERS, "x_scale", "float32[]=1" },
  { "QuantizeLinear", "y_zero_point", "uint8[]=0" },
  { "Reshape", "shape", "int64[2]=0,-1" },
  { "Expand", "shape", "int64[$R]=<1>" },
  { "Tile", "repeats", "int64[$R]=<1>" },
  { "Transpose", "perm", "$V" },
  { "Unsqueeze", "axes", "int64[1]=0" },
  { "Concat", "axis", "0" },
  { "Split", "num_outputs", "1" },
  { "Slice", "starts", "int64[1]=0" },
  { "Slice", "ends", "int64[1]=1" },
  { "Slice", "axes", "int64[1]=0" },
  { "Gather", "indices", "int64[1]=0" },
  { "Pad", "pads", "int64[$D]=0,0,{1},0,0,{1}" },
  { "Resize Upsample", "scales", "float32[$R]=1,1,{2}" },
  { "DepthToSpace SpaceToDepth", "blocksize", "2" },
  { "TopK", "K", "int64[1]=1" },
  { "TopK", "k", "1" },
  { "CumSum CumProd", "axis", "int64[]=-1" },
  { "Einsum", "equation", "...->..." },
  { "BitShift", "direction", "LEFT" },
  { "Constant", "value", "float32[]=0" },
  { "If", "then_branch", "{}" },
  { "If", "else_branch", "{}" },
  { "Loop Scan SequenceMap", "body", "{}" },
};

static gboolean
lists (const char *operators, const char *name)
{
  g_auto (GStrv) names = g_strsplit (operators, " ", -1);

  return g_strv_contains ((const char *const *) names, name);
}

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

static GraftDim
look_up (char letter, const GraftInfo *input, GraftDim width)
{
  switch (letter)
    {
    case 'C':
      return get_size (input, 1);
    case 'L':
      return get_size (input, input->rank - 1);
    case 'R':
    case 'D':
      return input->rank >= 0 ? graft_dim_int (input->rank * (letter == 'D' ? 2 : 1)) : graft_dim_unknown ();
    default:
      return graft_dim_mul (width, graft_dim_int (letter == 'H' ? 4 : letter == 'G' ? 3 : 1));
    }
}

static void
append_variable (GString *text, char letter, const GraftInfo *input, GraftDim width)
{
  GraftDim size = look_up (letter, input, width);

  if (letter == 'T')
    g_string_append (text, graft_dtype_name (input->dtype != 0 ? input->dtype : GRAFT_DTYPE_FLOAT32));
  else if (letter == 'V')
    for (int axis = input->rank - 1; axis >= 0; axis--)
      g_string_append_printf (text, axis > 0 ? "%d," : "%d", axis);
  else if (graft_dim_is_int (size))
    g_string_append_printf (text, "%" G_GINT64_FORMAT, size.value);
  else
    g_string_append_c (text, '?');
}

static char *
expand (const char *pattern, const GraftInfo *input, GraftDim width)
{
  GString *text = g_string_new (NULL);
  int rank = input->rank >= 0 ? input->rank : 4;

  for (const char *c = pattern; *c != '\0'; c++)
    if (*c == '$')
      append_variable (text, *++c, input, width);
    else if ((*c == '{' || *c == '<') && g_ascii_isdigit (c[1]))
      {
        int count = *c == '{' ? rank - 2 : rank;

        for (int i = 0; i < count; i++)
          g_string_append_printf (text, i > 0 ? ",%c" : "%c", c[1]);
        if (count <= 0 && g_str_has_suffix (text->str, ","))
          g_string_truncate (text, text->len - 1);
        c += 2;
      }
    else
      g_string_append_c (text, *c);
  return g_string_free (text, FALSE);
}

char *
graft_defaults_dup (const GraftSchema *schema, const char *parameter, const GraftInfo *input, GraftDim width,
                    gboolean *uses_width)
{
  for (guint i = 0; *schema->domain == '\0' && i < G_N_ELEMENTS (defaults); i++)
    if (g_str_equal (defaults[i].parameter, parameter) && lists (defaults[i].operators, schema->name))
      {
        *uses_width |= strstr (defaults[i].pattern, "$W") != NULL;
        return expand (defaults[i].pattern, input, width);
      }
  return NULL;
}
