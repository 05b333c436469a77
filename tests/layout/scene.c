#include "layout/fixture.h"
#include "layout/pick.h"
#include "layout/trace.h"
#include "render/chips.h"
#include "render/fonts.h"

#define ARITHMETIC                                                                                           \
  "input x float32[batch,sequence,32]; s = Shape(x) end=2; c = Constant() value=int64[2]=4,8\n"              \
  "t = Concat(s, c) axis=0; y = Reshape(x, t); output y"
#define DIAMOND "input x float32[2]; a = Relu(x); b = Neg(a); c = Abs(a); e = Exp(b); y = Add(e, c); output y"

typedef struct
{
  const char *path, *model, *label, *rows; /* of the value and the node `y` */
  DrawFlags flags;
} TextCase;

static const TextCase texts[] = {
  { "/scene/text/weights",
    "input x float32[n,3,8,8]; init w float32[4,3,3,3]=random; init b float32[4]=random; y = Conv(x, w, b)",
    "n×4×6×6", "W [4×3×3×3]; B [4]" },
  { "/scene/text/integers", "input x float32[6]; s = Constant() value=int64[2]=-1,2; y = Reshape(x, s)",
    "3×2", "shape = -1, 2" },
  { "/scene/text/rounded", "input x float32[]; init k float32[]=0.35355338; y = Mul(x, k)", "scalar",
    "B = ≈0.3536" },
  { "/scene/text/scales",
    "input x float32[1,1,2,2]; init k float32[4]=1,1,2,1.5; init r float32[0]=\n"
    "y = Resize(x, r, k)",
    "1×1×4×3", "roi empty; scales = 1, 1, 2, 1.5" },
  { "/scene/text/shared-weight",
    "input x float16[2,3]; init w float16[3,9]=random; v = Identity(w); y = MatMul(x, v)", "float16 2×9",
    "B float16 [3×9]" },
  { "/scene/text/expression", "input x float32[n]; init k float32[1]=2; y = Concat(x, k) axis=0", "n+1",
    "#1 = 2; axis 0" },
  { "/scene/text/bracketed", "input x float32[2,n]; y = Concat(x, x) axis=1", "2×(2·n)", "axis 1" },
  { "/scene/text/rounded-up",
    "input x float32[batch,3,height,width]; y = MaxPool(x) kernel_shape=[3,3] strides=[2,2] pads=[1,1,1,1] "
    "dilations=[1,1] ceil_mode=0",
    "batch×3×⌈H/2⌉×⌈W/2⌉", "kernel 3 · stride 2" },
  { "/scene/text/rounded-down",
    "input x float32[1,3,in_height,in_width]; y = MaxPool(x) kernel_shape=[2,3] strides=[2,1]",
    "1×3×⌊H/2⌋×(W−2)", "kernel 2,3 · stride 2,1" },
  { "/scene/text/long-names", "input x float32[batch_size,sequence_length]; y = Relu(x)", "B×S", "" },
  { "/scene/text/converter-names", "input x float32[unk__1,unk__2,unk__3,3]; y = Transpose(x) perm=[0,3,1,2]",
    "B×3×H×W", "perm 0,3,1,2" },
  { "/scene/text/shared-initial", "input x float32[rows]; input z float32[runs]; y = Concat(x, z) axis=0",
    "rows+runs", "axis 0" },
  { "/scene/text/convolution",
    "input x float32[1,4,9,9]; init w float32[4,1,3,3]=random\n"
    "y = Conv(x, w) group=4 dilations=[2,2] kernel_shape=[3,3] pads=[2,2,2,2] strides=[1,1]",
    "1×4×9×9", "W [4×1×3×3]; group 4 · dilation 2" },
  { "/scene/text/order", "input x float32[1,2,3]; y = Transpose(x) perm=[0,2,1]", "1×3×2", "perm 0,2,1" },
  { "/scene/text/default-axis", "input x float32[2,3]; y = Softmax(x) axis=-1", "2×3", "" },
  { "/scene/text/older-default-axis", "opset 11; input x float32[2,3]; y = Softmax(x) axis=-1", "2×3",
    "axis -1" },
  { "/scene/text/default-float", "input x float32[2]; y = LeakyRelu(x) alpha=0.01", "2", "" },
  { "/scene/text/in-full", "input x float32[2,3]; y = Softmax(x) axis=-1 name=y", "2×3", "y; axis = -1",
    DRAW_IN_FULL },
  { "/scene/text/counted", "input x float32[4]; a = NonZero(x); y = NonZero(a)", "int64 2×nonzeros₂", "" },
  { "/scene/text/unknown", "input x float32[2]; y = custom:Mystery(x)", "?", "" },
  { "/scene/text/computed", "input x float32[n,3]; y = Shape(x)", "= [n, 3]", "" },
  { "/scene/text/arithmetic-shown", ARITHMETIC, "batch×sequence×4×8", "" },
  { "/scene/text/arithmetic-hidden", ARITHMETIC, "batch×sequence×4×8", "shape = batch, sequence, 4, 8",
    DRAW_WITHOUT_ARITHMETIC },
};

static void
test_text (gconstpointer data)
{
  const TextCase *c = data;
  g_autoptr (Drawn) drawn = draw_text (c->model, c->flags);
  g_autofree char *label = graft_text_to_string (
      graft_scene_find_outlet (drawn->scene, test_value (drawn->model, "y")->id)->label);
  g_autofree char *rows = drawn_rows (drawn, "y");

  g_assert_cmpstr (label, ==, c->label);
  g_assert_cmpstr (rows, ==, c->rows);
}

typedef struct
{
  const char *path, *model, *kinds; /* a letter for each box, by GraftBoxKind */
  guint n_edges, n_backward;
} OddCase;

static const OddCase oddities[] = {
  { "/scene/odd/empty", "opset 17", "", 0, 0 },
  { "/scene/odd/input-is-output", "input x float32[2]; output x; output x", "ioo", 2, 0 },
  { "/scene/odd/returned-weight", "init w float32[2]=1,2; output w", "os", 1, 0 },
  { "/scene/odd/undefined", "y = Add(p, p); output y; output q", "nuoou", 4, 0 },
  { "/scene/odd/self-loop", "input x float32[2]; y = Add(x, y); output y", "ino", 3, 1 },
  { "/scene/odd/cycle", "input x float32[2]; a = Add(x, c); b = Relu(a); c = Neg(b); output b", "innno", 5,
    1 },
  { "/scene/odd/unsorted", "input x float32[2]; b = Relu(a); a = Neg(x); output b", "inno", 3, 0 },
  { "/scene/odd/written-twice", "input x float32[2]; a = Neg(x); a = Abs(x); output a", "inno", 3, 0 },
  { "/scene/odd/unread-constant", "c = Constant() value=int64[1]=1", "n", 0, 0 },
  { "/scene/odd/unlike-outputs", "input x float32[6]; init s int64[3]=1,2,3; a, b, c = Split(x, s); output c",
    "ino", 2, 0 },
};

static void
test_oddity (gconstpointer data)
{
  const OddCase *c = data;
  g_autoptr (Drawn) drawn = draw_text (c->model, DRAW_EXPANDED);
  g_autoptr (GString) kinds = g_string_new (NULL);
  guint n_backward = 0;

  for (guint i = 0; i < drawn->scene->n_boxes; i++)
    g_string_append_c (kinds, "ngiocsu"[drawn->scene->boxes[i].kind]);
  for (guint i = 0; i < drawn->scene->n_edges; i++)
    n_backward += drawn->scene->edges[i].backward;
  g_assert_cmpstr (kinds->str, ==, c->kinds);
  g_assert_cmpuint (drawn->scene->n_edges, ==, c->n_edges);
  g_assert_cmpuint (n_backward, ==, c->n_backward);
}

static void
test_captures (void)
{
  g_autoptr (Drawn) drawn =
      draw_text ("input x float32[n,2]; input c bool[]; init w float32[]=3; h = Relu(x)\n"
                 "y = If(c) then_branch={ t = Mul(h, w); output t } else_branch={ output h }; output y",
                 DRAW_EXPANDED);
  GraftId captured = test_value (drawn->model, "h")->id;

  g_assert_cmpuint (drawn_box (drawn, "y")->n_edges, ==, 2);
  g_assert_true (drawn_box (drawn, "y")->opens);
  drawn_show (drawn, test_node (drawn->model, "t")->graph, DRAW_EXPANDED);
  g_autofree char *label = graft_text_to_string (graft_scene_find_outlet (drawn->scene, captured)->label);
  g_autofree char *rows = drawn_rows (drawn, "t");

  g_assert_cmpint (graft_scene_find_value_box (drawn->scene, captured)->kind, ==, GRAFT_BOX_CAPTURE);
  g_assert_cmpstr (label, ==, "n×2");
  g_assert_cmpstr (rows, ==, "B = 3");
}

static void
test_awkward_name (void)
{
  g_autoptr (Drawn) drawn = draw_text ("input x float32[2]; y = Relu(x)", DRAW_EXPANDED);
  g_autofree char *endless = g_strnfill (5000, 'a');
  GraftValue *value = test_value (drawn->model, "x");

  value->name = "<b>输\xff\n\x01";
  drawn_show (drawn, drawn->model->graph, DRAW_EXPANDED);
  g_autofree char *tamed = graft_text_to_string (drawn->scene->boxes[0].title);
  g_assert_cmpstr (tamed, ==, "<b>输���");

  value->name = endless;
  drawn_show (drawn, drawn->model->graph, DRAW_EXPANDED);
  g_autofree char *shortened = graft_text_to_string (drawn->scene->boxes[0].title);
  g_assert_cmpint (g_utf8_strlen (shortened, -1), ==, 64);
}

static double
centre_of (const GraftBox *box)
{
  return box->rect.x + box->rect.width / 2;
}

static void
test_depth_adds_no_width (gconstpointer flags)
{
  g_autofree char *shallow = write_decoder (12), *deep = write_decoder (80);
  g_autoptr (Drawn) a = draw_text (shallow, GPOINTER_TO_INT (flags));
  g_autoptr (Drawn) b = draw_text (deep, GPOINTER_TO_INT (flags));

  g_assert_cmpfloat (b->scene->width, <=, a->scene->width + 12);
  g_assert_cmpfloat (centre_of (drawn_box (b, "/layers.0/Add")), ==,
                     centre_of (drawn_box (b, "/layers.79/Add")));
}

static void
test_long_chain (void)
{
  g_autoptr (GString) text = g_string_new ("input v0 float32[2]\n");

  for (int i = 0; i < 100000; i++)
    g_string_append_printf (text, "v%d = Neg(v%d)\n", i + 1, i);
  g_autoptr (Drawn) drawn = draw_text (text->str, DRAW_FLAT);

  g_assert_cmpuint (drawn->scene->n_edges, ==, 100000);
  g_assert_cmpfloat (centre_of (drawn_box (drawn, "v1")), ==, centre_of (drawn_box (drawn, "v100000")));
}

/* Scopes in any order, several outputs, and in every third graph edges that lead back. */
static char *
write_random_graph (GRand *random, int count, gboolean cyclic)
{
  GString *text = g_string_new ("input v0 float32[n,4]; input u0 int64[2]\n");
  int outer = 0, inner = 0;

  for (int i = 1; i <= count; i++)
    {
      outer = g_rand_int_range (random, 0, 12) == 0 ? g_rand_int_range (random, 0, 4) : outer;
      inner = g_rand_int_range (random, 0, 5) == 0 ? g_rand_int_range (random, 0, 3) : inner;
      g_string_append_printf (text, "v%d, u%d = %s(", i, i,
                              g_rand_int_range (random, 0, 6) == 0 ? "Shape" : "Dropout");
      for (int j = g_rand_int_range (random, 0, 4); j >= 0; j--)
        {
          int far = g_rand_int_range (random, 0, cyclic ? count : i), near = MAX (0, i - 1 - far % 3);

          g_string_append_printf (text, "%c%d%s", far % 5 == 0 ? 'u' : 'v',
                                  g_rand_int_range (random, 0, 5) == 0 ? far : near, j > 0 ? ", " : ")");
        }
      g_string_append_printf (text, i % 7 == 0 ? "\n" : " name=g%d/h%d/n\n", outer, inner);
      if (i == count || g_rand_int_range (random, 0, 8) == 0)
        g_string_append_printf (text, "output v%d\n", i);
    }
  return g_string_free (text, FALSE);
}

static void
test_random_graphs (void)
{
  for (guint32 seed = 0; seed < 150; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autofree char *text = write_random_graph (random, 2 + seed, seed % 3 == 0);
      g_autoptr (Drawn) drawn = draw_text (text, DRAW_EXPANDED);
      guint n_edges = drawn->scene->n_edges;

      drawn_show (drawn, drawn->model->graph, DRAW_COLLAPSED | DRAW_WITHOUT_ARITHMETIC);
      drawn_show (drawn, drawn->model->graph, DRAW_SIDEWAYS | DRAW_FOLDED | DRAW_IN_FULL);
      drawn_show (drawn, drawn->model->graph, DRAW_FLAT);
      g_assert_cmpuint (drawn->scene->n_edges, ==, n_edges);
    }
}

static void
test_cancel (void)
{
  g_autoptr (Drawn) drawn = draw_text (DIAMOND, DRAW_EXPANDED);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (cancellable);
  g_assert_null (graft_scene_new (drawn->model->graph, drawn->shapes, drawn->groups,
                                  &(GraftSceneOptions){ graft_fonts_measure }, &(GraftJob){ cancellable },
                                  &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_pick (void)
{
  g_autoptr (Drawn) drawn = draw_text (DIAMOND, DRAW_EXPANDED);
  const GraftScene *scene = drawn->scene;
  const GraftBox *sum = drawn_box (drawn, "y");
  const GraftEdge *second = &scene->edges[sum->first_edge + 1];

  g_assert_cmpfloat (second[-1].x, <, second->x);
  g_assert_true (graft_scene_pick (scene, centre_of (sum), sum->rect.y + 12, 3, TRUE).box == sum);
  g_assert_cmpint (graft_scene_pick (scene, second->x, sum->rect.y + 1, 3, TRUE).kind, ==,
                   GRAFT_PICK_INPUT_PORT);
  g_assert_true (graft_scene_pick (scene, second->x, sum->rect.y - 3, 3, FALSE).edge == second);
  g_assert_cmpint (graft_scene_pick (scene, 1, 1, 3, TRUE).kind, ==, GRAFT_PICK_NOTHING);
}

static void
test_sideways (void)
{
  g_autoptr (Drawn) drawn = draw_text (DIAMOND, DRAW_SIDEWAYS);
  const GraftBox *first = drawn_box (drawn, "a"), *sum = drawn_box (drawn, "y");
  const GraftEdge *second = &drawn->scene->edges[sum->first_edge + 1];
  GraftPoint port = graft_scene_get_arrival (drawn->scene, second);

  g_assert_cmpfloat (first->rect.x + first->rect.width, <, sum->rect.x);
  g_assert_cmpfloat (port.x, ==, sum->rect.x);
  g_assert_cmpint (graft_scene_pick (drawn->scene, port.x + 1, port.y, 3, TRUE).kind, ==,
                   GRAFT_PICK_INPUT_PORT);
  g_assert_true (graft_scene_pick (drawn->scene, port.x - 3, port.y, 3, FALSE).edge == second);
}

static void
test_unchanged_sizes_are_faint (void)
{
  g_autoptr (Drawn) drawn =
      draw_text ("input x float32[1,8,4]; init w float32[4,6]=random; y = MatMul(x, w)", 0);
  const GraftText *label = graft_scene_find_outlet (drawn->scene, test_value (drawn->model, "y")->id)->label;

  g_assert_cmpuint (label->n_runs, ==, 2);
  g_assert_cmpstr (label->runs[0].text, ==, "1×8×");
  g_assert_cmpint (label->runs[0].ink, ==, GRAFT_INK_SAME);
  g_assert_cmpint (label->runs[1].ink, ==, GRAFT_INK_PLAIN);
}

static void
test_inputs_stand_on_top (void)
{
  g_autofree char *text = write_decoder (2);
  g_autoptr (Drawn) drawn = draw_text (text, DRAW_FLAT);

  g_assert_cmpfloat (graft_scene_find_value_box (drawn->scene, test_value (drawn->model, "mask")->id)->rect.y,
                     ==,
                     graft_scene_find_value_box (drawn->scene, test_value (drawn->model, "x0")->id)->rect.y);
}

static void
test_chips (void)
{
  g_autofree char *text = write_decoder (2);
  g_autoptr (Drawn) drawn = draw_text (text, DRAW_WITHOUT_ARITHMETIC);
  const GraftScene *scene = drawn->scene;

  for (guint i = 0; i < scene->n_boxes; i++)
    {
      GraftChip chip = graft_chip_fit (scene, &scene->boxes[i], 0.3);

      g_assert_cmpfloat (chip.factor * 0.3, >, 0.47);
      for (guint j = 0; j < i; j++)
        {
          GraftChip other = graft_chip_fit (scene, &scene->boxes[j], 0.3);

          g_assert_false (graft_rect_touches (&chip.rect, &other.rect));
        }
    }
}

static void
test_steps (void)
{
  g_autoptr (Drawn) drawn = draw_text (DIAMOND, DRAW_EXPANDED);

  g_assert_true (graft_scene_step (drawn->scene, drawn_box (drawn, "a"), GRAFT_DIRECTION_DOWN)
                 == drawn_box (drawn, "b"));
  g_assert_true (graft_scene_step (drawn->scene, drawn_box (drawn, "y"), GRAFT_DIRECTION_UP)
                 == drawn_box (drawn, "e"));
  g_assert_true (graft_scene_step (drawn->scene, drawn_box (drawn, "b"), GRAFT_DIRECTION_RIGHT)
                 == drawn_box (drawn, "c"));
  g_assert_null (graft_scene_step (drawn->scene, drawn_box (drawn, "b"), GRAFT_DIRECTION_LEFT));
}

static void
test_trace (void)
{
  g_autoptr (GraftModel) model = test_model (DIAMOND);
  GraftId start = test_node (model, "b")->id;
  g_autoptr (GraftTrace) down = graft_trace_new (model->graph, &start, 1, NULL, TRUE);
  g_autoptr (GraftTrace) up = graft_trace_new (model->graph, NULL, 0, test_value (model, "c"), FALSE);

  g_assert_cmpuint (down->n_nodes, ==, 2);
  g_assert_true (down->nodes[test_node (model, "y")->id]);
  g_assert_false (down->values[test_value (model, "c")->id]);
  g_assert_cmpuint (up->n_nodes, ==, 2);
  g_assert_true (up->values[test_value (model, "x")->id]);
  g_assert_false (up->nodes[start]);
}

void
add_scene_tests (void)
{
  TEST_ADD_CASES (texts, test_text);
  TEST_ADD_CASES (oddities, test_oddity);
  g_test_add_func ("/scene/captures", test_captures);
  g_test_add_func ("/scene/awkward-name", test_awkward_name);
  g_test_add_data_func ("/scene/depth-adds-no-width/grouped", GINT_TO_POINTER (DRAW_EXPANDED),
                        test_depth_adds_no_width);
  g_test_add_data_func ("/scene/depth-adds-no-width/flat", GINT_TO_POINTER (DRAW_FLAT),
                        test_depth_adds_no_width);
  g_test_add_func ("/scene/long-chain", test_long_chain);
  g_test_add_func ("/scene/random-graphs", test_random_graphs);
  g_test_add_func ("/scene/cancel", test_cancel);
  g_test_add_func ("/scene/pick", test_pick);
  g_test_add_func ("/scene/sideways", test_sideways);
  g_test_add_func ("/scene/unchanged-sizes-are-faint", test_unchanged_sizes_are_faint);
  g_test_add_func ("/scene/inputs-stand-on-top", test_inputs_stand_on_top);
  g_test_add_func ("/scene/chips", test_chips);
  g_test_add_func ("/scene/steps", test_steps);
  g_test_add_func ("/scene/trace", test_trace);
}
