#include "layout/grouping/survey.h"

#include "ops/op.h"

gboolean
graft_node_convolves (const GraftNode *node)
{
  return strstr (node->op_type, "Conv") != NULL;
}

gboolean
graft_node_resizes (const GraftNode *node)
{
  return graft_node_is (node, "Resize") || graft_node_is (node, "Upsample")
         || graft_node_is (node, "ConvTranspose");
}

gboolean
graft_node_adds (const GraftNode *node)
{
  return g_str_has_suffix (node->op_type, "Add") || graft_node_is (node, "Sum")
         || g_str_has_prefix (node->op_type, "Skip");
}

gboolean
graft_category_is_telling (GraftCategory category)
{
  return category == GRAFT_CATEGORY_LAYER || category == GRAFT_CATEGORY_ATTENTION
         || category == GRAFT_CATEGORY_NORMALIZATION || category == GRAFT_CATEGORY_POOL
         || category == GRAFT_CATEGORY_ACTIVATION;
}

static gboolean
is_product (const GraftNode *node)
{
  const GraftOp *op = graft_op_for_node (node);

  return op != NULL && (op->axes == GRAFT_AXES_MATMUL || op->axes == GRAFT_AXES_GEMM);
}

/* Rotary positions have the colour of attention; written out, they end in a sum. */
static gboolean
only_rotates (const GraftNode *node)
{
  return strstr (node->op_type, "Rotary") != NULL || graft_node_is (node, "Add");
}

static guint
count_data_inputs (const GraftGrouping *grouping, const GraftNode *node)
{
  guint count = 0;

  for (guint i = 0; i < node->n_inputs; i++)
    count += (graft_roles_of_value (grouping->roles, node->graph, node->inputs[i]) & GRAFT_NODE_DATA) != 0;
  return count;
}

GraftSurvey
graft_survey (const GraftGrouping *grouping, guint start, guint end)
{
  GraftSurvey survey = { .exact_hash = 1, .layer_hash = 1 };

  for (guint at = start; at < end; at++)
    {
      guint op = grouping->order[at], hash;
      const GraftNode *node = grouping->operators[op];
      GraftCategory category = grouping->categories[op];

      if (!graft_grouping_is_data (grouping, op))
        continue;
      hash = g_str_hash (node->op_type);
      survey.exact_hash = survey.exact_hash * 1000003 + hash;
      if (!grouping->has_box[op])
        continue;
      if (graft_category_is_telling (category))
        survey.layer_hash = survey.layer_hash * 1000003 + hash;
      survey.n_data++;
      survey.n_of[category == GRAFT_CATEGORY_ATTENTION && only_rotates (node) ? GRAFT_CATEGORY_MATH
                                                                              : category]++;
      if (category == GRAFT_CATEGORY_LAYER)
        {
          survey.n_convolutions += graft_node_convolves (node);
          survey.n_products += is_product (node);
        }
      survey.adds_paths |= category != GRAFT_CATEGORY_ATTENTION && graft_node_adds (node)
                           && count_data_inputs (grouping, node) > 1;
      survey.has_softmax |= graft_node_is (node, "Softmax");
      survey.resizes |= graft_node_resizes (node);
      survey.selects_boxes |= graft_node_is (node, "NonMaxSuppression");
      survey.looks_up |=
          graft_node_is (node, "Gather") && graft_node_get_input (node, 0) != NULL
          && graft_value_is_stored (node->inputs[0])
          && graft_dtype_is_float (graft_shapes_get (grouping->shapes, node->inputs[0])->dtype);
    }
  return survey;
}

const char *
graft_survey_name_block (const GraftSurvey *survey, gboolean several)
{
  if (survey->n_of[GRAFT_CATEGORY_ATTENTION] > 0)
    return survey->n_of[GRAFT_CATEGORY_ACTIVATION] > 0 && survey->n_products > 2
               ? (several ? _ ("Transformer layers") : _ ("Transformer layer"))
               : (several ? _ ("Attention blocks") : _ ("Attention block"));
  if (survey->n_convolutions == 0 && survey->n_products > 1 && survey->n_products <= 3 && !survey->has_softmax
      && survey->n_of[GRAFT_CATEGORY_ACTIVATION] > 0)
    return several ? _ ("Feed-forward blocks") : _ ("Feed-forward block");
  if (survey->adds_paths && graft_survey_has_layer (survey))
    return several ? _ ("Residual blocks") : _ ("Residual block");
  if (survey->n_convolutions > 0)
    return several ? _ ("Convolution blocks") : _ ("Convolution block");
  return several ? _ ("Blocks") : _ ("Block");
}

const char *
graft_survey_name_stretch (const GraftSurvey *survey, GraftStretchPlace place)
{
  guint n_moves = survey->n_of[GRAFT_CATEGORY_SHAPE] + survey->n_of[GRAFT_CATEGORY_DATA];

  if (survey->n_data == 0)
    return _ ("Constants and positions");
  if (survey->selects_boxes)
    return _ ("Box selection");
  if (survey->n_of[GRAFT_CATEGORY_ATTENTION] > 0)
    return _ ("Attention");
  if (survey->n_convolutions == 0 && survey->n_products > 0 && survey->n_of[GRAFT_CATEGORY_POOL] > 0)
    return _ ("Pooling and head");
  if (survey->n_convolutions + survey->n_products > 0)
    return survey->n_convolutions >= survey->n_products ? _ ("Convolutions") : _ ("Matrix products");
  if (survey->looks_up && place != GRAFT_AFTER_LAYERS)
    return _ ("Embedding");
  if (place != GRAFT_AMONG_LAYERS)
    return place == GRAFT_BEFORE_LAYERS ? _ ("Preprocessing") : _ ("Postprocessing");
  if (n_moves == survey->n_data)
    return _ ("Rearranging");
  return 2 * n_moves > survey->n_data ? _ ("Indexing and arithmetic") : _ ("Arithmetic");
}
