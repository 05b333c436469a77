#include "app/batch/trial.h"

#include "app/document/task.h"
#include "app/shell/errand.h"
#include "line/line.h"

typedef struct
{
  GraftErrand *errand;
  GraftModel *model;
  GraftBatchChoices choices;
  GraftBatchReport *report;
} Trial;

void
graft_batch_choices_init (GraftBatchChoices *choices)
{
  *choices = (GraftBatchChoices){
    .axes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .kept = g_hash_table_new (NULL, NULL),
  };
}

void
graft_batch_choices_clear (GraftBatchChoices *choices)
{
  g_clear_pointer (&choices->symbol, g_free);
  g_clear_pointer (&choices->axes, g_hash_table_unref);
  g_clear_pointer (&choices->kept, g_hash_table_unref);
}

/* Returns: (transfer container): the nodes left out that @model still has, by id */
static GPtrArray *
list_kept (const GraftBatchChoices *choices, const GraftModel *model)
{
  GPtrArray *nodes = g_ptr_array_new ();

  for (GraftId id = 0; id < graft_model_node_id_limit (model); id++)
    if (graft_model_get_node (model, id) != NULL
        && g_hash_table_contains (choices->kept, GUINT_TO_POINTER (id)))
      g_ptr_array_add (nodes, graft_model_get_node (model, id));
  return nodes;
}

char *
graft_batch_choices_dup_line (const GraftBatchChoices *choices, const GraftModel *model, gboolean unverified)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GPtrArray) kept = list_kept (choices, model);

  g_ptr_array_add (words, choices->symbol != NULL ? graft_line_escape (choices->symbol)
                                                  : g_strdup_printf ("%" G_GINT64_FORMAT, choices->size));
  for (guint i = 0; i < inputs->len; i++)
    {
      g_autofree char *name = graft_line_value_word (inputs->pdata[i]);
      gpointer axis;

      if (!g_hash_table_lookup_extended (choices->axes, ((GraftValue *) inputs->pdata[i])->name, NULL, &axis))
        continue;
      g_ptr_array_add (words, g_strdup ("--axis"));
      g_ptr_array_add (words, GPOINTER_TO_INT (axis) == GRAFT_BATCH_NO_AXIS
                                  ? g_strdup_printf ("%s=none", name)
                                  : g_strdup_printf ("%s=%d", name, GPOINTER_TO_INT (axis)));
    }
  for (guint i = 0; i < kept->len; i++)
    {
      g_ptr_array_add (words, g_strdup ("--keep"));
      g_ptr_array_add (words, graft_line_node_word (kept->pdata[i]));
    }
  if (unverified)
    g_ptr_array_add (words, g_strdup ("--unverified"));
  g_ptr_array_add (words, NULL);
  return graft_line_join (choices->symbol != NULL ? "dynamic-batch" : "static-batch", NULL,
                          (const char *const *) words->pdata);
}

static void
trial_free (gpointer data)
{
  Trial *trial = data;

  graft_model_unref (trial->model);
  graft_batch_choices_clear (&trial->choices);
  g_clear_pointer (&trial->report, graft_batch_report_free);
  g_free (trial);
}

static void
run_trial (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Trial *trial = data;
  g_autoptr (GraftModel) copy = graft_model_copy (trial->model);
  g_autoptr (GPtrArray) kept = list_kept (&trial->choices, copy);
  GraftBatchOptions options = { trial->choices.symbol, trial->choices.size, trial->choices.axes, kept, TRUE };
  GError *error = NULL;

  if (graft_make_batch_dynamic (copy, &options, &trial->report, trial->errand->job, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
copy_choices (GraftBatchChoices *to, const GraftBatchChoices *from)
{
  GHashTableIter iter;
  gpointer key, value;

  graft_batch_choices_init (to);
  to->symbol = g_strdup (from->symbol);
  to->size = from->size;
  for (g_hash_table_iter_init (&iter, from->axes); g_hash_table_iter_next (&iter, &key, &value);)
    g_hash_table_insert (to->axes, g_strdup (key), value);
  for (g_hash_table_iter_init (&iter, from->kept); g_hash_table_iter_next (&iter, &key, NULL);)
    g_hash_table_add (to->kept, key);
}

GCancellable *
graft_batch_trial_start (GraftWorkspace *workspace, const GraftBatchChoices *choices, gpointer source,
                         GAsyncReadyCallback callback)
{
  Trial *trial = g_new0 (Trial, 1);
  g_autoptr (GTask) task = NULL;

  trial->errand = graft_errand_new (workspace, _ ("Trying the batch change"));
  trial->model = graft_model_ref (graft_document_get_model (graft_workspace_get_document (workspace)));
  copy_choices (&trial->choices, choices);
  task = g_task_new (source, trial->errand->job->cancellable, callback, NULL);
  g_task_set_task_data (task, trial, trial_free);
  graft_task_run_in_thread (task, run_trial);
  return trial->errand->job->cancellable;
}

gboolean
graft_batch_trial_finish (GAsyncResult *result, GraftBatchReport **report, GError **error)
{
  Trial *trial = g_task_get_task_data (G_TASK (result));

  *report = g_steal_pointer (&trial->report);
  g_clear_pointer (&trial->errand, graft_errand_free);
  return g_task_propagate_boolean (G_TASK (result), error);
}
