#include "cli/run/tryout.h"

#include "cli/command.h"
#include "cli/run/findings.h"
#include "compare/agreement.h"

#include <math.h>

void
graft_tryout_options_clear (GraftTryoutOptions *options)
{
  g_free (options->name);
  g_free (options->python);
  g_free (options->part_path);
}

static gboolean
save_part (const GraftTryout *tryout, const char *path, GError **error)
{
  g_autofree char *saved = NULL;

  if (tryout->node != 0
      && (saved = graft_tryout_save_failing_part (tryout, path, graft_cli_get_job (), error)) == NULL)
    return FALSE;
  graft_cli_notice ("%s\n", saved != NULL ? saved : _ ("No node goes wrong, so no part was saved."));
  return TRUE;
}

gboolean
graft_tryout_options_run (const GraftTryoutOptions *options, const GraftModel *model, GHashTable *feeds,
                          double tolerance, GraftTryout **tryout, GError **error)
{
  const char *path = graft_model_get_path (model);

  if (options->name == NULL)
    return (options->python == NULL && options->part_path == NULL)
           || graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("--python and --failing-part need --runtime"));
  *tryout = graft_tryout_new (&(GraftRuntime){ options->name, options->python }, model,
                              path != NULL && g_file_test (path, G_FILE_TEST_IS_REGULAR) ? path : NULL, feeds,
                              tolerance >= 0 ? tolerance : graft_model_suggest_tolerance (model),
                              graft_cli_get_job (), error);
  return *tryout != NULL && (options->part_path == NULL || save_part (*tryout, options->part_path, error));
}

void
graft_print_tryout (const GraftTryout *tryout, const GraftModel *model)
{
  const GraftNode *node = tryout != NULL ? graft_model_get_node (model, tryout->node) : NULL;

  if (tryout != NULL)
    graft_cli_print ("\n%s\n", tryout->summary);
  if (node != NULL)
    graft_cli_print (_ ("The first node that goes wrong there is “%s” (%s).\n"), graft_node_get_label (node),
                     node->op_type);
  if (node != NULL && tryout->detail != NULL)
    graft_cli_print ("  %s\n", tryout->detail);
}

void
graft_json_add_tryout (JsonBuilder *json, const GraftTryout *tryout, const GraftModel *model)
{
  if (tryout == NULL)
    return;
  graft_json_add_member (json, "runtime");
  json_builder_begin_object (json);
  graft_json_add_string (json, "title", tryout->title);
  graft_json_add_string (json, "outcome", graft_tryout_outcome_get_name (tryout->outcome));
  graft_json_add_string (json, "message", tryout->summary);
  graft_json_add_node (json, model, tryout->node);
  graft_json_add_string (json, "detail", tryout->detail);
  graft_json_add_double (json, "max_error", tryout->outcome == GRAFT_TRYOUT_FAILS ? NAN : tryout->max_error);
  json_builder_end_object (json);
}
