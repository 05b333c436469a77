/* A value costs a cast if it has ends on both sides, wide and narrow, and a wide node costs time and memory.
 * The cheapest split is a minimum cut, found with Dinic's algorithm. */
#include "transform/precision/plan.h"

#define NODE_COST 1
#define CAST_COST 8
#define PRODUCT_COST 32
/* Of keeping all weights wide; each reader of some pays its share. */
#define WEIGHTS_COST 100000
#define FORBIDDEN ((gint64) 1 << 40)

enum
{
  WIDE,
  NARROW,
  FIRST_NODE,
};

/* Each arc is followed by its reverse. */
typedef struct
{
  guint to;
  int next; /* of those that leave the same vertex */
  gint64 room;
} Arc;

typedef struct
{
  GArray *arcs;
  GArray *first; /* by vertex: an arc, or -1 */
} Network;

#define ARC(network, index) (&g_array_index ((network)->arcs, Arc, index))

static guint
add_vertex (Network *network)
{
  g_array_append_vals (network->first, &(int){ -1 }, 1);
  return network->first->len - 1;
}

static void
add_arc (Network *network, guint from, guint to, gint64 room)
{
  for (int i = 0; i < 2; i++)
    {
      int *first = &g_array_index (network->first, int, i == 0 ? from : to);

      g_array_append_vals (network->arcs, &(Arc){ i == 0 ? to : from, *first, i == 0 ? room : 0 }, 1);
      *first = (int) network->arcs->len - 1;
    }
}

/* Returns: whether the narrow side can still be reached. @levels: (out): 0 for a vertex that cannot */
static gboolean
find_levels (const Network *network, guint *levels)
{
  g_autofree guint *queue = g_new (guint, network->first->len);
  guint length = 1;

  memset (levels, 0, network->first->len * sizeof *levels);
  queue[0] = WIDE;
  levels[WIDE] = 1;
  for (guint i = 0; i < length; i++)
    for (int arc = g_array_index (network->first, int, queue[i]); arc >= 0; arc = ARC (network, arc)->next)
      if (ARC (network, arc)->room > 0 && levels[ARC (network, arc)->to] == 0)
        {
          levels[ARC (network, arc)->to] = levels[queue[i]] + 1;
          queue[length++] = ARC (network, arc)->to;
        }
  return levels[NARROW] > 0;
}

static void
fill_path (Network *network, const int *path, guint length)
{
  gint64 flow = G_MAXINT64;

  for (guint i = 0; i < length; i++)
    flow = MIN (flow, ARC (network, path[i])->room);
  for (guint i = 0; i < length; i++)
    {
      ARC (network, path[i])->room -= flow;
      ARC (network, path[i] ^ 1)->room += flow;
    }
}

/* With a path of its own rather than by recursion, since it can be as long as the model. */
static void
fill_shortest_paths (Network *network, guint *levels)
{
  g_autofree int *untried = g_memdup2 (network->first->data, network->first->len * sizeof (int));
  g_autofree int *path = g_new (int, network->first->len);
  guint length = 0;

  while (levels[WIDE] > 0)
    {
      guint at = length > 0 ? ARC (network, path[length - 1])->to : WIDE;
      const Arc *arc = untried[at] >= 0 ? ARC (network, untried[at]) : NULL;

      if (at == NARROW)
        {
          fill_path (network, path, length);
          length = 0;
        }
      else if (arc == NULL)
        {
          levels[at] = 0;
          length -= length > 0;
        }
      else if (arc->room > 0 && levels[arc->to] == levels[at] + 1)
        path[length++] = untried[at];
      else
        untried[at] = arc->next;
    }
}

static void
add_end (Network *network, const GraftPrecisionPlan *plan, GraftPort port, guint entrance)
{
  guint vertex = port.node != NULL ? FIRST_NODE + port.node->id : port.dtype == plan->narrow ? NARROW : WIDE;

  if (port.node == NULL && port.dtype == GRAFT_DTYPE_UNKNOWN)
    return;
  add_arc (network, vertex, entrance, FORBIDDEN);
  add_arc (network, entrance + 1, vertex, FORBIDDEN);
}

/* All ends meet in one arc, since one cast serves every reader. */
static void
add_value (Network *network, const GraftPrecisionPlan *plan, const GraftValue *value)
{
  guint entrance = add_vertex (network);

  add_arc (network, entrance, add_vertex (network), CAST_COST);
  add_end (network, plan, graft_precision_get_source (plan, value), entrance);
  for (guint i = 0; i < value->n_uses; i++)
    add_end (network, plan, graft_precision_get_reader (plan, &value->uses[i]), entrance);
  for (const GraftEntry *entry = value->entries; entry != NULL; entry = entry->next_of_value)
    if (entry->role == GRAFT_ROLE_OUTPUT)
      add_end (network, plan, graft_precision_get_result (plan, entry), entrance);
}

/* A single number is no weight, however few others there are. */
double
graft_precision_count_weights (const GraftPrecisionPlan *plan, const GraftNode *node)
{
  double count = 0;

  for (guint i = 0; i < node->n_inputs; i++)
    if (graft_precision_converts (plan, node->inputs[i]) && graft_value_is_stored (node->inputs[i]))
      count +=
          (double) MAX (graft_info_count (graft_shapes_get (plan->shapes, node->inputs[i])).value - 1, 0);
  return count;
}

static void
add_nodes (Network *network, GraftPrecisionPlan *plan)
{
  double n_weights = 1;

  for (guint i = 0; i < plan->nodes->len; i++)
    n_weights += graft_precision_count_weights (plan, plan->nodes->pdata[i]);
  for (guint i = 0; i < plan->nodes->len; i++)
    {
      const GraftNode *node = plan->nodes->pdata[i];
      const GraftOp *op = graft_op_for_node (node);
      GraftSite *site = &plan->sites[node->id];
      double cost = (op != NULL && op->cost != NULL ? PRODUCT_COST : NODE_COST)
                    + WEIGHTS_COST * graft_precision_count_weights (plan, node) / n_weights;

      if (site->reason == GRAFT_WIDE_FOR_CASTS)
        site->reason = GRAFT_NARROW;
      if (site->reason != GRAFT_NARROW)
        add_arc (network, WIDE, FIRST_NODE + node->id, FORBIDDEN);
      else
        add_arc (network, FIRST_NODE + node->id, NARROW,
                 site->released != GRAFT_NARROW ? FORBIDDEN : (gint64) cost);
    }
}

void
graft_precision_save_casts (GraftPrecisionPlan *plan)
{
  g_autoptr (GArray) arcs = g_array_new (FALSE, FALSE, sizeof (Arc));
  g_autoptr (GArray) first = g_array_new (FALSE, FALSE, sizeof (int));
  g_autofree guint *levels = NULL;
  Network network = { arcs, first };

  while (first->len < FIRST_NODE + graft_model_node_id_limit (plan->model))
    add_vertex (&network);
  add_nodes (&network, plan);
  for (GraftId id = 1; id < graft_model_value_id_limit (plan->model); id++)
    {
      const GraftValue *value = graft_model_get_value (plan->model, id);

      if (graft_precision_converts (plan, value) && graft_graph_get_function (value->graph) == NULL
          && !graft_value_is_stored (value))
        add_value (&network, plan, value);
    }

  levels = g_new (guint, first->len);
  while (find_levels (&network, levels))
    fill_shortest_paths (&network, levels);
  for (guint i = 0; i < plan->nodes->len; i++)
    if (levels[FIRST_NODE + ((GraftNode *) plan->nodes->pdata[i])->id] > 0)
      graft_precision_keep_wide (plan, plan->nodes->pdata[i], GRAFT_WIDE_FOR_CASTS);
}
