/* graft-cli diff: what differs between two models. */
#include "compare/diff/diff.h"

#include "cli/command.h"
#include "cli/json.h"

static void
print_text (const GraftDiff *diff, gboolean all_shapes)
{
  static const char signs[] = {
    [GRAFT_CHANGE_ADDED] = '+', [GRAFT_CHANGE_REMOVED] = '-', [GRAFT_CHANGE_CHANGED] = '~'
  };
  guint n_listed = 0, n_following;

  for (guint i = 0; i < diff->changes->len; i++)
    n_listed += !g_array_index (diff->changes, GraftChange, i).follows;
  n_following = all_shapes || n_listed == 0 ? 0 : diff->changes->len - n_listed;
  for (guint i = 0; i < diff->changes->len; i++)
    {
      const GraftChange *change = &g_array_index (diff->changes, GraftChange, i);

      if (!change->follows || n_following == 0)
        graft_cli_print ("%c %s\n", signs[change->kind], change->message);
    }
  if (n_following > 0)
    graft_cli_print (ngettext ("%u more shape differs as a result; --all lists it.\n",
                               "%u more shapes differ as a result; --all lists them.\n", n_following),
                     n_following);
  if (diff->changes->len == 0)
    graft_cli_print ("%s\n", _ ("The models have the same nodes, attributes, shapes and weights."));
  if (diff->n_renamed > 0)
    graft_cli_print (ngettext ("%u node has another name, and was matched by its place.\n",
                               "%u nodes have other names, and were matched by their place.\n",
                               diff->n_renamed),
                     diff->n_renamed);
}

static void
print_json (const GraftDiff *diff)
{
  static const char *const kinds[] = {
    [GRAFT_CHANGE_ADDED] = "added", [GRAFT_CHANGE_REMOVED] = "removed", [GRAFT_CHANGE_CHANGED] = "changed"
  };
  g_autoptr (JsonBuilder) json = json_builder_new ();

  json_builder_begin_object (json);
  graft_json_add_member (json, "changes");
  json_builder_begin_array (json);
  for (guint i = 0; i < diff->changes->len; i++)
    {
      const GraftChange *change = &g_array_index (diff->changes, GraftChange, i);

      json_builder_begin_object (json);
      graft_json_add_string (json, "change", kinds[change->kind]);
      graft_json_add_string (json, "what", change->what);
      graft_json_add_string (json, "name", change->name);
      graft_json_add_string (json, "item", change->item);
      graft_json_add_string (json, "before", change->before);
      graft_json_add_string (json, "after", change->after);
      graft_json_add_string (json, "message", change->message);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
  graft_json_add_int (json, "renamed_nodes", diff->n_renamed);
  json_builder_end_object (json);
  graft_json_print (json);
}

static GraftExit
run_command (const GraftCommand *self, int argc, char **argv)
{
  gboolean json = FALSE, all = FALSE;
  const GOptionEntry entries[] = {
    { "all", 0, 0, G_OPTION_ARG_NONE, &all, N_ ("List the shapes that only follow from other changes too") },
    GRAFT_JSON_OPTION (&json),
    { NULL },
  };
  g_autoptr (GraftModel) a = NULL, b = NULL;
  g_autoptr (GraftDiff) diff = NULL;
  g_autoptr (GError) error = NULL;

  if (!graft_cli_parse (self, entries, 2, argc, argv) || (a = graft_cli_load (argv[1])) == NULL
      || (b = graft_cli_load (argv[2])) == NULL)
    return GRAFT_EXIT_USAGE;
  diff = graft_diff_new (a, b, graft_cli_get_job (), &error);
  if (diff == NULL)
    return graft_cli_fail (error);
  if (json)
    print_json (diff);
  else
    print_text (diff, all);
  return diff->changes->len > 0 ? GRAFT_EXIT_UNMET : GRAFT_EXIT_DONE;
}

const GraftCommand graft_diff_command = {
  "diff",
  N_ ("A B"),
  N_ ("List the nodes, attributes, shapes and weights that differ"),
  "graft-cli diff yesterday.onnx today.onnx",
  run_command,
};
