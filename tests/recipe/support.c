#include "recipe/support.h"

#include "line/line.h"
#include "model/io.h"
#include "tensor/literal.h"

static GraftModel *
reload (const GraftModel *model)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = graft_model_serialize (model, &error);
  GraftModel *loaded;

  g_assert_no_error (error);
  loaded = graft_model_load_bytes (bytes, &error);
  g_assert_no_error (error);
  return loaded;
}

GraftModel *
load_text (const char *text)
{
  g_autoptr (GraftModel) model = test_model (text);

  return reload (model);
}

GraftHistory *
history_from_text (const char *text)
{
  g_autoptr (GraftModel) model = load_text (text);
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);

  return graft_history_new (model, shapes);
}

void
commit_text (GraftHistory *history, const char *recipe)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftStep) step = graft_recipe_apply_text (recipe, graft_history_get_model (history),
                                                        graft_history_get_shapes (history), NULL, &error);

  g_assert_no_error (error);
  graft_history_commit (history, step);
}

static void dump_graph (GString *text, const GraftGraph *graph);

static void
dump_entries (GString *text, const GraftGraph *graph, GraftRole role, const char *keyword)
{
  for (guint i = 0; i < graft_graph_count (graph, role); i++)
    {
      const GraftEntry *entry = graft_graph_get_entry (graph, role, i);
      g_autoptr (GraftTensor) tensor = entry->weight != NULL ? graft_weight_load (entry->weight, NULL) : NULL;
      g_autofree char *type = tensor != NULL && tensor->count <= 8 ? graft_tensor_to_literal (tensor)
                                                                   : graft_info_to_string (entry->type);
      g_autoptr (GString) tight = g_string_new (type);

      g_string_replace (tight, ", ", ",", 0);
      g_string_append_printf (text, "%s %s:%s; ", keyword, entry->value->name, tight->str);
    }
}

static void
dump_values (GString *text, GraftValue *const *values, guint count)
{
  for (guint i = 0; i < count; i++)
    g_string_append_printf (text, "%s%s%s", i > 0 ? "," : "", values[i] != NULL ? values[i]->name : "",
                            values[i] != NULL && !graft_value_is_defined (values[i]) ? "!" : "");
}

static void
dump_node (GString *text, const GraftNode *node)
{
  dump_values (text, node->outputs, node->n_outputs);
  g_string_append_printf (text, "=%s(", node->op_type);
  dump_values (text, node->inputs, node->n_inputs);
  g_string_append_c (text, ')');

  for (guint i = 0; i < node->n_attrs; i++)
    {
      g_autofree char *value = graft_attr_to_text (&node->attrs[i]);

      g_string_append_printf (text, " %s=%s", node->attrs[i].name, value != NULL ? value : "");
      if (node->attrs[i].type == GRAFT_ATTR_GRAPH)
        {
          dump_graph (g_string_append_c (text, '{'), node->attrs[i].graphs[0]);
          g_string_append_c (text, '}');
        }
    }
  g_string_append (text, "; ");
}

static void
dump_graph (GString *text, const GraftGraph *graph)
{
  dump_entries (text, graph, GRAFT_ROLE_INPUT, "in");
  dump_entries (text, graph, GRAFT_ROLE_INITIALIZER, "init");
  GRAFT_FOR_EACH_NODE (node, graph)
    dump_node (text, node);
  dump_entries (text, graph, GRAFT_ROLE_VALUE_INFO, "shape");
  dump_entries (text, graph, GRAFT_ROLE_OUTPUT, "out");
  if (g_str_has_suffix (text->str, "; "))
    g_string_truncate (text, text->len - 2);
}

char *
dump_model (const GraftModel *model)
{
  GString *text = g_string_new (NULL);

  dump_graph (text, model->graph);
  for (guint i = 0; i < model->functions->len; i++)
    {
      const GraftFunction *function = model->functions->pdata[i];

      g_string_append_printf (text, "; function %s{", function->name);
      dump_graph (text, function->body);
      g_string_append_c (text, '}');
    }
  return g_string_free (text, FALSE);
}

void
assert_same_bytes (const GraftModel *a, const GraftModel *b)
{
  g_autofree char *dump_a = dump_model (a);
  g_autofree char *dump_b = dump_model (b);
  g_autoptr (GBytes) bytes_a = graft_model_serialize (a, NULL);
  g_autoptr (GBytes) bytes_b = graft_model_serialize (b, NULL);

  g_assert_cmpstr (dump_a, ==, dump_b);
  g_assert_true (g_bytes_equal (bytes_a, bytes_b));
}

void
assert_survives_saving (const GraftModel *model)
{
  g_autoptr (GraftModel) loaded = reload (model);

  assert_same_bytes (model, loaded);
}
