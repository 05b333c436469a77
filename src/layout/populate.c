/* Decides which boxes and edges a scene has. */
#include "layout/populating.h"

#define FEW_INPUTS 3
#define MAX_OUTER_TERMINALS 8

static guint *
new_index (guint count)
{
  return memset (g_new (guint, MAX (count, 1)), 0xff, count * sizeof (guint));
}

static guint
add_box (Populating *p, GraftBox box)
{
  box.first_row = p->rows->len;
  box.first_outlet = GRAFT_NONE;
  g_array_append_val (p->boxes, box);
  return p->boxes->len - 1;
}

/* The new outlet goes before the box's others. */
static guint
add_outlet (Populating *p, guint box, const GraftValue *value)
{
  GraftOutlet outlet = { value->id, 0, box, BOX (p, box)->first_outlet, GRAFT_NONE };

  g_array_append_val (p->outlets, outlet);
  return p->scene->outlet_of_value[value->id] = BOX (p, box)->first_outlet = p->outlets->len - 1;
}

static gboolean
is_from_folded (const Populating *p, const GraftValue *value, GraftNodeRoles kind)
{
  return (graft_roles_of_value (p->roles, p->graph, value) & (kind | GRAFT_NODE_HIDDEN))
         == (kind | GRAFT_NODE_HIDDEN);
}

const GraftValue *
graft_populating_get_quantised (const Populating *p, const GraftValue *value)
{
  return is_from_folded (p, value, GRAFT_NODE_QUANTISER) ? value->producer->inputs[0] : NULL;
}

/* Returns: what enters the folded quantisers before @value, if there are any, else @value */
static const GraftValue *
find_source (const Populating *p, const GraftValue *value)
{
  while (is_from_folded (p, value, GRAFT_NODE_QUANTISER))
    value = value->producer->inputs[0];
  return value;
}

gboolean
graft_populating_is_row (const Populating *p, const GraftValue *value)
{
  value = find_source (p, value);
  return graft_roles_is_constant (p->roles, p->graph, value)
         || is_from_folded (p, value, GRAFT_NODE_ARITHMETIC);
}

static guint
add_operator_box (Populating *p, const GraftNode *node, const GraftGroup *group)
{
  guint box = add_box (p, (GraftBox){
                              .kind = GRAFT_BOX_OPERATOR,
                              .node = node->id,
                              .group = group,
                              .quiet = (p->roles[node->id] & GRAFT_NODE_ARITHMETIC) != 0,
                              .helper = !(p->roles[node->id] & GRAFT_NODE_DATA),
                              .opens = graft_node_has_graphs (node)
                                       || graft_model_find_function (p->graph->model, node) != NULL,
                          });

  graft_populating_describe_operator (p, node);
  for (guint i = node->n_outputs; i-- > 0;)
    if (node->outputs[i] != NULL)
      add_outlet (p, box, node->outputs[i]);
  return box;
}

static void
add_group_box (Populating *p, const GraftGroup *group)
{
  guint box = add_box (p, (GraftBox){ .kind = GRAFT_BOX_GROUP, .group = group });

  graft_populating_describe_group (p, group);
  p->scene->box_of_group[group->index] = box;
  for (guint i = group->first; i < group->first + group->n_nodes; i++)
    p->scene->box_of_node[p->order[i]] = box;
}

static void
add_node_boxes (Populating *p)
{
  GraftScene *scene = p->scene;

  for (guint i = 0; i < p->graph->n_nodes; i++)
    {
      const GraftNode *node = graft_model_get_node (p->graph->model, p->order[i]);
      const GraftGroup *group = graft_groups_of_node (scene->groups, node->id);
      const GraftGroup *closed = p->closed_around[group->index];

      if (graft_scene_is_folded (scene, node->id) || scene->box_of_node[node->id] != GRAFT_NONE)
        continue;
      if (closed != NULL)
        add_group_box (p, closed);
      else
        scene->box_of_node[node->id] = add_operator_box (p, node, group);
    }
}

static guint
add_value_box (Populating *p, GraftBoxKind kind, const GraftValue *value, const GraftGroup *group)
{
  return add_box (p, (GraftBox){ .kind = kind,
                                 .value = value->id,
                                 .group = group,
                                 .title = graft_populating_set_name (p, value->name, GRAFT_FONT_PLAIN) });
}

static const GraftGroup *
common_group_of_readers (const Populating *p, const GraftValue *value)
{
  const GraftGroup *common = NULL;

  for (guint i = 0; i < value->n_uses; i++)
    {
      const GraftNode *reader = graft_node_get_ancestor_in (value->uses[i].node, p->graph);
      const GraftGroup *group = reader != NULL ? graft_groups_of_node (p->scene->groups, reader->id) : NULL;

      if (common == NULL)
        common = group;
      while (group != NULL && !graft_group_contains (common, group))
        common = common->parent;
    }
  return common;
}

/* Among many inputs or outputs, those that serve one member of a series, as a layer's cache does, are drawn
 * in it. The first is nearly always the one that the model is for, and stays outside. */
static const GraftGroup *
choose_home (const Populating *p, const GraftGroup *served, guint index, guint count)
{
  for (const GraftGroup *group = served; group != NULL && index > 0 && count > MAX_OUTER_TERMINALS;
       group = group->parent)
    if (group != served && group->n_repeats > 0)
      return served;
  return graft_groups_get (p->scene->groups, 0);
}

/* Caches come in numbers, and read best beside the layer that each is for. */
static gboolean
looks_like_cache (const Populating *p, const GraftValue *input, guint n_inputs)
{
  return n_inputs > FEW_INPUTS && graft_shapes_get (p->shapes, input)->rank > 2;
}

static void
add_input_boxes (Populating *p)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();
  guint n_leading = 0;

  for (guint i = 0; i < graft_graph_count (p->graph, GRAFT_ROLE_INPUT); i++)
    {
      GraftValue *value = graft_graph_get_entry (p->graph, GRAFT_ROLE_INPUT, i)->value;

      if (value->producer == NULL && !graft_populating_is_row (p, value))
        g_ptr_array_add (inputs, value);
    }
  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *value = inputs->pdata[i];
      const GraftGroup *served = graft_value_is_output (value) ? NULL : common_group_of_readers (p, value);
      const GraftGroup *home = choose_home (p, served, i, inputs->len);

      if (p->scene->outlet_of_value[value->id] != GRAFT_NONE)
        continue;

      if (p->closed_around[home->index] != NULL)
        p->enclosed[value->id] = TRUE;
      else
        {
          guint box = add_value_box (p, GRAFT_BOX_INPUT, value, home);

          BOX (p, box)->leads = home->parent == NULL && n_leading < MAX_OUTER_TERMINALS
                                && (i == 0 || !looks_like_cache (p, value, inputs->len));
          n_leading += BOX (p, box)->leads;
          add_outlet (p, box, value);
        }
    }
}

static GraftBoxKind
kind_of_source (const Populating *p, const GraftValue *value)
{
  if (!graft_value_is_defined (value))
    return GRAFT_BOX_UNDEFINED;
  return value->graph != p->graph ? GRAFT_BOX_CAPTURE : GRAFT_BOX_STORED;
}

static void
connect_value (Populating *p, const GraftValue *read, guint to, int input)
{
  const GraftValue *value = find_source (p, read), *integers = graft_populating_get_quantised (p, read);
  guint outlet = p->scene->outlet_of_value[value->id];
  guint from = value->producer != NULL ? p->scene->box_of_node[value->producer->id] : GRAFT_NONE;
  GraftEdge edge = { .to = to, .value = read->id, .input = input };

  if (BOX (p, to)->kind == GRAFT_BOX_GROUP)
    {
      if (from == to || p->enclosed[value->id] || p->last_reader[value->id] == to + 1)
        return;
      p->last_reader[value->id] = to + 1;
      edge.input = -1;
    }
  if (outlet == GRAFT_NONE && from == GRAFT_NONE)
    from = add_value_box (p, kind_of_source (p, value), value, graft_groups_get (p->scene->groups, 0));
  edge.outlet = outlet != GRAFT_NONE ? outlet : add_outlet (p, from, value);
  if (integers != NULL)
    {
      OUTLET (p, edge.outlet)->quantised = integers->id;
      p->scene->outlet_of_value[integers->id] = p->scene->outlet_of_value[read->id] = edge.outlet;
    }
  edge.next = OUTLET (p, edge.outlet)->first_edge;
  OUTLET (p, edge.outlet)->first_edge = p->edges->len;
  if (BOX (p, to)->n_edges++ == 0)
    BOX (p, to)->first_edge = p->edges->len;
  g_array_append_val (p->edges, edge);
}

static void
connect_nodes (Populating *p)
{
  g_autoptr (GPtrArray) captures = g_ptr_array_new ();

  for (guint i = 0; i < p->graph->n_nodes; i++)
    {
      const GraftNode *node = graft_model_get_node (p->graph->model, p->order[i]);
      guint box = p->scene->box_of_node[node->id];

      if (graft_scene_is_folded (p->scene, node->id))
        continue;
      for (guint j = 0; j < node->n_inputs; j++)
        if (node->inputs[j] != NULL && !graft_populating_is_row (p, node->inputs[j]))
          connect_value (p, node->inputs[j], box, (int) j);
      g_ptr_array_set_size (captures, 0);
      graft_node_collect_captures (node, captures);
      for (guint j = 0; j < captures->len; j++)
        if (!graft_populating_is_row (p, captures->pdata[j]))
          connect_value (p, captures->pdata[j], box, -1);
    }
}

static void
add_output_boxes (Populating *p)
{
  guint count = graft_graph_count (p->graph, GRAFT_ROLE_OUTPUT);

  for (guint i = 0; i < count; i++)
    {
      const GraftValue *value = graft_graph_get_entry (p->graph, GRAFT_ROLE_OUTPUT, i)->value;
      const GraftGroup *served =
          value->producer != NULL ? graft_groups_of_node (p->scene->groups, value->producer->id) : NULL;
      const GraftGroup *home = choose_home (p, served, i, count);

      if (p->closed_around[home->index] == NULL)
        connect_value (p, value, add_value_box (p, GRAFT_BOX_OUTPUT, value, home), -1);
    }
}

static const GraftGroup **
find_closed_groups (const GraftGroups *groups, const gboolean *open)
{
  const GraftGroup **closed = g_new0 (const GraftGroup *, graft_groups_count (groups));

  for (guint i = 1; open != NULL && i < graft_groups_count (groups); i++)
    {
      const GraftGroup *group = graft_groups_get (groups, i);

      closed[i] = closed[group->parent->index];
      if (closed[i] == NULL && !open[i])
        closed[i] = group;
    }
  return closed;
}

static gpointer
take_array (GArray *array, guint *count)
{
  *count = array->len;
  return g_array_free (array, FALSE);
}

void
graft_scene_populate (GraftScene *scene, const GraftGraph *graph, const GraftShapes *shapes,
                      const GraftSceneOptions *options)
{
  const GraftId *order = graft_groups_get_order (scene->groups);
  guint8 *roles = scene->roles = graft_groups_dup_roles (scene->groups);
  g_autofree const GraftGroup **closed = find_closed_groups (scene->groups, options->open);
  g_autofree guint8 *enclosed = g_new0 (guint8, scene->value_limit);
  g_autofree guint *last_reader = g_new0 (guint, scene->value_limit);
  g_autoptr (GHashTable) schemas = g_hash_table_new (g_str_hash, g_str_equal);
  Populating p = {
    scene,
    graph,
    shapes,
    options,
    order,
    roles,
    closed,
    enclosed,
    last_reader,
    schemas,
    .boxes = g_array_new (FALSE, FALSE, sizeof (GraftBox)),
    .rows = g_array_new (FALSE, FALSE, sizeof (GraftRow)),
    .outlets = g_array_new (FALSE, FALSE, sizeof (GraftOutlet)),
    .edges = g_array_new (FALSE, FALSE, sizeof (GraftEdge)),
  };

  scene->box_of_node = new_index (scene->node_limit);
  scene->outlet_of_value = new_index (scene->value_limit);
  scene->box_of_group = new_index (graft_groups_count (scene->groups));
  scene->frame_of_group = new_index (graft_groups_count (scene->groups));
  graft_roles_hide (roles, graph, order,
                    (options->look & GRAFT_LOOK_FOLD_ARITHMETIC ? GRAFT_NODE_ARITHMETIC : 0)
                        | (options->look & GRAFT_LOOK_FOLD_QUANTISERS ? GRAFT_NODE_QUANTISER : 0),
                    options->unfolded);
  add_input_boxes (&p);
  add_node_boxes (&p);
  connect_nodes (&p);
  add_output_boxes (&p);
  graft_populating_label_outlets (&p);
  scene->boxes = take_array (p.boxes, &scene->n_boxes);
  scene->rows = take_array (p.rows, &scene->n_rows);
  scene->outlets = take_array (p.outlets, &scene->n_outlets);
  scene->edges = take_array (p.edges, &scene->n_edges);
}
