#include "fixtures.h"

#include <unistd.h>

typedef struct
{
  const char *path;
  const char *content;
  gsize size;
  const char *mention;
} ForeignCase;

#define BYTES(literal) literal, sizeof literal - 1

static const ForeignCase foreign_cases[] = {
  { "/read/foreign/empty", BYTES (""), "is empty" },
  { "/read/foreign/lfs", BYTES ("version https://git-lfs.github.com/spec/v1\noid sha256:0\n"),
    "git lfs pull" },
  { "/read/foreign/html", BYTES ("\n\n<!DOCTYPE html>\n<html lang=en>"), "HTML page" },
  { "/read/foreign/torch-zip", BYTES ("PK\3\4\0\0\x08\x08 archive/data.pkl"), "PyTorch checkpoint" },
  { "/read/foreign/torch-pickle", BYTES ("\x80\2\x8a\nl\xfc\x9c"), "PyTorch checkpoint" },
  { "/read/foreign/graph-def", BYTES ("\n\x0a\n\1x\x12\5Const"), "TensorFlow model" },
  { "/read/foreign/saved-model", BYTES ("\x08\1\x12\4\n\2\x22\0"), "TensorFlow model" },
  { "/read/foreign/tflite", BYTES ("\x1c\0\0\0TFL3\0\0"), "TensorFlow Lite" },
  { "/read/foreign/safetensors", BYTES ("\x20\0\0\0\0\0\0\0{\"w\":{\"data_offsets\":[0,4]}}"),
    "safetensors" },
  { "/read/foreign/text-format", BYTES ("ir_version: 8\ngraph {\n}\n"), "written as text" },
  { "/read/foreign/zeros", BYTES ("\0\0\0\0\0\0"), "zeros" },
  { "/read/foreign/noise", BYTES ("\xf7\x13\x01\x9e\xe2"), "no format" },
  { "/read/foreign/cut-off", BYTES ("\x08\x08\x3a\x7f\n\0"), "6 bytes of at least 131" },
  { "/read/foreign/cut-before-graph", BYTES ("\x08\x08\x12\1a"), "ends before its graph" },
  { "/read/foreign/damaged", BYTES ("\x08\x08\x3a\4\n\2\x0f\0"), "at byte 6" },
  { "/read/foreign/two-graphs", BYTES ("\x08\x08\x3a\0\x3a\0"), "at byte 4" },
  { "/read/foreign/forged-payload", BYTES ("\x08\x08\x3a\x08\x2a\6\xf8\xff\xff\xff\x0f\0"), "at byte 6" },
};

static void
test_foreign (gconstpointer data)
{
  const ForeignCase *c = data;
  g_autoptr (GError) error = NULL;

  test_put_file ("model.onnx", g_bytes_new (c->content, c->size));
  g_assert_null (graft_model_load ("model.onnx", NULL, &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_FORMAT);
  test_assert_mentions (error, "model.onnx");
  test_assert_mentions (error, c->mention);
}

typedef struct
{
  const char *path;
  const char *graph;
  const char *writer; /* of the first input of the node `reader`; "input" or "nothing" if it is no node */
} BindingCase;

#define WRITER(name) "1{ 2\"v\" 3\"" name "\" 4\"Constant\" } "
#define READER "1{ 1\"v\" 2\"r\" 3\"reader\" 4\"Neg\" } "
#define INNER(nodes) "1{ 2\"o\" 4\"If\" 5{ 1\"then_branch\" 6{ " nodes " } 20:5 } } "

static const BindingCase binding_cases[] = {
  { "/read/binding/unsorted", READER WRITER ("late") WRITER ("later"), "late" },
  { "/read/binding/latest-before", WRITER ("a") WRITER ("b") READER WRITER ("c"), "b" },
  { "/read/binding/input-before-writer", READER WRITER ("a") "11{ 1\"v\" }", "input" },
  { "/read/binding/writer-after-input", WRITER ("a") READER "11{ 1\"v\" }", "a" },
  { "/read/binding/cycle", "1{ 1\"v\" 2\"v\" 3\"reader\" 4\"Neg\" }", "reader" },
  { "/read/binding/undefined", INNER (READER), "nothing" },
  { "/read/binding/captured", WRITER ("a") INNER (READER) WRITER ("b"), "a" },
  { "/read/binding/shadowed", WRITER ("outer") INNER (WRITER ("inner") READER), "inner" },
  { "/read/binding/shadowed-later", WRITER ("outer") INNER (READER WRITER ("inner")), "outer" },
};

static void
test_binding (gconstpointer data)
{
  const BindingCase *c = data;
  g_autoptr (GraftModel) model = test_load_bytes (test_wire ("1:8 7{ %s }", c->graph));
  const GraftValue *value = test_node (model, "reader")->inputs[0];

  if (value->producer != NULL)
    g_assert_cmpstr (value->producer->name, ==, c->writer);
  else
    g_assert_cmpstr (graft_value_is_defined (value) ? "input" : "nothing", ==, c->writer);
}

static void
test_names_with_nul (void)
{
  g_autoptr (GraftModel) model = test_load_bytes (
      test_wire ("1:8 7{ 1{ 1#610062 1#610063 1#61c08062 3\"sum\" 4\"Sum\" } 11{ 1#610063 } }"));
  const GraftNode *sum = test_node (model, "sum");

  g_assert_false (graft_value_is_defined (sum->inputs[0]));
  g_assert_true (graft_value_is_defined (sum->inputs[1]));
  g_assert_true (sum->inputs[0] != sum->inputs[2]);
}

static void
test_attributes (void)
{
  g_autoptr (GraftModel) model = test_load_bytes (test_wire (
      "1:3 7{ 1{ 3\"n\" 5{ 1\"untyped\" 3:-7 } 5{ 1\"zero\" 20:2 } 5{ 1\"mistyped\" 2~0000803f 20:2 }"
      " 5{ 1\"packed\" 8#010203 20:7 } } }"));
  const GraftNode *node = test_node (model, "n");

  g_assert_cmpint (graft_node_get_int (node, "untyped", 1), ==, -7);
  g_assert_cmpint (graft_node_get_int (node, "zero", 1), ==, 0);
  g_assert_cmpuint (graft_node_find_attr (node, "mistyped")->count, ==, 0);
  g_assert_cmpint (graft_node_find_attr (node, "packed")->ints[2], ==, 3);
}

static void
test_declared_sizes (void)
{
  g_autoptr (GraftModel) model = test_load_bytes (test_wire (
      "1:8 7{ 11{ 1\"x\" 2{ 1{ 1:7 2{ 1{ 1:-1 } 1{ } 1{ 2\"a+1\" } 1{ 2\"\" } 1{ 1:0 } } } } } }"));
  const GraftInfo *type = graft_graph_get_entry (model->graph, GRAFT_ROLE_INPUT, 0)->type;

  g_assert_cmpint (type->dtype, ==, GRAFT_DTYPE_INT64);
  g_assert_true (graft_dim_is (type->dims[0], -1));
  g_assert_true (graft_dim_is_unknown (type->dims[1]));
  g_assert_cmpstr (graft_dim_get_symbol (type->dims[2]), ==, "a+1");
  g_assert_true (graft_dim_is_unknown (type->dims[3]));
  g_assert_true (graft_dim_is (type->dims[4], 0));
}

static void
test_every_cut (void)
{
  g_autoptr (GBytes) whole =
      test_wire ("1:8 2\"p\" 7{ 1{ 1\"w\" 2\"y\" 4\"Neg\" } 5{ 1:300 2:1 8\"w\" 9*1200 } }");

  for (gsize size = 1; size < g_bytes_get_size (whole); size++)
    {
      g_autoptr (GBytes) part = g_bytes_new_from_bytes (whole, 0, size);
      g_autoptr (GError) error = NULL;

      g_assert_null (graft_model_load_bytes (part, &error));
      test_assert_mentions (error, "cut off");
    }
}

typedef struct
{
  const char *path;
  const char *frame, *part; /* the file, with one too many of @part in it */
  guint limit;
  const char *mention;
} RepeatCase;

static const RepeatCase repeat_cases[] = {
  { "/read/limit/opsets", "1:8 7{ } %s", "8{ } ", GRAFT_MAX_OPSETS, "opsets" },
  { "/read/limit/opsets-of-a-function", "1:8 7{ } 25{ %s }", "9{ } ", GRAFT_MAX_OPSETS, "opsets" },
  { "/read/limit/stored-shapes", "1:8 7{ %s }", "13{ 1\"v\" } ", GRAFT_MAX_ENTRIES_OF_NAME,
    "“v” is declared" },
  { "/read/limit/initializers", "1:8 7{ %s }", "5{ 8\"v\" } ", GRAFT_MAX_ENTRIES_OF_NAME, "“v” is declared" },
  { "/read/limit/parameters", "1:8 7{ } 25{ %s }", "4\"v\" ", GRAFT_MAX_ENTRIES_OF_NAME, "“v” is declared" },
};

static void
test_repeat (gconstpointer data)
{
  const RepeatCase *c = data;
  g_autoptr (GString) parts = g_string_new (NULL);
  g_autoptr (GBytes) file = NULL;
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i <= c->limit; i++)
    g_string_append (parts, c->part);
  file = test_wire (c->frame, parts->str);
  g_assert_null (graft_model_load_bytes (file, &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_LIMIT);
  test_assert_mentions (error, c->mention);
}

/* Of two functions of one name the first is called, and the second once that has gone. */
static void
test_overloads (void)
{
  g_autoptr (GraftModel) read =
      test_load_bytes (test_wire ("1:8 7{ 1{ 3\"n\" 4\"F\" 8\"b\" } } 25{ 1\"F\" 13\"a\" } 25{ 1\"F\" "
                                  "10\"ai.onnx\" 13\"b\" } 25{ 1\"F\" 13\"b\" }"));
  g_autoptr (GraftModel) model = graft_model_copy (read);
  const GraftNode *node = test_node (model, "n");

  g_assert_true (graft_model_find_function (model, node) == model->functions->pdata[1]);
  graft_model_remove_function (model, model->functions->pdata[1]);
  g_assert_true (graft_model_find_function (model, node) == model->functions->pdata[1]);
  g_assert_cmpuint (graft_model_remove_uncalled_functions (model), ==, 1);
  g_assert_true (graft_model_find_function (model, node) == model->functions->pdata[0]);
}

/* The pointers alone would fit, at a quarter of the memory. */
static void
test_sparse_strings (void)
{
  long long count = (long long) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE) / 32;
  g_autoptr (GraftModel) model =
      test_load_bytes (test_wire ("1:8 7{ 15{ 1{ 1:0 2:8 8\"s\" } 3:%lld } }", count));
  g_autoptr (GError) error = NULL;

  g_assert_null (graft_weight_load (test_initializer (model, "s"), &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_LIMIT);
}

static void
test_is_a_folder (gconstpointer unused)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (graft_model_load (".", NULL, &error));
  test_assert_mentions (error, "is a folder");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_ROWS (foreign_cases, test_foreign);
  TEST_ADD_ROWS (binding_cases, test_binding);
  TEST_ADD_ROWS (repeat_cases, test_repeat);
  g_test_add_func ("/read/overloads", test_overloads);
  g_test_add_func ("/read/sparse-strings", test_sparse_strings);
  g_test_add_func ("/read/names-with-nul", test_names_with_nul);
  g_test_add_func ("/read/attributes", test_attributes);
  g_test_add_func ("/read/declared-sizes", test_declared_sizes);
  g_test_add_func ("/read/every-cut", test_every_cut);
  test_add_in_folder ("/read/folder", NULL, test_is_a_folder);
  return g_test_run ();
}
