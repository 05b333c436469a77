#include "layout/roles.h"
#include "layout/scene-private.h"

#define MAX_ROWS 12
#define MAX_OUTER_TERMINALS 8
#define SUMMARY_OPERATORS 3

typedef struct
{
  GraftScene *scene;
  const GraftGraph *graph;
  const GraftShapes *shapes;
  const GraftSceneOptions *options;
  const GraftId *order;
  guint8 *roles;
  const GraftGroup **closed_around; /* by group: the outermost closed group that holds it */
  guint8 *enclosed;                 /* by value: an input that lies within a closed group */
  guint *last_reader;               /* by value: one more than the last closed group that got an edge */
  GHashTable *schemas;              /* by operator name, for ONNX's own */
  GArray *boxes, *rows, *outlets, *edges;
} Populating;

#define BOX(p, index) (&g_array_index ((p)->boxes, GraftBox, (index)))
#define OUTLET(p, index) (&g_array_index ((p)->outlets, GraftOutlet, (index)))

static guint *
new_index (guint count)
{
  return memset (g_new (guint, MAX (count, 1)), 0xff, count * sizeof (guint));
}

static const GraftText *
set_name (Populating *p, const char *name, GraftFont font)
{
  graft_typesetter_add_name (p->scene->setter, GRAFT_INK_PLAIN, name);
  return graft_typesetter_finish (p->scene->setter, font);
}

static guint
add_box (Populating *p, GraftBox box)
{
  box.first_row = p->rows->len;
  box.first_outlet = GRAFT_NONE;
  g_array_append_val (p->boxes, box);
  return p->boxes->len - 1;
}

/* Ends the text being set, as a row of the newest box. */
static void
finish_row (Populating *p, GraftId value, int input)
{
  GraftRow row = { graft_typesetter_finish (p->scene->setter, GRAFT_FONT_SMALL), value, input };

  g_array_append_val (p->rows, row);
  BOX (p, p->boxes->len - 1)->n_rows++;
}

/* The new outlet goes before the box's others. */
static guint
add_outlet (Populating *p, guint box, const GraftValue *value)
{
  GraftOutlet outlet = { value->id, box, BOX (p, box)->first_outlet, GRAFT_NONE };

  (BOX (p, box)->quiet ? graft_typesetter_add_result
                       : graft_typesetter_add_type) (p->scene->setter, graft_shapes_get (p->shapes, value));
  outlet.label = graft_typesetter_finish (p->scene->setter, GRAFT_FONT_SMALL);
  g_array_append_val (p->outlets, outlet);
  return p->scene->outlet_of_value[value->id] = BOX (p, box)->first_outlet = p->outlets->len - 1;
}

static gboolean
is_hidden (const Populating *p, const GraftNode *node)
{
  if (!p->options->hide_arithmetic || !(p->roles[node->id] & GRAFT_NODE_ARITHMETIC))
    return FALSE;
  for (guint i = 0; i < node->n_outputs; i++)
    if (graft_value_is_output (node->outputs[i]) || node->outputs[i]->n_uses == 0)
      return FALSE;
  return TRUE;
}

static gboolean
is_row (const Populating *p, const GraftValue *value)
{
  return graft_roles_is_constant (p->roles, p->graph, value)
         || (value->producer != NULL && value->producer->graph == p->graph && is_hidden (p, value->producer));
}

static const GraftSchema *
find_schema (Populating *p, const GraftNode *node)
{
  gpointer schema;

  if (node->domain[0] != '\0')
    return graft_schema_for_node (node);
  if (!g_hash_table_lookup_extended (p->schemas, node->op_type, NULL, &schema))
    {
      schema = (gpointer) graft_schema_for_node (node);
      g_hash_table_insert (p->schemas, (gpointer) node->op_type, schema);
    }
  return schema;
}

static void
add_constant_row (Populating *p, const GraftSchema *schema, const GraftValue *value, guint input)
{
  const GraftParamSchema *parameter = schema != NULL ? graft_schema_get_input (schema, input) : NULL;
  char position[16];

  if (parameter != NULL && parameter->option != GRAFT_PARAM_VARIADIC)
    graft_typesetter_add (p->scene->setter, GRAFT_INK_FAINT, parameter->name);
  else
    {
      g_snprintf (position, sizeof position, "#%u", input);
      graft_typesetter_add (p->scene->setter, GRAFT_INK_FAINT, position);
    }
  graft_typesetter_add (p->scene->setter, GRAFT_INK_FAINT, " ");
  graft_typesetter_add_contents (p->scene->setter, graft_shapes_get (p->shapes, value));
  finish_row (p, value->id, input);
}

static void
add_constant_rows (Populating *p, const GraftNode *node, const GraftSchema *schema)
{
  guint count = 0;

  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && is_row (p, node->inputs[i]) && count++ < MAX_ROWS)
      add_constant_row (p, schema, node->inputs[i], i);
  if (count > MAX_ROWS)
    {
      g_autofree char *more = g_strdup_printf (
          g_dngettext (GETTEXT_PACKAGE, "and %u more", "and %u more", count - MAX_ROWS), count - MAX_ROWS);

      graft_typesetter_add (p->scene->setter, GRAFT_INK_FAINT, more);
      finish_row (p, 0, -1);
    }
}

static guint
add_operator_box (Populating *p, const GraftNode *node, const GraftGroup *group)
{
  const GraftSchema *schema = find_schema (p, node);
  gboolean quiet = (p->roles[node->id] & GRAFT_NODE_ARITHMETIC) != 0;
  guint box =
      add_box (p, (GraftBox){
                      .kind = GRAFT_BOX_OPERATOR,
                      .node = node->id,
                      .group = group,
                      .category = schema != NULL ? schema->category : GRAFT_CATEGORY_OTHER,
                      .quiet = quiet,
                      .helper = !(p->roles[node->id] & GRAFT_NODE_DATA),
                      .opens = graft_node_has_graphs (node)
                               || graft_model_find_function (p->graph->model, node) != NULL,
                      .title = set_name (p, node->op_type, quiet ? GRAFT_FONT_SMALL : GRAFT_FONT_TITLE),
                  });

  add_constant_rows (p, node, schema);
  for (guint i = node->n_outputs; i-- > 0;)
    if (node->outputs[i] != NULL)
      add_outlet (p, box, node->outputs[i]);
  return box;
}

static gboolean
tells_of_a_group (GraftCategory category)
{
  return category == GRAFT_CATEGORY_LAYER || category == GRAFT_CATEGORY_ATTENTION
         || category == GRAFT_CATEGORY_NORMALIZATION || category == GRAFT_CATEGORY_POOL
         || category == GRAFT_CATEGORY_ACTIVATION;
}

/* Names the operators that say most about what a group does, such as `9 MatMul · 1 Softmax`. */
static void
add_summary_row (Populating *p, GHashTable *counts)
{
  for (int i = 0; i < SUMMARY_OPERATORS && g_hash_table_size (counts) > 0; i++)
    {
      g_autofree char *number = NULL;
      gpointer name, count, best = NULL, most = NULL;
      GHashTableIter iter;

      for (g_hash_table_iter_init (&iter, counts); g_hash_table_iter_next (&iter, &name, &count);)
        if (best == NULL || count > most || (count == most && strcmp (name, best) < 0))
          {
            best = name;
            most = count;
          }
      number = g_strdup_printf ("%s%u ", i > 0 ? " · " : "", GPOINTER_TO_UINT (most));
      graft_typesetter_add (p->scene->setter, GRAFT_INK_FAINT, number);
      graft_typesetter_add_name (p->scene->setter, GRAFT_INK_PLAIN, best);
      g_hash_table_remove (counts, best);
    }
  finish_row (p, 0, -1);
}

static guint
add_group_box (Populating *p, const GraftGroup *group)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree char *size =
      g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u node", "%u nodes", group->n_nodes), group->n_nodes);
  GraftBox box = { .kind = GRAFT_BOX_GROUP, .group = group };
  guint index, n_with_data = 0;

  for (guint i = group->first; i < group->first + group->n_nodes; i++)
    {
      const GraftNode *node = graft_model_get_node (p->graph->model, p->order[i]);
      const GraftSchema *schema;

      if (!(p->roles[node->id] & GRAFT_NODE_DATA))
        continue;
      n_with_data++;
      schema = find_schema (p, node);
      if (schema != NULL && tells_of_a_group (schema->category))
        g_hash_table_insert (
            counts, (gpointer) node->op_type,
            GUINT_TO_POINTER (GPOINTER_TO_UINT (g_hash_table_lookup (counts, node->op_type)) + 1));
    }
  /* Such as the making of an attention mask: mostly shapes, and no layer. */
  box.helper = 2 * n_with_data < group->n_operators && g_hash_table_size (counts) == 0;
  box.title = set_name (p, group->name, GRAFT_FONT_TITLE);
  box.badge = graft_scene_set_badge (p->scene, group);
  index = add_box (p, box);
  graft_typesetter_add (p->scene->setter, GRAFT_INK_FAINT, size);
  if (g_hash_table_size (counts) > 0)
    {
      graft_typesetter_add (p->scene->setter, GRAFT_INK_FAINT, ": ");
      add_summary_row (p, counts);
    }
  else
    finish_row (p, 0, -1);
  return index;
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

      if (closed != NULL && scene->box_of_group[closed->index] == GRAFT_NONE)
        scene->box_of_group[closed->index] = add_group_box (p, closed);
      if (closed != NULL)
        scene->box_of_node[node->id] = scene->box_of_group[closed->index];
      else if (!(p->roles[node->id] & GRAFT_NODE_FOLDED) && !is_hidden (p, node))
        scene->box_of_node[node->id] = add_operator_box (p, node, group);
    }
}

static guint
add_value_box (Populating *p, GraftBoxKind kind, const GraftValue *value, const GraftGroup *group)
{
  return add_box (p, (GraftBox){ .kind = kind,
                                 .value = value->id,
                                 .group = group,
                                 .title = set_name (p, value->name, GRAFT_FONT_PLAIN) });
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

static void
add_input_boxes (Populating *p)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();

  for (guint i = 0; i < graft_graph_count (p->graph, GRAFT_ROLE_INPUT); i++)
    {
      GraftValue *value = graft_graph_get_entry (p->graph, GRAFT_ROLE_INPUT, i)->value;

      if (value->producer == NULL && !is_row (p, value))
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
        add_outlet (p, add_value_box (p, GRAFT_BOX_INPUT, value, home), value);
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
connect_value (Populating *p, const GraftValue *value, guint to, int input)
{
  guint outlet = p->scene->outlet_of_value[value->id];
  guint from = value->producer != NULL ? p->scene->box_of_node[value->producer->id] : GRAFT_NONE;
  GraftEdge edge = { .to = to, .input = input };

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

      if (box == GRAFT_NONE || is_hidden (p, node))
        continue;
      for (guint j = 0; j < node->n_inputs; j++)
        if (node->inputs[j] != NULL && !is_row (p, node->inputs[j]))
          connect_value (p, node->inputs[j], box, (int) j);
      g_ptr_array_set_size (captures, 0);
      graft_node_collect_captures (node, captures);
      for (guint j = 0; j < captures->len; j++)
        if (!is_row (p, captures->pdata[j]))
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
  g_autofree guint8 *roles = graft_roles_new (graph, order, shapes);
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
  add_input_boxes (&p);
  add_node_boxes (&p);
  connect_nodes (&p);
  add_output_boxes (&p);
  scene->boxes = take_array (p.boxes, &scene->n_boxes);
  scene->rows = take_array (p.rows, &scene->n_rows);
  scene->outlets = take_array (p.outlets, &scene->n_outlets);
  scene->edges = take_array (p.edges, &scene->n_edges);
}
