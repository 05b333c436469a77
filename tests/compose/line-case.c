#include "compose/line-case.h"

#include "check/check.h"
#include "model/io.h"
#include "proof/proof.h"

#include <glib/gstdio.h>

GraftTensor *
run_first_output (const GraftModel *model, const char *feeds)
{
  g_autoptr (GHashTable) given = test_feeds (feeds);
  g_autoptr (GHashTable) outputs = graft_feeds_new ();
  g_autoptr (GError) error = NULL;
  const GraftInfo *output;

  graft_proof_run_model (model, given, outputs, NULL, &error);
  g_assert_no_error (error);
  output =
      g_hash_table_lookup (outputs, graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, 0)->value->name);
  return graft_tensor_ref (output->tensor);
}

static void
check_step (const LineCase *c, const GraftStep *step)
{
  g_autofree char *dump = dump_model (step->model);
  g_autofree char *told = graft_step_dup_text (step);
  g_auto (GStrv) parts = g_strsplit (c->want != NULL ? c->want : "", "|", -1);
  g_autoptr (GPtrArray) findings = graft_check_graphs (step->model, step->shapes);
  g_autoptr (GraftTensor) result = c->feeds != NULL ? run_first_output (step->model, c->feeds) : NULL;

  for (guint i = 0; parts[i] != NULL; i++)
    test_assert_contains (dump, parts[i]);
  if (c->report != NULL)
    test_assert_contains (told, c->report);
  for (guint i = 0; i < findings->len; i++)
    if (((GraftFinding *) findings->pdata[i])->severity == GRAFT_SEVERITY_ERROR)
      g_assert_cmpstr (((GraftFinding *) findings->pdata[i])->message, ==, "");
  if (result != NULL)
    test_assert_tensor (result, c->result);
  assert_survives_saving (step->model);
}

void
test_line_case (gconstpointer data)
{
  const LineCase *c = data;
  g_autoptr (GraftModel) model = load_text (c->model);
  g_autoptr (GraftModel) second = c->second != NULL ? load_text (c->second) : NULL;
  g_autofree char *path = test_path ("second.onnx");
  g_autoptr (GString) recipe = g_string_new (c->recipe);
  g_autoptr (GraftStep) step = NULL;
  g_autoptr (GraftStep) replay = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_true (second == NULL || graft_model_save (second, path, NULL, NULL));
  g_string_replace (recipe, "SECOND", path, 0);
  step = graft_recipe_apply_text (recipe->str, model, NULL, NULL, &error);
  if (c->refusal != NULL)
    {
      g_assert_nonnull (error);
      test_assert_contains (error->message, c->refusal);
      return;
    }
  g_assert_no_error (error);
  g_unlink (path);
  check_step (c, step);

  replay = graft_recipe_apply_text (step->lines, model, NULL, NULL, &error);
  g_assert_no_error (error);
  assert_same_bytes (replay->model, step->model);
}
