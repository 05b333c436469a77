/* DequantizePacked: the block formats of GGUF files as floats. */
#include "ops/cost.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/quantized/codes.h"
#include "ops/nn/workspace.h"
#include "ops/operands.h"

#include <math.h>

/* The levels of the non-linear 4-bit formats. */
static const gint8 curve[] = { -127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113 };

static float
half (const guint8 *bytes)
{
  return graft_narrow_decode (GRAFT_DTYPE_FLOAT16, bytes[0] | bytes[1] << 8);
}

/* Code @i where each run of @width bytes holds @width codes in its lowest bits, the next @width above those,
 * and so on. */
static int
plane_code (const guint8 *bytes, int i, int bits, int width)
{
  int per_run = width * 8 / bits;

  return graft_code_at (bytes + i / per_run * width + i % width, i % per_run / width, bits);
}

static int
nibble (const guint8 *bytes, int i)
{
  return plane_code (bytes, i, 4, 16);
}

/* Four bytes of fifth bits, and then the nibbles. */
static int
five_bits (const guint8 *bytes, int i)
{
  return nibble (bytes + 4, i) | graft_code_at (bytes, i, 1) << 4;
}

/* Eight scales and eight minimums of 6 bits share 12 bytes. */
static float
apply_six_bit_scales (const guint8 *block, int i, int code)
{
  const guint8 *table = block + 4;
  int part = i / 32, factors[2];

  for (int which = 0; which < 2; which++)
    factors[which] = part < 4
                         ? table[4 * which + part] & 0x3f
                         : graft_code_at (table + 4 + part, which, 4) | table[4 * which + part - 4] >> 6 << 4;
  return half (block) * (float) factors[0] * (float) code - half (block + 2) * (float) factors[1];
}

/* Digits of base 3, five to a byte as a fraction of 256, in runs of 32 and 16 bytes; then four to a byte. */
static int
ternary_digit (const guint8 *bytes, int i)
{
  int first = i < 160 ? 0 : i < 240 ? 32 : 48, width = i < 160 ? 32 : i < 240 ? 16 : 4, place = i - 5 * first;
  guint8 fraction = bytes[first + place % width];

  for (int digit = 0; digit < place / width; digit++)
    fraction *= 3;
  return fraction * 3 >> 8;
}

static float
float4 (int code)
{
  return graft_narrow_decode (GRAFT_DTYPE_FLOAT4_E2M1, code) + 0.0F;
}

static float
single (const guint8 *bytes)
{
  float value;

  memcpy (&value, bytes, sizeof value);
  return value;
}

/* Element `i` of the block at `b`. */
#define DECODER(name, expression)                                                                            \
  static float name (const guint8 *b, int i) { return (float) (expression); }

DECODER (q1_0, half (b) * (2 * graft_code_at (b + 2, i, 1) - 1))
DECODER (q2_0, half (b) * (graft_code_at (b + 2, i, 2) - 1))
DECODER (q4_0, half (b) * (nibble (b + 2, i) - 8))
DECODER (q4_1, half (b) * nibble (b + 4, i) + half (b + 2))
DECODER (q5_0, half (b) * (five_bits (b + 2, i) - 16))
DECODER (q5_1, half (b) * five_bits (b + 4, i) + half (b + 2))
DECODER (q8_0, half (b) * (gint8) b[2 + i])
DECODER (q8_1, half (b) * (gint8) b[4 + i])
DECODER (q2_k,
         half (b + 80) * (b[i / 16] & 0xf) * plane_code (b + 16, i, 2, 32) - half (b + 82) * (b[i / 16] >> 4))
DECODER (q3_k, half (b + 108)
                   * ((plane_code (b + 96, i / 16, 4, 8) | plane_code (b + 104, i / 16, 2, 4) << 4) - 32)
                   * ((plane_code (b + 32, i, 2, 32) | plane_code (b, i, 1, 32) << 2) - 4))
DECODER (q4_k, apply_six_bit_scales (b, i, plane_code (b + 16, i, 4, 32)))
DECODER (q5_k,
         apply_six_bit_scales (b, i, plane_code (b + 48, i, 4, 32) | plane_code (b + 16, i, 1, 32) << 4))
DECODER (q6_k, half (b + 208) * (gint8) b[192 + i / 16]
                   * ((plane_code (b, i, 4, 64) | plane_code (b + 128, i, 2, 32) << 4) - 32))
DECODER (q8_k, single (b) * (gint8) b[4 + i])
DECODER (iq4_nl, half (b) * curve[nibble (b + 2, i)])
DECODER (iq4_xs, half (b) * ((graft_code_at (b + 4, i / 32, 4) | graft_code_at (b + 2, i / 32, 2) << 4) - 32)
                     * curve[nibble (b + 8, i)])
DECODER (tq1_0, half (b + 52) * (ternary_digit (b, i) - 1))
DECODER (tq2_0, half (b + 64) * (plane_code (b, i, 2, 32) - 1))
DECODER (mxfp4, ldexp (float4 (nibble (b + 1, i)), b[0] - 127))
/* A scale has no sign, and all ones, elsewhere NaN, mean 0 or 480. */
DECODER (nvfp4,
         float4 (plane_code (b + 4, i, 4, 8))
             * (b[i / 16] == 0x7f   ? 0
                : b[i / 16] == 0xff ? 480
                                    : graft_narrow_decode (GRAFT_DTYPE_FLOAT8_E4M3FN, b[i / 16] & 0x7f)))

typedef struct
{
  const char *name;
  int elements, bytes;                      /* of a block */
  float (*decode) (const guint8 *b, int i); /* %NULL for the formats that look up a lattice */
} Format;

static const Format formats[] = {
  { "gguf:q1_0", 128, 18, q1_0 },      { "gguf:q2_0", 64, 18, q2_0 },    { "gguf:q4_0", 32, 18, q4_0 },
  { "gguf:q4_1", 32, 20, q4_1 },       { "gguf:q5_0", 32, 22, q5_0 },    { "gguf:q5_1", 32, 24, q5_1 },
  { "gguf:q8_0", 32, 34, q8_0 },       { "gguf:q8_1", 32, 36, q8_1 },    { "gguf:q2_k", 256, 84, q2_k },
  { "gguf:q3_k", 256, 110, q3_k },     { "gguf:q4_k", 256, 144, q4_k },  { "gguf:q5_k", 256, 176, q5_k },
  { "gguf:q6_k", 256, 210, q6_k },     { "gguf:q8_k", 256, 292, q8_k },  { "gguf:iq4_nl", 32, 18, iq4_nl },
  { "gguf:iq4_xs", 256, 136, iq4_xs }, { "gguf:tq1_0", 256, 54, tq1_0 }, { "gguf:tq2_0", 256, 66, tq2_0 },
  { "gguf:mxfp4", 32, 17, mxfp4 },     { "gguf:nvfp4", 64, 36, nvfp4 },  { "gguf:iq1_s", 256, 50 },
  { "gguf:iq1_m", 256, 56 },           { "gguf:iq2_xxs", 256, 66 },      { "gguf:iq2_xs", 256, 74 },
  { "gguf:iq2_s", 256, 82 },           { "gguf:iq3_xxs", 256, 98 },      { "gguf:iq3_s", 256, 110 },
};

/* Returns: (nullable): %NULL with ctx->error set */
static const Format *
find_format (GraftOpContext *ctx)
{
  const char *name = graft_op_string (ctx, "format", "");

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_str_equal (formats[i].name, name))
      return &formats[i];
  graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("There is no packed format called “%s”"), name);
  return NULL;
}

static gboolean
dequantize_rule (GraftOpContext *ctx)
{
  const Format *format = find_format (ctx);
  GraftDType dtype = GRAFT_DTYPE_FLOAT32;
  GraftOpList shape;
  GraftDim blocks;

  if (format == NULL || !graft_op_read_dtype (ctx, "output_dtype", &dtype)
      || !graft_op_read_list (ctx, "shape", 1, &shape)
      || !graft_op_set_shape (ctx, 0, dtype, shape.count, shape.dims))
    return FALSE;
  if (shape.count < 1 || shape.ints[shape.count - 1] % format->elements != 0)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("The attribute “shape” must end in a multiple of %d"), format->elements);
  blocks =
      graft_dim_floor_div (graft_dim_product (shape.dims, shape.count), graft_dim_int (format->elements));
  return graft_expect_shape (ctx, 0, GRAFT_DIMS (graft_dim_mul (blocks, graft_dim_int (format->bytes))));
}

typedef struct
{
  const Format *format;
  const guint8 *in;
  float *out;
} Blocks;

static void
decode_blocks (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Blocks *blocks = data;
  const Format *format = blocks->format;

  for (gint64 block = start; block < end; block++)
    for (int i = 0; i < format->elements; i++)
      blocks->out[block * format->elements + i] = format->decode (blocks->in + block * format->bytes, i);
}

static gboolean
dequantize_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const GraftTensor *bytes = graft_op_tensor (ctx, 0);
  Blocks blocks = { find_format (ctx), bytes->data };

  if (blocks.format == NULL)
    return FALSE;
  if (blocks.format->decode == NULL)
    return graft_refuse_feature (ctx, blocks.format->name);
  blocks.out = graft_workspace_output (&work, 0, GRAFT_DTYPE_FLOAT32);
  graft_workspace_for (&work, bytes->count / blocks.format->bytes, 20.0 * blocks.format->elements,
                       decode_blocks, &blocks);
  return graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "DequantizePacked", dequantize_rule, dequantize_kernel, .axes = GRAFT_AXES_MIXED,
    .count_packed = graft_count_unpacked },
};

GRAFT_DEFINE_OP_FAMILY (graft_gguf_family, "", ops);
