/* Fourier transforms of a fixed length, as products with a table of waves. */
#include "tensor/convert.h"
#include "transform/opset/formulas/formulas.h"

#include <math.h>

#define LONGEST_TRANSFORM 4096

typedef struct
{
  gint64 samples, parts; /* of the signal; two parts if it is complex */
  gint64 length, bins;
  gboolean inverse;
} Waves;

/* Returns: (nullable): [2 * bins, parts, samples], where each bin has its real row and then its imaginary one
 */
static GraftValue *
add_waves (GraftPatch *p, const Waves *w)
{
  g_autoptr (GraftTensor) table = NULL;
  GraftDType dtype = graft_patch_info (p, p->in[0])->dtype;

  if (w->length < 1 || w->samples < 1 || MAX (w->length, w->samples) > LONGEST_TRANSFORM || w->parts < 1
      || w->parts > 2 || !graft_dtype_is_float (dtype)
      || (table = graft_tensor_new_zeros (dtype, 3, (gint64[]){ 2 * w->bins, w->parts, w->samples }, NULL))
             == NULL)
    return graft_patch_refuse (p, _ ("Only a transform of a fixed length up to %d can be written out."),
                               LONGEST_TRANSFORM);
  for (gint64 row = 0; row < 2 * w->bins; row++)
    for (gint64 part = 0; part < w->parts; part++)
      for (gint64 n = 0; n < MIN (w->samples, w->length); n++)
        {
          double angle =
              (w->inverse ? 2 : -2) * G_PI * (double) (row / 2 * n % w->length) / (double) w->length;
          double wave = row % 2 == part ? cos (angle) : part == 0 ? sin (angle) : -sin (angle);

          graft_tensor_set_double (table, (row * w->parts + part) * w->samples + n,
                                   w->inverse ? wave / (double) w->length : wave);
        }
  return graft_add_tensor (p->b, table);
}

static gint64
read_number (GraftPatch *p, const GraftValue *value)
{
  const GraftTensor *tensor = graft_patch_constant (p, value);

  return tensor != NULL && tensor->count == 1 ? graft_tensor_get_int (tensor, 0) : -1;
}

static GraftValue *
short_time_transform (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  gint64 stride = read_number (p, p->in[1]);
  gint64 length = p->in[2] != NULL ? graft_patch_size (p, p->in[2], 0) : read_number (p, p->in[3]);
  GraftValue *signal = graft_patch_rank (p, p->in[0]) == 2 ? graft_add_unsqueeze (b, p->in[0], 2) : p->in[0];
  Waves w = { length, graft_patch_size (p, signal, 2), length,
              graft_patch_int (p, "onesided", 1) != 0 ? length / 2 + 1 : length };
  GraftValue *waves = add_waves (p, &w), *y;

  if (waves == NULL)
    return NULL;
  if (p->in[2] != NULL)
    waves = GRAFT_OP (b, "Mul", waves, p->in[2]);
  y = GRAFT_OP (b, "Conv", graft_patch_move_axis (p, signal, 2, 1), waves);
  graft_with_ints (graft_with_ints (y, "strides", 1, &stride), "kernel_shape", 1, &length);
  return GRAFT_OP (b, "Reshape", graft_patch_move_axis (p, y, 1, 2), GRAFT_INTS (b, 0, 0, w.bins, 2));
}

static GraftValue *
transform (GraftPatch *p)
{
  GraftBuilder *b = p->b;
  int last = graft_patch_rank (p, p->in[0]) - 1;
  int axis = graft_patch_axis (p, p->in[0],
                               p->in[2] != NULL ? read_number (p, p->in[2])
                                                : graft_patch_int (p, "axis", p->form < 20 ? 1 : -2));
  Waves w = { graft_patch_size (p, p->in[0], axis), graft_patch_size (p, p->in[0], -1),
              .inverse = graft_patch_int (p, "inverse", 0) != 0 };
  GraftValue *waves, *y;

  w.length = p->in[1] != NULL ? read_number (p, p->in[1]) : w.samples;
  w.bins = !w.inverse && graft_patch_int (p, "onesided", 0) != 0 ? w.length / 2 + 1 : w.length;
  if (axis < 0 || axis == last || (waves = add_waves (p, &w)) == NULL)
    return graft_patch_refuse (p, _ ("“%s” has no axis %lld."), p->in[0]->name, (long long) axis);
  y = graft_patch_merge_axes (p, graft_patch_move_axis (p, p->in[0], axis, last), last - 1, last + 1);
  y = GRAFT_OP (b, "MatMul", y, graft_patch_move_axis (p, graft_patch_merge_axes (p, waves, 1, 3), 0, 1));
  y = GRAFT_OP (b, "Reshape", y,
                GRAFT_CONCAT (b, 0, graft_add_shape (b, y, 0, last - 1), GRAFT_INTS (b, w.bins, 2)));
  return graft_patch_move_axis (p, y, last - 1, axis);
}

const GraftFormula graft_signal_formulas[] = {
  { "DFT", transform, 1, 3 },
  { "STFT", short_time_transform, 2, 4 },
  { NULL },
};
