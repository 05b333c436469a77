#include "ops/elementwise/byte-runs.h"

#include "ops/operands.h"
#include "ops/tally.h"
#include "tensor/instruction-set.h"

#include <math.h>

#define LEAST_RUN 64
#define GRAIN 32768

typedef struct
{
  const GraftTensor *codes, *scale, *zero;
  gint64 run;
  float *out;
} ByteRuns;

GRAFT_VECTORIZED (void, from_bytes,
                  (const guint8 *restrict codes, gint64 count, int flip, int zero, float scale,
                   float *restrict out),
                  (codes, count, flip, zero, scale, out))
{
  for (gint64 i = 0; i < count; i++)
    out[i] = (float) ((codes[i] ^ flip) - zero) * scale;
}

static void
dequantize_runs (gint64 start, gint64 end, guint worker, gpointer data)
{
  const ByteRuns *job = data;
  int flip = job->codes->dtype == GRAFT_DTYPE_INT8 ? 0x80 : 0;

  for (gint64 at = start, count; at < end; at += count)
    {
      gint64 index = at / job->run;

      count = MIN (end, (index + 1) * job->run) - at;
      from_bytes ((const guint8 *) job->codes->data + at, count, flip,
                  flip + (int) graft_tensor_get_double (job->zero, index % job->zero->count),
                  (float) graft_tensor_get_double (job->scale, index % job->scale->count), job->out + at);
    }
}

/* Returns: how many elements in a row share a scale, if they suit this file; otherwise 0 */
static gint64
measure_byte_runs (const GraftOpContext *ctx, const GraftTensor *scale, const GraftTensor *zero)
{
  const GraftTensor *codes = graft_op_tensor (ctx, 0);

  if ((codes->dtype != GRAFT_DTYPE_INT8 && codes->dtype != GRAFT_DTYPE_UINT8)
      || ctx->outputs[0]->dtype != GRAFT_DTYPE_FLOAT32 || graft_op_int (ctx, "block_size", 0) != 0)
    return 0;
  if (scale->count == 1 && zero->count == 1)
    return codes->count;
  return graft_split_at_axis (codes, graft_op_int (ctx, "axis", 1)).inner;
}

static gboolean
keeps_bytes_finite (const GraftTensor *scale)
{
  for (gint64 i = 0; i < scale->count; i++)
    if (!(fabs (graft_tensor_get_double (scale, i)) < G_MAXFLOAT / 256))
      return FALSE;
  return TRUE;
}

gboolean
graft_dequantize_byte_runs (GraftOpContext *ctx, const GraftTensor *scale, const GraftTensor *zero)
{
  gint64 run = measure_byte_runs (ctx, scale, zero);
  GraftTensor *output = run >= LEAST_RUN ? graft_op_output (ctx, 0) : NULL;

  if (output == NULL)
    return FALSE;
  graft_pool_for (ctx->pool, output->count, GRAIN, dequantize_runs,
                  &(ByteRuns){ graft_op_tensor (ctx, 0), scale, zero, run, output->data });
  if (keeps_bytes_finite (scale))
    graft_info_note_finite (ctx->outputs[0]);
  return TRUE;
}
