/* Sums back into codes. */
#include "ops/nn/quantized/exact-sums.h"

#define FACTOR_BLOCK 1024

static gboolean
changes_along_rows (const GraftCodeParameter *parameter, gint64 length)
{
  return parameter->values != NULL && parameter->count > 1 && parameter->run < length;
}

static void
requantize_rows (gint64 start, gint64 end, guint worker, gpointer data)
{
  const GraftRequantizing *rows = data;
  gboolean by_scale = changes_along_rows (&rows->right, rows->length),
           by_bias = changes_along_rows (&rows->bias, rows->length);
  gboolean one_each = by_scale || by_bias;
  gint64 block = one_each ? FACTOR_BLOCK : rows->length;
  float factors[FACTOR_BLOCK], offsets[FACTOR_BLOCK];

  for (gint64 row = start; row < end; row++)
    for (gint64 done = 0; done < rows->length; done += block)
      {
        gint64 at = row * rows->length + done, count = MIN (block, rows->length - done);
        const float *left = graft_code_parameter_at (&rows->left, at),
                    *right = graft_code_parameter_at (&rows->right, at),
                    *bias = rows->bias.values != NULL ? graft_code_parameter_at (&rows->bias, at) : NULL;

        for (gint64 i = 0; i < (one_each ? count : 1); i++)
          {
            factors[i] = *left * right[by_scale ? i : 0] / rows->scale;
            offsets[i] = bias != NULL ? bias[by_bias ? i : 0] / rows->scale : 0;
          }
        graft_kernels_get ()->requantize (rows->sums + at, count, factors, offsets, one_each, rows->range,
                                          (guint8 *) rows->out->data + at);
      }
}

gboolean
graft_requantize (GraftWorkspace *work, const GraftRequantizing *rows)
{
  return rows->out->count == 0
         || graft_workspace_for (work, rows->out->count / rows->length, (double) rows->length,
                                 requantize_rows, (gpointer) rows);
}
