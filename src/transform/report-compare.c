/* What a report can tell from the two models alone. */
#include "cost/cost.h"
#include "run/changes.h"
#include "transform/report.h"

/* @positions: the names in @counts, to one more than where they are */
static GraftOperatorChange *
find_or_add (GArray *counts, GHashTable *positions, const GraftOpCount *op)
{
  g_autofree char *name =
      op->domain[0] != '\0' ? g_strconcat (op->domain, ":", op->op_type, NULL) : g_strdup (op->op_type);
  guint position = GPOINTER_TO_UINT (g_hash_table_lookup (positions, name));

  if (position == 0)
    {
      position = counts->len + 1;
      g_hash_table_insert (positions, name, GUINT_TO_POINTER (position));
      g_array_append_vals (counts, &(GraftOperatorChange){ g_steal_pointer (&name) }, 1);
    }
  return &g_array_index (counts, GraftOperatorChange, position - 1);
}

static guint
add_counts (GArray *counts, GHashTable *positions, const GraftModel *model, gboolean is_after)
{
  g_autoptr (GArray) operators = graft_count_operators (model);
  guint total = 0;

  for (guint i = 0; i < operators->len; i++)
    {
      const GraftOpCount *op = &g_array_index (operators, GraftOpCount, i);
      GraftOperatorChange *count;

      count = find_or_add (counts, positions, op);
      *(is_after ? &count->after : &count->before) = op->count;
      total += op->count;
    }
  return total;
}

static int
compare_drops (gconstpointer a, gconstpointer b)
{
  const GraftOperatorChange *first = a, *second = b;
  gint64 lead = ((gint64) second->before - second->after) - ((gint64) first->before - first->after);

  return lead != 0 ? (lead > 0) - (lead < 0) : strcmp (first->op_type, second->op_type);
}

static void
count_operators (GraftReport *report, const GraftModel *before, const GraftModel *after)
{
  g_autoptr (GHashTable) positions = g_hash_table_new (g_str_hash, g_str_equal);

  report->nodes_before = add_counts (report->operators, positions, before, FALSE);
  report->nodes_after = add_counts (report->operators, positions, after, TRUE);
  for (guint i = report->operators->len; i-- > 0;)
    if (g_array_index (report->operators, GraftOperatorChange, i).before
        == g_array_index (report->operators, GraftOperatorChange, i).after)
      g_array_remove_index (report->operators, i);
  g_array_sort (report->operators, compare_drops);
}

static gboolean
same_inputs (const GraftNode *a, const GraftNode *b)
{
  for (guint i = 0; i < MAX (a->n_inputs, b->n_inputs); i++)
    {
      const GraftValue *first = graft_node_get_input (a, i), *second = graft_node_get_input (b, i);
      gboolean stored =
          first != NULL && second != NULL && graft_value_is_stored (first) && graft_value_is_stored (second);
      g_autoptr (GraftWeight) old = stored ? graft_value_dup_constant (first) : NULL;
      g_autoptr (GraftWeight) new = stored ? graft_value_dup_constant (second) : NULL;

      /* A reader that is merely wired past a removed node is no news. */
      if ((first == NULL) != (second == NULL)
          || (stored && old != new && (first->producer == NULL || first->id != second->id)))
        return FALSE;
    }
  return TRUE;
}

static gboolean
same_attributes (const GraftNode *a, const GraftNode *b)
{
  for (guint i = 0; i < a->n_attrs; i++)
    {
      const GraftAttr *twin = graft_node_find_attr (b, a->attrs[i].name);

      if (twin == NULL || !graft_attr_same_plain (&a->attrs[i], twin))
        return FALSE;
    }
  return a->n_attrs == b->n_attrs;
}

static void
list_changes (GraftReport *report, const GraftModel *before, const GraftModel *after)
{
  for (GraftId id = 1; id < graft_model_node_id_limit (after); id++)
    {
      const GraftNode *old = graft_model_get_node (before, id), *new = graft_model_get_node (after, id);

      if ((old == NULL && new == NULL) || graft_node_is (old != NULL ? old : new, "Constant"))
        continue;
      if (old == NULL)
        graft_report_add_change (report, new, "%s", _ ("Added."));
      else if (new == NULL)
        graft_report_add_change (report, old, "%s", _ ("Removed."));
      else if (graft_node_is (new, "Constant"))
        graft_report_add_change (report, old, "%s", _ ("Computed ahead of time."));
      else if (!g_str_equal (old->op_type, new->op_type))
        graft_report_add_change (report, old, _ ("Replaced by %s."), new->op_type);
      else if (!same_attributes (old, new) || !same_inputs (old, new))
        graft_report_add_change (report, old, "%s", _ ("Its settings or constants changed."));
    }
  report->explains_changes = FALSE;
}

static guint64
count_bytes (const GraftModel *model)
{
  guint64 bytes = 0;

  for (GraftId id = 1; id < graft_model_value_id_limit (model); id++)
    {
      const GraftValue *value = graft_model_get_value (model, id);
      g_autoptr (GraftWeight) weight = value != NULL ? graft_value_dup_constant (value) : NULL;

      bytes += weight != NULL ? graft_weight_get_byte_size (weight) : 0;
    }
  return bytes;
}

void
graft_report_compare (GraftReport *report, const GraftModel *before, const GraftModel *after)
{
  count_operators (report, before, after);
  report->bytes_before = count_bytes (before);
  report->bytes_after = count_bytes (after);
  if (!report->explains_changes)
    list_changes (report, before, after);
}
