/* Hands the codes of a DequantizeLinear to the integer layers that read it. */
#include "ops/nn/quantized/integer-layer.h"
#include "run/step.h"

gboolean
graft_plan_step_pass_codes_on (GraftPlanStep *step)
{
  GraftPlanSlot *slot = step->node->n_outputs == 1 ? step->writes[0] : NULL;
  gboolean is_resident;

  if (slot == NULL || slot->n_code_reads == 0 || slot->codes[0] != NULL || !graft_op_infer (&step->context))
    return FALSE;
  for (guint i = 0; i < MIN (step->node->n_inputs, G_N_ELEMENTS (slot->codes)); i++)
    slot->codes[i] = step->inputs[i] != NULL ? graft_info_ref (step->inputs[i]) : NULL;
  is_resident = slot->constant && slot->resident != NULL;
  if (!is_resident && (slot->wanted || slot->n_code_reads < slot->n_reads))
    return FALSE;
  g_clear_pointer (&slot->data, graft_info_unref);
  slot->data = graft_info_ref (is_resident ? slot->resident : step->context.outputs[0]);
  return TRUE;
}

gboolean
graft_plan_step_run_as_integers (GraftPlanStep *step)
{
  GraftOpContext *ctx = &step->context;
  GraftOpCache *cache = ctx->cache;
  const GraftOpContext *sources[2];
  gboolean done;

  for (int i = 0; i < 2; i++)
    {
      if (step->reads[i]->codes[0] == NULL)
        return FALSE;
      step->reads[i]->producer->context.inputs = step->reads[i]->codes;
      sources[i] = &step->reads[i]->producer->context;
    }
  ctx->cache = cache != NULL ? &step->code_cache : NULL;
  done = graft_integer_layer_run (ctx, sources);
  ctx->cache = cache;
  step->can_read_codes = done || g_cancellable_is_cancelled (ctx->cancellable);
  return done;
}

gboolean
graft_plan_step_dequantize_inputs (GraftPlanStep *step, GraftMachine *machine)
{
  for (int i = 0; step->reads_codes && i < 2; i++)
    {
      GraftPlanSlot *slot = step->reads[i];

      if (slot->codes[0] != NULL && slot->data->tensor == NULL)
        {
          for (guint j = 0; j < slot->producer->node->n_inputs; j++)
            slot->producer->inputs[j] = slot->codes[j];
          if (!graft_plan_step_call_kernel (slot->producer, machine, &step->context.error))
            return FALSE;
        }
      step->inputs[i] = slot->data;
    }
  return TRUE;
}
