#include "check/strict-nodes.h"

#include "check/as-written.h"
#include "check/checker.h"
#include "ops/op.h"

static void
check_retired (GraftChecker *self, const GraftNode *node, const GraftSchema *schema)
{
  GraftFinding *finding;

  if (!schema->deprecated)
    return;
  finding =
      graft_checker_add (self, GRAFT_FINDING_OP_NOT_IN_OPSET, node, NULL,
                         _ ("Replace the node, or use an opset that has the operator."),
                         _ ("%s is withdrawn from opset %d on, and the model imports opset %d."),
                         node->op_type, schema->since, graft_graph_get_opset (node->graph, schema->domain));
  finding->flaw = GRAFT_FLAW_RETIRED_OPERATOR;
  /* ONNX Runtime still runs a form that a later opset corrected, and the checker excuses extensions. */
  if (schema->extension || !graft_schema_find (schema->domain, schema->name, G_MAXINT)->deprecated)
    finding->severity = GRAFT_SEVERITY_WARNING;
}

/* @seen: the schemas that have their finding */
static void
check_extension (GraftChecker *self, const GraftNode *node, const GraftSchema *schema, GHashTable *seen)
{
  GraftFinding *finding;

  if (!schema->extension || schema->deprecated || !g_hash_table_add (seen, (gpointer) schema))
    return;
  finding = graft_checker_add (self, GRAFT_FINDING_UNKNOWN_OP, node, NULL,
                               _ ("Other runtimes and ONNX’s checker may refuse the model."),
                               _ ("Opset %d has no %s. ONNX Runtime adds it to the standard operators."),
                               graft_graph_get_opset (node->graph, schema->domain), schema->name);
  finding->severity = GRAFT_SEVERITY_WARNING;
  finding->flaw = GRAFT_FLAW_RUNTIME_EXTENSION;
}

guint
graft_node_count_required_outputs (const GraftNode *node)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  guint count = 0;

  /* Its statistics come all together or not at all. */
  if (graft_node_is (node, "BatchNormalization")
      && (node->n_outputs > 1 || graft_node_get_int (node, "training_mode", 0) != 0))
    return schema->max_outputs;
  while (count < schema->n_outputs && schema->outputs[count].option == GRAFT_PARAM_SINGLE)
    count++;
  return count;
}

static void
check_slots (GraftChecker *self, const GraftNode *node, const GraftSchema *schema)
{
  gboolean inputs = node->n_inputs > schema->max_inputs;
  guint required = graft_node_count_required_outputs (node);

  if (inputs || node->n_outputs > schema->max_outputs)
    graft_checker_add (self, GRAFT_FINDING_BAD_ARITY, node, NULL, _ ("Remove the empty ones at the end."),
                       inputs
                           ? _ ("The node lists %u inputs, counting empty ones, but %s takes at most %u.")
                           : _ ("The node lists %u outputs, counting empty ones, but %s gives at most %u."),
                       inputs ? node->n_inputs : node->n_outputs, schema->name,
                       inputs ? schema->max_inputs : schema->max_outputs)
        ->flaw = GRAFT_FLAW_SURPLUS_SLOTS;
  for (guint i = 0; i < required; i++)
    if (i >= node->n_outputs || (node->outputs[i] == NULL && schema->outputs[i].option == GRAFT_PARAM_SINGLE))
      {
        graft_checker_add (self, GRAFT_FINDING_BAD_ARITY, node, NULL,
                           _ ("Name it, even if nothing reads it."),
                           _ ("%s needs a name for its output “%s”."), schema->name, schema->outputs[i].name)
            ->flaw = GRAFT_FLAW_UNNAMED_OUTPUT;
        break;
      }
}

typedef struct
{
  const char *op_type, *input;
  int rank;
  gboolean stored_only; /* it is refused on loading, which sees only constants; the kernel would take it */
} RankRule;

static const RankRule rank_rules[] = {
  { "AffineGrid", "size", 1 },
  { "BlackmanWindow", "size", 0, TRUE },
  { "Col2Im", "block_shape", 1 },
  { "Col2Im", "image_shape", 1 },
  { "ConstantOfShape", "input", 1 },
  { "DFT", "axis", 0, TRUE },
  { "DFT", "dft_length", 0, TRUE },
  { "Dropout", "ratio", 0 },
  { "Dropout", "training_mode", 0 },
  { "HammingWindow", "size", 0, TRUE },
  { "HannWindow", "size", 0, TRUE },
  { "MaxUnpool", "output_shape", 1 },
  { "MelWeightMatrix", "dft_length", 0, TRUE },
  { "MelWeightMatrix", "num_mel_bins", 0, TRUE },
  { "OneHot", "values", 1 },
  { "Pad", "pads", 1, TRUE },
  { "Range", "delta", 0, TRUE },
  { "Range", "limit", 0, TRUE },
  { "Range", "start", 0, TRUE },
  { "Reshape", "shape", 1 },
  { "STFT", "frame_length", 0, TRUE },
  { "Slice", "axes", 1 },
  { "Slice", "ends", 1 },
  { "Slice", "starts", 1 },
  { "Slice", "steps", 1 },
  { "Split", "split", 1 },
  { "Squeeze", "axes", 1 },
  { "Tile", "repeats", 1 },
  { "TopK", "K", 1 },
};

/* A Range is worked out only if all of its inputs are constants. */
static gboolean
is_seen_on_loading (const GraftNode *node, guint index)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if ((i == index || graft_node_is (node, "Range")) && !graft_value_is_stored (node->inputs[i]))
      return FALSE;
  return TRUE;
}

/* ONNX Runtime takes a Loop's condition in any shape that its body declares too. */
static int
get_condition_rank (const GraftNode *loop)
{
  const GraftAttr *body = graft_node_find_attr (loop, "body");
  int rank = body != NULL && body->type == GRAFT_ATTR_GRAPH && body->count == 1
                     && graft_graph_count (body->graphs[0], GRAFT_ROLE_INPUT) > 1
                 ? graft_graph_get_entry (body->graphs[0], GRAFT_ROLE_INPUT, 1)->type->rank
                 : -1;

  return rank <= 1 ? rank : -1;
}

int
graft_node_get_strict_rank (const GraftNode *node, guint index)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  const GraftParamSchema *param = schema != NULL ? graft_schema_get_input (schema, index) : NULL;
  const GraftOp *op = graft_op_for_node (node);

  if (param == NULL || op == NULL || graft_node_get_input (node, index) == NULL)
    return -1;
  if (op->axes == GRAFT_AXES_REDUCE && index == 1)
    return 1;
  if (graft_node_is (node, "Loop") && index == 1)
    return get_condition_rank (node);
  for (gsize i = 0; i < G_N_ELEMENTS (rank_rules); i++)
    if (graft_node_is (node, rank_rules[i].op_type) && g_str_equal (param->name, rank_rules[i].input))
      return !rank_rules[i].stored_only || is_seen_on_loading (node, index) ? rank_rules[i].rank : -1;
  return -1;
}

static void
check_ranks (GraftChecker *self, const GraftNode *node, const GraftSchema *schema)
{
  for (guint i = 0; i < node->n_inputs; i++)
    {
      const GraftInfo *info = graft_shapes_get (self->shapes, node->inputs[i]);
      int rank = info->rank >= 0 ? graft_node_get_strict_rank (node, i) : -1;
      g_autofree char *shape = NULL;

      if (rank < 0 || rank == info->rank)
        continue;
      shape = graft_info_shape_to_string (info);
      graft_checker_add (self, GRAFT_FINDING_SHAPE_MISMATCH, node, node->inputs[i],
                         rank == 0 ? _ ("Reshape it to have no axes.") : _ ("Reshape it to have one axis."),
                         rank == 0 ? _ ("“%s” has the shape %s, but %s needs a single number as its “%s”.")
                                   : _ ("“%s” has the shape %s, but %s needs a list as its “%s”."),
                         node->inputs[i]->name, shape, schema->name, graft_schema_get_input (schema, i)->name)
          ->flaw = GRAFT_FLAW_INPUT_RANK;
    }
}

const char *
graft_node_find_rival_attr (const GraftNode *node)
{
  const char *padding = graft_node_get_string (node, "auto_pad", "");

  if (graft_node_is (node, "Split") && graft_node_get_input (node, 1) != NULL
      && graft_node_find_attr (node, "num_outputs") != NULL)
    return "num_outputs";
  if ((graft_node_is (node, "Conv") || graft_node_is (node, "ConvTranspose")) && *padding != '\0'
      && !g_str_equal (padding, "NOTSET") && graft_node_find_attr (node, "pads") != NULL)
    return "pads";
  return NULL;
}

static void
check_settings (GraftChecker *self, const GraftNode *node)
{
  const char *rival = graft_node_find_rival_attr (node);
  const GraftAttr *perm = graft_node_is (node, "Transpose") ? graft_node_find_attr (node, "perm") : NULL;

  if (rival != NULL)
    graft_checker_add (self, GRAFT_FINDING_BAD_ATTRIBUTE, node, NULL, _ ("Remove one of them."),
                       _ ("%s takes either “%s” or “%s”, and this node has both."), node->op_type, rival,
                       graft_node_is (node, "Split") ? "split" : "auto_pad")
        ->flaw = GRAFT_FLAW_RIVAL_ATTRIBUTE;
  for (guint i = 0; perm != NULL && perm->type == GRAFT_ATTR_INTS && i < perm->count; i++)
    if (perm->ints[i] < 0)
      {
        graft_checker_add (self, GRAFT_FINDING_BAD_ATTRIBUTE, node, NULL,
                           _ ("Count the axes from the front."),
                           _ ("The attribute “perm” holds %lld, but Transpose takes no negative axis."),
                           (long long) perm->ints[i])
            ->flaw = GRAFT_FLAW_NEGATIVE_PERM;
        break;
      }
}

static void
check_spelling (GraftChecker *self, const GraftNode *node)
{
  for (guint i = 0; i < node->n_attrs; i++)
    if (graft_attr_is_written_unclearly (&node->attrs[i]))
      {
        graft_checker_add (self, GRAFT_FINDING_BAD_ATTRIBUTE, node, NULL, _ ("Set it again."),
                           _ ("The file does not give the attribute “%s” exactly one type."),
                           node->attrs[i].name)
            ->flaw = GRAFT_FLAW_UNCLEAR_ATTRIBUTE;
        break;
      }
}

void
graft_check_strict_nodes (GraftChecker *self)
{
  const GArray *faults = graft_shapes_get_faults (self->shapes);
  g_autoptr (GHashTable) extensions = g_hash_table_new (NULL, NULL);
  g_autofree guint8 *blamed = g_new0 (guint8, graft_model_node_id_limit (self->model));

  for (guint i = 0; i < faults->len; i++)
    blamed[g_array_index (faults, GraftFault, i).node] =
        g_array_index (faults, GraftFault, i).error->code != GRAFT_ERROR_FROZEN_DIM;
  for (guint g = 0; g < self->graphs->len; g++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) self->graphs->pdata[g])
      {
        const GraftSchema *schema = graft_schema_for_node (node);

        check_spelling (self, node);
        if (schema == NULL || blamed[node->id] || graft_model_find_function (self->model, node) != NULL)
          continue;
        check_retired (self, node, schema);
        check_extension (self, node, schema, extensions);
        check_slots (self, node, schema);
        check_ranks (self, node, schema);
        check_settings (self, node);
      }
}
