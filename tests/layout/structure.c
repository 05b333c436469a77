/* The groups of models without module names. */
#include "layout/fixture.h"

/* Each reads `x$` and writes `x#`. */
static const char *const parts[128] = {
  ['c'] = "a$ = Conv(x$, w); b$ = Sigmoid(a$); x# = Neg(b$)",
  ['d'] = "a$ = Conv(x$, w) strides=[2,2]; x# = Relu(a$)",
  ['r'] = "a$ = Conv(x$, w); b$ = Relu(a$); c$ = Conv(b$, w); d$ = Add(c$, x$); x# = Relu(d$)",
  ['s'] = ("a$ = GlobalAveragePool(x$); b$ = Conv(a$, w); c$ = Relu(b$); d$ = Conv(c$, w); e$ = Sigmoid(d$)\n"
           "x# = Mul(x$, e$)"),
  ['p'] = "a$ = Conv(x$, w); b$ = Conv(x$, w); c$ = Concat(a$, b$) axis=0; x# = Neg(c$)",
  ['t'] =
      ("q$ = MatMul(x$, m); a$ = MatMul(q$, x$); b$ = Softmax(a$); c$ = MatMul(b$, x$); o$ = MatMul(c$, m)\n"
       "h$ = Add(x$, o$); d$ = MatMul(h$, m); e$ = Relu(d$); f$ = MatMul(e$, m); x# = Add(h$, f$)"),
  ['j'] = ("a$ = Conv(x$, w); b$ = Conv(a$, w); c$ = Concat(a$, b$) axis=0; d$ = Conv(c$, w)\n"
           "x# = Concat(x$, a$, b$, d$) axis=0"),
  ['o'] = "a$ = Conv(x$, w); b$ = Neg(a$); c$ = Neg(b$); x# = Add(c$, x$)",
  ['v'] = "x# = Conv(x$, w)",
  ['n'] = "x# = Neg(x$)",
};

static char *
write_network (const char *plan)
{
  GString *text = g_string_new ("input x0 float32[1,8,16,16]; init w float32[8,8,1,1]=random\n"
                                "init m float32[16,16]=random\n");

  for (guint i = 0; plan[i] != '\0'; i++)
    {
      for (const char *at = parts[(int) plan[i]]; *at != '\0'; at++)
        if (*at == '$' || *at == '#')
          g_string_append_printf (text, "%u", i + (*at == '#'));
        else
          g_string_append_c (text, *at);
      g_string_append_c (text, '\n');
    }
  g_string_append_printf (text, "output x%zu", strlen (plan));
  return g_string_free (text, FALSE);
}

typedef struct
{
  const char *path, *plan, *want;
} NetworkCase;

static const NetworkCase cases[] = {
  { "/structure/small-stays-plain", "rr", "" },
  { "/structure/residual", "nrrrn",
    "Residual blocks:15×3 >Residual block 1:5 >Residual block 2:5 >Residual block 3:5" },
  { "/structure/gate-and-branches", "nsnnpnnn", "Squeeze and excite:6 Parallel branches:3" },
  { "/structure/dense-block", "njnnnnnnnnnnnn", "Parallel branches:5" },
  { "/structure/repeats", "nccccc",
    "Convolution blocks:15×5 >Convolution block 1:3 >Convolution block 2:3 >Convolution block 3:3 "
    ">Convolution block 4:3 >Convolution block 5:3" },
  { "/structure/block-and-its-layer-alone", "nnoovnnnnnnnnnnnn",
    "Residual blocks:8×2 >Residual block 1:4 >Residual block 2:4" },
  { "/structure/stages", "drdrdrnn",
    "Stage 1, 8 channels:7 >Residual block:5 Stage 2, 8 channels:7 >Residual block:5 Stage 3, 8 channels:7 "
    ">Residual block:5" },
  { "/structure/transformer", "ntt",
    "Transformer layers:20×2 >Transformer layer 1:10 >>Attention block:6 >>>Attention:3 >>Feed-forward "
    "block:4 "
    ">Transformer layer 2:10 >>Attention block:6 >>>Attention:3 >>Feed-forward block:4" },
};

static void
test_network (gconstpointer data)
{
  const NetworkCase *c = data;
  g_autofree char *text = write_network (c->plan);
  g_autoptr (Drawn) drawn = draw_text (text, DRAW_FOLDED);
  g_autofree char *got = describe_groups (drawn->groups);

  g_assert_cmpstr (got, ==, c->want);
}

/* Whatever the mixture, the groups nest, have keys of their own, and can be drawn closed. */
static void
test_random_networks (void)
{
  for (guint32 seed = 0; seed < 40; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autofree char *plan = g_strnfill (5 + 2 * seed, 'n'), *text = NULL;

      for (char *part = plan; *part != '\0'; part++)
        *part =
            part > plan && g_rand_boolean (random) ? part[-1] : "cdrsptn"[g_rand_int_range (random, 0, 7)];
      text = write_network (plan);
      g_autoptr (Drawn) drawn = draw_text (text, DRAW_FOLDED);

      for (guint i = 0; i < graft_groups_count (drawn->groups); i++)
        g_assert_cmpuint (graft_groups_find (drawn->groups, graft_groups_get (drawn->groups, i)->key)->index,
                          ==, i);
      drawn_show (drawn, drawn->model->graph, DRAW_FOLDED | DRAW_OVERVIEW | DRAW_SIDEWAYS);
    }
}

/* The mask is made between the operators of the attention, which has to wait for it. */
static void
test_weights_stay_with_their_layer (void)
{
  g_autoptr (Drawn) drawn =
      draw_text ("input x float32[4,4]; init w float32[4,4]=random; t = Transpose(w); h = Relu(x)\n"
                 "a = MatMul(h, h); m = Neg(h); b = Add(a, m); p = Softmax(b); c = MatMul(p, h)\n"
                 "y = MatMul(c, t); output y",
                 DRAW_FOLDED | DRAW_OVERVIEW);
  g_autofree char *titles = drawn_titles (drawn);

  g_assert_cmpstr (titles, ==, "Relu Neg Attention Transpose MatMul");
}

void
add_structure_tests (void)
{
  TEST_ADD_CASES (cases, test_network);
  g_test_add_func ("/structure/weights-stay-with-their-layer", test_weights_stay_with_their_layer);
  g_test_add_func ("/structure/random", test_random_networks);
}
