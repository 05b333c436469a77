/* Finds the norms, activations, attention and rotary positions that an exporter wrote out in plain operators.
 */
#include "layout/grouping/formula.h"
#include "tensor/convert.h"

#define MAX_ATTENTION_STEPS 12
#define MAX_MEMBERS (GRAFT_FORMULA_MAX_NODES + 2 * MAX_ATTENTION_STEPS)

static const GraftIdiom attention = { "Attention", GRAFT_CATEGORY_ATTENTION };
static const GraftIdiom rotary = { "Rotary", GRAFT_CATEGORY_ATTENTION };

typedef struct
{
  GraftGrouping *grouping;
  const GraftNode *nodes[MAX_MEMBERS]; /* the last one first */
  guint count;
} Match;

static GraftNodeRoles
get_roles (const Match *match, const GraftNode *node)
{
  return match->grouping->roles[node->id];
}

/* Returns: one more than the number of @value's operator, or 0 if it has none */
static guint
rank_of (const Match *match, const GraftValue *value)
{
  return value->producer != NULL ? match->grouping->number[value->producer->id] : 0;
}

static gboolean
carries_data (const Match *match, const GraftValue *value)
{
  const GraftGraph *graph = match->grouping->operators[0]->graph;

  return value != NULL && !graft_roles_is_constant (match->grouping->roles, graph, value)
         && (rank_of (match, value) == 0 || (get_roles (match, value->producer) & GRAFT_NODE_DATA));
}

/* Whether @node computes on data in this graph, and no idiom has it yet. */
static gboolean
is_free (const Match *match, const GraftNode *node)
{
  guint number = node != NULL ? match->grouping->number[node->id] : 0;

  return number > 0 && (get_roles (match, node) & GRAFT_NODE_DATA) && node->n_outputs == 1
         && node->outputs[0] != NULL && match->grouping->scopes[number - 1]->idiom == NULL;
}

static gboolean
has_member (const Match *match, const GraftNode *node)
{
  for (guint i = 0; i < match->count; i++)
    if (match->nodes[i] == node)
      return TRUE;
  return FALSE;
}

/* The box is to have one result, so nothing else may read what is within. */
static gboolean
is_closed (const Match *match)
{
  for (guint i = 1; i < match->count; i++)
    {
      const GraftValue *value = match->nodes[i]->outputs[0];

      if (graft_value_is_output (value))
        return FALSE;
      for (guint j = 0; j < value->n_uses; j++)
        if (!has_member (match, value->uses[j].node) && !graft_node_measures (value->uses[j].node))
          return FALSE;
    }
  return TRUE;
}

/* Returns: (nullable): the one node that computes on the result so far */
static const GraftNode *
get_next (const Match *match)
{
  const GraftValue *value = match->nodes[0]->outputs[0];
  const GraftNode *next = NULL;

  for (guint i = 0; i < value->n_uses; i++)
    {
      const GraftNode *reader = value->uses[i].node;

      if (graft_node_measures (reader) || graft_node_is (reader, "IsNaN"))
        continue;
      if (next != NULL)
        return NULL;
      next = reader;
    }
  return is_free (match, next) && !has_member (match, next) ? next : NULL;
}

static void
add_at_end (Match *match, const GraftNode *node)
{
  for (guint i = match->count++; i > 0; i--)
    match->nodes[i] = match->nodes[i - 1];
  match->nodes[0] = node;
}

static void
accept (const Match *match, const GraftIdiom *idiom)
{
  guint members[MAX_MEMBERS];

  for (guint i = 0; i < match->count; i++)
    members[i] = match->grouping->number[match->nodes[i]->id] - 1;
  graft_grouping_add_idiom (match->grouping, idiom, members, match->count);
}

static gboolean
passes_on (const Match *match, const GraftNode *node)
{
  return graft_node_is (node, "Cast") || (get_roles (match, node) & GRAFT_NODE_QUANTISER);
}

/* Whether @node combines one value with a row of weights. */
static gboolean
applies_weights (const Match *match, const GraftNode *node, const char *op_type)
{
  const GraftValue *weights;
  const GraftInfo *info;
  int n_long = 0;

  if (!graft_node_is (node, op_type) || node->n_inputs != 2)
    return FALSE;
  weights = node->inputs[carries_data (match, node->inputs[0])];
  if (weights == NULL || carries_data (match, weights))
    return FALSE;
  info = graft_shapes_get (match->grouping->shapes, weights);
  for (int axis = 0; axis < info->rank; axis++)
    n_long += !graft_dim_is (info->dims[axis], 1);
  return n_long == 1;
}

/* A norm's scale and bias belong to it. */
static void
take_weights (Match *match, const char *op_type)
{
  Match longer = *match;
  const GraftNode *next;

  for (int step = 0; step < 4 && (next = get_next (&longer)) != NULL; step++)
    {
      add_at_end (&longer, next);
      if (applies_weights (match, next, op_type) && is_closed (&longer))
        *match = longer;
      if (!passes_on (match, next))
        return;
    }
}

/* Replaces the latest of the @open values by what its node reads. Returns: %FALSE where formulas end */
static gboolean
step_back (Match *match, const GraftValue **open, guint *n_open)
{
  const GraftNode *node;
  guint latest = 0;

  for (guint i = 1; i < *n_open; i++)
    if (rank_of (match, open[i]) > rank_of (match, open[latest]))
      latest = i;
  node = open[latest]->producer;
  if (match->count == GRAFT_FORMULA_MAX_NODES || !is_free (match, node) || has_member (match, node)
      || !graft_formula_takes (node)
      || (g_str_has_suffix (node->op_type, "Linear") && !passes_on (match, node)))
    return FALSE;
  match->nodes[match->count++] = node;
  open[latest] = open[--*n_open];
  for (guint i = 0; i < MIN (node->n_inputs, 2); i++)
    {
      guint at = 0;

      while (at < *n_open && open[at] != node->inputs[i])
        at++;
      if (at == *n_open && carries_data (match, node->inputs[i]))
        open[(*n_open)++] = node->inputs[i];
    }
  return *n_open > 0;
}

/* Wherever the walk back narrows to one value, that may be the argument. A longer match wins if it says more:
 * the end of a layer norm is an RMS norm. */
static void
find_formula (GraftGrouping *grouping, const GraftNode *last)
{
  const GraftValue *open[GRAFT_FORMULA_MAX_NODES + 2] = { last->outputs[0] };
  Match walk = { grouping }, best = { grouping };
  const GraftIdiom *found = NULL;
  guint n_open = 1;

  while (step_back (&walk, open, &n_open))
    {
      const GraftIdiom *idiom =
          n_open == 1 && walk.count > 1 && is_closed (&walk)
              ? graft_formula_identify (grouping->shapes, walk.nodes, walk.count, open[0])
              : NULL;

      if (idiom != NULL && (idiom != found || graft_node_is (walk.nodes[walk.count - 1], "Cast")))
        {
          found = idiom;
          best = walk;
        }
    }
  if (found == NULL)
    return;
  if (found->category == GRAFT_CATEGORY_NORMALIZATION)
    {
      take_weights (&best, "Mul");
      take_weights (&best, "Add");
    }
  accept (&best, found);
}

static gboolean
multiplies_data (const Match *match, const GraftNode *node)
{
  return (graft_node_is (node, "MatMul") || strcmp (node->op_type, "FusedMatMul") == 0) && node->n_inputs == 2
         && carries_data (match, node->inputs[0]) && carries_data (match, node->inputs[1]);
}

/* Scaling, capping, masks and biases. */
static gboolean
adjusts_scores (const Match *match, const GraftNode *node)
{
  static const char *const names[] = { "Add",  "Sub",     "Mul",     "Div",      "Where",
                                       "Tanh", "Reshape", "Dropout", "Identity", NULL };

  return passes_on (match, node)
         || (*graft_node_get_domain (node) == '\0' && g_strv_contains (names, node->op_type));
}

/* Extends @match back to the product of queries and keys. */
static gboolean
reach_scores (Match *match, guint *budget)
{
  const GraftNode *node = match->nodes[match->count - 1];

  for (guint i = 0; i < node->n_inputs; i++)
    {
      const GraftNode *before = node->inputs[i] != NULL ? node->inputs[i]->producer : NULL;

      if (*budget == 0 || match->count >= MAX_ATTENTION_STEPS || !is_free (match, before)
          || has_member (match, before))
        continue;
      --*budget;
      match->nodes[match->count++] = before;
      if (multiplies_data (match, before) || (adjusts_scores (match, before) && reach_scores (match, budget)))
        return TRUE;
      match->count--;
    }
  return FALSE;
}

/* PyTorch zeroes the rows that a mask has emptied: Where (IsNaN (p), 0, p). */
static void
take_nan_guard (Match *match, const GraftNode *where)
{
  const GraftNode *test = graft_node_is (where, "Where") && graft_node_get_input (where, 0) != NULL
                              ? where->inputs[0]->producer
                              : NULL;

  if (graft_node_is (test, "IsNaN") && is_free (match, test) && !has_member (match, test))
    add_at_end (match, test);
}

static void
find_attention (GraftGrouping *grouping, const GraftNode *softmax)
{
  Match match = { grouping, { softmax }, 1 };
  guint budget = 4 * MAX_ATTENTION_STEPS;
  const GraftNode *next;

  if (!reach_scores (&match, &budget))
    return;
  for (int step = 0; step < MAX_ATTENTION_STEPS && (next = get_next (&match)) != NULL; step++)
    {
      take_nan_guard (&match, next);
      add_at_end (&match, next);
      if (multiplies_data (&match, next) && is_closed (&match))
        accept (&match, &attention);
      if (!adjusts_scores (&match, next))
        return;
    }
}

/* Adds the node behind an input to @match if it is that operator. Returns: (nullable): the node */
static const GraftNode *
take_input (Match *match, const GraftNode *reader, guint index, const char *op_type)
{
  const GraftValue *value = reader != NULL ? graft_node_get_input (reader, index) : NULL;
  const GraftNode *node = value != NULL ? value->producer : NULL;

  if (!graft_node_is (node, op_type) || !is_free (match, node) || has_member (match, node)
      || graft_node_get_input (node, 0) == NULL)
    return NULL;
  return match->nodes[match->count++] = node;
}

/* Whether @slice is the first or the @second half of the last axis of @value. */
static gboolean
is_half (const Match *match, const GraftNode *slice, const GraftValue *value, gboolean second)
{
  const GraftShapes *shapes = match->grouping->shapes;

  if (slice == NULL || slice->inputs[0] != value || graft_node_get_input (slice, 1) == NULL)
    return FALSE;

  const GraftInfo *whole = graft_shapes_get (shapes, value),
                  *half = graft_shapes_get (shapes, slice->outputs[0]);
  const GraftTensor *start = graft_shapes_get (shapes, slice->inputs[1])->tensor;
  int last = whole->rank - 1;

  return last >= 0 && half->rank == whole->rank && start != NULL && start->count == 1
         && graft_dim_same (graft_dim_add (half->dims[last], half->dims[last]), whole->dims[last])
         && graft_dim_same (graft_dim_int (graft_tensor_get_int (start, 0)),
                            second ? half->dims[last] : graft_dim_int (0));
}

/* x * cos + (-second half, first half) * sin */
static void
find_rotary (GraftGrouping *grouping, const GraftNode *sum)
{
  Match match = { grouping, { sum }, 1 };
  const GraftNode *straight = take_input (&match, sum, 0, "Mul");
  const GraftNode *turned = take_input (&match, take_input (&match, sum, 1, "Mul"), 0, "Concat");

  if (straight != NULL && turned != NULL && turned->n_inputs == 2
      && is_half (&match, take_input (&match, take_input (&match, turned, 0, "Neg"), 0, "Slice"),
                  straight->inputs[0], TRUE)
      && is_half (&match, take_input (&match, turned, 1, "Slice"), straight->inputs[0], FALSE)
      && is_closed (&match))
    accept (&match, &rotary);
}

void
graft_grouping_find_idioms (GraftGrouping *grouping)
{
  const Match none = { grouping };

  for (guint op = grouping->n_operators; op-- > 0;)
    {
      const GraftNode *node = grouping->operators[op];

      if (!is_free (&none, node))
        continue;
      if (graft_node_is (node, "Softmax"))
        find_attention (grouping, node);
      else if (graft_node_is (node, "Add"))
        find_rotary (grouping, node);
      else if (graft_node_is (node, "Mul") || graft_node_is (node, "Div"))
        find_formula (grouping, node);
    }
}
