/* Nodes that read what comes after them, or what they themselves lead to. */
#include "check/checker.h"

#define MAX_NAMED_IN_CYCLE 6

/* Each search for a cycle may visit the whole graph. */
#define MAX_SEARCHES 32

/* Returns: (nullable): a value that @node reads from a node of its graph at @positions no lower than its own
 */
static GraftValue *
find_late_read (const GraftNode *node, const guint *positions, GPtrArray *scratch)
{
  g_ptr_array_set_size (scratch, 0);
  graft_node_collect_reads (node, scratch);
  for (guint i = 0; i < scratch->len; i++)
    {
      GraftValue *value = scratch->pdata[i];

      if (value->producer != NULL && value->producer->graph == node->graph
          && positions[value->producer->id] >= positions[node->id])
        return value;
    }
  return NULL;
}

/* Returns: (transfer full) (nullable): the shortest way from @start to @end, as labels and arrows */
static char *
describe_way (const GraftNode *start, const GraftNode *end)
{
  g_autoptr (GHashTable) next = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();
  GString *text;
  guint named = 0;

  g_ptr_array_add (queue, (gpointer) end);
  g_hash_table_insert (next, (gpointer) end, NULL);
  for (guint i = 0; i < queue->len && !g_hash_table_contains (next, start); i++)
    {
      g_ptr_array_set_size (reads, 0);
      graft_node_collect_reads (queue->pdata[i], reads);
      for (guint k = 0; k < reads->len; k++)
        {
          GraftNode *source = ((GraftValue *) reads->pdata[k])->producer;

          if (source == NULL || g_hash_table_contains (next, source))
            continue;
          g_hash_table_insert (next, source, queue->pdata[i]);
          g_ptr_array_add (queue, source);
        }
    }
  if (!g_hash_table_contains (next, start))
    return NULL;
  text = g_string_new (NULL);
  for (const GraftNode *node = start; node != NULL; node = g_hash_table_lookup (next, node))
    if (++named < MAX_NAMED_IN_CYCLE || node == end)
      g_string_append_printf (text, "%s → ", graft_node_get_label (node));
    else if (named == MAX_NAMED_IN_CYCLE)
      g_string_append (text, "… → ");
  return g_string_free (g_string_append (text, graft_node_get_label (start)), FALSE);
}

static gboolean
report_cycle (GraftChecker *self, const GraftNode *node, const GraftValue *value)
{
  g_autofree char *way = value != NULL ? describe_way (node, value->producer) : NULL;

  if (way != NULL)
    graft_checker_add (self, GRAFT_FINDING_CYCLE, node, value,
                       _ ("Connect one input in the cycle to a value from before it."),
                       _ ("“%s” reads “%s”, which depends on its own result: %s."),
                       graft_node_get_label (node), value->name, way);
  return way != NULL;
}

/* A cycle is blamed on a link that runs against the stored order, since an edit most likely made that
 * one. Where the order is no guide, the sort's own choice stands. */
static void
report_cycles (GraftChecker *self, const GPtrArray *late, const GPtrArray *sorted, const GPtrArray *cyclic,
               guint *positions)
{
  g_autoptr (GPtrArray) scratch = g_ptr_array_new ();
  gboolean found = FALSE;

  for (guint i = 0; late->len <= MAX_SEARCHES && i < late->len; i++)
    found |= report_cycle (self, late->pdata[i], find_late_read (late->pdata[i], positions, scratch));
  for (guint i = 0; !found && i < sorted->len; i++)
    positions[((GraftNode *) sorted->pdata[i])->id] = i;
  for (guint i = 0; !found && i < MIN (cyclic->len, MAX_SEARCHES); i++)
    report_cycle (self, cyclic->pdata[i], find_late_read (cyclic->pdata[i], positions, scratch));
}

static void
report_unsorted (GraftChecker *self, const GPtrArray *late, const GraftValue *value)
{
  const GraftNode *node = late->pdata[0];
  GraftFinding *finding =
      graft_checker_add (self, GRAFT_FINDING_UNSORTED_NODES, node, value,
                         _ ("Sort the nodes; ONNX’s checker and some runtimes insist on it."),
                         _ ("“%s” is stored before “%s”, whose result it reads."),
                         graft_node_get_label (node), graft_node_get_label (value->producer));

  if (late->len > 1)
    graft_finding_extend (finding,
                          g_dngettext (GETTEXT_PACKAGE, "%u more node comes too early.",
                                       "%u more nodes come too early.", late->len - 1),
                          late->len - 1);
}

static void
check_graph (GraftChecker *self, const GraftGraph *graph, guint *positions)
{
  g_autoptr (GPtrArray) scratch = g_ptr_array_new ();
  g_autoptr (GPtrArray) late = g_ptr_array_new ();
  g_autoptr (GPtrArray) cyclic = g_ptr_array_new ();
  g_autoptr (GPtrArray) sorted = NULL;
  guint count = 0;

  GRAFT_FOR_EACH_NODE (node, graph)
    positions[node->id] = count++;
  GRAFT_FOR_EACH_NODE (node, graph)
    if (find_late_read (node, positions, scratch) != NULL)
      g_ptr_array_add (late, node);
  if (late->len == 0)
    return;
  sorted = graft_graph_list_sorted (graph, cyclic);
  if (cyclic->len > 0)
    report_cycles (self, late, sorted, cyclic, positions);
  else
    report_unsorted (self, late, find_late_read (late->pdata[0], positions, scratch));
}

void
graft_check_order (GraftChecker *self)
{
  g_autofree guint *positions = g_new0 (guint, graft_model_node_id_limit (self->model));

  for (guint i = 0; i < self->graphs->len; i++)
    check_graph (self, self->graphs->pdata[i], positions);
}
