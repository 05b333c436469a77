/* Branches, loops and sequences whose course is known. */
#include "transform/inline/copy.h"
#include "transform/inline/inline.h"
#include "transform/simplify/rules.h"

#define MAX_TRIPS 8
/* What does not fold away would multiply with each loop around it. */
#define MAX_BODY_NODES 1024
#define MAX_ITEMS 1024

/* The trip count and condition come before a loop's carried values, as do the body's two. */
#define FIRST_CARRIED 2

gboolean
graft_take_known_branch (GraftRewriter *self, GraftNode *node)
{
  return graft_inline_known_branch (node, self->shapes);
}

static gboolean
is_true (const GraftRewriter *self, const GraftValue *value)
{
  const GraftTensor *tensor = graft_rewriter_info (self, value)->tensor;

  return tensor != NULL && tensor->count == 1 && graft_tensor_get_int (tensor, 0) != 0;
}

/* Whether @value follows from the sizes of the inputs alone. */
static gboolean
is_known (const GraftRewriter *self, const GraftValue *value)
{
  const GraftInfo *info = graft_rewriter_info (self, value);

  return info->tensor != NULL || info->elements != NULL || graft_info_has_data (info)
         || graft_value_is_stored (value);
}

static gboolean
works_on_known_values (const GraftRewriter *self, const GraftNode *loop)
{
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();

  graft_node_collect_reads (loop, reads);
  for (guint i = 0; i < reads->len; i++)
    if (!is_known (self, reads->pdata[i]))
      return FALSE;
  return TRUE;
}

/* A short loop over constants and sizes mostly folds away once it is written out. */
gboolean
graft_unroll_index_loop (GraftRewriter *self, GraftNode *node)
{
  const GraftGraph *body = graft_node_find_attr (node, "body")->graphs[0];
  const GraftTensor *trips = graft_rewriter_info (self, node->inputs[0])->tensor;
  gint64 n_trips = trips != NULL && trips->count == 1 ? graft_tensor_get_int (trips, 0) : -1;
  g_autofree GraftValue **values = NULL;

  if (n_trips < 0 || n_trips > MAX_TRIPS || node->n_inputs != FIRST_CARRIED + node->n_outputs
      || graft_graph_count (body, GRAFT_ROLE_INPUT) != node->n_inputs
      || graft_graph_count (body, GRAFT_ROLE_OUTPUT) != node->n_inputs - 1
      || (node->inputs[1] != NULL && !is_true (self, node->inputs[1]))
      || !is_true (self, graft_graph_get_entry (body, GRAFT_ROLE_OUTPUT, 0)->value)
      || graft_inline_count_nodes (body) > MAX_BODY_NODES || !works_on_known_values (self, node))
    return FALSE;

  values = g_memdup2 (node->inputs, node->n_inputs * sizeof *values);
  for (gint64 trip = 0; trip < n_trips; trip++)
    {
      values[0] = graft_add_int (self->b, trip);
      values[1] = graft_add_scalar (self->b, GRAFT_DTYPE_BOOL, TRUE);
      graft_inline_copy_body (body, node, NULL, values, values + 1);
    }
  graft_inline_replace_node (node, values + FIRST_CARRIED);
  return TRUE;
}

/* Returns: (transfer full) (nullable): the values that a sequence was put together from */
static GPtrArray *
list_items (const GraftRewriter *self, const GraftValue *sequence)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new ();
  const GraftNode *node;

  for (; (node = graft_rewriter_producer (self, sequence, GRAFT_OPS ("SequenceInsert"))) != NULL;
       sequence = node->inputs[0])
    {
      if (graft_node_get_input (node, 2) != NULL || items->len == MAX_ITEMS)
        return NULL;
      g_ptr_array_insert (items, 0, node->inputs[1]);
    }
  node = graft_rewriter_producer (self, sequence, GRAFT_OPS ("SequenceEmpty", "SequenceConstruct"));
  if (node == NULL)
    return NULL;
  for (guint i = 0; i < node->n_inputs; i++)
    g_ptr_array_insert (items, (int) i, node->inputs[i]);
  return g_steal_pointer (&items);
}

/* Takes piece @position of a SplitToSequence straight from its input. */
static gboolean
cut_piece (GraftRewriter *self, GraftNode *node, const GraftNode *split, gint64 position)
{
  const GraftValue *lengths_input = graft_node_get_input (split, 1);
  const GraftTensor *lengths = graft_rewriter_info (self, lengths_input)->tensor;
  gint64 axis = graft_node_get_int (split, "axis", 0);
  gint64 start = 0, end = 0;

  if (position < 0 || position >= MAX_ITEMS || (lengths_input != NULL && lengths == NULL)
      || (lengths != NULL && lengths->rank > 0 && position >= lengths->count))
    return FALSE;
  if (graft_node_get_int (split, "keepdims", 1) == 0)
    {
      /* Given lengths, ONNX keeps the axis all the same, but ONNX Runtime drops it where it is 1. */
      if (lengths != NULL)
        return FALSE;
      graft_rewriter_become (node, "Gather",
                             GRAFT_VALUES (split->inputs[0], graft_add_int (self->b, position)));
      graft_node_set_int (node, "axis", axis);
      return TRUE;
    }

  for (gint64 i = 0; i <= position; i++)
    {
      gint64 length = lengths == NULL ? 1 : graft_tensor_get_int (lengths, lengths->rank > 0 ? i : 0);

      start = end;
      end += CLAMP (length, 0, GRAFT_MAX_ELEMENTS);
    }
  return graft_rewriter_become (node, "Slice",
                                GRAFT_VALUES (split->inputs[0], GRAFT_INTS (self->b, start),
                                              GRAFT_INTS (self->b, end), GRAFT_INTS (self->b, axis)));
}

gboolean
graft_resolve_sequence_item (GraftRewriter *self, GraftNode *node)
{
  const GraftNode *split = graft_rewriter_producer (self, node->inputs[0], GRAFT_OPS ("SplitToSequence"));
  g_autoptr (GPtrArray) items = list_items (self, node->inputs[0]);
  gint64 position[2 * GRAFT_MAX_RANK];

  if (graft_rewriter_read_ints (self, node, NULL, 1, position) != 1)
    return FALSE;
  if (split != NULL)
    return cut_piece (self, node, split, position[0]);
  if (items != NULL && position[0] < 0)
    position[0] += items->len;
  return items != NULL && (guint64) position[0] < items->len
         && graft_rewriter_replace (self, node->outputs[0], items->pdata[position[0]]);
}

gboolean
graft_resolve_sequence_concat (GraftRewriter *self, GraftNode *node)
{
  g_autoptr (GPtrArray) items = list_items (self, node->inputs[0]);
  gint64 axis = graft_node_get_int (node, "axis", 0);

  if (items == NULL || items->len == 0 || graft_node_get_int (node, "new_axis", 0) != 0)
    return FALSE;
  graft_rewriter_become (node, "Concat", items->len, (GraftValue *const *) items->pdata);
  graft_node_set_int (node, "axis", axis);
  return TRUE;
}
