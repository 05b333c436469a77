/* Models that take a batch of any size, but leave samples out or let one affect another. */
#include "check/batch-use.h"

#include "batch/signature.h"
#include "check/checker.h"
#include "ops/op.h"

/* Two batches beyond any constant index. */
#define LARGE_BATCH 100003
#define LARGER_BATCH 200003

typedef struct
{
  GraftChecker *checker;
  const char *batch;
  guint8 *per_sample; /* by value id: computed from the elements of an input with the batch */
  guint8 *needed;     /* by value id: its elements reach an output */
} Survey;

/* A first axis may as well count points or tokens, which a model is right to mix. */
static const char *
find_batch_symbol (const GraftInfo *input)
{
  const char *symbol = input->rank > 0 ? graft_dim_get_symbol (input->dims[0]) : NULL;
  g_autofree char *lower = symbol != NULL ? g_ascii_strdown (symbol, -1) : NULL;

  return symbol != NULL
                 && (strstr (lower, "batch") != NULL || input->rank >= 4
                     || (input->rank == 3 && (g_str_equal (lower, "b") || g_str_equal (lower, "bs"))))
             ? symbol
             : NULL;
}

static gboolean
reads_elements (const GraftNode *node, guint index)
{
  GraftInputRole role = graft_op_get_input_trait (graft_op_for_node (node), index)->role;

  return node->inputs[index] != NULL && role != GRAFT_INPUT_SHAPE_ONLY && role != GRAFT_INPUT_TYPE_ONLY;
}

static GPtrArray *
list_read_elements (const GraftNode *node, GPtrArray *values)
{
  g_ptr_array_set_size (values, 0);
  for (guint i = 0; i < node->n_inputs; i++)
    if (reads_elements (node, i))
      g_ptr_array_add (values, node->inputs[i]);
  graft_node_collect_captures (node, values);
  return values;
}

static gboolean
any_is_marked (const guint8 *marks, guint count, GraftValue *const *values)
{
  for (guint i = 0; i < count; i++)
    if (values[i] != NULL && marks[values[i]->id])
      return TRUE;
  return FALSE;
}

static void
mark (guint8 *marks, guint count, GraftValue *const *values)
{
  for (guint i = 0; i < count; i++)
    if (values[i] != NULL)
      marks[values[i]->id] = TRUE;
}

static void
mark_flow (Survey *self, const GraftGraph *graph, const GPtrArray *sorted)
{
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();

  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_OUTPUT); i++)
    self->needed[graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, i)->value->id] = TRUE;
  for (guint i = 0; i < sorted->len; i++)
    {
      const GraftNode *early = sorted->pdata[i], *late = sorted->pdata[sorted->len - 1 - i];

      list_read_elements (early, reads);
      if (any_is_marked (self->per_sample, reads->len, (GraftValue **) reads->pdata))
        mark (self->per_sample, early->n_outputs, early->outputs);
      list_read_elements (late, reads);
      if (any_is_marked (self->needed, late->n_outputs, late->outputs))
        mark (self->needed, reads->len, (GraftValue **) reads->pdata);
    }
}

static GraftTruth
grows_with_batch (const Survey *self, GraftDim size)
{
  GraftDim batch = graft_dim_symbol (self->batch);

  if (graft_dim_is_unknown (size) || graft_dim_depends_on_data (size))
    return GRAFT_MAYBE;
  return graft_dim_same (graft_dim_bind (size, batch, LARGE_BATCH),
                         graft_dim_bind (size, batch, LARGER_BATCH))
             ? GRAFT_NO
             : GRAFT_YES;
}

static gboolean
reads_a_fixed_part (const Survey *self, const GraftNode *node, const GraftOp *op)
{
  const GraftShapes *shapes = self->checker->shapes;
  GraftDim taken = graft_info_count (graft_shapes_get (shapes, node->outputs[0]));

  return (op->axes == GRAFT_AXES_GATHER || op->axes == GRAFT_AXES_GATHER_ND || op->axes == GRAFT_AXES_SLICE)
         && any_is_marked (self->per_sample, MIN (node->n_inputs, 1), node->inputs)
         && !any_is_marked (self->per_sample, node->n_inputs - 1, node->inputs + 1)
         && grows_with_batch (self, graft_info_count (graft_shapes_get (shapes, node->inputs[0])))
                == GRAFT_YES
         && grows_with_batch (self, taken) == GRAFT_NO && !graft_dim_is (taken, 0);
}

/* Integers are left out: the longest sequence of a batch is a size, and no sample's result. */
static const GraftValue *
find_mixed_input (const Survey *self, const GraftNode *node, const GraftOp *op)
{
  gboolean computes = op->axes == GRAFT_AXES_REDUCE || op->axes == GRAFT_AXES_SOFTMAX
                      || op->axes == GRAFT_AXES_ALONG_AXIS || op->axes == GRAFT_AXES_LAYER_NORM
                      || op->axes == GRAFT_AXES_RECURRENT || op->axes == GRAFT_AXES_MATMUL
                      || op->axes == GRAFT_AXES_GEMM || op->axes == GRAFT_AXES_EINSUM;
  GraftSignature *signature = computes ? graft_signature_new (node, self->checker->shapes) : NULL;
  const GraftValue *mixed = NULL;

  for (guint i = 0; signature != NULL && i < node->n_inputs; i++)
    {
      const GraftOperand *operand = &signature->inputs[i];

      if (operand->role == GRAFT_OPERAND_SETTING || node->inputs[i] == NULL
          || !self->per_sample[node->inputs[i]->id]
          || !graft_dtype_is_float (graft_shapes_get (self->checker->shapes, node->inputs[i])->dtype))
        continue;
      for (int axis = 0; axis < operand->frozen.rank && mixed == NULL; axis++)
        if (operand->labels[axis] == GRAFT_AXIS_WORKED
            && grows_with_batch (self, operand->frozen.dims[axis]) == GRAFT_YES)
          mixed = node->inputs[i];
    }
  graft_signature_free (signature);
  return mixed;
}

/* What follows the first such node has lost the batch, or mixes it in the same way again. */
static void
report_first_of_each (Survey *self, const GPtrArray *sorted)
{
  gboolean partial_seen = FALSE, mixed_seen = FALSE;

  for (guint i = 0; i < sorted->len; i++)
    {
      const GraftNode *node = sorted->pdata[i];
      const GraftOp *op = graft_op_for_node (node);
      const GraftValue *mixed;

      if (op == NULL || graft_node_get_output (node, 0) == NULL
          || !any_is_marked (self->needed, node->n_outputs, node->outputs))
        continue;
      if (!partial_seen && (partial_seen = reads_a_fixed_part (self, node, op)))
        graft_checker_add (
            self->checker, GRAFT_FINDING_PARTIAL_BATCH, node, node->inputs[0],
            _ ("Free the batch, or give the input the fixed size that it was exported with."),
            _ ("“%s” reads a fixed part of “%s”, however large “%s” is, so later samples may get "
               "no result of their own."),
            graft_node_get_label (node), node->inputs[0]->name, self->batch);
      if (!mixed_seen && (mixed = find_mixed_input (self, node, op)) != NULL)
        mixed_seen =
            graft_checker_add (self->checker, GRAFT_FINDING_MIXED_SAMPLES, node, mixed,
                               _ ("Check the node’s axis, or run one sample at a time."),
                               _ ("“%s” works across “%s” in “%s”, so a sample’s result depends on the "
                                  "others in its batch."),
                               graft_node_get_label (node), self->batch, mixed->name)
            != NULL;
    }
}

void
graft_check_batch_use (GraftChecker *self)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (self->model);
  g_autofree guint8 *per_sample = g_new0 (guint8, graft_model_value_id_limit (self->model));
  g_autofree guint8 *needed = g_new0 (guint8, graft_model_value_id_limit (self->model));
  g_autoptr (GPtrArray) sorted = NULL;
  Survey survey = { self, NULL, per_sample, needed };

  for (guint i = 0; i < inputs->len && survey.batch == NULL; i++)
    survey.batch = find_batch_symbol (graft_shapes_get (self->shapes, inputs->pdata[i]));
  if (survey.batch == NULL)
    return;
  for (guint i = 0; i < inputs->len; i++)
    per_sample[((GraftValue *) inputs->pdata[i])->id] = graft_dim_has_symbol (
        graft_info_count (graft_shapes_get (self->shapes, inputs->pdata[i])), survey.batch);
  sorted = graft_graph_list_sorted (self->model->graph, NULL);
  mark_flow (&survey, self->model->graph, sorted);
  report_first_of_each (&survey, sorted);
}

gboolean
graft_model_reads_part_of_batch (const GraftModel *model, const GraftShapes *shapes)
{
  g_autoptr (GPtrArray) findings = graft_findings_new ();

  graft_check_batch_use (&(GraftChecker){ model, shapes, NULL, findings });
  for (guint i = 0; i < findings->len; i++)
    if (((GraftFinding *) findings->pdata[i])->code == GRAFT_FINDING_PARTIAL_BATCH)
      return TRUE;
  return FALSE;
}
