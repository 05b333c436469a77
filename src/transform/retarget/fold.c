/* Only what stands in the way is folded, so quantised weights and other constant work stay as they are. */
#include "ops/op.h"
#include "run/session.h"
#include "transform/retarget/mends.h"

enum
{
  VARIES,
  CONSTANT,
  IN_THE_WAY, /* constant, and the target cannot compute it, or wants it stored */
};

static gboolean
is_settled (const GraftShapes *shapes, const GraftValue *value)
{
  return graft_value_is_stored (value) || graft_shapes_get (shapes, value)->tensor != NULL;
}

static gboolean
is_repeatable (const GraftNode *node)
{
  const GraftOp *op = graft_op_for_node (node);

  for (guint i = 0; i < node->n_attrs; i++)
    for (guint k = 0; graft_attr_has_graphs (&node->attrs[i]) && k < node->attrs[i].count; k++)
      GRAFT_FOR_EACH_NODE (inner, node->attrs[i].graphs[k])
        if (!is_repeatable (inner))
          return FALSE;
  return graft_op_can_run (op) && !graft_op_has_flag (op, GRAFT_OP_RANDOM);
}

/* @marks: by node id. Only the main graph can be run apart from its inputs. */
static void
mark_constant_nodes (const GraftGraph *graph, const GraftShapes *shapes, guint8 *marks)
{
  g_autoptr (GPtrArray) nodes = graft_graph_list_sorted (graph, NULL);
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();

  for (guint i = 0; i < nodes->len; i++)
    {
      const GraftNode *node = nodes->pdata[i];
      gboolean follows = graph == graph->model->graph && is_repeatable (node);

      g_ptr_array_set_size (reads, 0);
      graft_node_collect_reads (node, reads);
      for (guint k = 0; follows && k < reads->len; k++)
        {
          const GraftValue *read = reads->pdata[k];

          follows =
              is_settled (shapes, read) || (read->producer != NULL && marks[read->producer->id] != VARIES);
        }
      if (!graft_node_is (node, "Constant")
          && (follows
              || (node->n_outputs == 1 && node->outputs[0] != NULL && is_settled (shapes, node->outputs[0]))))
        marks[node->id] = CONSTANT;
    }
}

static void
mark_in_the_way (const GraftModel *model, const GraftObstacle *obstacle, guint8 *marks)
{
  const GraftNode *node = graft_model_get_node (model, obstacle->node);

  if (node == NULL || obstacle->kind == GRAFT_OBSTACLE_UNCHECKED)
    return;
  for (const GraftNode *outer = node; outer != NULL; outer = outer->graph->owner)
    if (marks[outer->id] != VARIES)
      marks[outer->id] = IN_THE_WAY;
  if (marks[node->id] == VARIES && obstacle->limit != NULL && obstacle->input >= 0
      && (node = node->inputs[obstacle->input]->producer) != NULL && marks[node->id] != VARIES)
    marks[node->id] = IN_THE_WAY;
}

static void
mark_all_in_the_way (const GraftModel *model, guint8 *marks)
{
  for (GraftId id = 0; id < graft_model_node_id_limit (model); id++)
    marks[id] = marks[id] != VARIES ? IN_THE_WAY : VARIES;
}

/* A sequence cannot be stored, so its readers are folded with it. */
static void
list_wanted (const GraftGraph *graph, const GraftShapes *shapes, guint8 *marks, GPtrArray *wanted)
{
  g_autoptr (GPtrArray) nodes = graft_graph_list_sorted (graph, NULL);

  for (guint n = 0; n < nodes->len; n++)
    for (guint i = 0; marks[((GraftNode *) nodes->pdata[n])->id] == IN_THE_WAY
                      && i < ((GraftNode *) nodes->pdata[n])->n_outputs;
         i++)
      {
        GraftValue *value = ((GraftNode *) nodes->pdata[n])->outputs[i];

        if (value != NULL && graft_shapes_get (shapes, value)->kind == GRAFT_KIND_TENSOR
            && graft_value_is_used (value))
          g_ptr_array_add (wanted, value);
        else
          for (guint k = 0; value != NULL && k < value->n_uses; k++)
            marks[value->uses[k].node->id] = marks[value->uses[k].node->id] != VARIES ? IN_THE_WAY : VARIES;
      }
}

/* Returns: (transfer full): data for the values that inference knows, in place of the model's inputs */
static GHashTable *
feed_settled_values (const GraftModel *model, const GraftShapes *shapes)
{
  GHashTable *feeds = graft_feeds_new ();

  GRAFT_FOR_EACH_NODE (node, model->graph)
    for (guint i = 0; i < node->n_outputs; i++)
      if (graft_shapes_get (shapes, node->outputs[i])->tensor != NULL)
        g_hash_table_insert (feeds, g_strdup (node->outputs[i]->name),
                             graft_info_ref (graft_shapes_get (shapes, node->outputs[i])));
  return feeds;
}

/* Returns: (transfer full): a GraftInfo for each of @wanted, with its data if that could be computed */
static GPtrArray *
compute (const GraftModel *model, const GraftShapes *shapes, const GPtrArray *wanted, const GraftJob *job,
         GError **error)
{
  g_autoptr (GHashTable) feeds = feed_settled_values (model, shapes);
  g_autoptr (GPtrArray) unknown = g_ptr_array_new ();
  g_autoptr (GraftSession) session = graft_session_new (model, 0);
  g_autoptr (GraftRun) run = NULL;
  GPtrArray *results;

  for (guint i = 0; i < wanted->len; i++)
    if (graft_shapes_get (shapes, wanted->pdata[i])->tensor == NULL)
      g_ptr_array_add (unknown, wanted->pdata[i]);
  if (unknown->len > 0
      && (run = graft_session_run (session, &(GraftRunRequest){ feeds, unknown }, job, error)) == NULL)
    return NULL;
  results = graft_info_array_new ();
  for (guint i = 0; i < wanted->len; i++)
    {
      const GraftInfo *known = graft_shapes_get (shapes, wanted->pdata[i]);
      const GraftInfo *computed = known->tensor == NULL ? graft_run_get (run, wanted->pdata[i]) : NULL;

      g_ptr_array_add (results, graft_info_ref (computed != NULL ? computed : known));
    }
  return results;
}

gboolean
graft_fold_obstacles (GraftModel *model, GraftShapes *shapes, const GArray *obstacles, GraftReport *report,
                      gboolean *folded, const GraftJob *job, GError **error)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  g_autofree guint8 *marks = g_new0 (guint8, graft_model_node_id_limit (model));
  g_autoptr (GPtrArray) wanted = g_ptr_array_new ();
  g_autoptr (GPtrArray) results = NULL;
  g_autoptr (GraftBuilder) b = graft_builder_new (model, shapes);

  for (guint i = 0; i < graphs->len; i++)
    mark_constant_nodes (graphs->pdata[i], shapes, marks);
  for (guint i = 0; i < obstacles->len; i++)
    mark_in_the_way (model, &g_array_index (obstacles, GraftObstacle, i), marks);
  for (guint i = 0; i < obstacles->len; i++)
    if (g_array_index (obstacles, GraftObstacle, i).kind == GRAFT_OBSTACLE_CONSTANT_WORK)
      {
        mark_all_in_the_way (model, marks);
        break;
      }
  for (guint i = 0; i < graphs->len; i++)
    list_wanted (graphs->pdata[i], shapes, marks, wanted);
  *folded = FALSE;
  if (wanted->len == 0)
    return TRUE;
  if ((results = compute (model, shapes, wanted, job, error)) == NULL)
    return FALSE;

  /* From the back, so that what only leads to another of them is removed, not stored. */
  for (guint i = wanted->len; i-- > 0;)
    {
      GraftValue *value = wanted->pdata[i], *constant;
      const GraftTensor *tensor = ((GraftInfo *) results->pdata[i])->tensor;
      GraftNode *node = value->producer;

      if (tensor == NULL || node == NULL
          || (graft_node_is (node, "Identity") && graft_value_is_output (value)
              && graft_value_is_stored (node->inputs[0])))
        continue;
      graft_report_add_change (report, node, _ ("It is computed ahead of time."));
      graft_builder_at (b, node);
      constant = graft_add_tensor (b, tensor);
      graft_value_replace_uses (value, constant);
      if (graft_value_is_output (value))
        graft_builder_replace (b, value, constant);
      else
        graft_build_prune (value);
      *folded = graft_builder_done (b, NULL);
    }
  return TRUE;
}
