/* What the boxes and edges of a scene say. */
#include "layout/grouping/survey.h"
#include "layout/populating.h"
#include "ops/op.h"

#define MAX_ROWS 12
#define SUMMARY_OPERATORS 3

const GraftText *
graft_populating_set_name (Populating *p, const char *name, GraftFont font)
{
  graft_typesetter_add_name (p->scene->setter, GRAFT_INK_PLAIN, name);
  return graft_typesetter_finish (p->scene->setter, font);
}

void
graft_populating_finish_row (Populating *p, GraftId value, int input)
{
  GraftRow row = { graft_typesetter_finish (p->scene->setter, GRAFT_FONT_SMALL), value, input };

  g_array_append_val (p->rows, row);
  BOX (p, p->boxes->len - 1)->n_rows++;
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
add_quantised_type (Populating *p, const GraftValue *integers)
{
  graft_typesetter_add (p->scene->setter, GRAFT_INK_QUANTISED,
                        graft_dtype_name (graft_shapes_get (p->shapes, integers)->dtype));
}

static void
add_contents (Populating *p, const GraftValue *value)
{
  const GraftValue *integers = graft_populating_get_quantised (p, value);
  const GraftInfo *info = graft_shapes_get (p->shapes, value);
  GraftTypesetter *setter = p->scene->setter;

  if (integers != NULL)
    {
      add_quantised_type (p, integers);
      graft_typesetter_add (setter, GRAFT_INK_FAINT, " ");
      graft_typesetter_add_shape (setter, graft_shapes_get (p->shapes, integers));
      return;
    }
  graft_typesetter_add_contents (setter, info);
  /* It would pass for a weight otherwise. */
  if (!graft_roles_is_constant (p->roles, p->graph, value) && !graft_info_shows_elements (info))
    {
      graft_typesetter_add (setter, GRAFT_INK_SAME, " ");
      graft_typesetter_add (setter, GRAFT_INK_SAME, _ ("computed"));
    }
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
  add_contents (p, value);
  graft_populating_finish_row (p, value->id, input);
}

/* The scales and zero points of a quantised layer would outnumber its weights. */
static gboolean
gets_row (const Populating *p, const GraftNode *node, guint input)
{
  const GraftOp *op;
  GraftInputRole role;

  if (node->inputs[input] == NULL || !graft_populating_is_row (p, node->inputs[input]))
    return FALSE;
  if (!(p->options->look & GRAFT_LOOK_FOLD_QUANTISERS) || (op = graft_op_for_node (node)) == NULL
      || op->axes == GRAFT_AXES_QUANTIZE)
    return TRUE;
  role = graft_op_get_input_trait (op, input)->role;
  return role != GRAFT_INPUT_SCALE && role != GRAFT_INPUT_ZERO_POINT;
}

static void
add_constant_rows (Populating *p, const GraftNode *node, const GraftSchema *schema)
{
  guint count = 0;

  for (guint i = 0; i < node->n_inputs; i++)
    if (gets_row (p, node, i) && count++ < MAX_ROWS)
      add_constant_row (p, schema, node->inputs[i], i);
  if (count > MAX_ROWS)
    {
      g_autofree char *more = g_strdup_printf (
          g_dngettext (GETTEXT_PACKAGE, "and %u more", "and %u more", count - MAX_ROWS), count - MAX_ROWS);

      graft_typesetter_add (p->scene->setter, GRAFT_INK_FAINT, more);
      graft_populating_finish_row (p, 0, -1);
    }
}

void
graft_populating_describe_operator (Populating *p, const GraftNode *node)
{
  const GraftSchema *schema = find_schema (p, node);
  GraftBox *box = BOX (p, p->boxes->len - 1);

  box->category = schema != NULL ? schema->category : GRAFT_CATEGORY_OTHER;
  box->title = graft_populating_set_name (p, node->op_type, box->quiet ? GRAFT_FONT_SMALL : GRAFT_FONT_TITLE);
  if ((p->options->look & GRAFT_LOOK_NODE_NAMES) && node->name[0] != '\0')
    {
      graft_typesetter_add_name (p->scene->setter, GRAFT_INK_FAINT, node->name);
      graft_populating_finish_row (p, 0, -1);
    }
  add_constant_rows (p, node, schema);
  graft_populating_add_attributes (p, node, schema);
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
  graft_populating_finish_row (p, 0, -1);
}

static void
tally (GHashTable *counts, const char *name)
{
  g_hash_table_insert (counts, (gpointer) name,
                       GUINT_TO_POINTER (GPOINTER_TO_UINT (g_hash_table_lookup (counts, name)) + 1));
}

/* Returns: how many of @group's nodes compute on data */
static guint
count_telling_operators (Populating *p, const GraftGroup *group, GHashTable *counts)
{
  guint n_with_data = 0;

  for (guint i = group->first; i < group->first + group->n_nodes; i++)
    {
      const GraftNode *node = graft_model_get_node (p->graph->model, p->order[i]);
      const GraftGroup *home = graft_groups_of_node (p->scene->groups, node->id);
      const GraftSchema *schema;

      if ((p->roles[node->id] & (GRAFT_NODE_DATA | GRAFT_NODE_PLUMBING)) != GRAFT_NODE_DATA)
        continue;
      n_with_data++;
      if (home->kind == GRAFT_GROUP_IDIOM)
        {
          tally (counts, home->name);
          i = home->first + home->n_nodes - 1;
        }
      else if ((schema = find_schema (p, node)) != NULL && graft_category_is_telling (schema->category))
        tally (counts, node->op_type);
    }
  return n_with_data;
}

void
graft_populating_describe_group (Populating *p, const GraftGroup *group)
{
  GraftBox *box = BOX (p, p->boxes->len - 1);

  box->title = graft_populating_set_name (p, group->name, GRAFT_FONT_TITLE);
  box->category = group->category;
  if (group->kind == GRAFT_GROUP_IDIOM)
    return;

  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree char *size = graft_format_node_count (group->n_nodes);
  guint n_with_data = count_telling_operators (p, group, counts);

  /* Such as the making of an attention mask: mostly shapes, and no layer. */
  box->helper = 2 * n_with_data < group->n_boxes && g_hash_table_size (counts) == 0;
  box->badge = graft_scene_set_badge (p->scene, group);
  graft_typesetter_add (p->scene->setter, GRAFT_INK_FAINT, size);
  if (g_hash_table_size (counts) > 0)
    graft_typesetter_add (p->scene->setter, GRAFT_INK_FAINT, ": ");
  add_summary_row (p, counts);
}

static const GraftInfo *
get_info (const Populating *p, GraftId value)
{
  return graft_shapes_get (p->shapes, graft_model_get_value (p->graph->model, value));
}

/* Returns: (nullable): the first data that enters @box, which its results are read against */
static const GraftInfo *
get_first_input (const Populating *p, const GraftBox *box)
{
  for (guint e = box->first_edge; e < box->first_edge + box->n_edges; e++)
    {
      const GraftEdge *edge = &g_array_index (p->edges, GraftEdge, e);

      if (box->helper || !BOX (p, OUTLET (p, edge->outlet)->box)->helper)
        return get_info (p, edge->value);
    }
  return NULL;
}

void
graft_populating_label_outlets (Populating *p)
{
  GraftTypesetter *setter = p->scene->setter;

  for (guint i = 0; i < p->outlets->len; i++)
    {
      GraftOutlet *outlet = OUTLET (p, i);
      const GraftBox *box = BOX (p, outlet->box);

      if (box->quiet)
        graft_typesetter_add_result (setter, get_info (p, outlet->value));
      else
        graft_typesetter_add_type (setter, get_info (p, outlet->value), get_first_input (p, box));
      if (outlet->quantised != 0)
        {
          graft_typesetter_add (setter, GRAFT_INK_SAME, " ");
          graft_typesetter_add (setter, GRAFT_INK_SAME, _ ("via"));
          graft_typesetter_add (setter, GRAFT_INK_SAME, " ");
          add_quantised_type (p, graft_model_get_value (p->graph->model, outlet->quantised));
        }
      outlet->label = graft_typesetter_finish (setter, GRAFT_FONT_SMALL);
    }
}
