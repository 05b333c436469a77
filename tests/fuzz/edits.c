/* The targets that change a model. */
#include "bounds.h"
#include "check/check.h"
#include "model/io.h"
#include "recipe/recipe.h"
#include "support/model-text.h"
#include "targets.h"

static GraftModel *
build_subject (void)
{
  GraftModel *model = test_model (
      "opset 11; input x float32[1,3,4,4]; input flag bool[]; init w float32[2,3,1,1]=random\n"
      "init target int64[2]=1,32; init fc float32[32,3]=random\n"
      "function local:Twice { input a; b = Add(a, a); output b }\n"
      "conv = Conv(x, w); relu = Relu(conv); flat = Reshape(relu, target); dense = MatMul(flat, fc)\n"
      "pick = If(flag) then_branch={ t = Neg(dense); output t } else_branch={ e = local:Twice(dense); output "
      "e }\n"
      "y = Softmax(pick) axis=1; output y float32[1,3]");

  graft_model_freeze (model);
  return model;
}

/* Returns: (transfer full) (nullable): the step, whose model has been saved and read again */
static GraftStep *
apply (const char *text, const GraftModel *model, const GraftShapes *shapes)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) saved = NULL;
  Deadline deadline;
  GraftStep *step = graft_recipe_apply_text (text, model, shapes, start_deadline (&deadline), &error);

  end_deadline (&deadline);
  g_assert ((step == NULL) == (error != NULL));
  if (step == NULL)
    return NULL;
  saved = graft_model_serialize (step->model, &error);
  g_assert_no_error (error);
  graft_model_unref (graft_model_load_bytes (saved, &error));
  g_assert_no_error (error);
  return step;
}

void
fuzz_recipe (GBytes *input)
{
  static GraftModel *subject;
  g_autofree char *text = g_strndup (g_bytes_get_data (input, NULL), g_bytes_get_size (input));
  g_autoptr (GraftStep) step = NULL;

  /* Lines can name files, and none outside the working folder is the fuzzer's business. */
  if (text == NULL || strchr (text, '/') != NULL || g_regex_match_simple ("\\d{5}", text, G_REGEX_RAW, 0))
    return;
  if (subject == NULL)
    subject = build_subject ();
  step = apply (text, subject, NULL);
}

/* Returns: (transfer full) (nullable): the message of the first error */
static char *
dup_first_error (const GraftModel *model, const GraftShapes *shapes)
{
  g_autoptr (GPtrArray) findings = graft_check_graphs (model, shapes);

  if (graft_findings_count (findings, GRAFT_SEVERITY_ERROR) == 0)
    return NULL;
  return g_strdup (((GraftFinding *) findings->pdata[0])->message);
}

void
fuzz_transforms (GBytes *input)
{
  static const char *const lines[] = {
    "fix",
    "simplify",
    "dynamic-batch",
    "static-batch 3",
    "set-opset 26",
    "set-opset 11",
    "limit-rank 3",
    "retarget opencv-4.12",
    "set-precision float16",
    "dequantize",
    "change-size x=2,n",
    "postprocess y softmax",
    "preprocess x --scale 0.5",
    "store-shapes",
    "prune",
  };
  g_autoptr (GraftModel) model = graft_model_load_bytes (input, NULL);
  g_autoptr (GraftShapes) shapes = model != NULL ? graft_infer (model, NULL, NULL, NULL) : NULL;
  g_autofree char *before = NULL;

  if (model == NULL || !is_small (model, shapes))
    return;
  before = dup_first_error (model, shapes);
  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++)
    {
      g_autoptr (GraftStep) step = apply (lines[i], model, shapes);
      g_autofree char *after = step != NULL ? dup_first_error (step->model, step->shapes) : NULL;

      if (before == NULL && after != NULL)
        g_error ("“%s” gave a sound model an error: %s", lines[i], after);
    }
}
