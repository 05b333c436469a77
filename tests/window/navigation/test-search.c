#include "app/navigation/search-index.h"
#include "support/model-text.h"

#define MODEL                                                                                                \
  "input image float32[batch,3,8,8]; input flag bool[]; init stem.weight float32[16,3,3,3]=random;"          \
  "a = Conv(image, stem.weight) strides=[2,2] name=stem/Conv;"                                               \
  "b = LeakyRelu(a) name=block10/act; c = Relu(b) name=block1/act;"                                          \
  "d = If(flag) then_branch={ t = Neg(c) name=图层; output t } else_branch={ output c } name=choice;"      \
  "output d"

typedef struct
{
  const char *path, *query, *want;
} SearchCase;

static const SearchCase cases[] = {
  { "/search/name", "STEM/conv", "stem/Conv" },
  { "/search/exact-first", "relu", "block1/act block10/act" },
  { "/search/whole-word-first", "block1", "block1/act block10/act" },
  { "/search/operator-only", "op:Relu", "block1/act" },
  { "/search/prefix-is-not-text", "op", "" },
  { "/search/several-words", "act leaky", "block10/act" },
  { "/search/attribute", "strides = 2, 2", "stem/Conv" },
  { "/search/shape-with-commas", "[16, 3, 3, 3]", "stem.weight" },
  { "/search/shape-as-drawn", "batch×3×8×8", "image" },
  { "/search/shape-and-operator", "16x3x3 conv", "stem/Conv" },
  { "/search/full-width", "１６，３，３，３", "stem.weight" },
  { "/search/type", "bool", "flag" },
  { "/search/inner-graph", "图", "图层" },
  { "/search/nothing", "softmax", "" },
  { "/search/blank", "  ", "" },
  { "/search/error-message",
    "Non-zero status code returned while running Conv node. Name:'stem/Conv' Status Message: Input channels "
    "C "
    "is not equal to kernel channels",
    "stem/Conv" },
};

static void
test_search (gconstpointer data)
{
  const SearchCase *c = data;
  g_autoptr (GraftModel) model = test_model (MODEL);
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GraftSearchIndex) index = graft_search_index_new (model, shapes);
  g_autoptr (GArray) matches = graft_search_index_find (index, c->query);
  g_autoptr (GString) got = g_string_new (NULL);

  for (guint i = 0; i < matches->len; i++)
    {
      GraftMatch match = g_array_index (matches, GraftMatch, i);

      g_string_append_printf (got, i > 0 ? " %s" : "%s",
                              match.node != 0 ? graft_model_get_node (model, match.node)->name
                                              : graft_model_get_value (model, match.value)->name);
    }
  g_assert_cmpstr (got->str, ==, c->want);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_search);
  return g_test_run ();
}
