/* ONNX Runtime's forms of image layers whose channels come last. */
#include "ops/compose.h"
#include "ops/cost.h"
#include "ops/nn/families.h"
#include "ops/nn/quantized/steps.h"

typedef struct
{
  const char *op_type, *domain;
  gboolean always; /* else the attribute channels_last says so */
  gboolean weights_too;
  guint addend; /* an input laid out as the result, or 0 */
} Form;

static const GraftInfo *
with_channels_first (GraftComposer *c)
{
  const Form *form = c->data;
  gboolean moves = form->always || graft_op_int (c->ctx, "channels_last", 0) != 0;
  g_autofree const GraftInfo **inputs = g_new (const GraftInfo *, c->ctx->n_inputs);
  const GraftInfo *result;

  for (guint i = 0; i < c->ctx->n_inputs; i++)
    {
      inputs[i] = graft_composer_input (c, i);
      if (moves && inputs[i] != NULL && (i == 0 || i == form->addend || (i == 1 && form->weights_too)))
        inputs[i] = graft_composer_move_axis (c, inputs[i], -1, 1);
    }
  result = graft_composer_call (
      c, &(GraftCall){ form->op_type, GRAFT_OWN_ATTRS (c), inputs, c->ctx->n_inputs, form->domain });
  return moves ? graft_composer_move_axis (c, result, 1, -1) : result;
}

#define FORM(...)                                                                                            \
  GRAFT_COMPOSED (with_channels_first, &(const Form){ __VA_ARGS__ }), .axes = GRAFT_AXES_LEADING

static const GraftOp ops[] = {
  { "NhwcMaxPool", FORM ("MaxPool", .always = TRUE) },
  { "NhwcConv", FORM ("Conv", .always = TRUE, .weights_too = TRUE), .cost = &graft_conv_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS }) },
  { "NhwcFusedConv", FORM ("FusedConv", GRAFT_MICROSOFT_DOMAIN, .always = TRUE, .addend = 3),
    .cost = &graft_conv_cost,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_WEIGHTS }, { GRAFT_INPUT_BIAS }, GRAFT_EACH_SAMPLE) },
  { "QLinearConv", FORM ("QLinearConv"), .flags = GRAFT_OP_STEPS, .cost = &graft_conv_cost,
    GRAFT_INPUTS ([1] = GRAFT_SCALE_AND_ZERO, { GRAFT_INPUT_WEIGHTS }, GRAFT_SCALE_AND_ZERO,
                  GRAFT_SCALE_AND_ZERO, { GRAFT_INPUT_BIAS }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_channels_last_family, GRAFT_MICROSOFT_DOMAIN, ops);
