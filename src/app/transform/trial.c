#include "app/transform/trial.h"

#include "app/preview/path-entry.h"
#include "app/shell/settings.h"
#include "inputs/value-files.h"
#include "proof/proof.h"

#define VALUE_FILES "*.npz;*.npy;*.pb;*.safetensors"

struct _GraftTrial
{
  GraftRecipe *recipe;
  GraftModel *model;
  GraftShapes *shapes;
  GraftInputs *inputs;
  char *references;
  double tolerance;
  const char *runtime;
  char *python;
  GraftJob job;
  GraftTrialFunc done;
  gpointer user_data;

  GMutex lock;
  double fraction;
  char *doing;
};

static void
trial_clear (gpointer data)
{
  GraftTrial *trial = data;

  g_clear_pointer (&trial->recipe, graft_recipe_free);
  graft_model_unref (trial->model);
  graft_shapes_unref (trial->shapes);
  graft_inputs_free (trial->inputs);
  g_free (trial->references);
  g_free (trial->python);
  g_object_unref (trial->job.cancellable);
  g_mutex_clear (&trial->lock);
  g_free (trial->doing);
}

static void
trial_unref (gpointer trial)
{
  g_atomic_rc_box_release_full (trial, trial_clear);
}

void
graft_trial_free (GraftTrial *trial)
{
  g_cancellable_cancel (trial->job.cancellable);
  trial_unref (trial);
}

static void
note_progress (double fraction, const char *doing, gpointer data)
{
  GraftTrial *trial = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&trial->lock);

  trial->fraction = fraction;
  g_free (trial->doing);
  trial->doing = g_strdup (doing);
}

char *
graft_trial_dup_progress (GraftTrial *trial, double *fraction)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&trial->lock);

  *fraction = trial->fraction;
  return g_strdup (trial->doing != NULL ? trial->doing : _ ("Rewriting the model"));
}

static void
trial_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  GraftTrial *trial = data;
  const GraftEvidence evidence = {
    trial->inputs, trial->references, trial->tolerance, { trial->runtime, trial->python }
  };

  g_task_return_pointer (
      task, graft_recipe_try (trial->recipe, trial->model, trial->shapes, &evidence, &trial->job),
      (GDestroyNotify) graft_step_free);
}

static void
on_tried (GObject *source, GAsyncResult *result, gpointer data)
{
  GraftTrial *trial = g_task_get_task_data (G_TASK (result));
  GraftStep *step = g_task_propagate_pointer (G_TASK (result), NULL);

  if (step != NULL)
    trial->done (step, trial->user_data);
}

static gboolean
read_sizes (GraftInputs *inputs, const char *text, GError **error)
{
  g_auto (GStrv) items = g_strsplit_set (text, ",;", -1);

  for (guint i = 0; items[i] != NULL; i++)
    {
      g_auto (GStrv) sides = g_strsplit (g_strstrip (items[i]), "=", 2);
      gint64 size;

      if (sides[0] == NULL)
        continue;
      if (sides[1] == NULL
          || !g_ascii_string_to_signed (g_strstrip (sides[1]), 10, 0, G_MAXINT32, &size, NULL))
        return graft_fail (error, GRAFT_ERROR_SYNTAX,
                           _ ("Write sizes as in “height=96, width=128”, not “%s”."), items[i]);
      graft_inputs_set_symbol (inputs, g_strstrip (sides[0]), size);
    }
  return TRUE;
}

static gboolean
read_tolerance (const char *text, double *tolerance, GError **error)
{
  char *end;

  *tolerance = g_ascii_strtod (text, &end);
  return *text == '\0' || (*end == '\0' && *tolerance > 0 && *tolerance < 1)
         || graft_fail (error, GRAFT_ERROR_SYNTAX,
                        _ ("The tolerance is a number between 0 and 1, such as 0.001, not “%s”."), text);
}

/* Returns: (nullable): the name of the runtime */
static const char *
ask_for_runtime (GraftFields *proof)
{
  g_autoptr (GPtrArray) titles = g_ptr_array_new ();
  const char *title;
  guint chosen;

  g_ptr_array_add (titles, _ ("none"));
  while (graft_runtime_get_kind (titles->len - 1, &title) != NULL)
    g_ptr_array_add (titles, (gpointer) title);
  g_ptr_array_add (titles, NULL);
  chosen =
      graft_fields_choice (proof, "runtime", _ ("Second opinion"), (const char *const *) titles->pdata, 0);
  return chosen > 0 ? graft_runtime_get_kind (chosen - 1, NULL) : NULL;
}

static gboolean
read_proof (GraftTrial *trial, const char *lines, GraftFields *proof, GError **error)
{
  const char *inputs, *references, *sizes, *tolerance;
  g_autofree char *recipe = NULL;

  graft_fields_begin (proof);
  inputs = graft_fields_file (proof, "inputs", _ ("Your inputs"), VALUE_FILES);
  references = graft_fields_file (proof, "references", _ ("Reference outputs"), VALUE_FILES);
  sizes = graft_fields_text (proof, "sizes", _ ("Sizes to try, as name=number"), "");
  tolerance = graft_fields_text (proof, "tolerance", _ ("Tolerance"), "");
  trial->runtime = ask_for_runtime (proof);
  if (trial->runtime != NULL)
    {
      g_autofree char *usual = NULL;

      graft_settings_read ("runtime-python", "s", &usual);
      trial->python = graft_path_expand_home (graft_fields_text (
          proof, "python", _ ("The Python that has the runtime"), usual != NULL ? usual : ""));
    }
  recipe = g_strconcat (
      lines, graft_fields_switch (proof, "skip", _ ("Skip the proof"), FALSE) ? " --unverified" : "", NULL);
  graft_fields_end (proof);

  trial->recipe = graft_recipe_new_unseen (recipe);
  if (*inputs != '\0')
    {
      graft_inputs_free (trial->inputs);
      trial->inputs = graft_inputs_new ();
      trial->inputs->path = graft_dup_value_set_path (inputs);
    }
  trial->references = *references != '\0' ? graft_dup_value_set_path (references) : NULL;
  return read_sizes (trial->inputs, sizes, error) && read_tolerance (tolerance, &trial->tolerance, error);
}

GraftTrial *
graft_trial_start (const char *lines, GraftFields *proof, const GraftInputs *inputs, const GraftModel *model,
                   const GraftShapes *shapes, GraftTrialFunc done, gpointer user_data, GError **error)
{
  GraftTrial *trial = g_atomic_rc_box_new0 (GraftTrial);
  g_autoptr (GTask) task = NULL;

  trial->model = graft_model_ref (model);
  trial->shapes = graft_shapes_ref (shapes);
  trial->inputs = inputs != NULL ? graft_inputs_copy (inputs) : graft_inputs_new ();
  trial->job = (GraftJob){ g_cancellable_new (), note_progress, trial };
  trial->done = done;
  trial->user_data = user_data;
  trial->fraction = -1;
  g_mutex_init (&trial->lock);
  if (!read_proof (trial, lines, proof, error))
    {
      trial_unref (trial);
      return NULL;
    }
  task = g_task_new (NULL, trial->job.cancellable, on_tried, NULL);
  g_task_set_task_data (task, g_atomic_rc_box_acquire (trial), trial_unref);
  g_task_run_in_thread (task, trial_worker);
  return trial;
}
