#include "ops/nn/quantized/integer-layer.h"

#include "ops/call.h"
#include "ops/nn/quantized/exact-sums.h"
#include "ops/operands.h"
#include "tensor/convert.h"

#include <string.h>

/* No sum of so many products of two differences of bytes leaves 32 bits. */
#define MAX_DEPTH (G_MAXINT32 / (255 * 255))

/* Between these, no product or quotient of scales and codes overflows or vanishes, in floats or here. */
#define LEAST_SCALE 1e-12F
#define GREATEST_SCALE 1e6F

typedef struct
{
  const GraftOpContext *const *sources;
  guint n_followers;
  GraftDType dtype;
  float scale;
  GraftCodeRange range;
} Layer;

static gboolean
is_byte (const GraftTensor *tensor)
{
  return tensor != NULL && (tensor->dtype == GRAFT_DTYPE_INT8 || tensor->dtype == GRAFT_DTYPE_UINT8);
}

/* Whether a QuantizeLinear or DequantizeLinear has ordinary float32 scales: one, or with an @axis one along
 * that. */
static gboolean
has_plain_scales (const GraftOpContext *ctx, int axis)
{
  const GraftTensor *scale = graft_op_tensor (ctx, 1), *zero = graft_op_tensor (ctx, 2);
  gint64 own_axis = graft_op_int (ctx, "axis", 1);

  if (scale == NULL || scale->dtype != GRAFT_DTYPE_FLOAT32 || scale->rank > 1
      || (zero != NULL && (!is_byte (zero) || zero->rank > 1 || zero->count != scale->count))
      || graft_op_int (ctx, "block_size", 0) != 0 || graft_op_int (ctx, "output_dtype", 0) != 0
      || graft_op_int (ctx, "precision", 0) != 0)
    return FALSE;
  for (const float *at = scale->data, *end = at + scale->count; at < end; at++)
    if (!(*at >= LEAST_SCALE && *at <= GREATEST_SCALE))
      return FALSE;
  return scale->count == 1
         || (axis >= 0 && (own_axis == axis || own_axis + graft_op_input_rank (ctx, 0) == axis));
}

static gboolean
read_followers (const GraftOpContext *ctx, Layer *layer)
{
  gboolean rectifies = ctx->n_followers > 0 && graft_node_is (ctx->followers[0]->node, "Relu");
  const GraftOpContext *quantize = ctx->n_followers > (guint) rectifies ? ctx->followers[rectifies] : NULL;
  const GraftNode *previous = rectifies ? ctx->followers[0]->node : ctx->node;
  const GraftTensor *zero;

  if (quantize == NULL || !graft_node_is (quantize->node, "QuantizeLinear")
      || graft_node_get_input (quantize->node, 0) != graft_node_get_output (previous, 0)
      || (quantize->n_inputs > 2 && graft_op_input (quantize, 2) != NULL
          && graft_op_tensor (quantize, 2) == NULL)
      || !has_plain_scales (quantize, -1))
    return FALSE;
  zero = graft_op_tensor (quantize, 2);
  layer->n_followers = 1 + rectifies;
  layer->dtype = zero != NULL ? zero->dtype : GRAFT_DTYPE_UINT8;
  layer->scale = *(const float *) graft_op_tensor (quantize, 1)->data;
  layer->range = graft_code_range (layer->dtype, zero != NULL ? (float) graft_tensor_get_int (zero, 0) : 0);
  if (rectifies)
    layer->range.low = layer->range.zero;
  return TRUE;
}

/* Input @index of a source, which changes every @run elements. */
static GraftCodeParameter
read_parameter (GraftWorkspace *work, int source, guint index, gint64 run)
{
  static const float zero = 0;
  const Layer *layer = work->ctx->op->data;
  const GraftTensor *tensor = graft_op_tensor (layer->sources[source], index);

  if (tensor == NULL || graft_workspace_failed (work))
    return (GraftCodeParameter){ &zero, 1, 1 };
  return (GraftCodeParameter){ graft_workspace_hold (work, graft_tensor_convert (tensor, GRAFT_DTYPE_FLOAT32,
                                                                                 &work->ctx->error)),
                               tensor->count, run };
}

static GraftCodes
read_codes (GraftWorkspace *work, int source, gint64 run)
{
  return (GraftCodes){ graft_op_tensor (work->ctx, source), read_parameter (work, source, 2, run) };
}

/* The scale of the weights changes every @run results. Returns: where the sums go */
static gint32 *
start_requantizing (GraftWorkspace *work, gint64 length, gint64 run, GraftRequantizing *rows)
{
  const Layer *layer = work->ctx->op->data;
  GraftTensor *out = graft_workspace_failed (work) ? NULL : graft_op_output (work->ctx, 0);
  gint32 *sums =
      out != NULL && out->count > 0 ? graft_workspace_alloc (work, GRAFT_DTYPE_INT32, 1, out->count) : NULL;

  *rows = (GraftRequantizing){ sums,
                               out,
                               length,
                               read_parameter (work, 0, 1, 1),
                               read_parameter (work, 1, 1, run),
                               .scale = layer->scale,
                               .range = layer->range };
  return graft_workspace_failed (work) ? NULL : sums;
}

static gboolean
conv_rule (GraftOpContext *ctx)
{
  return (graft_op_input (ctx, 2) == NULL || graft_op_input_dtype (ctx, 2) == GRAFT_DTYPE_FLOAT32)
         && graft_convolution_rule (ctx, 1, 2, ((const Layer *) ctx->op->data)->dtype);
}

static gboolean
conv_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const GraftTensor *filters = graft_op_tensor (ctx, 1);
  gint64 depth = graft_span_count (filters, 1, filters->rank), positions;
  GraftCodes image = read_codes (&work, 0, 1), weights = read_codes (&work, 1, depth);
  GraftConvolution conv;
  GraftRequantizing rows;
  gint32 *sums;

  if (depth > MAX_DEPTH || !graft_convolution_init (ctx, 1, GRAFT_DTYPE_INT32, &conv))
    return FALSE;
  conv.cache = graft_op_get_cache (ctx, 1);
  positions = graft_window_count_positions (&conv.window);
  sums = start_requantizing (&work, positions, positions, &rows);
  rows.bias = (GraftCodeParameter){ graft_workspace_input (&work, 2, GRAFT_DTYPE_FLOAT32), filters->shape[0],
                                    positions };
  return sums != NULL && graft_convolve_codes (&work, &conv, &image, &weights, NULL, sums, &rows);
}

static gboolean
matmul_rule (GraftOpContext *ctx)
{
  return graft_op_input_rank (ctx, 1) > 1
         && graft_matmul_rule (ctx, 1, ((const Layer *) ctx->op->data)->dtype);
}

/* Products read the right factor by rows, so one that is given by columns is turned, once if it is constant.
 */
static const GraftTensor *
get_turned_weights (GraftWorkspace *work)
{
  GraftOpContext *ctx = work->ctx;
  GraftOpCache *cache = graft_op_get_cache (ctx, 1);
  const GraftTensor *given = graft_op_tensor (ctx, 1);
  GraftWalk walk = { 0, 2, { given->shape[1], given->shape[0] }, { 1, given->shape[1] } };
  GraftTensor *turned;

  if (graft_workspace_failed (work))
    return NULL;
  if (cache != NULL && cache->data != NULL)
    return cache->data;
  turned = graft_tensor_walk (given, &walk, 2, walk.sizes, ctx->pool, &ctx->error);
  if (graft_workspace_hold (work, turned) != NULL)
    graft_op_cache_keep (cache, turned);
  return turned;
}

static gboolean
product_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  GraftCodes left = read_codes (&work, 0, 1), right = read_codes (&work, 1, 1);
  GraftRequantizing rows;
  GraftMatMul matmul;
  gint32 *sums;

  graft_matmul_init (ctx, 1, GRAFT_DTYPE_INT32, &matmul);
  if (matmul.product.depth > MAX_DEPTH)
    return FALSE;
  if (graft_op_int (ctx, "transB", 0) != 0)
    right.codes = get_turned_weights (&work);
  sums = start_requantizing (&work, matmul.product.columns, 1, &rows);
  rows.bias = (GraftCodeParameter){ graft_workspace_input (&work, 2, GRAFT_DTYPE_FLOAT32),
                                    matmul.product.columns, 1 };
  return sums != NULL && graft_multiply_codes (&work, &matmul, &left, &right, sums)
         && graft_requantize (&work, &rows);
}

/* Only the form that a fully connected layer has. */
static gboolean
gemm_rule (GraftOpContext *ctx)
{
  const GraftTensor *bias = graft_op_tensor (ctx, 2);
  gint64 columns = graft_op_input_dim (ctx, 1, graft_op_int (ctx, "transB", 0) == 0).value;

  return graft_op_input_rank (ctx, 0) == 2 && graft_op_input_rank (ctx, 1) == 2
         && graft_op_int (ctx, "transA", 0) == 0 && graft_op_float (ctx, "alpha", 1) == 1
         && (bias == NULL
             || (bias->dtype == GRAFT_DTYPE_FLOAT32 && graft_op_float (ctx, "beta", 1) == 1 && bias->rank <= 2
                 && bias->count == columns && graft_dim_is (graft_op_input_dim (ctx, 2, -1), columns)))
         && matmul_rule (ctx);
}

static gboolean
add_rule (GraftOpContext *ctx)
{
  const GraftTensor *a = graft_op_tensor (ctx, 0), *b = graft_op_tensor (ctx, 1);

  return a->rank == b->rank && memcmp (a->shape, b->shape, a->rank * sizeof (gint64)) == 0
         && graft_op_set_shape_like (ctx, 0, 0, ((const Layer *) ctx->op->data)->dtype);
}

static GraftScaledCodes
get_term (const GraftOpContext *source, gint64 start)
{
  const GraftTensor *codes = graft_op_tensor (source, 0), *zero = graft_op_tensor (source, 2);
  guint8 flip = codes->dtype == GRAFT_DTYPE_INT8 ? 0x80 : 0;

  return (GraftScaledCodes){ (const guint8 *) codes->data + start, flip,
                             (float) (flip + (zero != NULL ? graft_tensor_get_int (zero, 0) : 0)),
                             *(const float *) graft_op_tensor (source, 1)->data };
}

typedef struct
{
  const Layer *layer;
  guint8 *out;
} Addition;

static void
add_range (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Addition *addition = data;
  const Layer *layer = addition->layer;

  graft_kernels_get ()->add_codes (get_term (layer->sources[0], start), get_term (layer->sources[1], start),
                                   end - start, layer->scale, layer->range, addition->out + start);
}

static gboolean
add_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  GraftTensor *out = graft_op_output (ctx, 0);

  return out != NULL
         && graft_workspace_for (&work, out->count, 1, add_range, &(Addition){ ctx->op->data, out->data });
}

static const GraftOp *
find_op (const GraftNode *node)
{
  static const GraftOp ops[] = {
    { "Conv", conv_rule, conv_kernel },
    { "MatMul", matmul_rule, product_kernel },
    { "Gemm", gemm_rule, product_kernel },
    { "Add", add_rule, add_kernel },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (ops); i++)
    if (graft_node_is (node, ops[i].name))
      return &ops[i];
  return NULL;
}

gboolean
graft_integer_layer_can_be (const GraftNode *node)
{
  return find_op (node) != NULL && node->n_inputs >= 2;
}

/* The weights may have a scale for each filter or column. */
static gboolean
suit (const GraftOpContext *ctx, const GraftOpContext *const *sources)
{
  int axis = graft_node_is (ctx->node, "Add") ? -1
             : graft_node_is (ctx->node, "Conv") || graft_op_int (ctx, "transB", 0) != 0
                 ? 0
                 : graft_op_input_rank (sources[1], 0) - 1;

  for (int i = 0; i < 2; i++)
    if (!is_byte (graft_op_tensor (sources[i], 0)) || graft_op_tensor (sources[i], 0)->count == 0
        || !has_plain_scales (sources[i], i == 1 ? axis : -1))
      return FALSE;
  return TRUE;
}

gboolean
graft_integer_layer_run (GraftOpContext *ctx, const GraftOpContext *const *sources)
{
  GraftInfo *inputs[] = { sources[0]->inputs[0], sources[1]->inputs[0],
                          ctx->n_inputs > 2 ? ctx->inputs[2] : NULL };
  GraftInfo *const *own_inputs = ctx->inputs;
  const GraftOp *own_op = ctx->op;
  GraftOp op = *find_op (ctx->node);
  Layer layer = { sources };
  gboolean done;

  if (!suit (ctx, sources) || !read_followers (ctx, &layer))
    return FALSE;
  op.data = &layer;
  ctx->op = &op;
  ctx->inputs = inputs;
  ctx->borrowed = TRUE;
  done = graft_op_run (ctx);
  ctx->op = own_op;
  ctx->inputs = own_inputs;
  ctx->borrowed = FALSE;
  if (done)
    ctx->n_fused = layer.n_followers;
  else
    graft_op_context_release (ctx);
  return done;
}
