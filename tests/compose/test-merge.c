#include "compose/line-case.h"
#include "model/converted.h"
#include "model/io.h"

#define FIRST "input x float32[n,2]; init k float32[2]=1,2; y = Add(x, k); output y float32[n,2]"
#define SECOND "input x float32[b,2]; init k float32[2]=10,100; y = Mul(x, k); output y float32[b,2]"
#define CALLING(op)                                                                                          \
  "opset 17; opset local 1; function local:F { input a; b = " op "(a); output b };"                          \
  "input x float32[2]; y = local:F(x); output y float32[2]"

static const LineCase cases[] = {
  { "/merge/in-a-row", FIRST, "merge SECOND y=x",
    "in x:float32[n,2]; init k:|y_1=Add(x,k); y=Mul(y_1,k_1); out y:float32[n,2]", "two models run in turn",
    .feeds = "x=float32[1,2]=1,1", "float32[1,2]=20,300", SECOND },
  { "/merge/side-by-side", SECOND, "merge SECOND",
    "in x_1:float32[b_1,2]|out y:float32[b,2]; out y_1:float32[b_1,2]", "is called “x_1”", .second = SECOND },
  { "/merge/shared-input", FIRST, "merge SECOND x=x",
    "y_1=Mul(x,k_1); out y:float32[n,2]; out y_1:float32[n,2]", .second = SECOND },
  { "/merge/fixed-size", FIRST, "merge SECOND y=x", "in x:float32[1,2]", "now fixed at 1",
    .second = "input x float32[1,2]; init s int64[2]=1,-1; z = Reshape(x, s); output z float32[1,2]" },
  { "/merge/newer-second", "opset 11; input x float32[2]; y = Unsqueeze(x) axes=[0]; output y float32[1,2]",
    "merge SECOND y=x", "=Unsqueeze(x,", "rose from 11 to 17", .feeds = "x=float32[2]=1,2",
    "float32[1,2]=10,200", SECOND },
  { "/merge/older-second", FIRST, "merge SECOND y=x", "z=Squeeze(u,", .feeds = "x=float32[1,2]=zeros",
    "float32[1,2]=1,2",
    "ir 3; opset 9; input x float32[b,2]; u = Unsqueeze(x) axes=[0]; z = Squeeze(u) axes=[0]; output z "
    "float32[b,2]" },
  { "/merge/old-initializers",
    "ir 3; opset 9; input x float32[n,2]; input k float32[2]; init k float32[2]=1,2; y = Add(x, k); output y "
    "float32[n,2]",
    "merge SECOND y=x", "in x:float32[n,2]; init k:", .second = SECOND },
  { "/merge/other-function", CALLING ("Neg"), "merge SECOND y=x", "F_1(|function F_1{",
    .feeds = "x=float32[2]=1,-3", "float32[2]=0,3", CALLING ("Relu") },
  { "/merge/same-function", CALLING ("Neg"), "merge SECOND y=x", "y=F(y_1)", .second = CALLING ("Neg") },
  { "/merge/inner-graph", FIRST, "merge SECOND y=x", "{t=Mul(y,k_1)",
    .feeds = "x=float32[1,2]=zeros c=bool[]=1", "float32[1,2]=3,6",
    "input x float32[b,2]; input c bool[]; init k float32[]=3; z = If(c) then_branch={ t = Mul(x, k); output "
    "t float32[b,2] } "
    "else_branch={ e = Neg(x); output e float32[b,2] }; output z float32[b,2]" },
  { "/merge/misfit", FIRST, "merge SECOND y=x", .refusal = "takes float32[b, 3]",
    .second = "input x float32[b,3]; y = Neg(x); output y" },
  { "/merge/no-input", FIRST, "merge SECOND y=input", .refusal = "Its inputs are: x", .second = SECOND },
  { "/merge/no-output", FIRST, "merge SECOND k=x", .refusal = "Its outputs are: y", .second = SECOND },
  { "/merge/twice", FIRST, "merge SECOND y=x x=x", .refusal = "joined twice", .second = SECOND },
  { "/merge/other-domain",
    "opset 17; opset vendor 1; input x float32[2]; y = vendor:A(x); output y float32[2]",
    "merge SECOND --unverified", .refusal = "version 2 of vendor",
    .second = "opset 17; opset vendor 2; input x float32[2]; y = vendor:A(x); output y float32[2]" },
};

static void
save_with_data_file (const char *path, const char *fill)
{
  g_autofree char *text = g_strdup_printf (
      "input x float32[b,2]; init w float32[2,40000]=%s; z = MatMul(x, w); output z float32[b,40000]", fill);
  g_autoptr (GraftModel) model = load_text (text);

  g_assert_true (
      graft_model_save_with (model, path, &(GraftSaveOptions){ .largest_file = 4096 }, NULL, NULL));
}

static void
test_data_file (void)
{
  g_autoptr (GraftModel) first = load_text (FIRST);
  g_autofree char *path = test_path ("large.onnx");
  g_autofree char *line = g_strdup_printf ("merge %s y=x", path);
  g_autoptr (GraftStep) step = NULL;
  g_autoptr (GraftStep) replay = NULL;
  g_autoptr (GraftWeight) weight = NULL;
  g_autoptr (GError) error = NULL;

  save_with_data_file (path, "ones");
  step = graft_recipe_apply_text (line, first, NULL, NULL, &error);
  g_assert_no_error (error);
  weight = graft_value_dup_constant (test_value (step->model, "w"));
  g_assert_nonnull (graft_weight_get_location (weight));
  g_assert_cmpuint (graft_weight_get_memory_size (weight), ==, 0);
  replay = graft_recipe_apply_text (step->lines, first, NULL, NULL, &error);
  g_assert_no_error (error);

  save_with_data_file (path, "zeros");
  g_assert_null (graft_recipe_apply_text (step->lines, first, NULL, NULL, &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_FILE_CHANGED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_line_case);
  g_test_add_func ("/merge/data-file", test_data_file);
  return g_test_run ();
}
