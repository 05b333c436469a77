/* graft-cli check: what is wrong with a model. */
#include "check/trace.h"
#include "cli/command.h"
#include "cli/json.h"
#include "line/line.h"
#include "target/obstacles.h"
#include "transform/fix/fix.h"
#include "transform/retarget/retarget.h"

/* Addressing one finding searches its graph, so past this many a line that fixes all of its kind is given. */
#define MAX_ADDRESSED_FIXES 1000

typedef struct
{
  const GraftModel *model;
  const GraftShapes *shapes;
  const GraftTarget *target; /* nullable */
  GraftFixAdvisor *advisor;
  guint n_addressed;
} Subject;

/* Returns: (transfer full) (nullable): the recipe line that fixes @finding */
static char *
dup_fix_line (Subject *subject, const GraftFinding *finding)
{
  GraftFixKind kind = graft_fix_advisor_describe (subject->advisor, finding, NULL);
  g_autofree char *location = NULL;

  if (graft_retarget_mends (subject->target, finding))
    return graft_retarget_dup_line (subject->target);
  if (finding->holds_batch)
    return g_strdup ("dynamic-batch");
  if (kind == GRAFT_FIX_NONE)
    return NULL;
  if (kind != GRAFT_FIX_NEEDS_FILE)
    return subject->n_addressed++ < MAX_ADDRESSED_FIXES
               ? graft_line_fix (subject->model, finding)
               : graft_line_for_graph ("fix", NULL, graft_finding_code_get_name (finding->code), NULL);
  location = graft_word_escape (graft_fix_get_missing_location (subject->model, finding));
  return graft_line_for_graph ("locate-data", NULL, location, "PATH", NULL);
}

/* A frozen size comes straight from an input, in what may be hundreds of places, so it gets no paths here. */
static GPtrArray *
list_paths (const Subject *subject, const GraftFinding *finding)
{
  return finding->code == GRAFT_FINDING_SHAPE_MISMATCH
             ? graft_trace_conflict (subject->model, subject->shapes, finding)
             : g_ptr_array_new ();
}

static void
add_path (JsonBuilder *json, const GraftModel *model, const GArray *path)
{
  json_builder_begin_array (json);
  for (guint i = 0; i < path->len; i++)
    {
      const GraftTraceStep *step = &g_array_index (path, GraftTraceStep, i);
      const GraftValue *value = graft_model_get_value (model, step->value);
      g_autofree char *size = graft_dim_to_string (step->size);

      json_builder_begin_object (json);
      graft_json_add_string (json, "node",
                             value->producer != NULL ? graft_node_get_label (value->producer) : NULL);
      graft_json_add_string (json, "value", value->name);
      graft_json_add_int (json, step->axis >= 0 ? "axis" : "element",
                          step->axis >= 0 ? step->axis : step->element);
      if (graft_dim_is_int (step->size))
        graft_json_add_int (json, "size", step->size.value);
      else
        graft_json_add_string (json, "size", size);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
}

static void
add_finding (JsonBuilder *json, Subject *subject, const GraftFinding *finding)
{
  const GraftNode *node = graft_model_get_node (subject->model, finding->node);
  const GraftValue *value = graft_model_get_value (subject->model, finding->value);
  g_autoptr (GPtrArray) paths = list_paths (subject, finding);
  g_autofree char *fix = dup_fix_line (subject, finding);

  json_builder_begin_object (json);
  graft_json_add_string (json, "code", graft_finding_code_get_name (finding->code));
  graft_json_add_string (json, "severity", finding->severity == GRAFT_SEVERITY_ERROR ? "error" : "warning");
  graft_json_add_string (json, "node", node != NULL ? graft_node_get_label (node) : NULL);
  graft_json_add_string (json, "value", value != NULL ? value->name : NULL);
  graft_json_add_string (json, "message", finding->message);
  graft_json_add_string (json, "advice", finding->advice);
  graft_json_add_string (json, "fix", fix);
  graft_json_add_member (json, "paths");
  json_builder_begin_array (json);
  for (guint i = 0; i < paths->len; i++)
    add_path (json, subject->model, paths->pdata[i]);
  json_builder_end_object (json_builder_end_array (json));
}

static void
print_json (Subject *subject, const GPtrArray *findings)
{
  g_autoptr (JsonBuilder) json = json_builder_begin_object (json_builder_new ());

  graft_json_add_member (json, "findings");
  json_builder_begin_array (json);
  for (guint i = 0; i < findings->len; i++)
    add_finding (json, subject, findings->pdata[i]);
  graft_json_print (json_builder_end_object (json_builder_end_array (json)));
}

static void
print_path (const GraftModel *model, const GArray *path)
{
  g_autofree char *heading = graft_trace_dup_heading (model, path);

  graft_cli_print (_ ("  %s:\n"), heading);
  for (guint i = 0; i < path->len; i++)
    {
      g_autofree char *source = graft_trace_dup_source (model, &g_array_index (path, GraftTraceStep, i));
      g_autofree char *size = graft_dim_to_string (g_array_index (path, GraftTraceStep, i).size);

      graft_cli_print ("    %6s  %s\n", size, source);
    }
}

static void
print_finding (Subject *subject, const GraftFinding *finding)
{
  const GraftNode *node = graft_model_get_node (subject->model, finding->node);
  g_autoptr (GPtrArray) paths = list_paths (subject, finding);
  g_autofree char *fix = dup_fix_line (subject, finding);

  graft_cli_print ("%s[%s]", finding->severity == GRAFT_SEVERITY_ERROR ? _ ("error") : _ ("warning"),
                   graft_finding_code_get_name (finding->code));
  if (node != NULL)
    graft_cli_print (" %s (%s)", graft_node_get_label (node), node->op_type);
  graft_cli_print ("\n  %s\n", finding->message);
  for (guint i = 0; i < paths->len; i++)
    print_path (subject->model, paths->pdata[i]);
  if (finding->advice != NULL)
    graft_cli_print ("  %s\n", finding->advice);
  if (fix != NULL)
    graft_cli_print (_ ("  Recipe line: %s\n"), fix);
  graft_cli_print ("\n");
}

static void
print_text (Subject *subject, const GPtrArray *findings)
{
  g_autofree char *summary = graft_findings_dup_summary (findings);

  for (guint i = 0; i < findings->len; i++)
    print_finding (subject, findings->pdata[i]);
  graft_cli_print ("%s\n", summary);
}

static GraftExit
run_check (const GraftCommand *self, int argc, char **argv)
{
  gboolean as_json = FALSE;
  g_autofree char *target_name = NULL;
  const GOptionEntry options[] = {
    { "target", 0, 0, G_OPTION_ARG_FILENAME, &target_name, N_ ("Also list what this runtime refuses"),
      N_ ("TARGET") },
    GRAFT_JSON_OPTION (&as_json),
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GraftTarget) target = NULL;
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GraftShapes) shapes = NULL;
  g_autoptr (GPtrArray) findings = NULL;
  g_autoptr (GraftFixAdvisor) advisor = NULL;
  g_autoptr (GError) error = NULL;

  if (!graft_cli_parse (self, options, 1, argc, argv) || (model = graft_cli_load (argv[1])) == NULL)
    return GRAFT_EXIT_USAGE;
  if (target_name != NULL && (target = graft_target_load (target_name, &error)) == NULL)
    return graft_cli_fail_usage (self, _ ("%s\n“graft-cli targets” lists the targets."), error->message);
  if ((shapes = graft_infer (model, NULL, graft_cli_get_job (), &error)) == NULL
      || (findings = graft_check_weights (model, NULL, graft_cli_get_job (), &error)) == NULL)
    return graft_cli_fail (error);
  g_ptr_array_extend_and_steal (findings, graft_check_graphs (model, shapes));
  graft_check_frozen_batch (model, shapes, findings, graft_cli_get_job ());
  if (!graft_job_check (graft_cli_get_job (), &error))
    return graft_cli_fail (error);
  g_ptr_array_extend_and_steal (findings, graft_check_target (target, model, shapes));
  graft_findings_sort (findings);
  advisor = graft_fix_advisor_new (model, shapes);
  (as_json ? print_json : print_text) (&(Subject){ model, shapes, target, advisor }, findings);
  return graft_findings_count (findings, GRAFT_SEVERITY_ERROR) > 0 ? GRAFT_EXIT_UNMET : GRAFT_EXIT_DONE;
}

const GraftCommand graft_check_command = {
  "check",
  "MODEL",
  N_ ("List what is wrong with a model, and how to fix it"),
  "graft-cli check model.onnx\ngraft-cli check model.onnx --target onnxruntime-1.17 --json",
  run_check,
};
