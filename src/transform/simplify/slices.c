/* Chains of Slice, and pieces that add up to a Split. */
#include "transform/simplify/reshapes.h"
#include "transform/simplify/rules.h"

typedef struct
{
  gboolean cut;
  gint64 start, end, step;
} Range;

/* Fills a range for each axis of the input. */
static gboolean
read_ranges (const GraftRewriter *self, const GraftNode *slice, Range ranges[GRAFT_MAX_RANK])
{
  gint64 starts[2 * GRAFT_MAX_RANK], ends[2 * GRAFT_MAX_RANK], axes[2 * GRAFT_MAX_RANK],
      steps[2 * GRAFT_MAX_RANK];
  int rank = graft_rewriter_info (self, slice->inputs[0])->rank;
  int count = graft_rewriter_read_ints (self, slice, "starts", 1, starts);
  int n_axes = graft_rewriter_read_ints (self, slice, "axes", 3, axes);
  int n_steps = graft_rewriter_read_ints (self, slice, NULL, 4, steps);

  if (rank < 1 || count < 1 || count > rank
      || graft_rewriter_read_ints (self, slice, "ends", 2, ends) != count || (n_axes != 0 && n_axes != count)
      || (n_steps != 0 && n_steps != count))
    return FALSE;
  memset (ranges, 0, GRAFT_MAX_RANK * sizeof *ranges);
  for (int i = 0; i < count; i++)
    ranges[n_axes > 0 ? (axes[i] + rank) % rank : i] =
        (Range){ TRUE, starts[i], ends[i], n_steps > 0 ? steps[i] : 1 };
  return TRUE;
}

static gboolean
counts_from_start (const Range *range)
{
  return range->step == 1 && range->start >= 0 && range->start < GRAFT_MAX_ELEMENTS && range->end >= 0;
}

/* Narrows @outer to what @inner takes from it. */
static gboolean
narrow_range (Range *outer, const Range *inner)
{
  if (!outer->cut)
    *outer = *inner;
  else if (inner->cut && counts_from_start (outer) && counts_from_start (inner))
    {
      if (inner->end < GRAFT_MAX_ELEMENTS)
        outer->end = MIN (outer->end, outer->start + inner->end);
      outer->start += inner->start;
    }
  else
    return !inner->cut;
  return TRUE;
}

static gboolean
become_slice (GraftRewriter *self, GraftNode *node, GraftValue *input, const Range *ranges)
{
  gint64 starts[GRAFT_MAX_RANK], ends[GRAFT_MAX_RANK], axes[GRAFT_MAX_RANK], steps[GRAFT_MAX_RANK];
  gboolean skips = FALSE;
  int count = 0;

  for (int axis = 0; axis < GRAFT_MAX_RANK; axis++)
    if (ranges[axis].cut)
      {
        starts[count] = ranges[axis].start;
        ends[count] = ranges[axis].end;
        steps[count] = ranges[axis].step;
        skips |= ranges[axis].step != 1;
        axes[count++] = axis;
      }
  graft_rewriter_become (node, "Slice",
                         GRAFT_VALUES (input, graft_add_ints (self->b, count, starts),
                                       graft_add_ints (self->b, count, ends),
                                       graft_add_ints (self->b, count, axes)));
  if (skips)
    graft_node_set_input (node, 4, graft_add_ints (self->b, count, steps));
  graft_builder_settle (self->b, node);
  return TRUE;
}

gboolean
graft_merge_slices (GraftRewriter *self, GraftNode *node)
{
  const GraftNode *earlier = graft_rewriter_producer (self, node->inputs[0], GRAFT_OPS ("Slice"));
  Range outer[GRAFT_MAX_RANK], inner[GRAFT_MAX_RANK];

  if (earlier == NULL || !read_ranges (self, earlier, outer) || !read_ranges (self, node, inner))
    return FALSE;
  for (int axis = 0; axis < GRAFT_MAX_RANK; axis++)
    if (!narrow_range (&outer[axis], &inner[axis]))
      return FALSE;
  return become_slice (self, node, earlier->inputs[0], outer);
}

/* A stretch of one axis, of fixed size, that a node takes. */
typedef struct
{
  GraftNode *node;
  int axis;
  gint64 start, end;
} Piece;

static gint64
clamp_bound (gint64 bound, gint64 size)
{
  return bound < 0 ? MAX (bound + size, 0) : MIN (bound, size);
}

static gboolean
read_slice_piece (const GraftRewriter *self, const GraftInfo *data, Piece *piece)
{
  Range ranges[GRAFT_MAX_RANK];
  int n_cut = 0;

  if (!read_ranges (self, piece->node, ranges))
    return FALSE;
  for (int axis = 0; axis < data->rank; axis++)
    if (ranges[axis].cut
        && (ranges[axis].start != 0 || ranges[axis].end < G_MAXINT32 || ranges[axis].step != 1))
      {
        piece->axis = axis;
        n_cut++;
      }
  if (n_cut != 1 || ranges[piece->axis].step != 1)
    return FALSE;
  piece->start = clamp_bound (ranges[piece->axis].start, data->dims[piece->axis].value);
  piece->end = clamp_bound (ranges[piece->axis].end, data->dims[piece->axis].value);
  return TRUE;
}

/* A Gather also drops its axis, which costs nothing only if a reshape follows anyway. */
static gboolean
read_gather_piece (const GraftRewriter *self, const GraftInfo *data, Piece *piece)
{
  const GraftTensor *index = graft_rewriter_info (self, piece->node->inputs[1])->tensor;
  const GraftValue *output = piece->node->outputs[0];

  if (index == NULL || index->rank != 0
      || !graft_node_only_reshapes (self, graft_rewriter_sole_reader (self, output))
      || output->uses[0].index != 0)
    return FALSE;
  piece->axis = (int) ((graft_node_get_int (piece->node, "axis", 0) + data->rank) % data->rank);
  piece->start = clamp_bound (graft_tensor_get_int (index, 0), data->dims[piece->axis].value);
  piece->end = piece->start + 1;
  return TRUE;
}

static gboolean
read_piece (const GraftRewriter *self, GraftNode *node, const GraftInfo *data, Piece *piece)
{
  piece->node = node;
  return (graft_node_is (node, "Slice") ? read_slice_piece : read_gather_piece) (self, data, piece)
         && graft_dim_is_int (data->dims[piece->axis]) && piece->start < piece->end;
}

static int
compare_pieces (gconstpointer a, gconstpointer b)
{
  gint64 first = ((const Piece *) a)->start, second = ((const Piece *) b)->start;

  return (first > second) - (first < second);
}

/* Returns: (transfer full) (nullable): pieces like @model's that cover its axis exactly, in order */
static GArray *
collect_pieces (const GraftRewriter *self, const Piece *model)
{
  const GraftValue *input = model->node->inputs[0];
  const GraftInfo *data = graft_rewriter_info (self, input);
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (Piece));
  gint64 covered = 0;

  for (guint i = 0; i < input->n_uses; i++)
    {
      GraftNode *reader = input->uses[i].node;
      Piece piece;

      if (input->uses[i].index == 0 && reader->graph == model->node->graph
          && graft_node_is (reader, model->node->op_type) && graft_rewriter_is_sound (self, reader)
          && read_piece (self, reader, data, &piece) && piece.axis == model->axis)
        g_array_append_val (pieces, piece);
    }
  g_array_sort (pieces, compare_pieces);
  for (guint i = 0; i < pieces->len; covered = g_array_index (pieces, Piece, i++).end)
    if (g_array_index (pieces, Piece, i).start != covered)
      return NULL;
  /* Inference would lose track of more lengths. */
  return pieces->len > 1 && pieces->len <= GRAFT_MAX_TRACKED_ELEMENTS
                 && covered == data->dims[model->axis].value
             ? g_steal_pointer (&pieces)
             : NULL;
}

/* It stands right behind its input, and so before every piece. */
static GraftNode *
add_split (GraftRewriter *self, const GArray *pieces)
{
  const Piece *first = &g_array_index (pieces, Piece, 0);
  GraftValue *input = first->node->inputs[0];
  GraftGraph *graph = first->node->graph;
  g_autofree gint64 *lengths = g_new (gint64, pieces->len);
  g_autofree GraftValue **parts = g_new (GraftValue *, pieces->len);

  for (guint i = 0; i < pieces->len; i++)
    lengths[i] = first[i].end - first[i].start;
  graft_builder_in (self->b, graph,
                    input->producer != NULL && input->graph == graph ? input->producer->next
                                                                     : graph->first_node,
                    graft_node_get_label (first->node));
  graft_add_split (self->b, input, first->axis, graft_add_ints (self->b, pieces->len, lengths), pieces->len,
                   parts);
  return parts[0]->producer;
}

gboolean
graft_join_pieces_into_split (GraftRewriter *self, GraftNode *node)
{
  const GraftInfo *data = graft_rewriter_info (self, node->inputs[0]);
  g_autoptr (GArray) pieces = NULL;
  GraftNode *split;
  Piece own;

  /* Lists of sizes have better rules of their own. */
  if (data->rank < 1 || data->elements != NULL || node->inputs[0]->n_uses < 2
      || !read_piece (self, node, data, &own) || own.start != 0
      || (pieces = collect_pieces (self, &own)) == NULL)
    return FALSE;

  split = add_split (self, pieces);
  for (guint i = 0; i < pieces->len; i++)
    {
      GraftNode *reader = g_array_index (pieces, Piece, i).node;
      GraftValue *part = split->outputs[i];

      if (graft_node_is (reader, "Gather"))
        {
          graft_builder_at (self->b, reader);
          graft_rewriter_become (reader, "Squeeze", GRAFT_VALUES (part, GRAFT_INTS (self->b, own.axis)));
          graft_builder_settle (self->b, reader);
        }
      else
        graft_rewriter_hand_over (reader, part);
    }
  return TRUE;
}
