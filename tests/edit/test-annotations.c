/* Quantisation annotations through edits. */
#include "format/fixtures.h"
#include "recipe/support.h"

#define FLOAT "2{ 1{ 1:1 2{ 1{ 1:2 } } } }"

typedef struct
{
  const char *path, *recipe;
  const char *subject, *scale; /* %NULL if the annotation goes, and its tensor with it */
} Case;

static const Case cases[] = {
  { "/annotations/prune", "prune", "a", "s" },
  { "/annotations/simplify", "simplify", "a", "s" },
  { "/annotations/rename", "rename a hidden\nrename s scale\nprune", "hidden", "scale" },
  { "/annotations/extract-with", "extract '' a", "a", "s" },
  { "/annotations/delete", "delete a\nprune", NULL, NULL },
};

static gboolean
contains (GBytes *bytes, GBytes *part)
{
  return memmem (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), g_bytes_get_data (part, NULL),
                 g_bytes_get_size (part))
         != NULL;
}

static void
test_case (gconstpointer data)
{
  const Case *c = data;
  g_autoptr (GraftModel) model = test_load_bytes (test_wire (
      "1:8 7{ 1{ 1\"x\" 2\"a\" 4\"Exp\" } 1{ 1\"a\" 2\"y\" 4\"Neg\" } 2\"g\" 5{ 2:1 8\"s\" 9#0000803f } "
      "11{ 1\"x\" " FLOAT " } 12{ 1\"y\" " FLOAT
      " } 14{ 1\"a\" 2{ 1\"SCALE_TENSOR\" 2\"s\" } } } 8{ 2:17 }"));
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftStep) step = graft_recipe_apply_text (c->recipe, model, NULL, NULL, &error);
  g_autoptr (GBytes) saved = NULL, annotation = NULL;

  g_assert_no_error (error);
  saved = graft_model_serialize (step->model, NULL);
  annotation = c->subject != NULL
                   ? test_wire ("14{ 1\"%s\" 2{ 1\"SCALE_TENSOR\" 2\"%s\" } }", c->subject, c->scale)
                   : test_wire ("1\"SCALE_TENSOR\"");
  g_assert_cmpint (contains (saved, annotation), ==, c->subject != NULL);
  g_assert_cmpuint (graft_graph_count (step->model->graph, GRAFT_ROLE_INITIALIZER), ==, c->scale != NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_ROWS (cases, test_case);
  return g_test_run ();
}
