#include "ops/nn/quantized/exact-sums.h"

#include "tensor/instruction-set.h"

#include <string.h>

/* So many products of two differences of bytes add up exactly in a float32. */
#define EXACT_DEPTH 256

/* Flipping the top bit of every code and of its zero point changes their type and keeps their differences. */
static guint8
flip_into (const GraftCodes *codes, gboolean is_signed)
{
  return (codes->codes->dtype == GRAFT_DTYPE_INT8) != is_signed ? 0x80 : 0;
}

static guint32
zero_as (const GraftCodes *codes, gint64 index, gboolean is_signed)
{
  gint32 zero = (gint32) *graft_code_parameter_at (&codes->zero, index);

  return (guint32) (zero + (codes->codes->dtype == GRAFT_DTYPE_INT8 ? 128 : 0) - (is_signed ? 128 : 0));
}

/* Runs of bytes, each of some planes, turned into runs of words. */
typedef struct
{
  const guint8 *bytes; /* %NULL if the words are there already */
  gint64 planes, size; /* of a run */
  guint8 flip;
  guint32 *words;
  guint32 *sums; /* nullable: of each run */
} Packing;

static gint64
count_words (gint64 planes, gint64 size)
{
  return graft_ceil_div (planes, graft_kernels_get ()->word_codes) * size;
}

static void
pack_runs (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Packing *job = data;
  const GraftKernels *kernels = graft_kernels_get ();
  gint64 length = count_words (job->planes, job->size);

  for (gint64 i = start; i < end; i++)
    {
      if (job->bytes != NULL)
        kernels->pack_codes (job->bytes + i * job->planes * job->size, job->planes, job->size, job->flip,
                             job->words + i * length);
      if (job->sums != NULL)
        job->sums[i] = kernels->sum_codes (job->words + i * length, length);
    }
}

typedef struct
{
  gint64 depth; /* in words */
  const guint32 *words;
  guint32 *zeros; /* %NULL if all are 0 */
  guint32 *sums;  /* of each row, less its zero point */
} Left;

/* Each of the @rows is @planes planes of @size. @cache: (nullable) */
static gboolean
prepare_left (GraftWorkspace *work, const GraftCodes *codes, gint64 rows, gint64 planes, gint64 size,
              GraftOpCache *cache, Left *left)
{
  gboolean is_signed = graft_kernels_get ()->left_is_signed, has_zeros = FALSE;
  gint64 depth = count_words (planes, size);
  guint8 flip = flip_into (codes, is_signed);
  gboolean in_place = size == 1 && flip == 0 && graft_kernels_get ()->word_codes == 4 && planes % 4 == 0
                      && (gsize) codes->codes->data % 4 == 0;
  GraftTensor *packed = cache != NULL ? cache->data : NULL; /* the sums of the rows, and then their words */

  if (packed == NULL && !graft_workspace_failed (work))
    {
      guint32 *sums;

      packed = graft_tensor_new (GRAFT_DTYPE_UINT32, 2, (gint64[]){ rows, in_place ? 1 : depth + 1 },
                                 &work->ctx->error);
      sums = graft_workspace_hold (work, packed);
      if (sums == NULL
          || !graft_workspace_for (work, rows, (double) depth, pack_runs,
                                   &(Packing){ in_place ? NULL : codes->codes->data, planes, size, flip,
                                               in_place ? codes->codes->data : sums + rows, sums }))
        return FALSE;
      graft_op_cache_keep (cache, packed);
    }
  left->zeros = graft_workspace_alloc (work, GRAFT_DTYPE_UINT32, 2, rows);
  if (left->zeros == NULL || packed == NULL)
    return FALSE;
  left->depth = depth;
  left->words = in_place ? codes->codes->data : (const guint32 *) packed->data + rows;
  left->sums = left->zeros + rows;
  for (gint64 i = 0; i < rows; i++)
    {
      left->zeros[i] = zero_as (codes, i * planes * size, is_signed);
      left->sums[i] = ((const guint32 *) packed->data)[i] - left->zeros[i] * (guint32) (planes * size);
      has_zeros |= left->zeros[i] != 0;
    }
  if (!has_zeros)
    left->zeros = NULL;
  return TRUE;
}

static void
start_at_row (GraftProduct *product, gint64 row)
{
  product->a.data = graft_element_at (GRAFT_DTYPE_FLOAT32, product->a.data, row * product->depth);
  product->codes.left_zeros = graft_element_at (GRAFT_DTYPE_FLOAT32, product->codes.left_zeros, row);
  product->codes.left_sums = graft_element_at (GRAFT_DTYPE_FLOAT32, product->codes.left_sums, row);
  product->codes.factors = graft_element_at (GRAFT_DTYPE_FLOAT32, product->codes.factors, row);
  product->codes.offsets = graft_element_at (GRAFT_DTYPE_FLOAT32, product->codes.offsets, row);
  product->row_bias = graft_element_at (GRAFT_DTYPE_FLOAT32, product->row_bias, row);
}

/* Matrix products read the right factor where it lies. */

static void
select_matrices (GraftProduct *product, gint64 index, gconstpointer data)
{
  gint64 depth = product->codes.byte_rows, a, b;

  graft_matmul_locate (data, index, &a, &b);
  start_at_row (product, a / depth);
  product->b.data = (const guint8 *) product->b.data + b;
  product->codes.right_zeros += b / depth;
  product->out = (gint32 *) product->out + index * product->rows * product->columns;
}

gboolean
graft_multiply_codes (GraftWorkspace *work, const GraftMatMul *matmul, const GraftCodes *left,
                      const GraftCodes *right, gint32 *sums)
{
  gint64 depth = matmul->product.depth, columns = matmul->product.columns;
  guint32 *right_zeros = graft_workspace_alloc (work, GRAFT_DTYPE_UINT32, 1, right->codes->count / depth);
  GraftProduct product;
  Left rows;

  if (!prepare_left (work, left, left->codes->count / depth, depth, 1, NULL, &rows))
    return FALSE;
  for (gint64 first = 0; first < right->codes->count / depth; first += columns)
    for (gint64 c = 0; c < columns; c++)
      right_zeros[first + c] = zero_as (right, first * depth + c, FALSE);
  product =
      graft_product (matmul->product.rows, rows.depth, columns, (GraftMatrix){ rows.words, rows.depth, 1 },
                     (GraftMatrix){ right->codes->data, columns, 1 }, sums);
  product.codes =
      (GraftCodeTerms){ TRUE, rows.zeros, right_zeros, rows.sums, depth, flip_into (right, FALSE) };
  return graft_multiply_batch (work, GRAFT_DTYPE_FLOAT32, &product, matmul->count, select_matrices, matmul);
}

/* A depthwise convolution has no channels to join into words, and few enough taps for floats. */

GRAFT_VECTORIZED (void, subtract_zero,
                  (const guint8 *restrict bytes, guint8 flip, gint32 zero, gint64 count, float *restrict out),
                  (bytes, flip, zero, count, out))
{
  for (gint64 i = 0; i < count; i++)
    out[i] = (float) ((bytes[i] ^ flip) - zero);
}

static const float *
read_centred (GraftWorkspace *work, const GraftCodes *codes)
{
  gint64 count = codes->codes->count, run = codes->zero.count > 1 ? codes->zero.run : count;
  float *out = graft_workspace_alloc (work, GRAFT_DTYPE_FLOAT32, 1, count);

  for (gint64 i = 0; out != NULL && i < count; i += run)
    subtract_zero ((const guint8 *) codes->codes->data + i, flip_into (codes, FALSE),
                   (gint32) zero_as (codes, i, FALSE), run, out + i);
  return out;
}

GRAFT_VECTORIZED (void, add_bias,
                  (const float *restrict values, guint32 bias, gint64 count, guint32 *restrict sums),
                  (values, bias, count, sums))
{
  for (gint64 i = 0; i < count; i++)
    sums[i] = (guint32) (gint32) values[i] + bias;
}

static gboolean
convolve_in_floats (GraftWorkspace *work, GraftConvolution conv, const GraftCodes *image,
                    const GraftCodes *weights, const gint32 *bias, gint32 *sums)
{
  gint64 positions = graft_window_count_positions (&conv.window), filters = conv.groups * conv.filters;

  conv.dtype = GRAFT_DTYPE_FLOAT32;
  conv.image = read_centred (work, image);
  conv.weights = read_centred (work, weights);
  conv.out = graft_workspace_alloc (work, conv.dtype, conv.batch * filters, positions);
  if (!graft_convolve (work, &conv))
    return FALSE;
  for (gint64 i = 0; i < conv.batch * filters; i++)
    add_bias ((const float *) conv.out + i * positions, bias != NULL ? bias[i % filters] : 0, positions,
              (guint32 *) sums + i * positions);
  return TRUE;
}

/* Any other is a product with the patches of an image of words. */

typedef struct
{
  gint64 groups, group_words;
} Groups;

static void
select_group (GraftProduct *product, gint64 index, gconstpointer data)
{
  const Groups *groups = data;

  start_at_row (product, index % groups->groups * product->rows);
  product->b.data = (const guint32 *) product->b.data + index * groups->group_words;
  if (product->codes.requantized != NULL)
    product->codes.requantized += index * product->rows * product->columns;
  product->out = (gint32 *) product->out + index * product->rows * product->columns;
}

static const guint32 *
pack_image (GraftWorkspace *work, const GraftConvolution *conv, const GraftCodes *image,
            GraftPadding *padding)
{
  gint64 word_codes = graft_kernels_get ()->word_codes, runs = conv->batch * conv->groups;
  gint64 count = runs * count_words (conv->channels, padding->size);
  Packing job = { image->codes->data, conv->channels, padding->size, flip_into (image, FALSE),
                  graft_workspace_alloc (work, GRAFT_DTYPE_UINT32, 1, count + GRAFT_VECTOR_SLACK) };

  padding->fill = (guint8) (gint32) image->zero.values[0];
  if (padding->size != graft_window_count_pixels (&conv->window))
    job.bytes = graft_padding_add (work, padding, GRAFT_DTYPE_UINT8, job.bytes, runs * conv->channels);
  if (conv->channels % word_codes == 0)
    {
      runs *= conv->channels / word_codes;
      job.planes = word_codes;
    }
  if (!graft_workspace_for (work, runs, (double) count_words (job.planes, job.size), pack_runs, &job))
    return NULL;
  memset (job.words + count, 0, GRAFT_VECTOR_SLACK * sizeof (guint32));
  return job.words;
}

static gboolean
requantize_as_stored (GraftWorkspace *work, const GraftRequantizing *rows, gint64 filters,
                      GraftCodeTerms *terms)
{
  float *factors = graft_workspace_alloc (work, GRAFT_DTYPE_FLOAT32, 2, filters);

  if (factors == NULL)
    return FALSE;
  for (gint64 i = 0; i < filters; i++)
    {
      factors[i] = rows->left.values[0] * rows->right.values[rows->right.count > 1 ? i : 0] / rows->scale;
      factors[filters + i] = rows->bias.values != NULL ? rows->bias.values[i] / rows->scale : 0;
    }
  terms->requantized = rows->out->data;
  terms->factors = factors;
  terms->offsets = factors + filters;
  terms->range = rows->range;
  return TRUE;
}

gboolean
graft_convolve_codes (GraftWorkspace *work, const GraftConvolution *conv, const GraftCodes *image,
                      const GraftCodes *weights, const gint32 *bias, gint32 *sums,
                      const GraftRequantizing *then)
{
  gint64 taps = graft_window_count_taps (&conv->window),
         positions = graft_window_count_positions (&conv->window);
  gint64 filters = conv->groups * conv->filters;
  GraftPadding padding;
  GraftProduct product;
  Left rows;

  if (conv->channels <= 1 && conv->channels * taps <= EXACT_DEPTH && conv->filters <= 4)
    return convolve_in_floats (work, *conv, image, weights, bias, sums)
           && (then == NULL || graft_requantize (work, then));
  if (!graft_padding_init (work, &conv->window, 1, &padding)
      || !prepare_left (work, weights, filters, conv->channels, taps, conv->cache, &rows))
    return FALSE;
  product = graft_product (conv->filters, rows.depth, positions, (GraftMatrix){ rows.words, rows.depth, 1 },
                           (GraftMatrix){ pack_image (work, conv, image, &padding), padding.size, 1 }, sums);
  if (taps > 1 || positions != padding.size)
    {
      product.b_rows = graft_padding_list_taps (work, &padding, count_words (conv->channels, 1));
      product.b_columns = graft_padding_list_positions (work, &padding);
    }
  /* With one zero point on the right, its term is a bias. */
  for (gint64 i = 0, zero = zero_as (image, 0, FALSE); i < filters; i++)
    rows.sums[i] = (bias != NULL ? (guint32) bias[i] : 0) - (guint32) zero * rows.sums[i];
  product.row_bias = rows.sums;
  product.codes = (GraftCodeTerms){ TRUE, rows.zeros };
  if (then != NULL && !requantize_as_stored (work, then, filters, &product.codes))
    return FALSE;
  return graft_multiply_batch (work, GRAFT_DTYPE_FLOAT32, &product, conv->batch * conv->groups, select_group,
                               &(Groups){ conv->groups, count_words (conv->channels, padding.size) });
}
