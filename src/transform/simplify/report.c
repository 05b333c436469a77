/* Operator counts before and after. */
#include "cost/cost.h"
#include "transform/simplify/simplify.h"

static void
clear_count (gpointer data)
{
  g_free (((GraftSimplifyCount *) data)->op_type);
}

/* @positions: the names in @counts, to one more than where they are */
static GraftSimplifyCount *
find_or_add (GArray *counts, GHashTable *positions, const GraftOpCount *op)
{
  g_autofree char *name =
      op->domain[0] != '\0' ? g_strconcat (op->domain, ":", op->op_type, NULL) : g_strdup (op->op_type);
  guint position = GPOINTER_TO_UINT (g_hash_table_lookup (positions, name));

  if (position == 0)
    {
      position = counts->len + 1;
      g_hash_table_insert (positions, name, GUINT_TO_POINTER (position));
      g_array_append_vals (counts, &(GraftSimplifyCount){ g_steal_pointer (&name) }, 1);
    }
  return &g_array_index (counts, GraftSimplifyCount, position - 1);
}

static guint
add_counts (GArray *counts, GHashTable *positions, const GraftModel *model, gboolean is_after)
{
  g_autoptr (GArray) operators = graft_count_operators (model);
  guint total = 0;

  for (guint i = 0; i < operators->len; i++)
    {
      const GraftOpCount *op = &g_array_index (operators, GraftOpCount, i);
      GraftSimplifyCount *count;

      if (op->domain[0] == '\0' && g_str_equal (op->op_type, "Constant"))
        continue;
      count = find_or_add (counts, positions, op);
      *(is_after ? &count->after : &count->before) = op->count;
      total += op->count;
    }
  return total;
}

static int
compare_drops (gconstpointer a, gconstpointer b)
{
  const GraftSimplifyCount *first = a, *second = b;
  gint64 lead = ((gint64) second->before - second->after) - ((gint64) first->before - first->after);

  return lead != 0 ? (lead > 0) - (lead < 0) : strcmp (first->op_type, second->op_type);
}

GraftSimplifyReport *
graft_simplify_report_new (const GraftModel *before, const GraftModel *after)
{
  GraftSimplifyReport *report = g_new0 (GraftSimplifyReport, 1);
  g_autoptr (GHashTable) positions = g_hash_table_new (g_str_hash, g_str_equal);

  report->counts = g_array_new (FALSE, FALSE, sizeof (GraftSimplifyCount));
  g_array_set_clear_func (report->counts, clear_count);
  report->before = add_counts (report->counts, positions, before, FALSE);
  report->after = add_counts (report->counts, positions, after, TRUE);
  g_array_sort (report->counts, compare_drops);
  return report;
}

void
graft_simplify_report_free (GraftSimplifyReport *report)
{
  g_array_unref (report->counts);
  g_free (report->verdict);
  g_free (report);
}

char *
graft_simplify_report_to_string (const GraftSimplifyReport *report)
{
  GString *text = g_string_new (NULL);

  /* Translators: the heads of two right-aligned columns, each 7 cells wide. */
  g_string_append (text, _ (" Before   After\n"));
  for (guint i = 0; i < report->counts->len; i++)
    {
      const GraftSimplifyCount *count = &g_array_index (report->counts, GraftSimplifyCount, i);

      if (count->before != count->after)
        g_string_append_printf (text, "%7u %7u  %s\n", count->before, count->after, count->op_type);
    }
  g_string_append_printf (text, "%7u %7u  %s\n", report->before, report->after, _ ("All operators"));
  if (report->verdict != NULL)
    g_string_append_printf (text, "%s\n", report->verdict);
  return g_string_free (text, FALSE);
}
