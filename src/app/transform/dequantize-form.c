/* The form of dequantize. */
#include "app/transform/form.h"

static char *
write_dequantize (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  return g_strdup ("dequantize");
}

const GraftTransformForm graft_dequantize_form = {
  "dequantize",
  N_ ("Dequantise"),
  N_ ("Takes every quantised layer back to floats. For one layer, select it and use Dequantise in the "
      "inspector."),
  write_dequantize,
};
