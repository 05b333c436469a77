#include "check/check.h"
#include "eval/sample.h"
#include "eval/session.h"
#include "model/io.h"
#include "recipe/recipe.h"
#include "support/model-text.h"
#include "targets.h"

/* A valid model may rightly take long or loop for ever. Large ones are not run, and the rest are
 * cancelled, so that a timeout means work that cannot be. */
#define MOST_ELEMENTS 100000
#define PATIENCE (G_USEC_PER_SEC / 2)

typedef struct
{
  GraftJob job;
  GAsyncQueue *done;
  GThread *watcher;
} Deadline;

static gpointer
cancel_when_late (gpointer data)
{
  Deadline *deadline = data;

  if (g_async_queue_timeout_pop (deadline->done, PATIENCE) == NULL)
    g_cancellable_cancel (deadline->job.cancellable);
  return NULL;
}

static const GraftJob *
start_deadline (Deadline *deadline)
{
  *deadline = (Deadline){ { g_cancellable_new () }, g_async_queue_new () };
  deadline->watcher = g_thread_new ("deadline", cancel_when_late, deadline);
  return &deadline->job;
}

static void
end_deadline (Deadline *deadline)
{
  g_async_queue_push (deadline->done, deadline);
  g_thread_join (deadline->watcher);
  g_async_queue_unref (deadline->done);
  g_object_unref (deadline->job.cancellable);
}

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

void
fuzz_recipe (GBytes *input)
{
  static GraftModel *subject;
  g_autofree char *text = g_strndup (g_bytes_get_data (input, NULL), g_bytes_get_size (input));
  g_autoptr (GraftStep) step = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) saved = NULL;
  Deadline deadline;

  /* Lines can name files, and none outside the working folder is the fuzzer's business. */
  if (text == NULL || strchr (text, '/') != NULL || g_regex_match_simple ("\\d{5}", text, G_REGEX_RAW, 0))
    return;
  if (subject == NULL)
    subject = build_subject ();
  step = graft_recipe_apply_text (text, subject, NULL, start_deadline (&deadline), &error);
  end_deadline (&deadline);
  g_assert ((step == NULL) == (error != NULL));
  if (step == NULL)
    return;
  saved = graft_model_serialize (step->model, &error);
  g_assert_no_error (error);
  graft_model_unref (graft_model_load_bytes (saved, &error));
  g_assert_no_error (error);
}

static gboolean
is_small (const GraftModel *model, const GraftShapes *shapes)
{
  for (GraftId id = 0; id < graft_model_value_id_limit (model); id++)
    {
      const GraftValue *value = graft_model_get_value (model, id);
      const GraftInfo *info = value != NULL ? graft_shapes_get (shapes, value) : graft_info_unknown ();
      double count = 1;

      for (int axis = 0; axis < info->rank; axis++)
        count *= (double) MAX (info->dims[axis].value, 1);
      if (count > MOST_ELEMENTS)
        return FALSE;
    }
  return TRUE;
}

static void
run (const GraftModel *model, const GraftJob *job)
{
  g_autoptr (GHashTable) feeds = graft_feeds_new ();
  g_autoptr (GPtrArray) findings = graft_check_weights (model, NULL, job, NULL);
  g_autoptr (GraftSession) session = NULL;
  g_autoptr (GraftRun) result = NULL;
  g_autoptr (GError) error = NULL;

  if (findings == NULL || !graft_sample_inputs (model, &(GraftSampleOptions){ 0 }, feeds, NULL))
    return;
  session = graft_session_new (model, 1);
  result = graft_session_run (session, &(GraftRunRequest){ feeds }, job, NULL);
  if (result != NULL && !graft_run_check (result, NULL, &error))
    g_assert_nonnull (error);
}

void
fuzz_pipeline (GBytes *input)
{
  g_autoptr (GraftModel) model = graft_model_load_bytes (input, NULL);
  g_autoptr (GraftShapes) shapes = NULL;
  Deadline deadline;

  if (model == NULL)
    return;
  shapes = fuzz_show (model);
  if (!is_small (model, shapes))
    return;
  run (model, start_deadline (&deadline));
  end_deadline (&deadline);
}
