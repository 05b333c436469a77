#include "infer/infer.h"
#include "ops/op.h"
#include "support/model-text.h"

typedef struct
{
  const char *path, *model;
  GraftError code;
  int culprit;
  const char *says;
} FaultCase;

static const FaultCase faults[] = {
  { "/schema/too-few-inputs", "input x float32[1]; y = Add(x)", GRAFT_ERROR_ARITY, -1, "(A, B)" },
  { "/schema/too-many-inputs", "opset 9; input x float32[1]; y = Clip(x, x)", GRAFT_ERROR_ARITY, -1,
    "opset 9" },
  { "/schema/empty-input", "input x float32[1]; y = Add('', x)", GRAFT_ERROR_ARITY, -1, "“A”" },
  { "/schema/too-many-outputs", "input x float32[1]; y, z = Relu(x)", GRAFT_ERROR_ARITY, -1, "(Y)" },
  { "/schema/attribute-became-input", "input x float32[1]; y = Unsqueeze(x) axes=[0]", GRAFT_ERROR_ATTRIBUTE,
    -1, "as an input" },
  { "/schema/attribute-too-new", "opset 13; input x int64[1]; y = Shape(x) start=1", GRAFT_ERROR_ATTRIBUTE,
    -1, "from opset 15" },
  { "/schema/attribute-unknown", "input x float32[1]; y = Relu(x) alpha=1", GRAFT_ERROR_ATTRIBUTE, -1,
    "no attribute “alpha”" },
  { "/schema/attribute-missing", "input x float32[1]; y = Cast(x)", GRAFT_ERROR_ATTRIBUTE, -1, "“to”" },
  { "/schema/attribute-kind", "input x float32[1]; y = Elu(x) alpha=1", GRAFT_ERROR_ATTRIBUTE, -1,
    "must be a float" },
  { "/schema/attribute-choice", "opset 20; input x float32[1]; y = Gelu(x) approximate=fast",
    GRAFT_ERROR_ATTRIBUTE, -1, "none, tanh" },
  { "/schema/later-form/type", "opset 99; input x float32[1]; y = BitShift(x, x) direction=LEFT",
    GRAFT_ERROR_UNSUPPORTED, -1, "up to opset 29" },
  { "/schema/later-form/attribute", "opset 99; input n int64[]; y = HannWindow(n) alpha=0.5",
    GRAFT_ERROR_UNSUPPORTED, -1, "up to opset 29" },
  { "/schema/later-form/rule", "opset 99; input x float32[2,2,2]; y = Gemm(x, x)", GRAFT_ERROR_UNSUPPORTED,
    -1, "up to opset 29" },
  { "/schema/later-form/not-yet", "opset 28; input x float32[2,2,2]; y = Gemm(x, x)", GRAFT_ERROR_SHAPE, 0,
    "rank 2" },
  { "/schema/type-not-allowed", "input x int32[1]; y = Sin(x)", GRAFT_ERROR_TYPE, 0, "float32" },
  { "/schema/blames-the-constant", "init c int64[]=2; input x float32[1]; y = Mul(c, x)", GRAFT_ERROR_TYPE, 0,
    "“c” is int64" },
  { "/schema/sequence-for-tensor", "input x sequence<float32[1]>; y = Relu(x)", GRAFT_ERROR_TYPE, 0,
    "needs a tensor" },
};

static void
test_fault (gconstpointer data)
{
  const FaultCase *c = data;
  g_autoptr (GraftModel) model = test_model (c->model);
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  const GArray *found = graft_shapes_get_faults (shapes);
  const GraftFault *fault = &g_array_index (found, GraftFault, 0);

  g_assert_cmpuint (found->len, ==, 1);
  g_assert_error (fault->error, GRAFT_ERROR, (int) c->code);
  g_assert_cmpint (fault->input, ==, c->culprit);
  g_assert_nonnull (strstr (fault->error->message, c->says));
}

static void
test_find (void)
{
  const GraftSchema *conv = graft_schema_find ("ai.onnx", "Conv", 17);
  g_autofree char *url = graft_schema_dup_url (conv);

  g_assert_cmpint (conv->since, ==, 11);
  g_assert_cmpint (conv->category, ==, GRAFT_CATEGORY_LAYER);
  g_assert_cmpint (graft_schema_get_input (conv, 2)->option, ==, GRAFT_PARAM_OPTIONAL);
  g_assert_null (graft_schema_get_input (conv, 3));
  g_assert_cmpstr (graft_schema_find_attr (conv, "group")->default_text, ==, "1");
  g_assert_cmpstr (url, ==, "https://onnx.ai/onnx/operators/onnx__Conv.html");
  g_assert_cmpstr (graft_schema_get_input (graft_schema_find ("", "Sum", 13), 9)->name, ==, "data_0");

  g_assert_null (graft_schema_find ("", "HardSwish", 13));
  g_assert_null (graft_schema_find ("vendor", "Conv", 1));
  g_assert_true (graft_schema_find ("", "LayerNormalization", 12)->extension);
  g_assert_cmpint (graft_schema_first_opset ("", "LayerNormalization"), ==, 17);
  g_assert_cmpint (graft_schema_newest_opset ("com.microsoft"), ==, 1);
  g_assert_cmpint (graft_schema_newest_opset ("vendor"), ==, 0);
}

/* Reads every form of every operator, too. */
static void
test_standard_is_covered (void)
{
  g_autoptr (GPtrArray) domains = graft_schema_list_domains ();

  for (guint i = 0; i < domains->len; i++)
    {
      const char *domain = domains->pdata[i];
      g_autoptr (GPtrArray) schemas = graft_schema_list (domain, G_MAXINT);

      g_assert_cmpuint (schemas->len, >, 0);
      for (guint j = 0; j < schemas->len && (domain[0] == '\0' || g_str_equal (domain, "ai.onnx.ml")); j++)
        {
          const GraftSchema *schema = schemas->pdata[j];

          if (!schema->extension && graft_op_find (domain, schema->name) == NULL)
            g_test_fail_printf ("%s has no rule", schema->name);
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++)
    g_test_add_data_func (faults[i].path, &faults[i], test_fault);
  g_test_add_func ("/schema/find", test_find);
  g_test_add_func ("/schema/standard-is-covered", test_standard_is_covered);
  return g_test_run ();
}
