#include "layout/fixture.h"

/* A chain of Relu nodes, one for each of the comma-separated prefixes; `-` leaves one without. */
static char *
write_chain (const char *prefixes)
{
  g_auto (GStrv) all = g_strsplit (prefixes, ",", -1);
  GString *text = g_string_new ("input v0 float32[2]\n");
  guint i;

  for (i = 0; all[i] != NULL; i++)
    g_string_append_printf (text, "v%u = Relu(v%u) name=%s%sn%u\n", i + 1, i, all[i][0] == '-' ? "" : all[i],
                            all[i][0] == '-' ? "" : "/", i);
  g_string_append_printf (text, "output v%u", i);
  return g_string_free (text, FALSE);
}

typedef struct
{
  const char *path, *prefixes, *want;
} ChainCase;

static const ChainCase chains[] = {
  { "/groups/nested", "/a/b,/a/b,/a/b,/a/b,/a,/c,/c,/c,/c", "a:5 >b:4 c:4" },
  { "/groups/small-ones-dissolve", "a,a,a,b,b,b,b", "b:4" },
  { "/groups/wrapper-dissolves", "/m/a,/m/a,/m/a,/m/a,/m/b,/m/b,/m/b,/m/b", "a:4 b:4" },
  { "/groups/unnamed-are-absorbed", "a,a,-,a,b,-,b,b", "a:4 b:4" },
  { "/groups/long-prelude-stays-out", "-,-,-,-,a,a,a,a", "a:6" },
  { "/groups/reentered-is-split", "a,a,a,a,b,a,a,a,a,a", "a:4 a:5" },
  { "/groups/series", "l.0,l.0,l.0,l.0,l.1,l.1,l.1,l.1,x", "l.0 … l.1:8×2 >l.0:4 >l.1:4" },
  { "/groups/unlike-are-no-series", "l.0,l.0,l.0,l.0,l.1,l.1,l.1,l.1,l.1", "l.0:4 l.1:5" },
  { "/groups/scope-that-is-a-series", "e/0,e/0,e/0,e/0,e/1,e/1,e/1,e/1,x,y",
    "e:8×2 >Block 1 (module 0):4 >Block 2 (module 1):4" },
  { "/groups/numbers-get-a-name", "4,4,4,4,5,5,5,5,x",
    "Blocks:8×2 >Block 1 (module 4):4 >Block 2 (module 5):4" },
  { "/groups/unlike-numbers", "4,4,4,4,5,5,5,5,5", "Block (module 4):4 Block (module 5):5" },
  { "/groups/no-names", "-,-,-,-,-,-,-,-", "" },
};

static void
test_chain (gconstpointer data)
{
  const ChainCase *c = data;
  g_autofree char *text = write_chain (c->prefixes);
  g_autoptr (Drawn) drawn = draw_text (text, DRAW_EXPANDED);
  g_autofree char *got = describe_groups (drawn->groups);

  g_assert_cmpstr (got, ==, c->want);
}

static void
test_interleaved_branches (void)
{
  g_autoptr (Drawn) drawn = draw_text (
      "input x float32[2]\n"
      "a1 = Relu(x) name=a/1; b1 = Neg(x) name=b/1; a2 = Relu(a1) name=a/2; b2 = Neg(b1) name=b/2\n"
      "a3 = Relu(a2) name=a/3; b3 = Neg(b2) name=b/3; b4 = Neg(b3) name=b/4\n"
      "a4 = Add(a3, b4) name=a/4; output a4",
      DRAW_COLLAPSED);
  g_autofree char *got = describe_groups (drawn->groups);

  g_assert_cmpstr (got, ==, "b:4 a:4");
}

static void
test_namespaces (void)
{
  static const GraftProperty inner = {
    "namespace", ": Net/enc: pkg.Encoder/enc.layer.0: pkg.Layer/relu: aten.relu.default"
  };
  static const GraftProperty outer = { "namespace", ": Net/enc: pkg.Encoder/relu_4: aten.relu.default" };
  static const GraftProperty top = { "namespace", ": Net/relu_5: aten.relu.default" };
  g_autofree char *text = write_chain ("-,-,-,-,-,-");
  g_autoptr (GraftModel) model = test_model (text);
  guint index = 0;

  for (GraftNode *node = model->graph->first_node; node != NULL; node = node->next, index++)
    {
      node->metadata = index < 4 ? &inner : index == 4 ? &outer : &top;
      node->n_metadata = 1;
    }
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GraftGroups) groups = graft_groups_new (model->graph, shapes, GRAFT_FIND_MODULES);
  g_autofree char *got = describe_groups (groups);

  g_assert_cmpstr (got, ==, "enc:5 >layer.0:4");
}

static void
test_overview (void)
{
  g_autofree char *large = write_decoder (60), *small = write_decoder (3);
  g_autoptr (Drawn) folded = draw_text (large, DRAW_OVERVIEW);
  g_autoptr (Drawn) whole = draw_text (small, DRAW_OVERVIEW);
  const GraftBox *stack = drawn_box (folded, "/layers.30/Add");
  g_autofree char *badge = graft_text_to_string (stack->badge);
  g_autofree char *summary = drawn_rows (folded, "/layers.30/Add");

  g_assert_cmpuint (folded->scene->n_boxes, ==, 5);
  g_assert_cmpuint (stack->n_edges, ==, 2);
  g_assert_cmpstr (badge, ==, "×60");
  g_assert_cmpstr (summary, ==, "540 nodes: 120 MatMul · 60 Relu · 60 Softmax");
  g_assert_cmpuint (whole->scene->n_boxes, ==, 3 * 9 + 4);
}

static void
test_nameless_overview (void)
{
  g_autoptr (GString) prefixes = g_string_new ("-");

  for (int i = 1; i < 3000; i++)
    g_string_append (prefixes, ",-");
  g_autofree char *text = write_chain (prefixes->str);
  g_autoptr (Drawn) drawn = draw_text (text, DRAW_OVERVIEW);

  g_assert_cmpuint (drawn->scene->n_boxes, <=, 18);
  g_assert_cmpuint (drawn->scene->n_boxes, >=, 8);
}

static void
test_many_terminals (void)
{
  g_autofree char *decoder = write_decoder (60);
  g_autoptr (GString) text = g_string_new (decoder);

  for (int i = 0; i < 60; i++)
    g_string_append_printf (text,
                            "\ninput past%d float32[batch,8]; now%d = Add(past%d, k%d) "
                            "name=/layers.%d/attention/Keep; output now%d",
                            i, i, i, i, i, i);
  g_autoptr (Drawn) drawn = draw_text (text->str, DRAW_OVERVIEW);

  g_assert_cmpuint (drawn->scene->n_boxes, ==, 5);
  drawn_show (drawn, drawn->model->graph, DRAW_EXPANDED);
  g_assert_cmpstr (
      graft_scene_find_value_box (drawn->scene, test_value (drawn->model, "past7")->id)->group->key, ==,
      "/layers.7/attention");
}

void
add_group_tests (void)
{
  TEST_ADD_CASES (chains, test_chain);
  g_test_add_func ("/groups/interleaved-branches", test_interleaved_branches);
  g_test_add_func ("/groups/namespaces", test_namespaces);
  g_test_add_func ("/groups/overview", test_overview);
  g_test_add_func ("/groups/nameless-overview", test_nameless_overview);
  g_test_add_func ("/groups/many-terminals", test_many_terminals);
}
