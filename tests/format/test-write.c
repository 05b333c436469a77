#include "fixtures.h"

typedef struct
{
  const char *path;
  const char *model;
} RoundTripCase;

static const RoundTripCase round_trips[] = {
  { "/write/same/empty-fields",
    "1:8 2\"\" 5:0 7{ 1{ 1\"\" 2\"\" 3\"\" 7\"\" } 2\"\" } 8{ 1\"\" 2:0 } 14{ 1\"\" }" },
  { "/write/same/unknown-fields", "1:8 7{ 1{ 5{ 1\"a\" 3:1 20:2 99:1 } 99\"n\" } 5{ 1:2000 2:2 9*2000 99:1 } "
                                  "11{ 2{ 1{ 1:99 2{ 1{ 99:1 } } } } } 99:2 }"
                                  " 8{ 2:1 99:1 } 99~01020304" },
  { "/write/same/opaque-parts",
    "1:11 7{ 1{ 9{ 1\"k\" } 10{ 1\"d\" } } 14{ 1\"q\" } 16{ 1\"k\" } } 20{ 1{ } } 25{ } 26{ }" },
  { "/write/same/odd-names",
    "1:8 7{ 1{ 1#6100 1#c080 1#c081 1#c000 1#c0 2#fffe 5{ 1\"s\" 4#0001c0 20:3 } } }" },
  { "/write/same/large-typed-data",
    "1:8 7{ 5{ 1:500 2:1 4*2000 8\"f\" } 5{ 1:250 2:11 8\"d\" 10*2000 12\"doc\" } }" },
  { "/write/same/two-data-fields", "1:8 7{ 5{ 1:500 2:1 4*2000 9*2000 } }" },
  { "/write/same/nested-payload",
    "1:8 7{ 1{ 5{ 1\"g\" 6{ 1{ 5{ 1\"v\" 5{ 1:20000 2:2 9*20000 } 20:4 } } } 20:5 } } }" },
  { "/write/same/stray-tensor", "1:8 7{ 1{ 5{ 1\"i\" 3:1 5{ 9*3000 } 20:2 } } 5{ 9*2000 } }" },
  { "/write/same/sparse",
    "1:8 7{ 5{ 8\"d\" } 15{ 1{ 1:500 2:1 8\"s\" 9*2000 } 2{ 1:500 2:7 9*4000 } 3:9000 } }" },
  { "/write/same/implied-values",
    "1:8 7{ 1{ 5{ 1\"i\" 20:2 } 5{ 1\"j\" 3:0 20:2 } 5{ 1\"old\" 2~0100c07f } 5{ 20:77 } } }" },
  { "/write/same/attribute-lists", "1:8 7{ 1{ 5{ 9\"a\" 9\"\" 20:8 } 5{ 10{ 9*2000 } 10{ } 20:9 } 5{ 11{ } "
                                   "11{ 2\"g\" } 20:10 } 5{ 14{ } 20:13 }"
                                   " 5{ 15{ 4{ } } 15{ 7{ 2\"o\" } } 20:14 } 5{ 20:12 23{ 3:1 } } } }" },
  { "/write/same/function", "1:8 7{ } 25{ 1\"f\" 4\"a\" 5\"b\" 6\"k\" 7{ 1\"a\" 2\"b\" 5{ 1\"x\" 20:1 "
                            "21\"k\" } } 8\"doc\" 9{ 2:17 } 10\"d\""
                            " 11{ 1\"m\" 3:2 20:2 } 12{ 1\"a\" } 13\"o\" 14{ 1\"k\" } }" },
};

static void
assert_serializes_to (const GraftModel *model, GBytes *want)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) got = graft_model_serialize (model, &error);

  g_assert_no_error (error);
  g_assert_cmpmem (g_bytes_get_data (got, NULL), g_bytes_get_size (got), g_bytes_get_data (want, NULL),
                   g_bytes_get_size (want));
  g_bytes_unref (want);
}

static GraftModel *
load_editable (const char *wire)
{
  g_autoptr (GraftModel) model = test_load_bytes (test_wire ("%s", wire));

  return graft_model_copy (model);
}

static void
test_round_trip (gconstpointer data)
{
  const RoundTripCase *c = data;
  g_autoptr (GraftModel) model = load_editable (c->model);

  assert_serializes_to (model, test_wire ("%s", c->model));
}

#define ANNOTATED(name, axis, size)                                                                          \
  "1:8 7{ 1{ 1\"" name "\" 3\"n\" 5{ 1\"axis\" 3:" axis " 13\"why\" 20:2 } }"                                \
  " 11{ 1\"" name "\" 2{ 1{ 1:1 2{ 1{ " size " 3\"BATCH\" } } } 6\"IMAGE\" } 3\"doc\" } }"

static void
edit_annotated (GraftModel *model, const char *name, gint64 axis, const char *type_text)
{
  GraftEntry *input = graft_graph_get_entry (model->graph, GRAFT_ROLE_INPUT, 0);
  g_autoptr (GraftInfo) type = test_info (type_text);

  graft_value_set_name (input->value, name);
  graft_node_set_int (test_node (model, "n"), "axis", axis);
  graft_entry_set_type (input, type);
}

static void
test_edit_and_back (void)
{
  g_autoptr (GraftModel) model = load_editable (ANNOTATED ("x", "1", "1:4"));

  edit_annotated (model, "image", 0, "float32[batch]");
  assert_serializes_to (model, test_wire (ANNOTATED ("image", "0", "2\"batch\"")));
  edit_annotated (model, "x", 1, "float32[4]");
  assert_serializes_to (model, test_wire (ANNOTATED ("x", "1", "1:4")));
}

static void
test_replaced_weight (void)
{
  g_autoptr (GraftModel) model = load_editable ("1:8 7{ 5{ 1:500 2:1 4*2000 8\"w\" 12\"doc\" } }");
  g_autoptr (GraftTensor) tensor = test_tensor ("int4[3]=-1,2,-8");
  g_autoptr (GraftWeight) weight = graft_weight_new (tensor);

  graft_entry_set_weight (graft_graph_get_entry (model->graph, GRAFT_ROLE_INITIALIZER, 0), weight);
  assert_serializes_to (model, test_wire ("1:8 7{ 5{ 1:3 2:22 8\"w\" 9#2f08 12\"doc\" } }"));
}

static void
test_built_model (void)
{
  g_autoptr (GraftModel) built = test_model (
      "input c bool[]; input s sequence<float32[n,2]>; init w float32[40,40]=random\n"
      "function local:Scale factor=2.0 { input a; k = Constant() value_float=@factor;"
      " b = Mul(a, k); output b }\n"
      "r = If(c) then_branch={ t = local:Scale(w); output t } else_branch={ output w }; output r");
  g_autoptr (GraftModel) model = test_load_bytes (graft_model_serialize (built, NULL));
  g_autofree char *type =
      graft_info_to_string (graft_graph_get_entry (model->graph, GRAFT_ROLE_INPUT, 1)->type);

  g_assert_cmpstr (type, ==, "sequence<float32[n, 2]>");
  g_assert_true (test_node (model, "t")->inputs[0] == test_value (model, "w"));
  g_assert_cmpfloat (graft_model_find_function (model, test_node (model, "t"))->attrs[0].floats[0], ==, 2);
  g_assert_cmpstr (test_node (model, "k")->attrs[0].reference, ==, "factor");
  test_assert_initializer (model, "w", "float32[40,40]=random");
}

typedef struct
{
  const char *path;
  GraftKind kind;
  const char *wire;
  const char *type;
} ValueCase;

static const ValueCase values[] = {
  { "/write/pb/tensor", GRAFT_KIND_TENSOR, "1:2 1:1000 2:2 8\"v\" 9*2000", "uint8[2, 1000]" },
  { "/write/pb/strings", GRAFT_KIND_TENSOR, "1:2 2:8 6\"a\" 6#6200 8\"v\"", "string[2]" },
  { "/write/pb/sequence", GRAFT_KIND_SEQUENCE, "1\"v\" 2:1 3{ 1:1 2:2 9#07 } 3{ 1:2 2:2 9#0809 }",
    "sequence<uint8[?]>" },
  { "/write/pb/optional", GRAFT_KIND_OPTIONAL, "1\"v\" 2:3 5{ 2:1 3{ 2:9 9#01 } }",
    "optional<sequence<bool[]>>" },
  { "/write/pb/empty-optional", GRAFT_KIND_OPTIONAL, "1\"v\"", NULL },
  { "/write/pb/map", GRAFT_KIND_MAP, "1\"v\" 2:7 3:4 3:5 5{ 2:1 3{ 2:2 9#01 } 3{ 2:2 9#02 } }", NULL },
};

static void
test_pb (gconstpointer data)
{
  const ValueCase *c = data;
  g_autoptr (GBytes) bytes = test_wire ("%s", c->wire);
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftInfo) value = NULL;
  g_autofree char *name = NULL;
  g_autofree char *type = NULL;

  test_put_file ("in.pb", g_bytes_ref (bytes));
  value = graft_pb_read ("in.pb", c->kind, &name, &error);
  g_assert_no_error (error);
  type = graft_info_to_string (value);
  if (c->type != NULL)
    g_assert_cmpstr (type, ==, c->type);
  g_assert_true (graft_pb_write ("out.pb", name, value, NULL));
  test_assert_file ("out.pb", bytes);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_ROWS (round_trips, test_round_trip);
  TEST_ADD_ROWS (values, test_pb);
  g_test_add_func ("/write/edit-and-back", test_edit_and_back);
  g_test_add_func ("/write/replaced-weight", test_replaced_weight);
  g_test_add_func ("/write/built-model", test_built_model);
  return g_test_run ();
}
