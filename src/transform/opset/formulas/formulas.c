#include "transform/opset/formulas/formulas.h"

#include "model/io.h"
#include "model/stored.h"
#include "ops/call.h"
#include "target/target.h"
#include "transform/opset/rewrites.h"

static const GraftFormula *const tables[] = {
  graft_math_formulas,    graft_norm_formulas,  graft_attention_formulas, graft_indexing_formulas,
  graft_product_formulas, graft_image_formulas, graft_signal_formulas,    graft_quantized_formulas,
};

static const GraftFormula *
find_formula (const GraftNode *node)
{
  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    for (const GraftFormula *row = tables[i]; row->op_type != NULL; row++)
      if (g_str_equal (row->op_type, node->op_type)
          && g_str_equal (row->domain != NULL ? row->domain : "", graft_node_get_domain (node)))
        return row;
  return NULL;
}

static gpointer
load_bodies (gpointer unused)
{
  g_autoptr (GBytes) bytes = graft_target_lookup_data ("bodies.onnx");

  return graft_model_load_bytes (bytes, NULL);
}

static const GraftFunction *
find_body (const GraftNode *node)
{
  static GOnce once = G_ONCE_INIT;

  return graft_model_find_function (g_once (&once, load_bodies, NULL), node);
}

gboolean
graft_has_formula (const GraftNode *node)
{
  return find_formula (node) != NULL || find_body (node) != NULL;
}

static const GraftAttr *
resolve (const GraftAttr *attr, const GArray *bound)
{
  for (guint i = 0; attr->reference != NULL && i < bound->len; i++)
    if (g_str_equal (g_array_index (bound, GraftAttr, i).name, attr->reference))
      return &g_array_index (bound, GraftAttr, i);
  return attr->reference == NULL ? attr : NULL;
}

/* Returns: the copy of @node's one output */
static GraftValue *
copy_node (GraftPatch *p, const GraftNode *node, GHashTable *copies, const GArray *bound)
{
  GraftValue *inputs[GRAFT_PATCH_MAX_INPUTS], *result;

  for (guint i = 0; i < node->n_inputs; i++)
    inputs[i] = g_hash_table_lookup (copies, node->inputs[i]);
  result = graft_add_op (p->b, node->op_type, node->n_inputs, inputs);
  for (guint i = 0; i < node->n_attrs; i++)
    if (resolve (&node->attrs[i], bound) != NULL)
      {
        GraftAttr attr = *resolve (&node->attrs[i], bound);

        attr.name = node->attrs[i].name;
        attr.origin = NULL;
        graft_node_set_attr (result->producer, &attr);
      }
  if (graft_node_is (node, "Constant"))
    {
      g_autoptr (GraftTensor) tensor = graft_value_load_stored (result);

      return tensor != NULL ? graft_add_tensor (p->b, tensor) : result;
    }
  return result;
}

static GraftValue *
copy_body (GraftPatch *p, const GraftFunction *function)
{
  const GraftGraph *body = function->body;
  g_autoptr (GArray) bound = graft_op_bind_attrs (p->node, function, NULL);
  g_autoptr (GHashTable) copies = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < function->n_attrs; i++)
    graft_patch_attr (p, function->attrs[i].name);
  for (guint i = 0; i < graft_graph_count (body, GRAFT_ROLE_INPUT); i++)
    g_hash_table_insert (copies, graft_graph_get_entry (body, GRAFT_ROLE_INPUT, i)->value, p->in[i]);
  GRAFT_FOR_EACH_NODE (node, body)
    g_hash_table_insert (copies, node->outputs[0], copy_node (p, node, copies, bound));
  for (guint i = 0; i < graft_graph_count (body, GRAFT_ROLE_OUTPUT); i++)
    p->out[i] = g_hash_table_lookup (copies, graft_graph_get_entry (body, GRAFT_ROLE_OUTPUT, i)->value);
  return p->out[0];
}

static gboolean
check_inputs (GraftPatch *p, guint least, guint most)
{
  for (guint i = 0; i < MAX (least, p->node->n_inputs); i++)
    if (i < least && p->in[i] == NULL)
      graft_patch_refuse (p, _ ("It lacks its input %u."), i);
    else if (i >= most && p->node->inputs[i] != NULL)
      graft_patch_refuse (p, _ ("Graft cannot write it out with the input “%s”."), p->node->inputs[i]->name);
  return !graft_builder_has_failed (p->b);
}

GraftValue *
graft_write_out (GraftPatch *p)
{
  const GraftFormula *formula = find_formula (p->node);
  const GraftFunction *function = find_body (p->node);
  guint n_inputs = function != NULL ? graft_graph_count (function->body, GRAFT_ROLE_INPUT) : 0;
  GraftValue *result = NULL;

  /* A body is that of the newest form, whose defaults may be other ones. */
  if (graft_node_is (p->node, "HammingWindow") && p->form < GRAFT_OPSET_ROUNDED_HAMMING)
    graft_node_state_hamming_weights (p->node);
  if (formula == NULL && function == NULL)
    return graft_patch_refuse (p, _ ("Graft cannot write it in other operators."));
  if (formula != NULL && check_inputs (p, formula->min_inputs, formula->max_inputs))
    result = formula->write (p);
  else if (formula == NULL && check_inputs (p, n_inputs, n_inputs))
    result = copy_body (p, function);

  /* An attribute that the rule never asked for may change the result. */
  for (guint i = 0; i < p->node->n_attrs; i++)
    if ((p->read_attrs >> MIN (i, 63) & 1) == 0 && !graft_patch_is_default (p, &p->node->attrs[i]))
      graft_patch_refuse (p, _ ("Graft cannot write it out with the attribute “%s”."),
                          p->node->attrs[i].name);
  return graft_builder_has_failed (p->b) ? NULL : result;
}
