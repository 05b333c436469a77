/* Names and data reach run_model.py as files in a private folder, and paths as its arguments. */
#include "runtime/runtime.h"

#include "model/io.h"
#include "run/session.h"
#include "src/runtime/runtime-resources.h"
#include "tensor/convert.h"
#include "tensor/numpy/npy.h"

#include <glib/gstdio.h>

#define LONGEST_MESSAGE 2000

typedef struct
{
  const char *name, *title, *package;
} Kind;

static const Kind kinds[] = {
  { "onnxruntime", "ONNX Runtime", "onnxruntime" },
  { "openvino", "OpenVINO", "openvino" },
  { "opencv", "OpenCV", "opencv-python-headless" },
};

const char *
graft_runtime_get_kind (guint index, const char **title)
{
  if (index < G_N_ELEMENTS (kinds) && title != NULL)
    *title = kinds[index].title;
  return index < G_N_ELEMENTS (kinds) ? kinds[index].name : NULL;
}

static const Kind *
find_kind (const char *name, GError **error)
{
  g_autofree char *plain = g_strndup (name, strcspn (name, ":"));

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_str_equal (plain, kinds[i].name))
      return &kinds[i];
  graft_fail (error, GRAFT_ERROR_SYNTAX,
              _ ("“%s” is not a runtime. Choose onnxruntime, openvino or opencv; the installed version is "
                 "used. A device may "
                 "follow a colon, as in onnxruntime:cuda."),
              name);
  return NULL;
}

gboolean
graft_runtime_check_name (const char *name, GError **error)
{
  return find_kind (name, error) != NULL;
}

/* A folder that is removed with all that is in it. */
typedef char Scratch;

static void
scratch_free (Scratch *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      char *path = g_build_filename (folder, name, NULL);

      if (g_unlink (path) != 0)
        scratch_free (g_steal_pointer (&path));
      g_free (path);
    }
  g_rmdir (folder);
  g_free (folder);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Scratch, scratch_free)

static gboolean
write_file (const char *folder, const char *name, const char *data, gsize length, GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return g_file_set_contents_full (path, data, (gssize) length, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

/* Returns: (transfer full): the end of the file on one line; empty if there is none */
static char *
read_text (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *text = NULL;
  g_autofree char *valid = NULL;
  g_autoptr (GRegex) spaces = g_regex_new ("[\\s[:cntrl:]]+", 0, 0, NULL);
  gsize length = 0;

  if (!g_file_get_contents (path, &text, &length, NULL))
    return g_strdup ("");
  valid = g_utf8_make_valid (text + length - MIN (length, LONGEST_MESSAGE), -1);
  return g_strstrip (g_regex_replace_literal (spaces, valid, -1, 0, " ", 0, NULL));
}

static gboolean
write_request (const char *folder, const GraftModel *model, GHashTable *feeds, GError **error)
{
  g_autoptr (GBytes) script =
      g_resource_lookup_data (graft_runtime_data_get_resource (), "/graft/runtime/run_model.py", 0, NULL);
  g_autoptr (GString) inputs = g_string_new (NULL);
  g_autoptr (GString) outputs = g_string_new (NULL);

  for (guint i = 0, count = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_INPUT); i++)
    {
      const char *name = graft_graph_get_entry (model->graph, GRAFT_ROLE_INPUT, i)->value->name;
      const GraftInfo *data = g_hash_table_lookup (feeds, name);
      g_autofree char *path = data != NULL ? g_strdup_printf ("%s/in_%u.npy", folder, count++) : NULL;

      if (data == NULL)
        continue;
      if (data->tensor == NULL)
        return graft_fail (error, GRAFT_ERROR_UNSUPPORTED,
                           _ ("The input “%s” is no tensor, and cannot be handed to a runtime"), name);
      if (!graft_npy_write (path, data->tensor, error))
        return FALSE;
      g_string_append_len (inputs, name, (gssize) strlen (name) + 1);
    }
  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_OUTPUT); i++)
    g_string_append_c (
        g_string_append (outputs, graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, i)->value->name),
        '\0');
  return write_file (folder, "inputs", inputs->str, inputs->len, error)
         && write_file (folder, "outputs", outputs->str, outputs->len, error)
         && write_file (folder, "run_model.py", g_bytes_get_data (script, NULL), g_bytes_get_size (script),
                        error);
}

static char *
find_python (const GraftRuntime *runtime, const Kind *kind, GError **error)
{
  const char *given = runtime->python != NULL && *runtime->python != '\0' ? runtime->python : "python3";
  g_autofree char *inner = g_build_filename (given, "bin", "python", NULL);
  char *found = g_find_program_in_path (g_file_test (given, G_FILE_TEST_IS_DIR) ? inner : given);

  if (found == NULL)
    graft_fail (error, GRAFT_ERROR_NOT_FOUND,
                _ ("There is no Python at “%s”. Install Python 3.9 or later with the package %s, or name the "
                   "Python that has it."),
                given, kind->package);
  return found;
}

static gboolean
start_and_wait (const char *const *argv, const char *folder, gboolean *crashed, const GraftJob *job,
                GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_autofree char *log = g_build_filename (folder, "log", NULL);
  g_autoptr (GSubprocess) process = NULL;

  g_subprocess_launcher_set_stderr_file_path (launcher, log);
  if ((process = g_subprocess_launcher_spawnv (launcher, argv, error)) == NULL)
    return FALSE;
  if (!g_subprocess_wait (process, graft_job_get_cancellable (job), NULL))
    {
      g_subprocess_force_exit (process);
      g_subprocess_wait (process, NULL, NULL);
    }
  *crashed = !g_subprocess_get_successful (process);
  return graft_job_check (job, error);
}

static gboolean
read_outputs (const char *folder, const GraftModel *model, GHashTable *outputs, GError **error)
{
  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_OUTPUT); i++)
    {
      g_autofree char *path = g_strdup_printf ("%s/out_%u.npy", folder, i);
      g_autoptr (GraftTensor) tensor = NULL;

      if (!g_file_test (path, G_FILE_TEST_EXISTS))
        continue;
      if ((tensor = graft_npy_read (path, error)) == NULL)
        return FALSE;
      g_hash_table_insert (outputs,
                           g_strdup (graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, i)->value->name),
                           graft_info_new_for_tensor (tensor));
    }
  return TRUE;
}

static GraftRuntimeResult *
read_result (const char *const *argv, const Kind *kind, const char *folder, gboolean crashed, GError **error)
{
  g_autofree char *stage = read_text (folder, "stage");
  g_autofree char *version = read_text (folder, "version");
  g_autofree char *message = read_text (folder, crashed || *stage == '\0' ? "log" : "message");
  GraftRuntimeResult result = { GRAFT_RUNTIME_RAN };

  if (*stage == '\0')
    graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("“%s” is not Python 3.9 or later. %s"), argv[0], message);
  else if (g_str_equal (stage, "import"))
    graft_fail (error, GRAFT_ERROR_NOT_FOUND,
                _ ("%s does not start in “%s”: %s. Name a Python that has it, or install it with: %s -m pip "
                   "install %s"),
                kind->title, argv[0], message, argv[0], kind->package);
  else if (g_str_equal (stage, "device"))
    graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("%s %s cannot use the device “%s”. It has: %s"), kind->title,
                version, argv[3], message);
  else
    {
      if (!g_str_equal (stage, "done"))
        {
          result.end = crashed                       ? GRAFT_RUNTIME_CRASHED
                       : g_str_equal (stage, "load") ? GRAFT_RUNTIME_DID_NOT_LOAD
                                                     : GRAFT_RUNTIME_DID_NOT_RUN;
          result.message = g_steal_pointer (&message);
        }
      result.title =
          g_strdup_printf (*argv[3] != '\0' ? "%s %s (%s)" : "%s %s", kind->title, version, argv[3]);
      result.outputs = graft_feeds_new ();
      return g_memdup2 (&result, sizeof result);
    }
  return NULL;
}

GraftRuntimeResult *
graft_runtime_run (const GraftRuntime *runtime, const GraftModel *model, const char *path, GHashTable *feeds,
                   const GraftJob *job, GError **error)
{
  const Kind *kind = find_kind (runtime->name, error);
  const char *colon = strchr (runtime->name, ':');
  g_autofree char *python = kind != NULL ? find_python (runtime, kind, error) : NULL;
  g_autoptr (Scratch) folder = python != NULL ? g_dir_make_tmp ("graft-runtime-XXXXXX", error) : NULL;
  g_autofree char *script = folder != NULL ? g_build_filename (folder, "run_model.py", NULL) : NULL;
  g_autofree char *saved = folder != NULL ? g_build_filename (folder, "model.onnx", NULL) : NULL;
  const char *argv[] = { python,
                         script,
                         kind != NULL ? kind->name : NULL,
                         colon != NULL ? colon + 1 : "",
                         path != NULL ? path : saved,
                         folder,
                         NULL };
  g_autoptr (GraftRuntimeResult) result = NULL;
  gboolean crashed;

  if (folder == NULL || !write_request (folder, model, feeds, error)
      || (path == NULL
          && !graft_model_save (model, saved, &(GraftJob){ graft_job_get_cancellable (job) }, error))
      || !start_and_wait (argv, folder, &crashed, job, error)
      || (result = read_result (argv, kind, folder, crashed, error)) == NULL
      || (result->end == GRAFT_RUNTIME_RAN && !read_outputs (folder, model, result->outputs, error)))
    return NULL;
  return g_steal_pointer (&result);
}

void
graft_runtime_result_free (GraftRuntimeResult *result)
{
  g_free (result->title);
  g_free (result->message);
  g_hash_table_unref (result->outputs);
  g_free (result);
}

char *
graft_runtime_result_describe (const GraftRuntimeResult *result)
{
  return g_strchomp (g_strdup_printf (result->end == GRAFT_RUNTIME_CRASHED ? _ ("%s crashes. %s")
                                      : result->end == GRAFT_RUNTIME_DID_NOT_LOAD
                                          ? _ ("%s does not load the model: %s")
                                          : _ ("%s fails to run the model: %s"),
                                      result->title, result->message));
}

static gboolean
differ_in_ones_only (const GraftTensor *a, const GraftTensor *b)
{
  for (int i = 0, k = 0;; i++, k++)
    {
      while (i < a->rank && a->shape[i] == 1)
        i++;
      while (k < b->rank && b->shape[k] == 1)
        k++;
      if (i == a->rank || k == b->rank || a->shape[i] != b->shape[k])
        return i == a->rank && k == b->rank;
    }
}

GraftInfo *
graft_runtime_result_dup_output (const GraftRuntimeResult *result, const char *name, const GraftInfo *like)
{
  const GraftInfo *output = g_hash_table_lookup (result->outputs, name);
  g_autoptr (GraftTensor) shaped = NULL;
  g_autoptr (GraftTensor) converted = NULL;

  if (output == NULL || like->tensor == NULL || !g_str_has_prefix (result->title, "OpenCV")
      || !differ_in_ones_only (output->tensor, like->tensor))
    return output != NULL ? graft_info_ref (output) : NULL;
  shaped = graft_tensor_new_view (output->tensor, 0, like->tensor->rank, like->tensor->shape);
  converted = graft_tensor_convert (shaped, like->dtype, NULL);
  return graft_info_new_for_tensor (converted != NULL ? converted : shaped);
}
