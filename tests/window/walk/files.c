/* The models that the walk opens, and the files that it names when asked. */
#include "app/shell/application.h"
#include "model/io.h"
#include "support/model-text.h"
#include "window/walk/walk.h"

#define N_BLOCKS 60

static const char *const small_models[] = {
  "input image float32[1,3,16,16]; init w float32[8,3,3,3]=random; init target int64[2]=1,8;"
  "init fc float32[8,4]=random; c = Conv(image, w) name=/stem/Conv; r = Relu(c) name=/stem/Relu;"
  "s = Add(r, c) name=/stem/Add; p = GlobalAveragePool(s) name=/head/Pool;"
  "f = Reshape(p, target) name=/head/Reshape; y = MatMul(f, fc) name=/head/MatMul; output y float32[1,4]",

  "opset local 1; input x float32[batch,4]; input flag bool[];"
  "function local:Twice { input p; q = Add(p, p); output q };"
  "r = If(flag) then_branch={ t = Neg(x); output t } else_branch={ e = local:Twice(x); output e };"
  "k = Constant() value=float32[4]=1,2,3,4; y = Mul(r, k); output y float32[batch,4]",

  "input x float32[2,?]; a = Add(x, nowhere);"
  "b = com.example:Mystery(a, c) level=3; c = Relu(b) name=<b>&;"
  "unused = Softmax(x) axis=7; output c float32[5]",

  "opset 11; input \xff float32[2]; a = HardSwish(\xff) name=\xfe; b = Neg(a); output b; output \xff",
};

/* Long enough to have groups, and for its work to be under way when the next step comes. */
static char *
dup_long_model (void)
{
  GString *text = g_string_new ("input v0 float32[1,8,32,32]; init w float32[8,8,3,3]=random;");

  for (int i = 0; i < N_BLOCKS; i++)
    g_string_append_printf (text,
                            "c%d = Conv(v%d, w) pads=[1,1,1,1] name=/block.%d/Conv;"
                            "t%d = Tanh(c%d) name=/block.%d/Tanh; n%d = Identity(t%d) name=/block.%d/Same;"
                            "v%d = Add(v%d, n%d) name=/block.%d/Add;",
                            i, i, i, i, i, i, i, i, i, i + 1, i, i, i);
  g_string_append_printf (text, "output v%d float32[1,8,32,32]", N_BLOCKS);
  return g_string_free (text, FALSE);
}

void
walk_write_model (Walk *walk, const char *path)
{
  g_autofree char *text =
      walk_pick (walk, 4) == 0 ? dup_long_model () : g_strdup (WALK_PICK_FROM (walk, small_models));
  g_autoptr (GraftModel) model = test_model (text);

  g_assert_true (graft_model_save (model, path, NULL, NULL));
}

void
walk_open_another (Walk *walk)
{
  g_autofree char *name = g_strdup_printf ("walk-%u-%u.onnx", walk->seed, walk->n_files++);
  g_autofree char *path = ui_path (name);

  g_debug ("open %s", name);
  walk_write_model (walk, path);
  graft_application_open_path (GRAFT_APPLICATION (g_application_get_default ()), path);
}

/* There are few names, so that what one step writes another reads, be it the right kind of file or not. */
void
walk_answer_chooser (Walk *walk, GtkWindow *chooser)
{
  static const char *const names[] = {
    "a.onnx", "b.onnx", "a.png", "a.svg", "a.npy", "a.recipe", "no/a.onnx"
  };
  g_autofree char *path = ui_path (WALK_PICK_FROM (walk, names));
  GtkWidget *entry = gtk_window_get_child (chooser);

  g_debug ("choose %s", path);
  gtk_editable_set_text (GTK_EDITABLE (entry), path);
  g_signal_emit_by_name (entry, "activate");
}
