/* The lines that run a transform over the whole model. */
#include "line/address.h"
#include "line/words.h"
#include "recipe/verbs.h"
#include "transform/batch/dynamic-batch.h"
#include "transform/fix/fix.h"
#include "transform/opset/set-opset.h"
#include "transform/simplify/simplify.h"

static gboolean
read_batch_axes (const GraftRequest *request, GHashTable *axes, GError **error)
{
  const char *word;

  for (guint i = 0; (word = graft_request_get_option (request, "--axis", i)) != NULL; i++)
    {
      const char *equals = graft_word_find (word, '=');
      g_autofree char *name = g_strndup (word, equals != NULL ? equals - word : 0);
      gint64 axis = GRAFT_BATCH_NO_AXIS;
      const GraftValue *input;

      if (equals == NULL
          || (!g_str_equal (equals + 1, "none")
              && !g_ascii_string_to_signed (equals + 1, 10, 0, GRAFT_MAX_RANK, &axis, NULL)))
        return graft_fail (error, GRAFT_ERROR_SYNTAX,
                           _ ("--axis takes INPUT=NUMBER or INPUT=none, not “%s”."), word);

      input = graft_address_find_value (request->graph, name, error);
      if (input == NULL)
        return FALSE;
      g_hash_table_insert (axes, (gpointer) input->name, GINT_TO_POINTER (axis));
    }
  return TRUE;
}

static gboolean
read_kept_nodes (const GraftRequest *request, GPtrArray *nodes, GError **error)
{
  const char *word;

  for (guint i = 0; (word = graft_request_get_option (request, "--keep", i)) != NULL; i++)
    {
      GraftNode *node = graft_address_find_node (request->graph, word, error);

      if (node == NULL)
        return FALSE;
      g_ptr_array_add (nodes, node);
    }
  return TRUE;
}

static void
add_report (GraftRequest *request, char *text)
{
  if (*g_strchomp (text) != '\0')
    graft_request_note (request, "%s", text);
  g_free (text);
}

static gboolean
change_batch (GraftRequest *request, const char *symbol, gint64 size, GError **error)
{
  g_autoptr (GHashTable) axes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) kept = g_ptr_array_new ();
  g_autoptr (GraftBatchReport) report = NULL;
  GraftBatchOptions options = { symbol, size, axes, kept,
                                graft_request_has_option (request, "--unverified") };

  if (!read_batch_axes (request, axes, error) || !read_kept_nodes (request, kept, error)
      || !graft_make_batch_dynamic (request->model, &options, &report, request->job, error))
    return FALSE;

  add_report (request, graft_batch_report_to_string (report));
  return TRUE;
}

static gboolean
dynamic_batch (GraftRequest *request, GError **error)
{
  g_autofree char *symbol = graft_request_dup_name (request, 0);

  if (symbol != NULL && (*symbol == '\0' || strchr (G_CSET_DIGITS "-?", *symbol) != NULL))
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("“%s” is not a name for the batch. For a fixed size, use static-batch."), symbol);

  graft_request_describe (request, _ ("Make the batch dynamic"));
  return change_batch (request, symbol != NULL ? symbol : "batch", 0, error);
}

static gboolean
static_batch (GraftRequest *request, GError **error)
{
  gint64 size;

  if (!graft_request_get_int (request, 0, 1, G_MAXINT, &size, error))
    return FALSE;

  graft_request_describe (request, _ ("Fix the batch at %d"), (int) size);
  return change_batch (request, NULL, size, error);
}

static gboolean
simplify (GraftRequest *request, GError **error)
{
  GraftSimplifyOptions options = { .allow_unverified = graft_request_has_option (request, "--unverified") };
  g_autoptr (GraftSimplifyReport) report = NULL;

  if (!graft_simplify (request->model, &options, &report, request->job, error))
    return FALSE;

  graft_request_describe (request, _ ("Simplify the model"));
  add_report (request, graft_simplify_report_to_string (report));
  return TRUE;
}

static gboolean
set_opset (GraftRequest *request, GError **error)
{
  GraftSetOpsetOptions options = { .allow_unverified = graft_request_has_option (request, "--unverified") };
  GraftSetOpsetReport report = { 0 };
  gint64 opset;

  if (!graft_request_get_int (request, 0, 1, G_MAXINT, &opset, error))
    return FALSE;

  options.opset = opset;
  if (!graft_set_opset (request->model, &options, &report, request->job, error))
    return FALSE;

  graft_request_describe (request, _ ("Convert to opset %d"), options.opset);
  graft_request_note (request,
                      g_dngettext (GETTEXT_PACKAGE, "Converted to opset %d, rewriting %u node.",
                                   "Converted to opset %d, rewriting %u nodes.", report.n_rewritten),
                      options.opset, report.n_rewritten);
  graft_request_note (request, "%s",
                      report.verified ? _ ("The model gives the same results as before.")
                                      : _ ("The result was not verified by running it."));
  return TRUE;
}

static gboolean
fix (GraftRequest *request, GError **error)
{
  const char *node_word = graft_request_get_option (request, "--node", 0);
  const char *value_word = graft_request_get_option (request, "--value", 0);
  GraftFixOptions options = { graft_request_get (request, 0),
                              .allow_unverified = graft_request_has_option (request, "--unverified") };
  const GraftNode *node = NULL;
  const GraftValue *value = NULL;

  if ((node_word != NULL && (node = graft_address_find_node (request->graph, node_word, error)) == NULL)
      || (value_word != NULL
          && (value = graft_address_find_value (request->graph, value_word, error)) == NULL))
    return FALSE;

  options.node = node != NULL ? node->id : 0;
  options.value = value != NULL ? value->id : 0;
  if (options.code == NULL)
    graft_request_describe (request, _ ("Fix the problems"));
  else if (node == NULL && value == NULL)
    graft_request_describe (request, _ ("Fix every %s problem"), options.code);
  else
    graft_request_describe (request, _ ("Fix the %s problem at “%s”"), options.code,
                            node != NULL ? graft_node_get_label (node) : value->name);
  return graft_fix (request->model, &options, request->report, request->job, error);
}

#define TRANSFORM (GRAFT_VERB_TRANSFORM | GRAFT_VERB_WHOLE_MODEL)
#define BATCH_OPTIONS " [--axis INPUT=N|none]... [--keep NODE]... [--unverified]"

const GraftVerb graft_transform_verbs[] = {
  { "dynamic-batch", "[SYMBOL]" BATCH_OPTIONS, dynamic_batch, TRANSFORM },
  { "static-batch", "N" BATCH_OPTIONS, static_batch, TRANSFORM },
  { "simplify", "[--unverified]", simplify, TRANSFORM },
  { "set-opset", "N [--unverified]", set_opset, TRANSFORM },
  { "fix", "[CODE] [--node NODE] [--value VALUE] [--unverified]", fix, GRAFT_VERB_TRANSFORM },
  { NULL },
};
