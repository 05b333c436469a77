#include "edit/reorder.h"

#include "model/mutate.h"

/* A loop's body takes the iteration number and the condition first, and returns the condition first. */
#define LOOP_FIXED_INPUTS 2
#define LOOP_FIXED_OUTPUTS 1
/* Before this opset a Scan has a batch axis, and one more input. */
#define PLAIN_SCAN_OPSET 9

typedef struct
{
  guint from, to;
} Move;

static gboolean
lies_within (Move move, guint start, guint end)
{
  return MIN (move.from, move.to) >= start && MAX (move.from, move.to) < end;
}

static Move
shift (Move move, int offset)
{
  return (Move){ move.from + offset, move.to + offset };
}

/* Returns: the place before @move of what is at @index after it */
static guint
get_former_index (Move move, guint index)
{
  if (index == move.to)
    return move.from;
  if (index < MIN (move.from, move.to) || index > MAX (move.from, move.to))
    return index;
  return move.from < move.to ? index + 1 : index - 1;
}

static void
move_entry (const GraftGraph *graph, GraftRole role, Move move)
{
  graft_entry_move (graft_graph_get_entry (graph, role, move.from), move.to);
}

/* A node may leave out its last inputs or outputs, so the list can grow. */
static void
move_port (GraftNode *node, GraftRole role, Move move)
{
  gboolean is_input = role == GRAFT_ROLE_INPUT;
  guint count = is_input ? node->n_inputs : node->n_outputs, end = MAX (move.from, move.to) + 1;
  g_autofree GraftValue **values = g_new (GraftValue *, end);

  for (guint i = 0; i < end; i++)
    values[i] = (is_input ? graft_node_get_input : graft_node_get_output) (node, get_former_index (move, i));
  while (end > count && values[end - 1] == NULL)
    end--;
  for (guint i = 0; i < end; i++)
    (is_input ? graft_node_set_input : graft_node_set_output) (node, i, values[i]);
}

static gboolean
move_in_attr (GraftNode *node, const char *name, Move move)
{
  const GraftAttr *attr = graft_node_find_attr (node, name);
  g_autofree gint64 *values = NULL;

  if (attr == NULL)
    return TRUE;
  if (attr->type != GRAFT_ATTR_INTS || !lies_within (move, 0, attr->count))
    return FALSE;

  values = g_new (gint64, attr->count);
  for (guint i = 0; i < attr->count; i++)
    values[i] = attr->ints[get_former_index (move, i)];
  graft_node_set_ints (node, name, attr->count, values);
  return TRUE;
}

static void
move_in_function (const GraftGraph *body, GraftRole role, Move move)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (body->model);

  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      if (graft_model_find_function (body->model, node) == body->function)
        move_port (node, role, move);
  move_entry (body, role, move);
}

/* Each of the rest returns whether it could keep the results, and leaves the model half changed if not. */

static gboolean
move_in_branches (GraftNode *node, GraftRole role, Move move)
{
  if (role != GRAFT_ROLE_OUTPUT || !lies_within (move, 0, node->n_outputs))
    return FALSE;
  for (guint i = 0; i < node->n_attrs; i++)
    for (guint j = 0; graft_attr_has_graphs (&node->attrs[i]) && j < node->attrs[i].count; j++)
      {
        const GraftGraph *branch = node->attrs[i].graphs[j];

        if (graft_graph_count (branch, role) != node->n_outputs)
          return FALSE;
        move_entry (branch, role, move);
      }
  move_port (node, role, move);
  return TRUE;
}

/* The body of a Loop or Scan. After the fixed ones come the states, and then what is scanned. */
typedef struct
{
  GraftGraph *graph;
  guint n_fixed_inputs, n_fixed_outputs, n_states;
} Body;

static gboolean
move_in_body (const Body *body, GraftRole role, Move move)
{
  GraftNode *node = body->graph->owner;
  gboolean is_input = role == GRAFT_ROLE_INPUT;
  guint n_fixed = is_input ? body->n_fixed_inputs : body->n_fixed_outputs;
  guint first_scanned = n_fixed + body->n_states;
  Move among_own = shift (move, -(int) n_fixed), among_scanned = shift (move, -(int) first_scanned);

  if (graft_graph_count (body->graph, GRAFT_ROLE_INPUT) != node->n_inputs
      || graft_graph_count (body->graph, GRAFT_ROLE_OUTPUT) < body->n_fixed_outputs + body->n_states)
    return FALSE;

  if (lies_within (move, n_fixed, first_scanned))
    {
      move_entry (body->graph, GRAFT_ROLE_INPUT, shift (among_own, (int) body->n_fixed_inputs));
      move_entry (body->graph, GRAFT_ROLE_OUTPUT, shift (among_own, (int) body->n_fixed_outputs));
      move_port (node, GRAFT_ROLE_INPUT, shift (among_own, (int) body->n_fixed_inputs));
      move_port (node, GRAFT_ROLE_OUTPUT, among_own);
      return TRUE;
    }
  if (!lies_within (move, first_scanned, G_MAXUINT))
    return FALSE;

  move_entry (body->graph, role, move);
  move_port (node, role, among_own);
  return move_in_attr (node, is_input ? "scan_input_axes" : "scan_output_axes", among_scanned)
         && move_in_attr (node, is_input ? "scan_input_directions" : "scan_output_directions", among_scanned);
}

static gboolean
move_in_owner (GraftGraph *graph, GraftRole role, Move move)
{
  GraftNode *node = graph->owner;
  gint64 n_scanned = graft_node_get_int (node, "num_scan_inputs", -1);

  if (graft_node_is (node, "If"))
    return move_in_branches (node, role, move);
  if (graft_node_is (node, "Loop") && node->n_inputs >= LOOP_FIXED_INPUTS)
    return move_in_body (
        &(Body){ graph, LOOP_FIXED_INPUTS, LOOP_FIXED_OUTPUTS, node->n_inputs - LOOP_FIXED_INPUTS }, role,
        move);
  if (graft_node_is (node, "Scan") && graft_graph_get_opset (graph, "") >= PLAIN_SCAN_OPSET && n_scanned >= 0
      && n_scanned <= node->n_inputs)
    return move_in_body (&(Body){ graph, 0, 0, node->n_inputs - (guint) n_scanned }, role, move);
  return FALSE;
}

gboolean
graft_edit_move (GraftEntry *entry, guint position, gboolean with_callers, GError **error)
{
  GraftGraph *graph = entry->graph;
  guint count = graft_graph_count (graph, entry->role);
  Move move = { .to = position };

  if (position >= count)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("There is no position %u. Positions run from 0 to %u."),
                       position, count - 1);

  g_ptr_array_find (graph->entries[entry->role], entry, &move.from);
  if (!with_callers || graph == graph->model->graph || move.from == move.to)
    graft_entry_move (entry, position);
  else if (graph->function != NULL)
    move_in_function (graph, entry->role, move);
  else if (!move_in_owner (graph, entry->role, move))
    return graft_fail (
        error, GRAFT_ERROR_REFUSED,
        _ ("“%s” cannot be changed to match: position %u does not have the role that “%s” has now. "
           "To move it all the same, use the recipe line with --alone."),
        graft_node_get_label (graph->owner), position, entry->value->name);
  return TRUE;
}
