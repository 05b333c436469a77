/* The ways in which the batch can pass through one node. */
#include "batch/tracker.h"

static gint64
frozen_size (const GraftTracker *tracker)
{
  return tracker->plan->frozen_size;
}

GraftPlace
graft_choice_get_place (const GraftChoice *choice, const GraftOperand *operand)
{
  GraftPlace place = { GRAFT_PLACE_NONE };
  int axis = graft_operand_find (operand, choice->label);

  if (operand->role == GRAFT_OPERAND_SETTING || operand->role == GRAFT_OPERAND_IGNORED)
    return place;
  if (choice->label == GRAFT_CHOICE_EXTRA)
    return operand->role == GRAFT_OPERAND_INDICES ? place : graft_place_on_extra_axis (operand->padding);
  if (axis < 0)
    return graft_operand_find (operand, GRAFT_AXIS_INDEXED) >= 0 ? choice->indexed : place;
  /* Broadcasting pads by itself, unless the batch is to sit in the padding. */
  place = graft_place_on_axis (axis < operand->padding ? 0 : axis - operand->padding, choice->inner);
  place.padding = MAX (operand->padding - axis, 0);
  return place;
}

/* Returns: the size of the axis with @label in the node's results, else in its inputs */
static GraftDim
label_size (const GraftSignature *signature, int label)
{
  for (guint i = signature->node->n_inputs + signature->node->n_outputs; i-- > 0;)
    {
      int axis = graft_operand_find (&signature->inputs[i], label);

      if (axis >= 0)
        return signature->inputs[i].frozen.dims[axis];
    }
  return graft_dim_unknown ();
}

static gboolean
operand_fits (const GraftTracker *tracker, const GraftSignature *signature, const GraftChoice *choice,
              const GraftOperand *operand, gboolean has_batch)
{
  int axis = graft_operand_find (operand, choice->label);
  GraftDim size, whole;

  if (operand->role == GRAFT_OPERAND_IGNORED)
    return TRUE;
  if (graft_choice_get_place (choice, operand).kind == GRAFT_PLACE_NONE)
    return !has_batch;
  if (choice->label == GRAFT_CHOICE_EXTRA)
    return operand->frozen.rank >= 0 && operand->frozen.rank < GRAFT_MAX_RANK;
  if (axis < 0)
    return TRUE;
  size = operand->frozen.dims[axis];
  if (choice->label == signature->blockwise)
    return graft_dim_is_multiple (size, graft_dim_mul (choice->inner, graft_dim_int (frozen_size (tracker))));
  whole = label_size (signature, choice->label);
  return graft_dim_matches (size, whole) || (!graft_dim_is_int (size) && !graft_dim_is_int (whole))
         || (!has_batch && operand->role == GRAFT_OPERAND_BROADCAST && graft_dim_is (size, 1));
}

/* @planned: also count inputs that the walk has yet to reach */
static gboolean
fits (const GraftTracker *tracker, const GraftSignature *signature, const GraftChoice *choice,
      gboolean planned, guint first, guint end)
{
  const GraftNode *node = signature->node;

  if (choice->label == GRAFT_CHOICE_EXTRA
      && (signature->extra == GRAFT_EXTRA_IMPOSSIBLE || frozen_size (tracker) > 1))
    return FALSE;
  if (choice->label == signature->blockwise && !graft_dim_is (signature->block_offset, 0)
      && !graft_dim_is_multiple (signature->block_offset,
                                 graft_dim_mul (choice->inner, graft_dim_int (frozen_size (tracker)))))
    return FALSE;
  /* Such indices step evenly only through whole samples, one after another. */
  if (signature->has_flat_indices
      && !graft_dim_matches (graft_dim_mul (choice->inner, graft_dim_int (frozen_size (tracker))),
                             label_size (signature, choice->label)))
    return FALSE;
  for (guint i = first; i < end; i++)
    {
      const GraftValue *value = node->inputs[i];

      if (value != NULL
          && !operand_fits (tracker, signature, choice, &signature->inputs[i],
                            planned ? tracker->per_sample[value->id]
                                    : graft_tracker_is_batched (tracker, value)))
        return FALSE;
    }
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && (i == 0 || graft_value_is_used (node->outputs[i]))
        && !operand_fits (tracker, signature, choice, &signature->outputs[i], TRUE))
      return FALSE;
  return TRUE;
}

gboolean
graft_choice_will_fit (const GraftTracker *tracker, const GraftSignature *signature,
                       const GraftChoice *choice, guint first, guint end)
{
  return fits (tracker, signature, choice, TRUE, first, end);
}

/* Offsets are simplest with whole samples one after another on an indexed axis. */
static GraftPlace
find_indexed_place (const GraftTracker *tracker, const GraftSignature *signature)
{
  const GraftOperand *data = signature->inputs;
  GraftPlace own = graft_batch_plan_get_place (tracker->plan, signature->node->inputs[0]);
  GraftDim size = graft_dim_int (frozen_size (tracker));
  gboolean scatters = graft_operand_find (signature->outputs, GRAFT_AXIS_INDEXED) >= 0;
  int axis = graft_operand_find (data, GRAFT_AXIS_INDEXED);

  if (axis < 0 || (own.kind == GRAFT_PLACE_NONE && !scatters))
    return (GraftPlace){ GRAFT_PLACE_NONE };
  if (own.kind == GRAFT_PLACE_AXIS && data->labels[own.axis] == GRAFT_AXIS_INDEXED)
    axis = own.axis;
  if (!graft_dim_is_multiple (data->frozen.dims[axis], size))
    return (GraftPlace){ GRAFT_PLACE_NONE };
  return graft_place_on_axis (axis, graft_dim_floor_div (data->frozen.dims[axis], size));
}

static void
offer (const GraftTracker *tracker, const GraftSignature *signature, GArray *choices, int label,
       GraftDim inner)
{
  GraftChoice choice = { label, inner };

  if (label != GRAFT_CHOICE_EXTRA && graft_operand_find (signature->inputs, label) < 0)
    choice.indexed = find_indexed_place (tracker, signature);
  for (guint i = 0; i < choices->len; i++)
    if (g_array_index (choices, GraftChoice, i).label == label
        && graft_dim_matches (g_array_index (choices, GraftChoice, i).inner, inner))
      return;
  if (fits (tracker, signature, &choice, FALSE, 0, signature->node->n_inputs))
    g_array_append_val (choices, choice);
}

/* The batch as the outer factor of each axis of @operand, those that it would fill alone first. */
static void
offer_every_axis (const GraftTracker *tracker, const GraftSignature *signature, GArray *choices,
                  const GraftOperand *operand)
{
  GraftDim size = graft_dim_int (frozen_size (tracker));

  for (int pass = 0; pass < 2; pass++)
    for (int axis = 0; axis < operand->frozen.rank; axis++)
      if (operand->labels[axis] >= 0 && operand->labels[axis] != signature->blockwise
          && (pass == 0 ? graft_dim_same (operand->frozen.dims[axis], size)
                        : graft_dim_is_multiple (operand->frozen.dims[axis], size)))
        offer (tracker, signature, choices, operand->labels[axis],
               graft_dim_floor_div (operand->frozen.dims[axis], size));
}

GArray *
graft_choice_list (const GraftTracker *tracker, const GraftSignature *signature)
{
  const GraftNode *node = signature->node;
  GArray *choices = g_array_new (FALSE, FALSE, sizeof (GraftChoice));
  gboolean is_indexed = FALSE;

  for (guint i = 0; i < node->n_inputs; i++)
    {
      GraftPlace place = graft_batch_plan_get_place (tracker->plan, node->inputs[i]);
      const GraftOperand *operand = &signature->inputs[i];
      int label = place.kind == GRAFT_PLACE_AXIS && place.axis + operand->padding < operand->frozen.rank
                      ? operand->labels[place.axis + operand->padding]
                      : GRAFT_AXIS_WORKED;

      if (place.kind == GRAFT_PLACE_EXTRA || label >= 0)
        offer (tracker, signature, choices, label >= 0 ? label : GRAFT_CHOICE_EXTRA, place.inner);
      is_indexed |= label == GRAFT_AXIS_INDEXED;
    }
  if (is_indexed)
    offer_every_axis (tracker, signature, choices, &signature->inputs[1]);

  /* With a single sample the batch may go anywhere; with more, its place is given. */
  if (frozen_size (tracker) == 1)
    {
      offer (tracker, signature, choices, GRAFT_CHOICE_EXTRA, graft_dim_int (1));
      offer_every_axis (tracker, signature, choices, signature->outputs);
      if (node->n_inputs > 1 && signature->inputs[1].role == GRAFT_OPERAND_INDICES)
        offer_every_axis (tracker, signature, choices, &signature->inputs[1]);
    }
  return choices;
}

gboolean
graft_batch_is_reshape (const GraftNode *node)
{
  return graft_batch_get_axes_class (node) == GRAFT_AXES_RESHAPE && graft_node_get_input (node, 0) != NULL
         && graft_node_get_output (node, 0) != NULL;
}

/* Returns: a bit for each axis of a tensor of @rank that a Squeeze or Unsqueeze names, or 0 if it names none
 */
static guint32
read_axes_mask (const GraftTracker *tracker, const GraftNode *node, int rank)
{
  GraftDim axes[2 * GRAFT_MAX_RANK];
  int count = graft_batch_read_list (node, tracker->plan->frozen, "axes", 1, axes);
  guint32 mask = 0;

  for (int i = 0; i < count; i++)
    if (graft_dim_is_int (axes[i]) && axes[i].value >= -rank && axes[i].value < rank)
      mask |= 1u << (axes[i].value < 0 ? axes[i].value + rank : axes[i].value);
  return mask;
}

/* Whether axis @wide of the shape with the @mask axes is axis @narrow of the shape without them. */
static gboolean
is_same_axis (guint32 mask, int wide, int narrow)
{
  return mask != 0 && !(mask & (1u << wide))
         && wide - __builtin_popcount (mask & ((1u << wide) - 1)) == narrow;
}

gboolean
graft_choice_is_natural (const GraftTracker *tracker, const GraftNode *node, GraftPlace from, GraftPlace to)
{
  int in_rank = graft_dims_of (tracker->plan->frozen, node->inputs[0], 0).rank;
  int out_rank = graft_dims_of (tracker->plan->frozen, node->outputs[0], 0).rank;
  gint64 split = graft_node_get_int (node, "axis", 1);

  if (from.kind != GRAFT_PLACE_AXIS || to.kind != GRAFT_PLACE_AXIS || graft_node_is (node, "Reshape"))
    return FALSE;
  if (graft_node_is (node, "Flatten"))
    return to.axis == (from.axis < (split < 0 ? split + in_rank : split) ? 0 : 1);
  if (graft_node_is (node, "Squeeze"))
    return is_same_axis (read_axes_mask (tracker, node, in_rank), from.axis, to.axis);
  return is_same_axis (read_axes_mask (tracker, node, out_rank), to.axis, from.axis);
}

/* A target that already follows the batch shows where its author meant it to go. */
static gboolean
is_intended (const GraftTracker *tracker, const GraftNode *node, GraftPlace to)
{
  const GraftValue *target = graft_node_is (node, "Reshape") ? graft_node_get_input (node, 1) : NULL;

  return graft_tracker_follows (tracker, target) && to.kind == GRAFT_PLACE_AXIS
         && graft_dim_has_symbol (
             graft_info_get_element (graft_shapes_get (tracker->plan->freed, target), to.axis),
             graft_dim_get_symbol (tracker->plan->batch));
}

guint
graft_choice_list_reshaped (const GraftTracker *tracker, const GraftNode *node, GraftPlace place,
                            GraftPlace *places)
{
  GraftDims in = graft_dims_of (tracker->plan->frozen, node->inputs[0], 0);
  GraftDims out = graft_dims_of (tracker->plan->frozen, node->outputs[0], 0);
  GraftDim stride = graft_place_stride (place, &in);
  gboolean leads =
      place.axis == 0
      && (place.kind == GRAFT_PLACE_EXTRA
          || (in.rank > 0
              && graft_dim_matches (graft_dim_mul (place.inner, graft_dim_int (frozen_size (tracker))),
                                    in.dims[0])));
  guint count;

  /* Whole samples stay whole, however the two shapes spell their size. */
  if (leads)
    stride = graft_dim_floor_div (graft_dims_product (&out, 0), graft_dim_int (frozen_size (tracker)));
  count = graft_place_list_for_stride (stride, &out, frozen_size (tracker), places);
  if (count == 0 && leads && out.rank > 0
      && graft_dim_is_multiple (out.dims[0], graft_dim_int (frozen_size (tracker))))
    places[count++] =
        graft_place_on_axis (0, graft_dim_floor_div (out.dims[0], graft_dim_int (frozen_size (tracker))));

  for (guint i = 1; i < count; i++)
    if (graft_choice_is_natural (tracker, node, place, places[i]) || is_intended (tracker, node, places[i]))
      {
        GraftPlace natural = places[i];

        for (guint k = i; k > 0; k--)
          places[k] = places[k - 1];
        places[0] = natural;
        break;
      }
  return count;
}
