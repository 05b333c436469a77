#include "transform/report.h"

#include "line/words.h"

#include <math.h>

#define MAX_PRINTED_SAMPLES 12

static void
change_free (gpointer data)
{
  GraftNodeChange *change = data;

  g_free (change->label);
  g_free (change->op_type);
  g_free (change->reason);
  g_free (change->before);
  g_free (change->after);
  g_free (change->skip);
  g_free (change);
}

static void
choice_free (gpointer data)
{
  GraftChoice *choice = data;

  g_free (choice->key);
  g_free (choice->title);
  g_ptr_array_unref (choice->labels);
  g_ptr_array_unref (choice->options);
  g_free (choice);
}

static void
clear_operator (gpointer data)
{
  g_free (((GraftOperatorChange *) data)->op_type);
}

GraftReport *
graft_report_new (const char *transform)
{
  GraftReport *report = g_atomic_rc_box_new0 (GraftReport);

  report->transform = transform;
  report->verdict = graft_verdict_new (GRAFT_VERDICT_UNCHANGED, NULL);
  report->changes = g_ptr_array_new_with_free_func (change_free);
  report->choices = g_ptr_array_new_with_free_func (choice_free);
  report->conditions = g_ptr_array_new_with_free_func (g_free);
  report->notes = g_ptr_array_new_with_free_func (g_free);
  report->operators = g_array_new (FALSE, FALSE, sizeof (GraftOperatorChange));
  g_array_set_clear_func (report->operators, clear_operator);
  return report;
}

GraftReport *
graft_report_ref (const GraftReport *report)
{
  return g_atomic_rc_box_acquire ((GraftReport *) report);
}

static void
report_clear (gpointer data)
{
  GraftReport *report = data;

  g_free (report->line);
  g_free (report->description);
  g_clear_error (&report->refusal);
  graft_verdict_free (report->verdict);
  g_ptr_array_unref (report->changes);
  g_ptr_array_unref (report->choices);
  g_ptr_array_unref (report->conditions);
  g_ptr_array_unref (report->notes);
  g_array_unref (report->operators);
}

void
graft_report_unref (GraftReport *report)
{
  g_atomic_rc_box_release_full (report, report_clear);
}

GraftNodeChange *
graft_report_add_change (GraftReport *report, const GraftNode *node, const char *reason, ...)
{
  GraftNodeChange *change = g_new0 (GraftNodeChange, 1);
  va_list arguments;

  change->node = node != NULL ? node->id : 0;
  change->label = g_strdup (node != NULL ? graft_node_get_label (node) : "");
  change->op_type = g_strdup (node != NULL ? node->op_type : "");
  va_start (arguments, reason);
  change->reason = g_strdup_vprintf (reason, arguments);
  va_end (arguments);
  report->explains_changes = TRUE;
  g_ptr_array_add (report->changes, change);
  return change;
}

void
graft_report_add_rewriting (GraftReport *report, const GraftNode *node, const char *reason,
                            const GPtrArray *added)
{
  GraftNodeChange *change = graft_report_add_change (report, node, "%s", reason);
  g_autoptr (GPtrArray) op_types = g_ptr_array_new ();

  for (guint i = 0; i < added->len; i++)
    {
      const GraftNode *new = added->pdata[i];

      if (new->graph != NULL && !g_ptr_array_find_with_equal_func (op_types, new->op_type, g_str_equal, NULL))
        g_ptr_array_add (op_types, (char *) new->op_type);
    }
  if (node->graph != NULL && op_types->len > 0)
    g_ptr_array_add (op_types, (char *) node->op_type);
  g_ptr_array_add (op_types, NULL);
  if (op_types->len > 1)
    {
      change->before = g_strdup (node->op_type);
      change->after = g_strjoinv (", ", (char **) op_types->pdata);
    }
}

GraftChoice *
graft_report_add_choice (GraftReport *report, const char *key, const char *title, GraftId node)
{
  GraftChoice *choice = g_new (GraftChoice, 1);

  *choice = (GraftChoice){ g_strdup (key), g_strdup (title), node, g_ptr_array_new_with_free_func (g_free),
                           g_ptr_array_new_with_free_func (g_free) };
  g_ptr_array_add (report->choices, choice);
  return choice;
}

static char *
write_option (const char *option, const char *value)
{
  GString *text = g_string_new (option);

  if (value != NULL)
    graft_words_append (text, value);
  return g_string_free (text, FALSE);
}

void
graft_choice_add_answer (GraftChoice *choice, const char *label, const char *option, const char *value,
                         gboolean chosen)
{
  if (chosen)
    choice->chosen = choice->labels->len;
  g_ptr_array_add (choice->labels, g_strdup (label));
  g_ptr_array_add (choice->options, write_option (option, value));
}

void
graft_node_change_set_skip (GraftNodeChange *change, const char *option, const char *value, gboolean skipped)
{
  g_free (change->skip);
  change->skip = write_option (option, value);
  change->skipped = skipped;
}

void
graft_report_add_condition (GraftReport *report, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (report->conditions, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

void
graft_report_add_note (GraftReport *report, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (report->notes, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

static void
move_items (GPtrArray *to, GPtrArray *from)
{
  gsize count;
  g_autofree gpointer *items = g_ptr_array_steal (from, &count);

  for (gsize i = 0; i < count; i++)
    g_ptr_array_add (to, items[i]);
}

void
graft_report_absorb (GraftReport *report, GraftReport *inner)
{
  /* The outer line does not take the inner one's options. */
  for (guint i = 0; i < inner->changes->len; i++)
    g_clear_pointer (&((GraftNodeChange *) inner->changes->pdata[i])->skip, g_free);
  if (inner->explains_changes)
    move_items (report->changes, inner->changes);
  report->explains_changes |= inner->explains_changes;
  move_items (report->conditions, inner->conditions);
  move_items (report->notes, inner->notes);
}

static void
append_change (GString *text, const GraftNodeChange *change)
{
  if (*change->label != '\0')
    g_string_append_printf (text, "%s (%s): ", change->label, change->op_type);
  g_string_append_printf (text, "%s\n", change->reason != NULL ? change->reason : "");
  if (change->before != NULL && change->after != NULL)
    g_string_append_printf (text, "    %s  →  %s\n", change->before, change->after);
  else if (change->before != NULL || change->after != NULL)
    g_string_append_printf (text, "    %s\n", change->before != NULL ? change->before : change->after);
}

static void
append_counts (GString *text, const GraftReport *report)
{
  /* Translators: the heads of two right-aligned columns, each 7 cells wide. */
  g_string_append (text, _ (" Before   After\n"));
  for (guint i = 0; i < report->operators->len; i++)
    {
      const GraftOperatorChange *count = &g_array_index (report->operators, GraftOperatorChange, i);

      g_string_append_printf (text, "%7u %7u  %s\n", count->before, count->after, count->op_type);
    }
  g_string_append_printf (text, "%7u %7u  %s\n", report->nodes_before, report->nodes_after, _ ("All nodes"));
}

static void
append_lines (GString *text, const char *indent, const GPtrArray *lines)
{
  for (guint i = 0; i < lines->len; i++)
    g_string_append_printf (text, "%s%s\n", indent, (const char *) lines->pdata[i]);
}

/* Samples that differ only in their numbers share a line. */
static void
append_samples (GString *text, GPtrArray *tried)
{
  guint n_lines = 0, n_told = 0, first;

  for (guint i = 0; i < tried->len && n_lines < MAX_PRINTED_SAMPLES; i++)
    {
      const char *phrase = tried->pdata[i];
      guint count = 0;

      if (g_ptr_array_find_with_equal_func (tried, phrase, g_str_equal, &first) && first < i)
        continue;
      for (guint k = i; k < tried->len; k++)
        count += g_str_equal (tried->pdata[k], phrase);
      if (count > 1)
        g_string_append_printf (text, _ ("  Tried: %s (%u samples)\n"), phrase, count);
      else
        g_string_append_printf (text, _ ("  Tried: %s\n"), phrase);
      n_lines++;
      n_told += count;
    }
  if (n_told < tried->len)
    g_string_append_printf (text, _ ("  Tried: %u more\n"), tried->len - n_told);
}

static void
append_verdict (GString *text, const GraftVerdict *verdict)
{
  if (verdict->kind == GRAFT_VERDICT_UNCHANGED)
    g_string_append_printf (text, "%s\n", verdict->summary);
  else
    /* Translators: a heading such as “Verified”, then what was shown */
    g_string_append_printf (text, _ ("%s. %s\n"), graft_verdict_kind_get_title (verdict->kind),
                            verdict->summary);
  for (guint i = 0; verdict->is_approximate && i < verdict->outputs->len; i++)
    {
      g_autofree char *line = graft_verdict_describe_output (verdict, i);

      g_string_append_printf (text, "  %s\n", line);
    }
  append_samples (text, verdict->tried);
  append_lines (text, "  ", verdict->unreached);
}

gboolean
graft_report_changes_size (const GraftReport *report)
{
  /* A few shape constants more or less are no news. */
  return fabs ((double) report->bytes_after - (double) report->bytes_before)
         > 0.05 * (double) report->bytes_before + 1024;
}

/* A guess about a node comes with its alternatives, which nobody would think of unasked. */
static void
append_choice (GString *text, const GraftChoice *choice)
{
  g_string_append_printf (text, "%s: %s\n", choice->title,
                          (const char *) choice->labels->pdata[choice->chosen]);
  for (guint other = 0; choice->node != 0 && other < choice->labels->len; other++)
    if (other != choice->chosen)
      g_string_append_printf (text, _ ("    or, with %s: %s\n"), (const char *) choice->options->pdata[other],
                              (const char *) choice->labels->pdata[other]);
}

char *
graft_report_to_string (const GraftReport *report)
{
  GString *text = g_string_new (NULL);
  g_autofree char *before = g_format_size (report->bytes_before),
                  *after = g_format_size (report->bytes_after);

  for (guint i = 0; i < report->choices->len; i++)
    if (report->refusal == NULL || ((GraftChoice *) report->choices->pdata[i])->node != 0)
      append_choice (text, report->choices->pdata[i]);
  if (report->refusal != NULL)
    return g_string_free (text, FALSE);
  for (guint i = 0; report->explains_changes && i < report->changes->len; i++)
    append_change (text, report->changes->pdata[i]);
  if (!report->explains_changes && report->operators->len > 0)
    append_counts (text, report);
  if (graft_report_changes_size (report))
    g_string_append_printf (text, _ ("The weights go from %s to %s.\n"), before, after);
  append_lines (text, "", report->notes);
  append_lines (text, "", report->conditions);
  append_verdict (text, report->verdict);
  return g_string_free (text, FALSE);
}
