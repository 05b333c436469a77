/* Topological order, by a depth-first walk with its own stack, since chains can be very long. */
#include "model/mutate.h"

typedef enum
{
  UNSEEN,
  OPEN,
  OPEN_IN_CYCLE,
  LISTED,
} Mark;

typedef struct
{
  GraftNode *node;
  GPtrArray *captures; /* nullable */
  guint next;          /* counts inputs, then captures */
} Visit;

static void
open_visit (GArray *stack, GraftNode *node)
{
  Visit visit = { node, NULL, 0 };

  if (graft_node_has_graphs (node))
    {
      visit.captures = g_ptr_array_new ();
      graft_node_collect_captures (node, visit.captures);
    }
  g_array_append_val (stack, visit);
}

/* Returns: the next node of the same graph that the visited one reads from, or %NULL at the end */
static GraftNode *
next_source (Visit *visit)
{
  const GraftNode *node = visit->node;

  while (visit->next < node->n_inputs + (visit->captures != NULL ? visit->captures->len : 0))
    {
      guint index = visit->next++;
      const GraftValue *value = index < node->n_inputs
                                    ? node->inputs[index]
                                    : g_ptr_array_index (visit->captures, index - node->n_inputs);

      if (value != NULL && value->producer != NULL && value->producer->graph == node->graph)
        return value->producer;
    }
  return NULL;
}

/* Nearly every node is in order already. */
static gboolean
reads_only_listed (GraftNode *node, const guint8 *marks, GraftId lowest)
{
  Visit visit = { node };

  for (const GraftNode *source; (source = next_source (&visit)) != NULL;)
    if (marks[source->id - lowest] != LISTED)
      return FALSE;
  return !graft_node_has_graphs (node);
}

/* The main graph has most of the ids, and is spared the search. */
static void
find_id_range (const GraftGraph *graph, GraftId *lowest, GraftId *highest)
{
  gboolean is_main = graph == graph->model->graph;

  *lowest = is_main ? 0 : G_MAXUINT32;
  *highest = is_main ? graft_model_node_id_limit (graph->model) : 0;
  for (const GraftNode *node = is_main ? NULL : graph->first_node; node != NULL; node = node->next)
    {
      *lowest = MIN (*lowest, node->id);
      *highest = MAX (*highest, node->id);
    }
}

GPtrArray *
graft_graph_list_sorted (const GraftGraph *graph, GPtrArray *cyclic)
{
  GPtrArray *sorted = g_ptr_array_sized_new (graph->n_nodes);
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Visit));
  g_autofree guint8 *marks = NULL;
  GraftId lowest, highest;

  if (graph->n_nodes == 0)
    return sorted;
  find_id_range (graph, &lowest, &highest);
  marks = g_new0 (guint8, highest - lowest + 1);

  GRAFT_FOR_EACH_NODE (root, graph)
    {
      if (marks[root->id - lowest] != UNSEEN)
        continue;
      if (reads_only_listed (root, marks, lowest))
        {
          marks[root->id - lowest] = LISTED;
          g_ptr_array_add (sorted, root);
          continue;
        }
      marks[root->id - lowest] = OPEN;
      open_visit (stack, root);
      while (stack->len > 0)
        {
          Visit *visit = &g_array_index (stack, Visit, stack->len - 1);
          guint8 *mark = &marks[visit->node->id - lowest];
          GraftNode *source = next_source (visit);

          if (source == NULL)
            {
              if (*mark == OPEN_IN_CYCLE && cyclic != NULL)
                g_ptr_array_add (cyclic, visit->node);
              *mark = LISTED;
              g_ptr_array_add (sorted, visit->node);
              g_clear_pointer (&visit->captures, g_ptr_array_unref);
              stack->len--;
            }
          else if (marks[source->id - lowest] == UNSEEN)
            {
              marks[source->id - lowest] = OPEN;
              open_visit (stack, source);
            }
          else if (marks[source->id - lowest] != LISTED)
            *mark = OPEN_IN_CYCLE;
        }
    }
  return sorted;
}

gboolean
graft_graph_sort (GraftGraph *graph)
{
  g_autoptr (GPtrArray) cyclic = g_ptr_array_new ();
  g_autoptr (GPtrArray) sorted = graft_graph_list_sorted (graph, cyclic);
  GraftNode *previous = NULL;

  g_return_val_if_fail (!graph->model->frozen, FALSE);

  /* No order is right for a cycle, so the stored one stays. */
  if (cyclic->len > 0)
    return FALSE;
  for (guint i = 0; i < sorted->len; i++)
    {
      GraftNode *node = g_ptr_array_index (sorted, i);

      node->previous = previous;
      node->next = NULL;
      *(previous != NULL ? &previous->next : &graph->first_node) = node;
      previous = node;
    }
  graph->last_node = previous;
  return TRUE;
}
