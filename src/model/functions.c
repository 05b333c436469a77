/* A model's local functions, and which of them a node calls. */
#include "model/private.h"

static guint
hash_function (gconstpointer key)
{
  const GraftFunction *function = key;
  guint hash = g_str_hash (graft_domain_get_plain (function->domain));

  return (hash * 1000003 + g_str_hash (function->name)) * 1000003 + g_str_hash (function->overload);
}

static gboolean
have_same_name (gconstpointer first, gconstpointer second)
{
  const GraftFunction *a = first, *b = second;

  return g_str_equal (a->name, b->name) && g_str_equal (a->overload, b->overload)
         && g_str_equal (graft_domain_get_plain (a->domain), graft_domain_get_plain (b->domain));
}

void
graft_model_list_function (GraftModel *model, GraftFunction *function)
{
  g_ptr_array_add (model->functions, function);
  if (model->function_index == NULL)
    model->function_index = g_hash_table_new (hash_function, have_same_name);
  if (!g_hash_table_contains (model->function_index, function))
    g_hash_table_add (model->function_index, function);
}

GraftFunction *
graft_model_find_function (const GraftModel *model, const GraftNode *node)
{
  const GraftFunction called = { .name = node->op_type, .domain = node->domain, .overload = node->overload };

  return model->function_index != NULL ? g_hash_table_lookup (model->function_index, &called) : NULL;
}

GraftFunction *
graft_model_add_overload (GraftModel *model, const char *domain, const char *name, const char *overload)
{
  GraftFunction *function;

  g_return_val_if_fail (!model->frozen, NULL);
  function = graft_arena_new0 (model->arena, GraftFunction, 1);
  function->name = graft_model_intern (model, name);
  function->domain = graft_model_intern (model, domain);
  function->overload = graft_model_intern (model, overload);
  function->opsets = g_array_new (FALSE, TRUE, sizeof (GraftOpset));
  function->body = graft_model_add_graph (model, name);
  function->body->function = function;
  graft_model_list_function (model, function);
  return function;
}

GraftFunction *
graft_model_add_function (GraftModel *model, const char *domain, const char *name)
{
  return graft_model_add_overload (model, domain, name, "");
}

void
graft_model_remove_function (GraftModel *model, GraftFunction *function)
{
  gboolean has_namesakes = model->functions->len > g_hash_table_size (model->function_index);
  guint next;

  g_return_if_fail (!model->frozen);
  graft_graph_drop (function->body);
  g_ptr_array_remove (model->functions, function);
  if (g_hash_table_lookup (model->function_index, function) != function)
    return;

  g_hash_table_remove (model->function_index, function);
  if (has_namesakes && g_ptr_array_find_with_equal_func (model->functions, function, have_same_name, &next))
    g_hash_table_add (model->function_index, model->functions->pdata[next]);
}

/* With a list of its own rather than by recursion, since a chain of calls can be very long. */
guint
graft_model_remove_uncalled_functions (GraftModel *model)
{
  g_autoptr (GHashTable) called = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) graphs = g_ptr_array_new ();
  guint n_before = model->functions->len;

  graft_graph_collect (model->graph, graphs);
  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      {
        GraftFunction *function = graft_model_find_function (model, node);

        if (function != NULL && g_hash_table_add (called, function))
          graft_graph_collect (function->body, graphs);
      }

  for (guint i = n_before; i > 0; i--)
    if (!g_hash_table_contains (called, model->functions->pdata[i - 1]))
      graft_model_remove_function (model, model->functions->pdata[i - 1]);
  return n_before - model->functions->len;
}
