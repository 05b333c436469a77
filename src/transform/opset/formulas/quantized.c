/* Quantisers as arithmetic, and ONNX Runtime's quantised operators as float ones between quantisers. */
#include "tensor/convert.h"
#include "transform/opset/formulas/formulas.h"

/* Returns: the scale or zero point @setting, shaped to broadcast against the first input */
static GraftValue *
spread (GraftPatch *p, GraftValue *setting, GraftValue *like)
{
  GraftBuilder *b = p->b;
  gint64 block = graft_patch_int (p, "block_size", 0), along = graft_patch_int (p, "axis", 1);
  int axis;

  setting = GRAFT_OP (b, "CastLike", setting, like);
  if (graft_dim_is (graft_info_count (graft_patch_info (p, setting)), 1))
    return GRAFT_OP (b, "Reshape", setting, graft_add_ints (b, 0, NULL));
  if ((axis = graft_patch_axis (p, p->in[0], along)) < 0)
    return setting;
  if (block == 0)
    return graft_patch_as_column (p, setting, graft_patch_rank (p, p->in[0]) - axis - 1);
  return graft_add_gather (b, setting,
                           GRAFT_OP (b, "Div", graft_add_positions (b, graft_add_dim (b, p->in[0], axis)),
                                     graft_add_int (b, block)),
                           axis);
}

static GraftValue *
dequantize (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  GraftValue *x = graft_add_cast (b, p->in[0], GRAFT_DTYPE_FLOAT32);
  GraftDType dtype = graft_dtype_from_code (graft_patch_int (p, "output_dtype", 0));

  if (p->in[2] != NULL)
    x = GRAFT_OP (b, "Sub", x, spread (p, p->in[2], x));
  x = GRAFT_OP (b, "Mul", x, spread (p, p->in[1], x));
  return dtype != GRAFT_DTYPE_UNKNOWN ? graft_add_cast (b, x, dtype) : GRAFT_OP (b, "CastLike", x, p->in[1]);
}

static GraftValue *
quantize (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  GraftDType dtype = graft_patch_info (p, graft_node_get_output (p->node, 0))->dtype;
  GraftValue *x = graft_add_cast (b, p->in[0], GRAFT_DTYPE_FLOAT32);
  double least, most;

  if (!graft_dtype_is_integer (dtype))
    return graft_patch_refuse (p, _ ("Only a quantiser to integers can be written out."));
  graft_patch_attr (p, "output_dtype");
  graft_patch_attr (p, "saturate");
  graft_dtype_get_range (dtype, &least, &most);
  x = GRAFT_OP (b, "Round", GRAFT_OP (b, "Div", x, spread (p, p->in[1], x)));
  if (p->in[2] != NULL)
    x = GRAFT_OP (b, "Add", x, spread (p, p->in[2], x));
  return graft_add_cast (
      b, GRAFT_OP (b, "Clip", x, graft_add_like (b, x, least), graft_add_like (b, x, most)), dtype);
}

static GraftValue *
read_quantized (GraftPatch *p, guint first)
{
  return graft_add_op (p->b, "DequantizeLinear", 3, p->in + first);
}

static GraftValue *
requantize (GraftPatch *p, GraftValue *y, guint scale)
{
  if (p->in[scale] == NULL)
    return graft_patch_refuse (p, _ ("It lacks its input %u."), scale);
  return GRAFT_OP (p->b, "QuantizeLinear", y, p->in[scale],
                   p->in[scale + 1] != NULL ? p->in[scale + 1] : graft_add_like (p->b, p->in[0], 0));
}

static const char *
get_plain_operator (const GraftPatch *p)
{
  return p->node->op_type + strlen ("QLinear");
}

static GraftValue *
quantized_unary (GraftPatch *p)
{
  GraftValue *y = GRAFT_OP (p->b, get_plain_operator (p), read_quantized (p, 0));

  if (graft_patch_attr (p, "alpha") != NULL)
    graft_with_float (y, "alpha", (float) graft_patch_float (p, "alpha", 0));
  return requantize (p, y, 3);
}

static GraftValue *
quantized_binary (GraftPatch *p)
{
  return requantize (p, GRAFT_OP (p->b, get_plain_operator (p), read_quantized (p, 0), read_quantized (p, 3)),
                     6);
}

static GraftValue *
scale_product (GraftPatch *p, GraftValue *product, GraftValue *first, GraftValue *second, GraftValue *bias)
{
  GraftBuilder *b = p->b;
  GraftValue *y =
      GRAFT_OP (b, "Mul", GRAFT_OP (b, "CastLike", product, first), GRAFT_OP (b, "Mul", first, second));

  return bias != NULL ? GRAFT_OP (b, "Add", y, bias) : y;
}

static GraftValue *
integer_product (GraftPatch *p)
{
  return scale_product (p, GRAFT_OP (p->b, "MatMulInteger", p->in[0], p->in[1], p->in[4], p->in[5]), p->in[2],
                        p->in[3], p->in[6]);
}

static GraftValue *
dynamic_product (GraftPatch *p)
{
  GraftValue *x = GRAFT_OP (p->b, "DynamicQuantizeLinear", p->in[0]);
  GraftValue *scale = graft_add_output (p->b, x), *zero = graft_add_output (p->b, x);

  return scale_product (p, GRAFT_OP (p->b, "MatMulInteger", x, p->in[1], zero, p->in[3]), scale, p->in[2],
                        p->in[4]);
}

static GraftValue *
quantized_gemm (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  GraftValue *weights =
      graft_patch_int (p, "transB", 0) != 0 ? graft_patch_move_axis (p, p->in[3], 0, 1) : p->in[3];
  GraftValue *y = GRAFT_OP (b, "MatMulInteger", p->in[0], weights, p->in[2], p->in[5]);

  y = scale_product (p, p->in[6] != NULL ? GRAFT_OP (b, "Add", y, p->in[6]) : y, p->in[1], p->in[4], NULL);
  return p->in[7] != NULL ? requantize (p, y, 7) : y;
}

/* Returns: [rows, count], the numbers of @bits that each row of bytes holds, lowest bits first */
static GraftValue *
unpack (GraftPatch *p, GraftValue *bytes, gint64 rows, gint64 count, gint64 bits)
{
  GraftBuilder *b = p->b;
  GraftValue *x =
      graft_add_cast (b, GRAFT_OP (b, "Reshape", bytes, GRAFT_INTS (b, rows, -1, 1)), GRAFT_DTYPE_FLOAT32);
  double base = 1 << bits;
  float steps[8];

  for (int i = 0; i < 8 / bits; i++)
    steps[i] = (float) (1 << bits * i);
  x = GRAFT_OP (b, "Floor", GRAFT_OP (b, "Div", x, graft_add_floats (b, 8 / bits, steps)));
  x = GRAFT_OP (
      b, "Sub", x,
      graft_patch_with (p, "Mul", GRAFT_OP (b, "Floor", graft_patch_with (p, "Div", x, base)), base));
  return graft_add_slice (b, GRAFT_OP (b, "Reshape", x, GRAFT_INTS (b, rows, -1)), 1, 0, count);
}

/* The weights stay packed in the file, and a runtime unpacks them when it loads the model. */
static GraftValue *
packed_product (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  gint64 depth = graft_patch_int (p, "K", 0), rows = graft_patch_int (p, "N", 0),
         bits = graft_patch_int (p, "bits", 4);
  gint64 block = graft_patch_int (p, "block_size", 0), blocks = block > 0 ? (depth + block - 1) / block : 0;
  GraftValue *per_block = GRAFT_INTS (b, rows, blocks, 1), *zeros = p->in[3], *weights;

  if (blocks < 1 || (bits != 2 && bits != 4 && bits != 8) || p->in[4] != NULL)
    return graft_patch_refuse (p, _ ("Its operands are packed in a way that Graft cannot write out."));
  graft_patch_attr (p, "accuracy_level");
  weights = GRAFT_OP (b, "Reshape", unpack (p, p->in[1], rows, blocks * block, bits),
                      GRAFT_INTS (b, rows, blocks, block));
  if (zeros != NULL && graft_patch_info (p, zeros)->dtype == GRAFT_DTYPE_UINT8)
    zeros = unpack (p, zeros, rows, blocks, bits);
  weights = zeros != NULL
                ? GRAFT_OP (b, "Sub", weights,
                            GRAFT_OP (b, "Reshape", GRAFT_OP (b, "CastLike", zeros, weights), per_block))
                : graft_patch_with (p, "Sub", weights, 1 << (bits - 1));
  weights = GRAFT_OP (b, "Mul", GRAFT_OP (b, "CastLike", weights, p->in[2]),
                      GRAFT_OP (b, "Reshape", p->in[2], per_block));
  weights = graft_add_slice (b, GRAFT_OP (b, "Reshape", weights, GRAFT_INTS (b, rows, -1)), 1, 0, depth);
  weights = GRAFT_OP (b, "MatMul", p->in[0], graft_patch_move_axis (p, weights, 0, 1));
  return p->in[5] != NULL ? GRAFT_OP (b, "Add", weights, p->in[5]) : weights;
}

const GraftFormula graft_quantized_formulas[] = {
  { "DequantizeLinear", dequantize, 2, 3 },
  { "QuantizeLinear", quantize, 2, 3 },
  { "DequantizeLinear", dequantize, 2, 3, GRAFT_MICROSOFT },
  { "DynamicQuantizeMatMul", dynamic_product, 3, 5, GRAFT_MICROSOFT },
  { "MatMulIntegerToFloat", integer_product, 4, 7, GRAFT_MICROSOFT },
  { "MatMulNBits", packed_product, 3, 6, GRAFT_MICROSOFT },
  { "QGemm", quantized_gemm, 5, 9, GRAFT_MICROSOFT },
  { "QLinearAdd", quantized_binary, 2, 8, GRAFT_MICROSOFT },
  { "QLinearGlobalAveragePool", quantized_unary, 2, 5, GRAFT_MICROSOFT },
  { "QLinearLeakyRelu", quantized_unary, 2, 5, GRAFT_MICROSOFT },
  { "QLinearMul", quantized_binary, 2, 8, GRAFT_MICROSOFT },
  { "QLinearSigmoid", quantized_unary, 2, 5, GRAFT_MICROSOFT },
  { "QuantizeLinear", quantize, 2, 3, GRAFT_MICROSOFT },
  { NULL },
};
