#include "graph/graph-tests.h"
#include "support/model-text.h"

static const char branching[] =
    "input x float32[2]; input c bool[]; a = Relu(x);"
    "y = If(c) then_branch={ t = Neg(a); output t } else_branch={ output x }; output y";

static void
test_copy_is_independent (void)
{
  g_autoptr (GraftModel) model = test_model (branching);
  g_autoptr (GraftModel) copy = graft_model_copy (model);
  GraftId inner = test_node (model, "t")->id;

  g_assert_cmpuint (test_node (copy, "t")->id, ==, inner);
  g_assert_true (test_node (copy, "t")->inputs[0] == test_value (copy, "a"));
  graft_node_remove (test_node (copy, "y"));
  g_assert_null (graft_model_get_node (copy, inner));
  g_assert_cmpuint (test_value (copy, "a")->n_uses, ==, 0);
  g_assert_cmpuint (test_value (model, "a")->n_uses, ==, 1);
  test_assert_ops (model->graph, "Relu If");
}

static void
test_ids_are_never_reused (void)
{
  g_autoptr (GraftModel) model = test_model (branching);
  g_autoptr (GraftModel) first = graft_model_copy (model);
  g_autoptr (GraftModel) second = graft_model_copy (model);
  GraftId earlier = graft_graph_add_node (first->graph, NULL, "", "Abs", "new")->id;

  g_assert_cmpuint (graft_graph_add_node (second->graph, NULL, "", "Abs", "new")->id, >, earlier);
}

static void
test_captures (void)
{
  g_autoptr (GraftModel) model = test_model (branching);
  g_autoptr (GPtrArray) values = g_ptr_array_new ();

  graft_node_collect_captures (test_node (model, "y"), values);
  g_assert_cmpuint (values->len, ==, 2);
  g_assert_true (values->pdata[0] == test_value (model, "a"));
  g_assert_true (values->pdata[1] == test_value (model, "x"));
}

static void
test_sort_follows_captures (void)
{
  g_autoptr (GraftModel) model = test_model (branching);

  graft_node_move (test_node (model, "a"), model->graph, NULL);
  test_assert_ops (model->graph, "If Relu");
  g_assert_true (graft_graph_sort (model->graph));
  test_assert_ops (model->graph, "Relu If");
}

static void
test_cycle_keeps_its_order (void)
{
  g_autoptr (GraftModel) model = test_model ("a = Relu(b); b = Neg(a); output b");

  g_assert_false (graft_graph_sort (model->graph));
  test_assert_ops (model->graph, "Relu Neg");
}

static void
test_unique_names (void)
{
  g_autoptr (GraftModel) model = test_model (branching);
  g_autofree char *value_name = graft_model_dup_unique_value_name (model, "t");
  g_autofree char *node_name = graft_model_dup_unique_node_name (model, "t");
  g_autofree char *freed_value_name = NULL;
  g_autofree char *freed_node_name = NULL;

  g_assert_cmpstr (value_name, ==, "t_1");
  g_assert_cmpstr (node_name, ==, "t_1");
  graft_node_remove (test_node (model, "y"));
  freed_value_name = graft_model_dup_unique_value_name (model, "t");
  freed_node_name = graft_model_dup_unique_node_name (model, "t");
  g_assert_cmpstr (freed_value_name, ==, "t");
  g_assert_cmpstr (freed_node_name, ==, "t");
}

static void
test_removal_while_iterating (void)
{
  g_autoptr (GraftModel) model = test_model ("input x; a = Relu(x); b = Neg(x); c = Abs(x)");
  guint visited = 0;

  GRAFT_FOR_EACH_NODE (node, model->graph)
    if (visited++ == 0)
      {
        graft_node_remove (node);
        graft_node_remove (test_node (model, "b"));
      }
  g_assert_cmpuint (visited, ==, 2);
  test_assert_ops (model->graph, "Abs");
}

void
add_model_tests (void)
{
  g_test_add_func ("/model/copy-is-independent", test_copy_is_independent);
  g_test_add_func ("/model/ids-are-never-reused", test_ids_are_never_reused);
  g_test_add_func ("/model/captures", test_captures);
  g_test_add_func ("/model/sort-follows-captures", test_sort_follows_captures);
  g_test_add_func ("/model/cycle-keeps-its-order", test_cycle_keeps_its_order);
  g_test_add_func ("/model/unique-names", test_unique_names);
  g_test_add_func ("/model/removal-while-iterating", test_removal_while_iterating);
}
