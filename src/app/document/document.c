#include "app/document/document-private.h"
#include "app/document/job-thread.h"
#include "app/document/text.h"

G_DEFINE_FINAL_TYPE (GraftDocument, graft_document, G_TYPE_OBJECT)

static GHashTable *
new_size_table (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

static void
graft_document_finalize (GObject *object)
{
  GraftDocument *self = GRAFT_DOCUMENT (object);

  graft_document_set_file (self, NULL, NULL);
  g_clear_pointer (&self->history, graft_history_free);
  g_clear_pointer (&self->last_step, graft_step_free);
  g_clear_pointer (&self->preview_shapes, graft_shapes_unref);
  g_hash_table_unref (self->preview_sizes);
  g_hash_table_unref (self->selected_set);
  g_array_unref (self->selected_nodes);
  G_OBJECT_CLASS (graft_document_parent_class)->finalize (object);
}

static void
graft_document_class_init (GraftDocumentClass *klass)
{
  static const char *const signals[] = { "model-changed", "shapes-changed",    "reloaded",
                                         "graph-changed", "selection-changed", "reveal",
                                         "state-changed" };

  G_OBJECT_CLASS (klass)->finalize = graft_document_finalize;
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_new (signals[i], GRAFT_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
graft_document_init (GraftDocument *self)
{
  self->preview_sizes = new_size_table ();
  self->selected_nodes = g_array_new (FALSE, FALSE, sizeof (GraftId));
  self->selected_set = g_hash_table_new (NULL, NULL);
}

GraftDocument *
graft_document_new (const GraftModel *model, const GraftShapes *shapes, const char *path)
{
  GraftDocument *self = g_object_new (GRAFT_TYPE_DOCUMENT, NULL);
  g_autoptr (GraftShapes) own =
      shapes != NULL ? graft_shapes_ref (shapes) : graft_infer (model, NULL, NULL, NULL);

  self->history = graft_history_new (model, own);
  self->graph = model->graph->id;
  if (path != NULL)
    graft_document_set_file (self, path, model);
  else if (model->graph->n_nodes > 0)
    graft_history_mark_saved (self->history, 0);
  return self;
}

GraftModel *
graft_document_get_model (GraftDocument *self)
{
  return graft_history_get_model (self->history);
}

GraftShapes *
graft_document_get_shapes (GraftDocument *self)
{
  return self->preview_shapes != NULL ? self->preview_shapes : graft_history_get_shapes (self->history);
}

GraftShapes *
graft_document_get_model_shapes (GraftDocument *self)
{
  return graft_history_get_shapes (self->history);
}

GraftHistory *
graft_document_get_history (GraftDocument *self)
{
  return self->history;
}

guint
graft_document_get_generation (GraftDocument *self)
{
  return self->generation;
}

const GraftStep *
graft_document_get_last_step (GraftDocument *self)
{
  return self->last_step;
}

char *
graft_document_dup_name (GraftDocument *self)
{
  if (self->path == NULL)
    return g_strdup (_ ("Untitled Model"));

  g_autofree char *name = g_filename_display_basename (self->path);

  return graft_display_name (name);
}

gboolean
graft_document_is_modified (GraftDocument *self)
{
  return graft_history_is_modified (self->history);
}

gboolean
graft_document_is_busy (GraftDocument *self)
{
  return self->busy;
}

void
graft_document_set_busy (GraftDocument *self, gboolean busy)
{
  if (busy == self->busy)
    return;
  self->busy = busy;
  g_signal_emit_by_name (self, "state-changed");
}

static void
update_preview_shapes (GraftDocument *self)
{
  g_autoptr (GraftShapes) earlier = g_steal_pointer (&self->preview_shapes);
  GraftInferOptions options = { .symbols = self->preview_sizes, .earlier = earlier };

  if (g_hash_table_size (self->preview_sizes) > 0)
    self->preview_shapes = graft_infer (graft_document_get_model (self), &options, NULL, NULL);
  self->generation++;
}

/* Everything is made consistent before the first handler can look. */
static void
announce_model (GraftDocument *self, gboolean reloaded)
{
  GraftModel *model = graft_document_get_model (self);
  gboolean graph_gone = reloaded || graft_model_get_graph (model, self->graph) == NULL;

  if (graph_gone)
    {
      self->graph = model->graph->id;
      graft_document_forget_selection (self);
    }

  gboolean selection_changed = graft_document_prune_selection (self) || graph_gone;

  update_preview_shapes (self);
  if (reloaded)
    g_signal_emit_by_name (self, "reloaded");
  g_signal_emit_by_name (self, "model-changed");
  g_signal_emit_by_name (self, "shapes-changed");
  if (graph_gone)
    g_signal_emit_by_name (self, "graph-changed");
  if (selection_changed)
    g_signal_emit_by_name (self, "selection-changed");
  g_signal_emit_by_name (self, "state-changed");
}

void
graft_document_commit (GraftDocument *self, GraftStep *step)
{
  /* The caller may still be looking at a node of the version that is being left. */
  G_GNUC_UNUSED g_autoptr (GraftModel) previous = graft_model_ref (graft_document_get_model (self));

  graft_history_commit (self->history, step);
  g_clear_pointer (&self->last_step, graft_step_free);
  self->last_step = step;
  announce_model (self, FALSE);
}

static gboolean
check_idle (GraftDocument *self, GError **error)
{
  if (self->busy)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("Graft is still working on this model. Wait for it to finish, or cancel it."));
  return TRUE;
}

gboolean
graft_document_apply (GraftDocument *self, const char *recipe, GError **error)
{
  if (!check_idle (self, error))
    return FALSE;

  GraftStep *step = graft_recipe_apply_text (recipe, graft_document_get_model (self),
                                             graft_document_get_model_shapes (self), NULL, error);

  if (step == NULL)
    return FALSE;
  graft_document_commit (self, step);
  return TRUE;
}

GTask *
graft_document_begin_work (GraftDocument *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!check_idle (self, &error))
    {
      g_task_report_error (self, callback, user_data, NULL, g_steal_pointer (&error));
      return NULL;
    }

  GTask *task = g_task_new (self, NULL, callback, user_data);

  g_task_set_source_tag (task, graft_document_begin_work);
  graft_document_set_busy (self, TRUE);
  return task;
}

gpointer
graft_document_end_work (GraftDocument *self, GAsyncResult *result, GError **error)
{
  /* A request that was turned away must not release the one that is running. */
  if (g_async_result_is_tagged (result, graft_document_begin_work))
    graft_document_set_busy (self, FALSE);
  return g_task_propagate_pointer (G_TASK (result), error);
}

typedef struct
{
  GraftRecipe *recipe;
  GraftModel *model;
  GraftShapes *shapes;
  GraftJob job;
} ApplyRequest;

static void
apply_request_free (gpointer data)
{
  ApplyRequest *request = data;

  graft_recipe_free (request->recipe);
  graft_model_unref (request->model);
  graft_shapes_unref (request->shapes);
  g_free (request);
}

static void
apply_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  ApplyRequest *request = data;
  GError *error = NULL;
  g_autoptr (GraftStep) step =
      graft_recipe_apply (request->recipe, request->model, request->shapes, &request->job, &error);

  if (step == NULL || !graft_job_check (&request->job, &error))
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, g_steal_pointer (&step), (GDestroyNotify) graft_step_free);
}

void
graft_document_apply_recipe_async (GraftDocument *self, GraftRecipe *recipe, const GraftJob *job,
                                   GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = graft_document_begin_work (self, callback, user_data);

  if (task == NULL)
    {
      graft_recipe_free (recipe);
      return;
    }

  ApplyRequest *request = g_new0 (ApplyRequest, 1);

  request->recipe = recipe;
  request->model = graft_model_ref (graft_document_get_model (self));
  request->shapes = graft_shapes_ref (graft_document_get_model_shapes (self));
  if (job != NULL)
    request->job = *job;
  g_task_set_task_data (task, request, apply_request_free);
  graft_job_run_in_thread (task, apply_worker);
}

void
graft_document_apply_async (GraftDocument *self, const char *recipe, const GraftJob *job,
                            GAsyncReadyCallback callback, gpointer user_data)
{
  graft_document_apply_recipe_async (self, graft_recipe_new_unseen (recipe), job, callback, user_data);
}

gboolean
graft_document_apply_finish (GraftDocument *self, GAsyncResult *result, GError **error)
{
  GraftStep *step = graft_document_end_work (self, result, error);

  if (step == NULL)
    return FALSE;
  graft_document_commit (self, step);
  return TRUE;
}

gboolean
graft_document_go_to (GraftDocument *self, guint position, GError **error)
{
  g_return_val_if_fail (position <= graft_history_get_length (self->history), FALSE);

  if (position == graft_history_get_position (self->history))
    return TRUE;
  if (!check_idle (self, error) || !graft_history_go_to (self->history, position, error))
    return FALSE;
  g_clear_pointer (&self->last_step, graft_step_free);
  announce_model (self, FALSE);
  return TRUE;
}

void
graft_document_replace_history (GraftDocument *self, GraftHistory *history)
{
  G_GNUC_UNUSED g_autoptr (GraftHistory) previous = self->history;

  self->history = history;
  g_clear_pointer (&self->last_step, graft_step_free);
  announce_model (self, TRUE);
}

void
graft_document_set_preview_size (GraftDocument *self, const char *symbol, gint64 size)
{
  const gint64 *current = g_hash_table_lookup (self->preview_sizes, symbol);

  if (size == (current != NULL ? *current : 0))
    return;

  g_autoptr (GHashTable) previous = self->preview_sizes;
  GHashTableIter iter;
  gpointer name, value;

  self->preview_sizes = new_size_table ();
  g_hash_table_iter_init (&iter, previous);
  while (g_hash_table_iter_next (&iter, &name, &value))
    if (!g_str_equal (name, symbol))
      g_hash_table_insert (self->preview_sizes, g_strdup (name), g_memdup2 (value, sizeof size));
  if (size != 0)
    g_hash_table_insert (self->preview_sizes, g_strdup (symbol), g_memdup2 (&size, sizeof size));
  update_preview_shapes (self);
  g_signal_emit_by_name (self, "shapes-changed");
}

GHashTable *
graft_document_get_preview_sizes (GraftDocument *self)
{
  return self->preview_sizes;
}
