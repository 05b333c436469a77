#include "ops/nn/attention/kv-cache.h"

#include "ops/nn/quantized/codes.h"
#include "tensor/convert.h"

#include <math.h>

static gboolean
is_quantized (const GraftOpContext *ctx, const GraftCachePorts *ports)
{
  return g_ascii_strcasecmp (graft_op_string (ctx, ports->mode, "NONE"), "NONE") != 0;
}

int
graft_cache_get_packing (const GraftOpContext *ctx, const GraftCachePorts *ports)
{
  return is_quantized (ctx, ports) && graft_op_int (ctx, "kv_cache_bit_width", 8) == 4 ? 2 : 1;
}

gboolean
graft_cache_check (GraftOpContext *ctx, const GraftCachePorts *ports, GraftDim heads, GraftDim size)
{
  static const char *const modes[] = { "NONE", "PER_TENSOR", "PER_CHANNEL", NULL };
  GraftDType dtype = graft_op_input_dtype (ctx, ports->past);
  int mode;

  if (!graft_read_choice (ctx, ports->mode, modes, &mode))
    return FALSE;
  if (mode == 0)
    return dtype == GRAFT_DTYPE_UNKNOWN || graft_dtype_bits (dtype) > 8
           || graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute %s is needed here"), ports->mode);
  return graft_expect_input (ctx, ports->scale) && graft_expect_input (ctx, ports->past)
         && graft_expect_count (ctx, ports->scale,
                                mode == 1 ? graft_dim_int (1) : graft_dim_mul (heads, size));
}

typedef struct
{
  const float *scales; /* %NULL unless it is quantised */
  gint64 n_scales;
  gint64 size;
  int packing;
} Coding;

/* Four bits hold -8 to 7, raised by 8. */
static void
read_row (const Coding *coding, const GraftTensor *cache, gint64 row, gint64 head, float *out)
{
  const guint8 *bytes = graft_tensor_at (cache, row * cache->shape[3]);

  for (gint64 i = 0; i < coding->size; i++)
    out[i] = (float) (coding->packing == 2 ? graft_code_at (bytes, i, 4) - 8
                                           : graft_tensor_get_double (cache, row * coding->size + i))
             * coding->scales[(head * coding->size + i) % coding->n_scales];
}

static void
write_row (const Coding *coding, GraftTensor *cache, gint64 row, gint64 head, const float *in)
{
  guint8 *bytes = graft_tensor_at (cache, row * cache->shape[3]);

  memset (bytes, 0, cache->shape[3]);
  for (gint64 i = 0; i < coding->size; i++)
    {
      float scale = coding->scales[(head * coding->size + i) % coding->n_scales],
            code = scale != 0 ? in[i] / scale : 0;

      if (coding->packing == 2)
        bytes[i / 2] |= (int) (fminf (fmaxf (rintf (code), -8), 7) + 8) << i % 2 * 4;
      else
        graft_tensor_set_double (cache, row * coding->size + i,
                                 cache->dtype == GRAFT_DTYPE_INT8 ? fminf (fmaxf (rintf (code), -128), 127)
                                                                  : code);
    }
}

/* Returns: (transfer full) (nullable): for each head the past, then the new tokens, then zeros */
static GraftTensor *
join_rows (GraftWorkspace *work, const GraftAttention *a, const Coding *coding, const GraftTensor *past,
           const GraftCacheSpan *spans, const GraftHeads *fresh)
{
  gboolean coded = coding->scales != NULL;
  const gint64 shape[] = { a->batch, a->key_heads, a->keys, coded ? past->shape[3] : coding->size };
  GraftTensor *rows =
      graft_tensor_new_zeros (coded ? past->dtype : GRAFT_DTYPE_FLOAT32, 4, shape, &work->ctx->error);

  for (gint64 i = 0; rows != NULL && rows->count > 0 && i < a->batch * a->key_heads; i++)
    {
      const GraftCacheSpan *span = &spans[i / a->key_heads];
      gint64 head = i % a->key_heads, held = span->added - span->oldest;

      if (held > 0)
        graft_tensor_copy_elements (rows, i * a->keys * shape[3], past, i * past->shape[2] * shape[3],
                                    held * shape[3]);
      for (gint64 token = 0; token < span->end - span->added; token++)
        {
          const float *in = graft_heads_at (fresh, i / a->key_heads, head, token);

          if (coded)
            write_row (coding, rows, i * a->keys + held + token, head, in);
          else
            memcpy (graft_tensor_at (rows, (i * a->keys + held + token) * shape[3]), in,
                    shape[3] * sizeof (float));
        }
    }
  return rows;
}

static void
write_present (GraftWorkspace *work, const GraftCachePorts *ports, const GraftCacheSpan *spans,
               const GraftTensor *rows)
{
  guint8 *out = graft_workspace_output (work, ports->present, rows->dtype);
  const GraftTensor *present = work->outputs[ports->present];
  gsize row_bytes = rows->shape[3] * graft_dtype_size (rows->dtype);

  if (out == NULL || present->count == 0)
    return;
  memset (out, 0, present->count * graft_dtype_size (rows->dtype));
  for (gint64 i = 0; i < rows->shape[0] * rows->shape[1]; i++)
    {
      const GraftCacheSpan *span = &spans[i / rows->shape[1]];

      memcpy (out + i * present->shape[2] * row_bytes,
              (const guint8 *) rows->data + (i * rows->shape[2] + span->kept - span->oldest) * row_bytes,
              (span->end - span->kept) * row_bytes);
    }
}

GraftHeads
graft_cache_update (GraftWorkspace *work, const GraftAttention *attention, const GraftCachePorts *ports,
                    const GraftCacheSpan *spans, const GraftHeads *fresh, gint64 size)
{
  GraftOpContext *ctx = work->ctx;
  const GraftTensor *given = graft_op_tensor (ctx, ports->past);
  Coding coding = { .size = size, .packing = graft_cache_get_packing (ctx, ports) };
  g_autoptr (GraftTensor) past = NULL;
  GraftTensor *rows = NULL;
  float *floats;

  if (is_quantized (ctx, ports))
    {
      if (given->dtype != GRAFT_DTYPE_INT8
          && given->dtype != (coding.packing == 2 ? GRAFT_DTYPE_UINT8 : GRAFT_DTYPE_FLOAT8_E4M3FN))
        graft_refuse_feature (ctx, graft_dtype_name (given->dtype));
      coding.scales = graft_workspace_input (work, ports->scale, GRAFT_DTYPE_FLOAT32);
      coding.n_scales = graft_op_tensor (ctx, ports->scale)->count;
    }
  if (given != NULL && !graft_workspace_failed (work))
    past =
        graft_tensor_convert (given, coding.scales != NULL ? given->dtype : GRAFT_DTYPE_FLOAT32, &ctx->error);
  if (!graft_workspace_failed (work))
    rows = join_rows (work, attention, &coding, past, spans, fresh);
  floats = graft_workspace_hold (work, rows);
  if (rows == NULL)
    return *fresh;
  write_present (work, ports, spans, rows);
  if (coding.scales != NULL)
    {
      floats =
          graft_workspace_alloc (work, GRAFT_DTYPE_FLOAT32, 1, graft_attention_cache_count (attention, size));
      for (gint64 row = 0; floats != NULL && size > 0 && row < graft_span_count (rows, 0, 3); row++)
        read_row (&coding, rows, row, row / attention->keys % attention->key_heads, floats + row * size);
    }
  return graft_heads_apart (GRAFT_DTYPE_FLOAT32, floats, attention->key_heads, attention->keys, size);
}
