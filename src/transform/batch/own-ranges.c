#include "transform/batch/own-ranges.h"

#include "edit/builder.h"

#define LARGEST_CODE 255

static gboolean
is_microsoft (const GraftNode *node, const char *op_type)
{
  return g_str_equal (node->domain, "com.microsoft") && g_str_equal (node->op_type, op_type)
         && graft_node_get_output (node, 0) != NULL && graft_node_get_input (node, 2) != NULL;
}

static gboolean
is_quantiser (const GraftNode *node)
{
  return graft_node_is (node, "DynamicQuantizeLinear") && graft_node_get_input (node, 0) != NULL
         && node->n_outputs == 3;
}

gboolean
graft_model_has_shared_ranges (const GraftModel *model)
{
  GRAFT_FOR_EACH_NODE (node, model->graph)
    if (is_quantiser (node) || is_microsoft (node, "DynamicQuantizeMatMul"))
      return TRUE;
  return FALSE;
}

typedef struct
{
  GraftValue *codes, *scale, *zero_point;
} Quantised;

static GraftValue *
add_extreme (GraftBuilder *b, const char *reduction, const char *choice, GraftValue *x)
{
  return GRAFT_OP (b, choice, graft_with_int (GRAFT_OP (b, reduction, x), "keepdims", 0),
                   graft_add_scalar (b, GRAFT_DTYPE_FLOAT32, 0));
}

static GraftValue *
add_clip (GraftBuilder *b, GraftValue *x)
{
  return GRAFT_OP (b, "Clip", x, graft_add_scalar (b, GRAFT_DTYPE_FLOAT32, 0),
                   graft_add_scalar (b, GRAFT_DTYPE_FLOAT32, LARGEST_CODE));
}

static Quantised
add_quantiser (GraftBuilder *b, GraftValue *x)
{
  GraftValue *least = add_extreme (b, "ReduceMin", "Min", x), *most = add_extreme (b, "ReduceMax", "Max", x);
  GraftValue *step = GRAFT_OP (b, "Div", GRAFT_OP (b, "Sub", most, least),
                               graft_add_scalar (b, GRAFT_DTYPE_FLOAT32, LARGEST_CODE));
  /* A tensor of zeros has no range, and gets a scale of 1. */
  GraftValue *scale = GRAFT_OP (b, "Where", GRAFT_OP (b, "Equal", most, least),
                                graft_add_scalar (b, GRAFT_DTYPE_FLOAT32, 1), step);
  GraftValue *zero =
      GRAFT_OP (b, "Round", add_clip (b, GRAFT_OP (b, "Neg", GRAFT_OP (b, "Div", least, scale))));
  GraftValue *codes =
      add_clip (b, GRAFT_OP (b, "Add", GRAFT_OP (b, "Round", GRAFT_OP (b, "Div", x, scale)), zero));

  return (Quantised){ graft_add_cast (b, codes, GRAFT_DTYPE_UINT8), scale,
                      graft_add_cast (b, zero, GRAFT_DTYPE_UINT8) };
}

/* @inputs: the weights, their scale and zero point, and a bias; the last two are nullable */
static GraftValue *
add_product (GraftBuilder *b, Quantised x, GraftValue *const *inputs)
{
  GraftValue *sums = GRAFT_OP (b, "MatMulInteger", x.codes, inputs[0], x.zero_point, inputs[2]);
  GraftValue *scale = GRAFT_OP (b, "Mul", x.scale, inputs[1]);
  GraftValue *product =
      GRAFT_OP (b, "Mul", graft_add_cast (b, sums, graft_builder_info (b, inputs[1])->dtype), scale);

  return inputs[3] != NULL ? GRAFT_OP (b, "Add", product, inputs[3]) : product;
}

static void
split_fused_product (GraftBuilder *b, GraftNode *node, guint *count)
{
  GraftValue *in[7];

  for (guint i = 0; i < G_N_ELEMENTS (in); i++)
    in[i] = graft_node_get_input (node, i);
  graft_builder_at (b, node);
  if (is_microsoft (node, "DynamicQuantizeMatMul"))
    {
      graft_builder_replace (b, node->outputs[0], add_product (b, add_quantiser (b, in[0]), in + 1));
      ++*count;
    }
  else if (is_microsoft (node, "MatMulIntegerToFloat") && in[3] != NULL && !graft_value_is_stored (in[2]))
    graft_builder_replace (
        b, node->outputs[0],
        add_product (b, (Quantised){ in[0], in[2], in[4] }, (GraftValue *[]){ in[1], in[3], in[5], in[6] }));
}

static GraftValue *
add_without_zero_point (GraftBuilder *b, const GraftNode *node, GraftValue *codes)
{
  GraftValue *sums =
      GRAFT_OP (b, node->op_type, codes, node->inputs[1], NULL, graft_node_get_input (node, 3));

  for (guint i = 0; i < node->n_attrs; i++)
    graft_node_append_attr (sums->producer, &node->attrs[i]);
  return sums;
}

/* Ones of the least shape that gives the layer's answer to ones everywhere. */
static GraftValue *
add_ones (GraftBuilder *b, const GraftNode *node)
{
  GraftValue *codes = node->inputs[0], *shape = graft_add_dim (b, codes, -1);

  if (graft_node_is (node, "ConvInteger"))
    shape = GRAFT_CONCAT (b, 0, GRAFT_INTS (b, 1), graft_add_shape (b, codes, 1, G_MAXINT));
  else if (graft_builder_info (b, codes)->rank != 1)
    shape = GRAFT_CONCAT (b, 0, GRAFT_INTS (b, 1), shape);
  return graft_add_fill (b, shape, graft_builder_info (b, codes)->dtype, 1);
}

/* Runtimes take one zero point for a layer's whole input. The layer is linear, so its share can be taken off
 * the result instead. */
static void
move_zero_point (GraftBuilder *b, GraftNode *node)
{
  GraftValue *zero_point = graft_node_get_input (node, 2), *share;

  if (!(graft_node_is (node, "MatMulInteger") || graft_node_is (node, "ConvInteger")) || zero_point == NULL
      || graft_value_is_stored (zero_point) || graft_builder_info (b, zero_point)->rank != 0
      || graft_node_get_output (node, 0) == NULL)
    return;
  graft_builder_at (b, node);
  share = GRAFT_OP (b, "Mul", graft_add_cast (b, zero_point, GRAFT_DTYPE_INT32),
                    add_without_zero_point (b, node, add_ones (b, node)));
  graft_builder_replace (b, node->outputs[0],
                         GRAFT_OP (b, "Sub", add_without_zero_point (b, node, node->inputs[0]), share));
}

gboolean
graft_spell_out_shared_ranges (GraftModel *model, guint *count, GError **error)
{
  g_autoptr (GraftBuilder) b = graft_builder_new (model, NULL);

  *count = 0;
  GRAFT_FOR_EACH_NODE (node, model->graph)
    if (is_quantiser (node))
      {
        Quantised x;

        graft_builder_at (b, node);
        x = add_quantiser (b, node->inputs[0]);
        graft_builder_replace_node (b, node, (GraftValue *[]){ x.codes, x.scale, x.zero_point });
        ++*count;
      }
    else if (*graft_node_get_domain (node) != '\0')
      split_fused_product (b, node, count);
  GRAFT_FOR_EACH_NODE (node, model->graph)
    move_zero_point (b, node);
  return graft_builder_done (b, error);
}
