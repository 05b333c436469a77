#include "app/transform/decisions.h"

#include "line/line.h"
#include "line/words.h"

typedef struct
{
  GraftId node; /* or 0 */
  char *label;  /* of that node at the time */
  char *option;
} Skip;

struct _GraftDecisions
{
  GraftFields *fields;
  GraftReport *report; /* nullable: whose choices are shown */
  GArray *skips;
};

static void
clear_skip (gpointer skip)
{
  g_free (((Skip *) skip)->label);
  g_free (((Skip *) skip)->option);
}

GraftDecisions *
graft_decisions_new (GraftFields *fields)
{
  GraftDecisions *decisions = g_new0 (GraftDecisions, 1);

  decisions->fields = fields;
  decisions->skips = g_array_new (FALSE, FALSE, sizeof (Skip));
  g_array_set_clear_func (decisions->skips, clear_skip);
  return decisions;
}

void
graft_decisions_free (GraftDecisions *decisions)
{
  g_clear_pointer (&decisions->report, graft_report_unref);
  g_array_unref (decisions->skips);
  g_free (decisions);
}

void
graft_decisions_toggle (GraftDecisions *decisions, const GraftNodeChange *change)
{
  for (guint i = 0; i < decisions->skips->len; i++)
    {
      const Skip *skip = &g_array_index (decisions->skips, Skip, i);

      if (g_str_equal (skip->option, change->skip) || (skip->node != 0 && skip->node == change->node))
        {
          g_array_remove_index (decisions->skips, i);
          return;
        }
    }
  g_array_append_vals (decisions->skips,
                       &(Skip){ change->node, g_strdup (change->label), g_strdup (change->skip) }, 1);
}

/* @line: (nullable): receives the answers that the user gave */
static void
describe_choices (GraftDecisions *decisions, GString *line)
{
  graft_fields_begin (decisions->fields);
  for (guint i = 0; decisions->report != NULL && i < decisions->report->choices->len; i++)
    {
      const GraftChoice *choice = decisions->report->choices->pdata[i];
      g_autofree const char **labels = g_new0 (const char *, choice->labels->len + 1);
      guint answer;

      memcpy (labels, choice->labels->pdata, choice->labels->len * sizeof *labels);
      answer = graft_fields_choice (decisions->fields, choice->key, choice->title, labels, choice->chosen);
      if (line != NULL && graft_fields_is_set (decisions->fields, choice->key))
        g_string_append_printf (line, " %s", (const char *) choice->options->pdata[answer]);
    }
  graft_fields_end (decisions->fields);
}

void
graft_decisions_offer (GraftDecisions *decisions, const GraftReport *report)
{
  /* A refusal may come before the choices, and an answer that caused it must stay within reach. */
  if (report->choices->len == 0 && report->line == NULL)
    return;
  g_clear_pointer (&decisions->report, graft_report_unref);
  decisions->report = graft_report_ref (report);
  describe_choices (decisions, NULL);
}

gboolean
graft_decisions_forget (GraftDecisions *decisions)
{
  g_autoptr (GString) answers = g_string_new (NULL);
  gboolean had_skips = decisions->skips->len > 0;

  describe_choices (decisions, answers);
  g_clear_pointer (&decisions->report, graft_report_unref);
  g_array_set_size (decisions->skips, 0);
  graft_fields_reset (decisions->fields);
  return had_skips || answers->len > 0;
}

void
graft_decisions_write (GraftDecisions *decisions, const GraftModel *model, GString *line)
{
  describe_choices (decisions, line);
  for (guint i = 0; i < decisions->skips->len; i++)
    {
      const Skip *skip = &g_array_index (decisions->skips, Skip, i);
      const GraftNode *node = graft_model_get_node (model, skip->node);

      if (skip->node == 0 || (node != NULL && g_str_equal (graft_node_get_label (node), skip->label)))
        g_string_append_printf (line, " %s", skip->option);
      else if (node != NULL)
        {
          g_autofree char *word = graft_line_node_word (node);

          g_string_append_printf (line, " %.*s", (int) strcspn (skip->option, " "), skip->option);
          graft_words_append (line, word);
        }
    }
}
