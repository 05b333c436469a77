/* Computes the float weights that quantised ones stand for. */
#include "ops/call.h"
#include "ops/copy.h"
#include "tensor/convert.h"
#include "transform/dequantize/parts.h"

static void
refuse_unstored (GraftBuilder *b, const GraftValue *value)
{
  graft_builder_refuse (b, _ ("“%s” is not a stored tensor that can be read. Simplify the model first."),
                        value->name);
}

GraftTensor *
graft_builder_evaluate (GraftBuilder *b, const GraftNode *node, guint index, const GraftTensor *tensor)
{
  g_autoptr (GPtrArray) inputs = graft_info_array_new ();
  g_auto (GraftOpContext) ctx = { 0 };

  for (guint i = 0; i < node->n_inputs; i++)
    {
      g_autoptr (GraftTensor) data = tensor != NULL && i == index ? graft_tensor_ref (tensor)
                                                                  : graft_value_load_stored (node->inputs[i]);

      if (data == NULL && node->inputs[i] != NULL)
        {
          refuse_unstored (b, node->inputs[i]);
          return NULL;
        }
      g_ptr_array_add (inputs, data != NULL ? graft_info_new_for_tensor (data) : NULL);
    }
  if (graft_op_context_init (&ctx, node, NULL))
    {
      ctx.inputs = (GraftInfo *const *) inputs->pdata;
      ctx.driver = &(const GraftOpDriver){ 0 };
      if (graft_op_run (&ctx))
        return graft_tensor_ref (ctx.outputs[0]->tensor);
    }
  graft_builder_refuse (b, "%s", ctx.error->message);
  return NULL;
}

/* Returns: how many elements in a row share an entry of @parameter; 0 if it does not fit */
static gint64
get_run_length (const GraftTensor *codes, const GraftTensor *parameter, int axis)
{
  int resolved = axis < 0 ? axis + codes->rank : axis;

  if (parameter == NULL || parameter->count == 1)
    return 1;
  if (resolved < 0 || resolved >= codes->rank || codes->shape[resolved] != parameter->count
      || parameter->rank != 1)
    return 0;
  return graft_span_count (codes, resolved + 1, codes->rank);
}

GraftValue *
graft_add_dequantized (GraftBuilder *b, const GraftValue *codes, const GraftValue *scale,
                       const GraftValue *zero, int axis, double factor)
{
  g_autoptr (GraftTensor) from = graft_value_load_stored (codes), scales = graft_value_load_stored (scale),
                          zeros = graft_value_load_stored (zero), to = NULL;
  gint64 scale_run = from != NULL && scales != NULL ? get_run_length (from, scales, axis) : 0;
  gint64 zero_run = from != NULL ? get_run_length (from, zeros, axis) : 0;

  if (from == NULL || scales == NULL || (zero != NULL && zeros == NULL))
    refuse_unstored (b, from == NULL ? codes : scales == NULL ? scale : zero);
  else if (scale_run == 0 || zero_run == 0
           || (to = graft_tensor_new (scales->dtype, from->rank, from->shape, NULL)) == NULL)
    graft_builder_refuse (b, _ ("The scales of “%s” do not lie along one of its axes, or it is too large."),
                          codes->name);
  for (gint64 i = 0; to != NULL && i < to->count; i++)
    {
      double centre = zeros != NULL ? graft_tensor_get_double (zeros, i / zero_run % zeros->count) : 0;

      graft_tensor_set_double (to, i,
                               (graft_tensor_get_double (from, i) - centre)
                                   * graft_tensor_get_double (scales, i / scale_run % scales->count)
                                   * factor);
    }
  return to != NULL ? graft_add_tensor (b, to) : graft_add_int (b, 0);
}
