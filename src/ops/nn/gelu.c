/* ONNX Runtime's Gelu and its relatives. */
#include "ops/compose.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"

/* The row's data is the standard operator's `approximate`. */
static const GraftInfo *
gelu (GraftComposer *c)
{
  const char *approximation = c->data;
  const GraftInfo *bias = graft_composer_input (c, 1);
  GraftDim width = graft_op_input_dim (c->ctx, 0, -1);

  if (bias != NULL
      && !(graft_op_require_rank (c->ctx, 0, 1, GRAFT_MAX_RANK) && graft_expect_shape (c->ctx, 1, 1, &width)))
    return graft_info_unknown ();
  /* The rule leaves the sum out, where the bias would seem to pin a symbolic width. */
  return graft_compose_with (
      c, "Gelu", GRAFT_ATTRS ({ "approximate", GRAFT_ATTR_STRING, 1, .strings = &approximation }),
      c->computes ? graft_composer_add (c, graft_composer_input (c, 0), bias) : graft_composer_input (c, 0));
}

static const GraftInfo *
quick_gelu (GraftComposer *c)
{
  return graft_compose_with (
      c, "Swish", GRAFT_ATTRS (GRAFT_FLOAT_ATTR ("alpha", graft_op_float (c->ctx, "alpha", 1.702F))),
      graft_composer_input (c, 0));
}

static const GraftOp ops[] = {
  { "Gelu", GRAFT_COMPOSED (gelu, "none"), .axes = GRAFT_AXES_POINTWISE },
  { "BiasGelu", GRAFT_COMPOSED (gelu, "none"), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_BROADCAST,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_BIAS }) },
  { "FastGelu", GRAFT_COMPOSED (gelu, "tanh"), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_BROADCAST,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_BIAS }) },
  { "QuickGelu", GRAFT_COMPOSED (quick_gelu), .axes = GRAFT_AXES_POINTWISE },
};

GRAFT_DEFINE_OP_FAMILY (graft_gelu_family, GRAFT_MICROSOFT_DOMAIN, ops);
