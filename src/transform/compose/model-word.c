#include "transform/compose/model-word.h"

#include "line/words.h"
#include "model/io.h"

#include "transform/opset/set-opset.h"

#include <glib/gstdio.h>

#define BASE64_MARK "base64:"
#define MAX_EMBEDDED_BYTES (16 << 20)
#define CHUNK_BYTES (1 << 20)

char *
graft_model_word_for_bytes (GBytes *bytes)
{
  g_autofree char *data = g_base64_encode (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

  return g_strconcat (BASE64_MARK, data, NULL);
}

static GraftModel *
load_base64 (const char *word, GError **error)
{
  gsize size;
  guchar *data = g_base64_decode (word + strlen (BASE64_MARK), &size);
  g_autoptr (GBytes) bytes = g_bytes_new_take (data, size);

  return graft_model_load_bytes (bytes, error);
}

static void
note_location (const GraftWeight *weight, const char *folder, GPtrArray *paths)
{
  const char *location = graft_weight_get_location (weight);
  g_autofree char *path = location != NULL ? g_build_filename (folder, location, NULL) : NULL;

  if (path != NULL && !g_ptr_array_find_with_equal_func (paths, path, g_str_equal, NULL))
    g_ptr_array_add (paths, g_steal_pointer (&path));
}

/* Returns: (transfer full) (nullable): @path and the model's data files, all of which are there */
static GPtrArray *
list_files (const GraftModel *model, const char *path, GError **error)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  g_autoptr (GPtrArray) weights = g_ptr_array_new ();
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *folder = g_path_get_dirname (path);

  for (guint i = 0; i < graphs->len; i++)
    {
      const GraftGraph *graph = graphs->pdata[i];

      for (guint k = 0; k < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); k++)
        g_ptr_array_add (weights, graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, k)->weight);
      GRAFT_FOR_EACH_NODE (node, graph)
        for (guint k = 0; k < node->n_attrs; k++)
          for (guint j = 0; graft_attr_has_weights (&node->attrs[k]) && j < node->attrs[k].count; j++)
            g_ptr_array_add (weights, node->attrs[k].weights[j]);
    }

  g_ptr_array_add (paths, g_strdup (path));
  for (guint i = 0; i < weights->len; i++)
    {
      if (!graft_weight_check (weights->pdata[i], error))
        return NULL;
      note_location (weights->pdata[i], folder, paths);
    }
  return g_steal_pointer (&paths);
}

static char *
dup_checksum (const GPtrArray *paths, const GraftJob *job, GError **error)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_MD5);
  g_autofree guchar *chunk = g_malloc (CHUNK_BYTES);

  graft_job_report (job, -1, _ ("Reading the other model"));
  for (guint i = 0; i < paths->len; i++)
    {
      g_autoptr (GFile) file = g_file_new_for_path (paths->pdata[i]);
      g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, error);
      gssize size = stream != NULL ? 1 : -1;

      while (size > 0
             && (size = g_input_stream_read (G_INPUT_STREAM (stream), chunk, CHUNK_BYTES,
                                             graft_job_get_cancellable (job), error))
                    > 0)
        g_checksum_update (checksum, chunk, size);
      if (size < 0)
        return NULL;
    }
  return g_strdup (g_checksum_get_string (checksum));
}

static void
set_first_operand (GraftRequest *request, char *word)
{
  g_free (request->operands->pdata[0]);
  request->operands->pdata[0] = word;
}

static gboolean
pin_files (GraftRequest *request, const GPtrArray *paths, GError **error)
{
  const char *expected = graft_request_get_option (request, "--checksum", 0);
  g_autofree char *checksum = dup_checksum (paths, request->job, error);

  if (checksum == NULL)
    return FALSE;
  if (expected != NULL && !g_str_equal (expected, checksum))
    return graft_fail (error, GRAFT_ERROR_FILE_CHANGED,
                       _ ("%s has changed since this line was written. Put it back, or remove the line's "
                          "--checksum to take it as it is now."),
                       (const char *) paths->pdata[0]);

  if (expected == NULL)
    graft_request_add_option (request, "--checksum", checksum);
  set_first_operand (request, graft_word_escape (paths->pdata[0]));
  return TRUE;
}

GraftModel *
graft_request_read_model (GraftRequest *request, GError **error)
{
  const char *word = graft_request_get (request, 0);
  g_autofree char *typed = NULL;
  g_autofree char *path = NULL;
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GPtrArray) paths = NULL;
  g_autoptr (GBytes) bytes = NULL;
  GStatBuf status;

  if (g_str_has_prefix (word, BASE64_MARK))
    return load_base64 (word, error);

  typed = graft_request_dup_path (request, word);
  path = g_canonicalize_filename (typed, NULL);
  model = graft_model_load (path, request->job, error);
  if (model == NULL || (paths = list_files (model, path, error)) == NULL)
    return NULL;

  if (paths->len > 1 || g_stat (path, &status) != 0 || status.st_size > MAX_EMBEDDED_BYTES
      || graft_request_has_option (request, "--checksum"))
    return pin_files (request, paths, error) ? g_steal_pointer (&model) : NULL;

  bytes = graft_model_serialize (model, error);
  if (bytes == NULL)
    return NULL;
  set_first_operand (request, graft_model_word_for_bytes (bytes));
  return graft_model_load_bytes (bytes, error);
}

GraftModel *
graft_model_dup_at_opset (const GraftModel *model, int version, gboolean verify, const GraftJob *job,
                          GError **error)
{
  g_autofree char *number = g_strdup_printf ("%d", version);
  g_autoptr (GraftModel) result = NULL;
  g_autoptr (GraftReport) report = NULL;

  if (version == 0 || graft_model_find_misfit (model, "", version) == NULL)
    return graft_model_ref (model);

  report =
      graft_transform_run (&graft_set_opset, (const char *[]){ number, verify ? NULL : "--unverified", NULL },
                           model, &(GraftTransformOptions){ .job = job }, &result, NULL);
  if (report->refusal == NULL)
    return g_steal_pointer (&result);

  g_propagate_prefixed_error (error, g_steal_pointer (&report->refusal),
                              _ ("The new nodes are of opset %d, and must be converted to %d. "),
                              graft_graph_get_opset (model->graph, ""), version);
  return NULL;
}
