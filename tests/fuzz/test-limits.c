/* Models that are built to be costly. Each must be handled, or refused, in a process whose memory and
 * processor time are capped. */
#include "format/fixtures.h"
#include "inputs/sample.h"
#include "run/session.h"
#include "support/caps.h"
#include "targets.h"

#define CHAIN_LENGTH 200000
#define WIDTH 100000

typedef struct
{
  const char *path;
  GBytes *(*make) (void);
  const char *refusal; /* part of the message of whichever step gives up; %NULL if it runs */
} LimitCase;

/* @text: (transfer full) */
static GBytes *
encode (GString *text)
{
  g_autoptr (GraftModel) model = test_model (text->str);

  g_string_free (text, TRUE);
  return graft_model_serialize (model, NULL);
}

static GBytes *
nest (const char *outermost, const char *level, const char *innermost, guint depth)
{
  g_autoptr (GString) wire = g_string_new (outermost);
  guint n_open = 0;

  for (guint i = 0; i < depth; i++)
    g_string_append (wire, level);
  g_string_append (wire, innermost);
  for (gsize i = 0; i < wire->len; i++)
    n_open += (wire->str[i] == '{') - (wire->str[i] == '}');
  while (n_open-- > 0)
    g_string_append_c (wire, '}');
  return test_wire ("%s", wire->str);
}

static GBytes *
make_deep_graphs (void)
{
  return nest ("1:8 7{", "1{ 5{ 6{", "", GRAFT_MAX_NESTING + 1);
}

static GBytes *
make_very_deep_graphs (void)
{
  return nest ("1:8 7{", "1{ 5{ 6{", "", 500);
}

static GBytes *
make_deep_type (void)
{
  return nest ("1:8 7{ 11{ 2{", "4{ 1{", "", GRAFT_MAX_NESTING + 1);
}

static GBytes *
make_many_axes (void)
{
  return nest ("1:8 7{ 11{ 2{ 1{ 2{", "1{ }", "", GRAFT_MAX_RANK + 1);
}

/* Two bytes in the file for each attribute, and hundreds in memory. */
static GBytes *
make_many_parts (void)
{
  g_autoptr (GBytes) start = test_wire ("1:8 7{ 1*20000000 }");
  gsize size;
  guint8 *data = g_bytes_unref_to_data (g_steal_pointer (&start), &size);

  for (gsize i = size - 20000000; i < size; i += 2)
    memcpy (data + i, (guint8[]){ 5 << 3 | 2, 0 }, 2);
  return g_bytes_new_take (data, size);
}

/* A byte in the file for each number, and eight in memory. */
static GBytes *
make_long_list (void)
{
  return test_wire ("1:8 7{ 5{ 7*300000000 } }");
}

static GBytes *
make_repeated_string (void)
{
  g_autofree char *word = g_strnfill (1000000, 'a');
  GString *text = g_string_new ("init n int64[1]=10000000; init s string[1]=");

  g_string_append_printf (text, "%s; y = Expand(s, n); output y", word);
  return encode (text);
}

static GBytes *
make_doubled_string (void)
{
  GString *text = g_string_new ("opset 20; init s0 string[1]=a\n");

  for (int i = 0; i < 50; i++)
    g_string_append_printf (text, "s%d = StringConcat(s%d, s%d)\n", i + 1, i, i);
  return encode (g_string_append (text, "output s50"));
}

static GBytes *
make_huge_tensor (void)
{
  return encode (g_string_new ("init s int64[3]=100000,100000,10000; y = ConstantOfShape(s); output y"));
}

static GBytes *
make_overflowing_shape (void)
{
  return encode (
      g_string_new ("init x float32[1]=1; init s int64[2]=4611686018427387904,4611686018427387904\n"
                    "e = Expand(x, s); y = Flatten(e) axis=0; output y"));
}

static GBytes *
make_recursion (void)
{
  return encode (g_string_new ("function local:F { input a; b = local:F(a); c = local:F(b); output c }\n"
                               "input x float32[1]; y = local:F(x); output y"));
}

/* Each function calls the one before it twice, with a new shape each time. */
static GBytes *
make_expansion (void)
{
  GString *text = g_string_new ("function local:F0 { input a; k = Constant() value_floats=[1.0];"
                                "b = Concat(a, k) axis=0; output b }\n");

  for (int i = 1; i <= 50; i++)
    g_string_append_printf (text,
                            "function local:F%d { input a; b = local:F%d(a); c = local:F%d(b); output c }\n",
                            i, i - 1, i - 1);
  return encode (g_string_append (text, "input x float32[1]; y = local:F50(x); output y"));
}

/* Every body would be inferred several times for each time that the one around it is. */
static GBytes *
make_nested_loops (void)
{
  GString *text =
      g_string_new ("init n int64[]=60; init never bool[]=0; input go bool[]; input v0 float32[1]\n"
                    "y = If(never) else_branch={ e = Neg(v0); output e } then_branch={\n");
  const int depth = 20;

  for (int i = 0; i < depth; i++)
    g_string_append_printf (text, "r%d = Loop(n, go, v%d) body={ input i%d; input c%d; input v%d\n", i, i, i,
                            i, i + 1);
  g_string_append_printf (text, "r%d = Concat(v%d, v0) axis=0\n", depth, depth);
  for (int i = depth - 1; i >= 0; i--)
    g_string_append_printf (text, "output c%d; output r%d }\n", i, i + 1);
  return encode (g_string_append (text, "output r0 }; output y"));
}

/* The sum of three symbols, squared again and again. */
static GBytes *
make_growing_expression (void)
{
  GString *text = g_string_new ("input x float32[a,b,c]; s = Shape(x); v0 = ReduceSum(s)\n");

  for (int i = 0; i < 200; i++)
    g_string_append_printf (text, "v%d = Mul(v%d, v%d)\n", i + 1, i, i);
  return encode (g_string_append (text, "output v200"));
}

static GBytes *
make_chain_in_order (gboolean reversed)
{
  g_autoptr (GraftModel) model = test_model ("input x float32[2]");
  GraftGraph *graph = model->graph;
  GraftValue *value = test_value (model, "x");

  for (guint i = 0; i < CHAIN_LENGTH; i++)
    {
      g_autofree char *name = g_strdup_printf ("v%u", i);
      GraftNode *node = graft_graph_add_node (graph, reversed ? graph->first_node : NULL, "", "Neg", name);

      graft_node_set_input (node, 0, value);
      value = graft_graph_add_value (graph, name);
      graft_node_set_output (node, 0, value);
    }
  graft_graph_add_entry (graph, GRAFT_ROLE_OUTPUT, value, NULL);
  return graft_model_serialize (model, NULL);
}

static GBytes *
make_chain (void)
{
  return make_chain_in_order (FALSE);
}

static GBytes *
make_reversed_chain (void)
{
  return make_chain_in_order (TRUE);
}

/* Looking up each node among its namesakes would take minutes. */
static GBytes *
make_namesakes (void)
{
  g_autoptr (GString) wire = g_string_new ("1:8 8{ 2:17 } 7{");

  for (guint i = 0; i < WIDTH; i++)
    g_string_append (wire, "1{ 2\"y\" 4\"Neg\" }");
  return test_wire ("%s 12{ 1\"y\" } }", wire->str);
}

/* So would looking through the nodes for each domain that is not imported. */
static GBytes *
make_many_domains (void)
{
  g_autoptr (GString) wire = g_string_new ("1:8 8{ 2:17 } 7{");

  for (guint i = 0; i < WIDTH; i++)
    g_string_append_printf (wire, "1{ 2\"v%u\" 4\"Op\" 7\"d%u\" }", i, i);
  return test_wire ("%s 12{ 1\"v0\" } }", wire->str);
}

static const LimitCase cases[] = {
  { "/limits/deep-graphs", make_deep_graphs, "nested more than 32" },
  { "/limits/very-deep-graphs", make_very_deep_graphs, "nested more than 32" },
  { "/limits/deep-type", make_deep_type, "nested more than 32" },
  { "/limits/many-axes", make_many_axes, "17 axes" },
  { "/limits/many-parts", make_many_parts, "more parts" },
  { "/limits/long-list", make_long_list, "more parts" },
  { "/limits/repeated-string", make_repeated_string, "memory" },
  { "/limits/doubled-string", make_doubled_string, "memory" },
  { "/limits/huge-tensor", make_huge_tensor, "memory" },
  { "/limits/overflowing-shape", make_overflowing_shape, "memory" },
  { "/limits/recursion", make_recursion, "call" },
  { "/limits/expansion", make_expansion, "expand" },
  { "/limits/nested-loops", make_nested_loops, NULL },
  { "/limits/growing-expression", make_growing_expression, NULL },
  { "/limits/chain", make_chain, NULL },
  { "/limits/reversed-chain", make_reversed_chain, NULL },
  { "/limits/namesakes", make_namesakes, "Neg" },
  { "/limits/many-domains", make_many_domains, "does not import" },
};

static gboolean
run (const GraftModel *model, GError **error)
{
  g_autoptr (GraftSession) session = graft_session_new (model, 1);
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_autoptr (GraftRun) result = NULL;

  if (!graft_sample_inputs (model, &(GraftSampleOptions){ 0 }, feeds, error))
    return FALSE;
  result = graft_session_run (session, &(GraftRunRequest){ feeds }, NULL, error);
  return result != NULL && graft_run_check (result, NULL, error);
}

static gboolean
open_and_run (GBytes *file, GError **error)
{
  g_autoptr (GraftModel) model = graft_model_load_bytes (file, error);

  if (model == NULL)
    return FALSE;
  graft_shapes_unref (fuzz_show (model));
  return run (model, error);
}

static void
test_limit (gconstpointer data)
{
  const LimitCase *c = data;
  g_autoptr (GBytes) file = NULL;
  g_autoptr (GError) error = NULL;

  if (!test_enter_own_process ())
    return;
  file = c->make ();
  test_apply_caps ();
  open_and_run (file, &error);
  if (c->refusal != NULL)
    test_assert_mentions (error, c->refusal);
  else
    g_assert_no_error (error);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_limit);
  return g_test_run ();
}
