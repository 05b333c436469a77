/* Computes ahead of time what does not depend on the data of the inputs. */
#include "ops/call.h"
#include "transform/simplify/rules.h"

/* A known value that is no constant was kept on purpose, and so is whatever follows from it. */
static gboolean
reads_kept_value (const GraftRewriter *self, const GraftNode *node)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (graft_rewriter_info (self, node->inputs[i])->tensor != NULL
        && !graft_value_is_stored (node->inputs[i]))
      return !graft_node_has_axes (node, GRAFT_AXES_MEASURE);
  return FALSE;
}

/* @index: an output of @node, which passes to a constant of its own */
static void
fold_output (GraftRewriter *self, GraftNode *node, guint index, const GraftTensor *tensor)
{
  GraftValue *value = node->outputs[index];
  GraftNode *constant = graft_graph_add_node (node->graph, node, "", "Constant", "");

  /* The number of outputs can matter, as to Split. */
  graft_node_set_output (node, index, graft_build_value (node->graph, value->name));
  graft_node_set_output (constant, 0, value);
  graft_rewriter_become_constant (self, constant, tensor);
}

/* @results: what is known of each output */
static gboolean
fold_outputs (GraftRewriter *self, GraftNode *node, GraftInfo *const *results)
{
  GraftValue *spare = NULL;

  if (node->n_outputs == 1)
    return results[0]->tensor != NULL && graft_rewriter_become_constant (self, node, results[0]->tensor);
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && graft_value_is_used (node->outputs[i]) && results[i]->tensor != NULL)
      {
        fold_output (self, node, i, results[i]->tensor);
        spare = node->outputs[i];
      }
  graft_build_prune (spare);
  return spare != NULL;
}

static gboolean
fold_inferred (GraftRewriter *self, GraftNode *node)
{
  g_autoptr (GPtrArray) results = NULL;

  if (node->n_outputs == 1 && graft_rewriter_info (self, node->outputs[0])->tensor == NULL)
    return FALSE;
  results = graft_info_array_new ();
  for (guint i = 0; i < node->n_outputs; i++)
    g_ptr_array_add (results, graft_info_ref (graft_rewriter_info (self, node->outputs[i])));
  return !reads_kept_value (self, node) && fold_outputs (self, node, (GraftInfo *const *) results->pdata);
}

/* Returns: the bytes of the constants that folding would free, or -1 if an input is no constant */
static gint64
count_freed_bytes (const GraftNode *node)
{
  gint64 bytes = 0;

  for (guint i = 0; i < node->n_inputs; i++)
    {
      const GraftValue *input = node->inputs[i];
      g_autoptr (GraftWeight) weight = input != NULL ? graft_value_dup_constant (input) : NULL;

      if (input != NULL && weight == NULL)
        return -1;
      if (input != NULL && input->n_uses == 1)
        bytes += (gint64) graft_weight_get_byte_size (weight);
    }
  return bytes;
}

/* Outputs whose size is not known count for nothing. */
static gint64
count_result_bytes (const GraftRewriter *self, const GraftNode *node, GraftInfo *const *results)
{
  gint64 bytes = 0;

  for (guint i = 0; i < node->n_outputs; i++)
    {
      gint64 size = graft_rewriter_count_bytes (
          results != NULL ? results[i] : graft_rewriter_info (self, node->outputs[i]));

      bytes += CLAMP (size, 0, GRAFT_MAX_ELEMENTS);
    }
  return bytes;
}

static gboolean
fold_by_running (GraftRewriter *self, GraftNode *node)
{
  gint64 freed = count_freed_bytes (node);
  g_autoptr (GPtrArray) inputs = NULL;
  g_auto (GraftOpContext) ctx = { 0 };
  gint64 growth;

  if (freed < 0 || graft_node_has_graphs (node)
      || count_result_bytes (self, node, NULL) - freed > self->spare_bytes
      || !graft_op_context_init (&ctx, node, NULL) || (ctx.op->flags & GRAFT_OP_RANDOM) != 0)
    return FALSE;

  inputs = graft_info_array_new ();
  for (guint i = 0; i < node->n_inputs; i++)
    {
      const GraftTensor *tensor = graft_rewriter_constant (self, node->inputs[i]);

      if (tensor == NULL && node->inputs[i] != NULL)
        return FALSE;
      g_ptr_array_add (inputs, tensor != NULL ? graft_info_new_for_tensor (tensor) : NULL);
    }
  ctx.inputs = (GraftInfo *const *) inputs->pdata;
  ctx.pool = self->pool;
  ctx.cancellable = self->cancellable;
  if (!graft_op_run (&ctx))
    return FALSE;

  growth = count_result_bytes (self, node, ctx.outputs) - freed;
  if (growth > self->spare_bytes || !fold_outputs (self, node, ctx.outputs))
    return FALSE;
  self->spare_bytes -= growth;
  return TRUE;
}

gboolean
graft_fold_constants (GraftRewriter *self, GraftNode *node)
{
  /* Runtimes find the layers that they can run on integers by their quantisers. */
  if (graft_node_is (node, "Constant") || graft_node_has_axes (node, GRAFT_AXES_QUANTIZE))
    return FALSE;
  if (graft_node_is (node, "Identity") && !graft_value_is_output (node->outputs[0]))
    return FALSE;
  if (graft_rewriter_info (self, graft_node_get_output (node, 0))->kind > GRAFT_KIND_TENSOR)
    return FALSE;
  return fold_inferred (self, node) || fold_by_running (self, node);
}
