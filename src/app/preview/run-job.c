#include "app/preview/run-job.h"

#include "model/io.h"
#include "view/photo.h"

GraftRunExtras *
graft_run_extras_new (void)
{
  GraftRunExtras *extras = g_new0 (GraftRunExtras, 1);

  extras->notices = g_ptr_array_new_with_free_func (g_free);
  extras->quantizer_faults = g_array_new (FALSE, FALSE, sizeof (GraftQuantizerFault));
  return extras;
}

void
graft_run_extras_free (GraftRunExtras *extras)
{
  g_clear_pointer (&extras->inputs, graft_inputs_free);
  g_ptr_array_unref (extras->notices);
  g_array_unref (extras->quantizer_faults);
  g_clear_pointer (&extras->photo, graft_tensor_unref);
  g_free (extras);
}

void
graft_run_job_free (gpointer data)
{
  GraftRunJob *run = data;

  graft_model_unref (run->model);
  graft_inputs_free (run->settings.inputs);
  g_hash_table_unref (run->sizes);
  graft_run_extras_free (run->extras);
  g_clear_pointer (&run->other, graft_model_unref);
  g_clear_pointer (&run->previous, graft_results_unref);
  g_clear_pointer (&run->results, graft_results_unref);
  g_clear_pointer (&run->reference, graft_reference_unref);
  g_free (run->target.path);
  g_free (run);
}

static gboolean
compare (GraftRunJob *run, const GraftJob *job, GError **error)
{
  GraftReferenceRequest request = { NULL, run->other, run->settings.tolerance, run->settings.budget };

  if (run->target.kind == GRAFT_COMPARE_NOTHING)
    return TRUE;
  if (run->target.kind == GRAFT_COMPARE_ARRAYS)
    request.path = run->target.path;
  else if (run->target.kind == GRAFT_COMPARE_MODEL_FILE
           && (request.model = run->other = graft_model_load (run->target.path, job, error)) == NULL)
    return FALSE;
  if (request.model != NULL && request.tolerance == GRAFT_DEFAULT_TOLERANCE)
    request.tolerance =
        MAX (graft_model_suggest_tolerance (request.model), graft_model_suggest_tolerance (run->model));
  run->reference = graft_reference_new (run->results, &request, job, error);
  return run->reference != NULL;
}

static GHashTable *
load_inputs (GraftRunJob *run, GError **error)
{
  GraftInputs *inputs = run->settings.inputs;
  g_autoptr (GPtrArray) values = graft_model_list_inputs (run->model);
  GHashTableIter iter;
  gpointer symbol, size;

  for (g_hash_table_iter_init (&iter, run->sizes); g_hash_table_iter_next (&iter, &symbol, &size);)
    graft_inputs_set_symbol (inputs, symbol, *(gint64 *) size);
  if (inputs->path == NULL && run->target.kind == GRAFT_COMPARE_ARRAYS
      && graft_references_hold_inputs (run->target.path, run->model))
    {
      inputs->path = g_strdup (run->target.path);
      inputs->holds_references = TRUE;
      g_ptr_array_add (run->extras->notices, g_strdup (_ ("Inputs from the references.")));
    }
  run->extras->has_random_inputs =
      values->len > 0 && inputs->path == NULL && g_hash_table_size (inputs->sources) == 0;
  if (run->extras->has_random_inputs)
    g_ptr_array_add (run->extras->notices, g_strdup (_ ("Random inputs.")));
  run->extras->inputs = graft_inputs_copy (inputs);
  return graft_inputs_load (inputs, run->model, run->extras->notices, error);
}

static void
restore_photo (GraftRunJob *run)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (run->model);

  for (guint i = 0; i < inputs->len && run->extras->photo == NULL; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *data = graft_results_peek (run->results, input->id);
      const GraftSource *source = g_hash_table_lookup (run->settings.inputs->sources, input->name);
      gboolean is_image =
          source != NULL && source->kind == GRAFT_SOURCE_FILE && graft_path_is_image (source->text);

      if (data != NULL && data->tensor != NULL)
        run->extras->photo = graft_tensor_restore_photo (data->tensor, is_image ? &source->image : NULL);
      run->extras->photo_input = input->id;
    }
}

gboolean
graft_run_job_work (gpointer data, const GraftJob *job, GError **error)
{
  GraftRunJob *run = data;
  g_autoptr (GHashTable) feeds = load_inputs (run, error);

  if (feeds != NULL)
    run->results = graft_results_compute (
        run->model, &(GraftResultsRequest){ feeds, run->previous, run->settings.budget }, job, error);
  if (run->results == NULL)
    return FALSE;
  restore_photo (run);
  return graft_quantizers_examine_results (run->results, run->settings.budget / 2,
                                           run->extras->quantizer_faults, job, error)
         && compare (run, job, error);
}
