/* Seeded random edits: undone, they give the original bytes, and their recipe gives the edited ones. */
#include "line/line.h"
#include "model/io.h"
#include "recipe/support.h"

#define N_SEEDS 100
#define N_ATTEMPTS 60

static const char convolutional[] =
    "input x float32[1,2,6,6]; init w float32[4,2,3,3]=random; init b float32[4]=random; init s "
    "int64[2]=1,-1;"
    "c = Conv(x, w, b) pads=[1,1,1,1]; r = Relu(c); p, q = Split(r) axis=1; m = Mul(p, q); f = Reshape(m, s);"
    "k = Constant() value=float32[]=2; y = Div(f, k); shape c float32[1,4,6,6]; output y float32[1,72];"
    "output r float32[1,4,6,6]";

static const char nested[] =
    "opset 17; opset local 1; function local:Scale factor=2.0 { input a; k = Constant() value_float=@factor;"
    "b = Mul(a, k); output b }; input x float32[n,3]; input c bool[]; init n int64[]=2; a = local:Scale(x);"
    "r = If(c) then_branch={ init one float32[]=1; t = Add(a, one); u = Neg(t); output u float32[n,3] }"
    " else_branch={ e = Loop(n, '', a) body={ input i int64[]; input go bool[]; input s float32[n,3];"
    " on = Identity(go); z = Add(s, x); output on bool[]; output z float32[n,3] }; output e float32[n,3] };"
    "output r float32[n,3]";

/* Unsorted, with a name used twice, a missing value, a cycle and an unknown operator. */
static const char broken[] =
    "input x float32[2]; y = Add(v, gone); v = Relu(x) name=n; v = Neg(x) name=n; p = Abs(q); q = Exp(p);"
    "o = Mystery(x); output y float32[2]; output q; output o";

/* Sizes that are computed, that data decides, and whose sign only a later convolution shows. */
static const char symbolic[] =
    "input x float32[n,2,h,w]; init k float32[2,2,3,3]=random; init last int64[1]=-1; init first int64[1]=0;"
    "init two int64[1]=2; init end int64[1]=9223372036854775807; init three int64[1]=3;"
    "cut = Slice(x, two, end, two); s = Shape(cut); b = Gather(s, first); to = Concat(b, last) axis=0;"
    "f = Reshape(cut, to); c = Conv(x, k); d = Slice(c, first, last, three); i = NonZero(f); j = NonZero(d);"
    "g = Concat(i, i) axis=1; e = Shape(j); output g; output e";

/* Sequences that share their items, and a stored shape that counts only past an unknown operator. */
static const char listed[] =
    "opset my 1; input x float32[n,4]; init at int64[]=-1; s = SequenceConstruct(x, x); t = "
    "SequenceInsert(s, x);"
    "m = my:Op(x); shape m float32[n,2]; u = SequenceInsert(s, m); v = SequenceErase(u); l = SequenceAt(u, "
    "at);"
    "c = ConcatFromSequence(t) axis=1; d = ConcatFromSequence(v) axis=0; e = Shape(l); f = Cast(e) to=1;"
    "g = Sqrt(f); output c; output d; output g";

static const char *const models[] = { convolutional, nested, broken, symbolic, listed };

static const char *const names[] = { "a",      "v",         "gone",        "two words", "@1",
                                     "p,q=r",  "it's",      "back\\slash", "#",         "--in",
                                     "名\xff", "new\nline", "[x y]",       "input:0",   "function" };

#define PICK(random, list) ((list)[g_rand_int_range ((random), 0, G_N_ELEMENTS (list))])

static gpointer
pick_from (GRand *random, const GPtrArray *items)
{
  return items->len > 0 ? items->pdata[g_rand_int_range (random, 0, items->len)] : NULL;
}

static GraftValue *
pick_value (GRand *random, const GraftNode *node)
{
  g_autoptr (GPtrArray) values = g_ptr_array_new ();

  GRAFT_FOR_EACH_NODE (other, node->graph)
    for (guint i = 0; i < other->n_inputs + other->n_outputs; i++)
      {
        GraftValue *value = i < other->n_inputs ? other->inputs[i] : other->outputs[i - other->n_inputs];

        if (value != NULL)
          g_ptr_array_add (values, value);
      }
  return pick_from (random, values);
}

static char *
write_random_line (GRand *random, const GraftNode *node, const GraftValue *value)
{
  static const char *const operators[] = { "Relu", "Transpose", "Shape", "Dropout", "my:Op" };
  static const char *const changes[][2] = {
    { "set-shape", "2,?" },     { "set-type", "float16" },  { "set-tensor", "float32[2,2]=random:5" },
    { "slice-tensor", "::-1" }, { "cast-tensor", "int64" }, { "fill-tensor", "random" },
    { "reshape-tensor", "-1" }, { "add-output" },           { "remove-output" },
    { "move-output", "0" },     { "remove-input" },
  };
  const char *const *change = PICK (random, changes);
  const char *name = PICK (random, names);
  g_autofree char *name_word = graft_word_escape (name);
  g_autofree char *value_word = graft_line_value_word (value);
  g_autofree char *reader = graft_line_reader_word (node, -1);

  switch (g_rand_int_range (random, 0, 18))
    {
    case 0:
      return graft_line_rename (value, name);
    case 1:
      return graft_line_rename_node (node, name);
    case 2:
    case 3:
      return graft_line_for_value ("insert", value, PICK (random, operators), NULL);
    case 4:
      return graft_line_for_graph ("insert", node->graph, value_word, "Add", value_word, "--reader", reader,
                                   NULL);
    case 5:
      return graft_line_for_node ("replace", node, PICK (random, operators), NULL);
    case 6:
      return graft_line_for_node ("delete", node,
                                  g_rand_int_range (random, 0, 6) == 0 ? "--downstream" : NULL, NULL);
    case 7:
    case 8:
      return graft_line_set_input (node, g_rand_int_range (random, 0, 2), value);
    case 9:
      return graft_line_for_graph ("add-node", node->graph, "Neg", value_word, name_word, NULL);
    case 10:
      return graft_line_set_attr (node, "note:string", name_word);
    case 11:
      return graft_line_set_metadata (name, name);
    case 12:
      return graft_line_for_graph ("set-tensor", node->graph, name_word, "int64[1]=1", NULL);
    case 13:
      return g_rand_int_range (random, 0, 6) == 0
                 ? graft_line_for_graph ("extract", node->graph, "", value_word, NULL)
                 : graft_line_for_value ("add-output", value, name_word, NULL);
    default:
      return graft_line_for_value (change[0], value, change[1], NULL);
    }
}

static char *
dup_facts (const GraftInfo *info)
{
  GString *text = g_string_new (NULL);
  g_autofree char *type = graft_info_to_string (info);

  g_string_append (text, type);
  for (gint64 i = 0; (info->tensor != NULL || info->elements != NULL) && i < graft_info_count (info).value;
       i++)
    {
      g_autofree char *element = graft_dim_to_string (graft_info_get_element (info, i));

      g_string_append_printf (text, " %s", element);
    }
  return g_string_free (text, FALSE);
}

/* An edit takes what it can from the shapes before it, and the names from the model before it. */
static void
assert_as_from_scratch (const GraftModel *model, const GraftShapes *earlier)
{
  g_autoptr (GraftShapes) shapes =
      graft_infer (model, &(GraftInferOptions){ .earlier = earlier }, NULL, NULL);
  g_autoptr (GraftShapes) fresh = graft_infer (model, NULL, NULL, NULL);
  const GArray *faults = graft_shapes_get_faults (shapes);

  for (GraftId id = 1; id < graft_model_value_id_limit (model); id++)
    {
      const GraftValue *value = graft_model_get_value (model, id);

      if (value == NULL)
        continue;

      g_autofree char *got = dup_facts (graft_shapes_get (shapes, value));
      g_autofree char *want = dup_facts (graft_shapes_get (fresh, value));
      g_autoptr (GPtrArray) namesakes = graft_model_list_values_named (model, value->name);

      g_assert_true (g_ptr_array_find (namesakes, value, NULL));
      for (guint i = 0; i < namesakes->len; i++)
        g_assert_cmpstr (((GraftValue *) namesakes->pdata[i])->name, ==, value->name);
      g_assert_cmpstr (got, ==, want);
    }
  g_assert_cmpuint (faults->len, ==, graft_shapes_get_faults (fresh)->len);
  for (guint i = 0; i < faults->len; i++)
    g_assert_cmpuint (g_array_index (faults, GraftFault, i).node, ==,
                      g_array_index (graft_shapes_get_faults (fresh), GraftFault, i).node);
}

static void
try_random_edit (GRand *random, GraftHistory *history)
{
  const GraftModel *model = graft_history_get_model (history);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftStep) step = NULL;
  g_autofree char *line = NULL;
  const GraftNode *node;

  for (GraftId id = 1; id < graft_model_node_id_limit (model); id++)
    if (graft_model_get_node (model, id) != NULL)
      g_ptr_array_add (nodes, graft_model_get_node (model, id));
  node = pick_from (random, nodes);
  if (node == NULL)
    return;

  line = write_random_line (random, node, pick_value (random, node));
  g_test_message ("%s", line);
  step = graft_recipe_apply_text (line, model, graft_history_get_shapes (history), NULL, &error);
  if (step == NULL)
    {
      /* A written line may be refused, but always parses. */
      g_assert_false (g_error_matches (error, GRAFT_ERROR, GRAFT_ERROR_SYNTAX));
      return;
    }

  assert_survives_saving (step->model);
  assert_as_from_scratch (step->model, graft_history_get_shapes (history));
  graft_history_commit (history, step);
}

static void
assert_in_order (const GraftModel *model)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint i = 0; i < graphs->len; i++)
    {
      const GraftGraph *graph = graphs->pdata[i];
      g_autoptr (GPtrArray) cyclic = g_ptr_array_new ();
      g_autoptr (GPtrArray) sorted = graft_graph_list_sorted (graph, cyclic);
      guint position = 0;

      g_assert_cmpuint (cyclic->len, ==, 0);
      GRAFT_FOR_EACH_NODE (node, graph)
        g_assert_true (sorted->pdata[position++] == node);
    }
}

static void
test_seed (gconstpointer data)
{
  guint seed = GPOINTER_TO_UINT (data);
  guint kind = seed % G_N_ELEMENTS (models);
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (GraftHistory) history = history_from_text (models[kind]);
  g_autoptr (GraftModel) original = load_text (models[kind]);
  g_autoptr (GPtrArray) versions = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_model_unref);
  g_autoptr (GraftStep) replayed = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *recipe = NULL;

  /* Most versions are dropped, so undo has to rebuild them. */
  graft_history_set_budget (history, 50000);
  g_ptr_array_add (versions, graft_model_ref (original));
  for (guint i = 0; i < N_ATTEMPTS; i++)
    {
      try_random_edit (random, history);
      if (graft_history_get_length (history) == versions->len)
        g_ptr_array_add (versions, graft_model_ref (graft_history_get_model (history)));
      if (models[kind] != broken)
        assert_in_order (graft_history_get_model (history));
    }
  g_assert_cmpuint (versions->len, >, 1);

  recipe = graft_history_dup_recipe (history);
  replayed = graft_recipe_apply_text (recipe, original, NULL, NULL, &error);
  g_assert_no_error (error);
  assert_same_bytes (replayed->model, graft_history_get_model (history));

  for (guint i = versions->len; i > 0; i--)
    {
      g_assert_true (graft_history_go_to (history, i - 1, NULL));
      assert_same_bytes (graft_history_get_model (history), versions->pdata[i - 1]);
    }
  g_assert_false (graft_history_is_modified (history));

  g_assert_true (graft_history_go_to (history, versions->len - 1, NULL));
  assert_same_bytes (graft_history_get_model (history), replayed->model);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint seed = 0; seed < (g_test_thorough () ? 30 * N_SEEDS : N_SEEDS); seed++)
    {
      g_autofree char *path = g_strdup_printf ("/random-edits/seed-%u", seed);

      g_test_add_data_func (path, GUINT_TO_POINTER (seed), test_seed);
    }
  return g_test_run ();
}
