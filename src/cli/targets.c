/* graft-cli targets: the runtimes that a model can be checked against. */
#include "cli/command.h"
#include "cli/json.h"
#include "target/target.h"

static void
add_target (JsonBuilder *json, const GraftTarget *target)
{
  const GraftOpsetRange *opsets = graft_target_find_opsets (target, "");

  json_builder_begin_object (json);
  graft_json_add_string (json, "name", target->name);
  graft_json_add_string (json, "title", target->title);
  graft_json_add_string (json, "source", target->source);
  if (opsets != NULL)
    graft_json_add_int (json, "opset", opsets->highest);
  if (target->ir_version < G_MAXINT)
    graft_json_add_int (json, "ir_version", target->ir_version);
  json_builder_end_object (json);
}

static GraftExit
run_targets (const GraftCommand *self, int argc, char **argv)
{
  gboolean as_json = FALSE;
  const GOptionEntry options[] = { GRAFT_JSON_OPTION (&as_json), G_OPTION_ENTRY_NULL };
  g_autoptr (JsonBuilder) json = json_builder_begin_object (json_builder_new ());
  g_auto (GStrv) names = graft_target_list_names ();

  if (!graft_cli_parse (self, options, 0, argc, argv))
    return GRAFT_EXIT_USAGE;
  graft_json_add_member (json, "targets");
  json_builder_begin_array (json);
  for (guint i = 0; names[i] != NULL; i++)
    {
      g_autoptr (GraftTarget) target = graft_target_load (names[i], NULL);

      if (as_json)
        add_target (json, target);
      else
        graft_cli_print ("%-18s %s\n", target->name, target->source);
    }
  if (as_json)
    graft_json_print (json_builder_end_object (json_builder_end_array (json)));
  return GRAFT_EXIT_DONE;
}

const GraftCommand graft_targets_command = {
  "targets",
  "",
  N_ ("List the runtimes that a model can be checked against"),
  "graft-cli targets\ngraft-cli targets --json",
  run_targets,
};
