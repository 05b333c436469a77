#include "ops/nn/quantized/steps.h"

#include "ops/nn/expect.h"
#include "ops/operands.h"

const GraftInfo *
graft_composer_dequantize (GraftComposer *c, guint data, guint scale, guint zero)
{
  if (graft_composer_input (c, data) == NULL)
    return NULL;
  if (!graft_expect_input (c->ctx, scale))
    return graft_info_unknown ();
  return graft_compose_with (c, "DequantizeLinear", GRAFT_ATTRS (GRAFT_INT_ATTR ("axis", -1)),
                             graft_composer_input (c, data), graft_composer_input (c, scale),
                             graft_composer_input (c, zero));
}

const GraftInfo *
graft_composer_quantize (GraftComposer *c, const GraftInfo *value, guint scale, GraftDType dtype)
{
  if (!graft_op_require_single (c->ctx, scale) || !graft_op_require_single (c->ctx, scale + 1))
    return graft_info_unknown ();
  if (dtype == GRAFT_DTYPE_UNKNOWN)
    return graft_composer_cast (c, value, dtype);
  return graft_compose_with (c, "QuantizeLinear", GRAFT_ATTRS (GRAFT_INT_ATTR ("output_dtype", dtype)), value,
                             graft_composer_input (c, scale), graft_composer_input (c, scale + 1));
}
