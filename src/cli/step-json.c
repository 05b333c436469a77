#include "cli/step-json.h"

#include "cli/json.h"
#include "transform/report.h"

static void
begin_array (JsonBuilder *json, const char *name)
{
  graft_json_add_member (json, name);
  json_builder_begin_array (json);
}

static void
add_texts (JsonBuilder *json, const char *name, const GPtrArray *texts)
{
  begin_array (json, name);
  for (guint i = 0; i < texts->len; i++)
    graft_json_add_string (json, NULL, texts->pdata[i]);
  json_builder_end_array (json);
}

static void
add_pair (JsonBuilder *json, const char *name, gint64 before, gint64 after)
{
  graft_json_add_member (json, name);
  json_builder_begin_object (json);
  graft_json_add_int (json, "before", before);
  graft_json_add_int (json, "after", after);
  json_builder_end_object (json);
}

static void
add_verdict (JsonBuilder *json, const GraftVerdict *verdict)
{
  graft_json_add_string (json, "verdict", graft_verdict_kind_get_name (verdict->kind));
  graft_json_add_string (json, "summary", verdict->summary);
  add_texts (json, "tried", verdict->tried);
  add_texts (json, "not_reached", verdict->unreached);
  begin_array (json, "outputs");
  for (guint i = 0; i < verdict->outputs->len; i++)
    {
      const GraftOutputError *output = &g_array_index (verdict->outputs, GraftOutputError, i);

      json_builder_begin_object (json);
      graft_json_add_string (json, "name", output->name);
      graft_json_add_double (json, "max_error", output->max_error);
      graft_json_add_double (json, "relative_error", output->relative_error);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
}

static void
add_change (JsonBuilder *json, const GraftNodeChange *change)
{
  json_builder_begin_object (json);
  graft_json_add_string (json, "node", *change->label != '\0' ? change->label : NULL);
  graft_json_add_string (json, "operator", *change->op_type != '\0' ? change->op_type : NULL);
  graft_json_add_string (json, "reason", change->reason);
  graft_json_add_string (json, "before", change->before);
  graft_json_add_string (json, "after", change->after);
  json_builder_end_object (json);
}

static void
add_choice (JsonBuilder *json, const GraftChoice *choice)
{
  json_builder_begin_object (json);
  graft_json_add_string (json, "title", choice->title);
  add_texts (json, "answers", choice->labels);
  add_texts (json, "options", choice->options);
  graft_json_add_int (json, "chosen", choice->chosen);
  json_builder_end_object (json);
}

static void
add_counts (JsonBuilder *json, const GraftReport *report)
{
  add_pair (json, "nodes", report->nodes_before, report->nodes_after);
  add_pair (json, "weight_bytes", (gint64) report->bytes_before, (gint64) report->bytes_after);
  graft_json_add_member (json, "operators");
  json_builder_begin_object (json);
  for (guint i = 0; i < report->operators->len; i++)
    {
      const GraftOperatorChange *count = &g_array_index (report->operators, GraftOperatorChange, i);

      add_pair (json, count->op_type, count->before, count->after);
    }
  json_builder_end_object (json);
}

static void
add_report (JsonBuilder *json, const GraftReport *report)
{
  json_builder_begin_object (json);
  graft_json_add_string (json, "transform", report->transform);
  add_verdict (json, report->verdict);
  begin_array (json, "changes");
  for (guint i = 0; i < report->changes->len; i++)
    add_change (json, report->changes->pdata[i]);
  json_builder_end_array (json);
  begin_array (json, "choices");
  for (guint i = 0; i < report->choices->len; i++)
    add_choice (json, report->choices->pdata[i]);
  json_builder_end_array (json);
  add_texts (json, "conditions", report->conditions);
  add_texts (json, "notes", report->notes);
  if (report->line != NULL)
    add_counts (json, report);
  json_builder_end_object (json);
}

void
graft_step_print_json (const GraftStep *step)
{
  g_autoptr (JsonBuilder) json = json_builder_new ();
  g_auto (GStrv) notes = g_strsplit (step != NULL ? step->notes : "", "\n", -1);

  json_builder_begin_object (json);
  graft_json_add_string (json, "refusal",
                         step != NULL && step->refusal != NULL ? step->refusal->message : NULL);
  begin_array (json, "notes");
  for (guint i = 0; notes[i] != NULL; i++)
    if (*notes[i] != '\0')
      graft_json_add_string (json, NULL, notes[i]);
  json_builder_end_array (json);
  begin_array (json, "reports");
  for (guint i = 0; step != NULL && i < step->reports->len; i++)
    add_report (json, step->reports->pdata[i]);
  json_builder_end_array (json);
  json_builder_end_object (json);
  graft_json_print (json);
}
