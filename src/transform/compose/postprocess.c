/* Builds the step after the model into it: probabilities, the best classes, or detections. */
#include "ops/op.h"
#include "tensor/convert.h"
#include "transform/compose/compose.h"
#include "transform/compose/ending.h"

#include <math.h>

#define MAX_STEPS_TO_LAYER 16

typedef enum
{
  SOFTMAX,
  SIGMOID,
  ARGMAX,
  TOP_K,
  DETECTIONS,
} Step;

const char *const graft_postprocess_steps[] = { "softmax", "sigmoid", "argmax", "top-k", "nms", NULL };

typedef struct
{
  const GraftModel *model; /* as it was */
  const char *name, *indices_name;
  Step step;
  int axis;
  gint64 k;
} Ending;

/* Returns: the axis of @value that a convolution gave as its channels, or that a Softmax ran along; else -1
 */
static int
trace_class_axis (const GraftValue *value, int rank, const GraftShapes *shapes, guint steps)
{
  const GraftNode *node = value != NULL ? value->producer : NULL;
  const GraftOp *op = node != NULL ? graft_op_for_node (node) : NULL;
  const GraftSchema *schema = op != NULL ? graft_schema_for_node (node) : NULL;
  const GraftAttr *order = schema != NULL ? graft_node_find_attr (node, "perm") : NULL;
  const GraftValue *first = schema != NULL ? graft_node_get_input (node, 0) : NULL;
  int axis;

  if (first == NULL || steps == 0 || graft_shapes_get (shapes, value)->rank != rank)
    return -1;
  if (op->axes == GRAFT_AXES_SOFTMAX && graft_node_find_attr (node, "axis") != NULL)
    return (int) CLAMP ((graft_node_get_int (node, "axis", -1) % rank + rank) % rank, 0, rank - 1);
  if (graft_schema_find_attr (schema, "kernel_shape") != NULL || schema->category == GRAFT_CATEGORY_POOL
      || op->axes == GRAFT_AXES_PER_CHANNEL)
    return MIN (1, rank - 1);
  if (!graft_op_is_elementwise (op) && op->axes != GRAFT_AXES_RESIZE && op->axes != GRAFT_AXES_SLICE
      && order == NULL)
    return -1;

  axis = trace_class_axis (graft_value_is_stored (first) ? graft_node_get_input (node, 1) : first, rank,
                           shapes, steps - 1);
  for (guint i = 0; order != NULL && order->type == GRAFT_ATTR_INTS && i < MIN (order->count, (guint) rank);
       i++)
    if (order->ints[i] == axis)
      return (int) i;
  return order == NULL ? axis : -1;
}

/* Axis 0 is the batch. Without a convolution to tell, only pictures of scores leave a doubt. */
static int
find_class_axis (const GraftValue *value, const GraftShapes *shapes)
{
  int rank = graft_shapes_get (shapes, value)->rank,
      traced = trace_class_axis (value, rank, shapes, MAX_STEPS_TO_LAYER);

  return traced > 0 ? traced : rank <= 3 ? rank - 1 : -1;
}

static void
offer_axes (GraftReport *report, const GraftInfo *type, int chosen)
{
  GraftChoice *choice = graft_report_add_choice (report, "class-axis", _ ("Classes"), 0);

  for (int axis = 0; axis < type->rank; axis++)
    {
      g_autofree char *number = g_strdup_printf ("%d", axis);
      g_autofree char *size = graft_dim_to_string (type->dims[axis]);
      g_autofree char *label = g_strdup_printf (_ ("Axis %d, of size %s"), axis, size);

      graft_choice_add_answer (choice, label, "--axis", number, axis == chosen);
    }
}

static gboolean
read_axis (GraftRewrite *rewrite, const GraftValue *output, Ending *self, GError **error)
{
  const char *word = graft_request_get_option (rewrite->request, "--axis", 0);
  const GraftInfo *type = graft_shapes_get (rewrite->shapes, output);
  g_autofree char *shown = graft_info_to_string (type);
  gint64 axis = type->rank > 0 ? find_class_axis (output, rewrite->shapes) : -1;

  if (type->rank < 1)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” is %s, which has no axis of classes."),
                       output->name, shown);
  if (word != NULL && !g_ascii_string_to_signed (word, 10, -type->rank, type->rank - 1, &axis, NULL))
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("“%s” is no axis of %s."), word, shown);

  if (type->rank > 2)
    offer_axes (rewrite->report, type,
                word != NULL || axis >= 0 ? (int) (axis + type->rank) % type->rank : -1);
  if (word == NULL && axis < 0)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("It is not clear which axis of “%s”, %s, holds the classes. Give it as --axis."),
                       output->name, shown);

  self->axis = (int) (axis + type->rank) % type->rank;
  if (graft_dim_is (type->dims[self->axis], 1))
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("Axis %d of “%s” has one class, so the result would always be the same. Use "
                          "sigmoid, or another axis."),
                       self->axis, output->name);
  if (graft_dim_less (type->dims[self->axis], graft_dim_int (self->k)) == GRAFT_YES)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” is %s, which has fewer than %d classes."),
                       output->name, shown, (int) self->k);
  if (type->rank > 2)
    graft_report_add_note (rewrite->report, _ ("The classes are taken to lie along axis %d of %s."),
                           self->axis, shown);
  return TRUE;
}

/* The plain computation for one row of scores, whose results go @stride apart from @start on. */
static void
compute_row (const Ending *self, double *row, gint64 length, GraftTensor *numbers, GraftTensor *indices,
             gint64 start, gint64 stride)
{
  double most = -INFINITY, sum = 0;

  for (gint64 i = 0; i < length; i++)
    most = MAX (most, row[i]);
  for (gint64 i = 0; i < length; i++)
    sum += exp (row[i] - most);
  for (gint64 i = 0; self->step <= SIGMOID && i < length; i++)
    graft_tensor_set_double (numbers, start + i * stride,
                             self->step == SOFTMAX ? exp (row[i] - most) / sum : 1 / (1 + exp (-row[i])));

  for (gint64 place = 0; self->step > SIGMOID && place < self->k; place++)
    {
      gint64 best = 0;

      for (gint64 i = 1; i < length; i++)
        if (row[i] > row[best] || isnan (row[best]))
          best = i;
      graft_tensor_set_double (numbers, start + place * stride, row[best]);
      graft_tensor_set_int (indices, start + place * stride, best);
      row[best] = NAN;
    }
}

static gboolean
expect (GHashTable *feeds, GHashTable *outputs, gpointer data, const GraftJob *job, GError **error)
{
  const Ending *self = data;
  g_autoptr (GraftTensor) scores = NULL;
  g_autoptr (GraftTensor) numbers = NULL;
  g_autoptr (GraftTensor) indices = NULL;
  g_autofree double *row = NULL;
  gint64 shape[GRAFT_MAX_RANK], length = 1, stride = 1, width;

  if (!graft_proof_run_model (self->model, feeds, outputs, job, error))
    return FALSE;
  scores = graft_tensor_ref (((GraftInfo *) g_hash_table_lookup (outputs, self->name))->tensor);
  memcpy (shape, scores->shape, sizeof shape);
  for (int axis = self->axis; self->step != SIGMOID && axis < scores->rank; axis++)
    *(axis == self->axis ? &length : &stride) *= shape[axis];
  if (length < self->k)
    return graft_fail (error, GRAFT_ERROR_RUNTIME, _ ("The sample has too few classes."));

  width = self->step > SIGMOID ? (shape[self->axis] = self->k) : length;
  if (self->step == ARGMAX)
    memmove (shape + self->axis, shape + self->axis + 1, (scores->rank - self->axis - 1) * sizeof *shape);
  numbers = graft_tensor_new (scores->dtype, scores->rank - (self->step == ARGMAX), shape, error);
  if (numbers == NULL
      || (indices = graft_tensor_new (GRAFT_DTYPE_INT64, numbers->rank, shape, error)) == NULL)
    return FALSE;

  row = g_new (double, length);
  for (gint64 r = 0; r < scores->count / length; r++)
    {
      for (gint64 i = 0; i < length; i++)
        row[i] = graft_tensor_get_double (scores, (r / stride * length + i) * stride + r % stride);
      compute_row (self, row, length, numbers, indices, r / stride * width * stride + r % stride, stride);
    }
  g_hash_table_insert (outputs, g_strdup (self->name),
                       graft_info_new_for_tensor (self->step == ARGMAX ? indices : numbers));
  if (self->step == TOP_K)
    g_hash_table_insert (outputs, g_strdup (self->indices_name), graft_info_new_for_tensor (indices));
  return TRUE;
}

static gboolean
add_step (GraftRewrite *rewrite, GraftValue *output, Ending *self, GError **error)
{
  g_autoptr (GraftBuilder) b = graft_builder_new (rewrite->model, NULL);
  g_autofree char *wish = g_strconcat (self->name, "_indices", NULL);
  GraftDType dtype = graft_shapes_get (rewrite->shapes, output)->dtype;
  guint position = graft_ending_get_position (output);
  GraftValue *x = graft_ending_begin (b, output), *indices = NULL;

  if (self->step == SOFTMAX)
    x = graft_add_softmax (b, "Softmax", x, self->axis);
  else if (self->step == SIGMOID)
    x = GRAFT_OP (b, "Sigmoid", x);
  else if (self->step == ARGMAX)
    x = graft_with_int (graft_with_int (GRAFT_OP (b, "ArgMax", x), "axis", self->axis), "keepdims", 0);
  else
    x = graft_add_top_k (b, x, GRAFT_INTS (b, self->k), self->axis, &indices);

  graft_ending_add_output (b, self->step == ARGMAX ? x : graft_add_cast (b, x, dtype), self->name, position);
  if (indices != NULL)
    self->indices_name = graft_ending_add_output (b, indices, wish, position + 1)->name;
  rewrite->claim.expect = expect;
  rewrite->claim.expect_data = self;
  return graft_builder_done (b, error);
}

static gboolean
read_step (const GraftRequest *request, Ending *self, GError **error)
{
  static const char *const detector_options[] = { "--layout", "--scores",    "--classes",
                                                  "--iou",    "--threshold", "--max" };
  const char *word = graft_request_get (request, 1);

  while (graft_postprocess_steps[self->step] != NULL
         && g_ascii_strcasecmp (graft_postprocess_steps[self->step], word) != 0)
    self->step++;
  if (self->step > DETECTIONS || (self->step == TOP_K) != (request->operands->len == 3))
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("The step is one of: softmax, sigmoid, argmax, top-k K, nms."));

  for (guint i = 0; self->step != DETECTIONS && i < G_N_ELEMENTS (detector_options); i++)
    if (graft_request_has_option (request, detector_options[i]))
      return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("%s is not an option of %s."), detector_options[i],
                         word);
  if ((self->step == DETECTIONS || self->step == SIGMOID) && graft_request_has_option (request, "--axis"))
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("%s is not an option of %s."), "--axis", word);
  return self->step != TOP_K || graft_request_get_int (request, 2, 1, G_MAXINT, &self->k, error);
}

static gboolean
postprocess (GraftRewrite *rewrite, GError **error)
{
  GraftValue *output = graft_request_get_value (rewrite->request, 0, error);
  Ending *self = graft_rewrite_keep (rewrite, g_new0 (Ending, 1), g_free);

  if (output == NULL || !graft_ending_check_output (rewrite, output, error))
    return FALSE;
  *self = (Ending){ rewrite->before, output->name, .k = 1 };
  if (!read_step (rewrite->request, self, error))
    return FALSE;

  graft_request_describe (rewrite->request, _ ("Add %s after “%s”"), graft_postprocess_steps[self->step],
                          output->name);
  rewrite->claim.expect_title = _ ("the old model with that step computed outside it");
  if (self->step == DETECTIONS)
    return graft_postprocess_detections (rewrite, output, error);

  if (self->step <= SIGMOID
      && (graft_node_is (output->producer, "Softmax") || graft_node_is (output->producer, "Sigmoid")))
    graft_report_add_note (
        rewrite->report,
        _ ("“%s” comes from a %s, and so holds probabilities already. A second step flattens them."),
        output->name, output->producer->op_type);
  return (self->step == SIGMOID || read_axis (rewrite, output, self, error))
         && add_step (rewrite, output, self, error);
}

const GraftTransform graft_postprocess = {
  "postprocess",
  "OUTPUT STEP [K] [--axis N] [--layout LAYOUT] [--scores OUTPUT] [--classes N] [--iou X] [--threshold X] "
  "[--max N]",
  postprocess,
  GRAFT_CLAIM_SAME_AS_FUNCTION,
};
