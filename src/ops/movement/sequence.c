/* Sequences. Their items are infos, so one piece of code serves shapes and data alike. */
#include "ops/movement/body.h"
#include "ops/movement/items.h"

/* An empty tensor can have an axis of any length, and each part takes memory. */
#define MAX_EMPTY_PARTS 65536

/* Returns: (transfer full): what holds for every item */
static GraftInfo *
dup_item (const GraftInfo *sequence)
{
  g_autoptr (GraftInfo) type = graft_info_dup_type (sequence);

  return type->item != NULL ? graft_info_ref (type->item) : graft_info_new (GRAFT_DTYPE_UNKNOWN, -1, NULL);
}

static GraftDType
get_item_dtype (const GraftInfo *sequence)
{
  if (sequence->items != NULL && sequence->items->len > 0)
    return ((GraftInfo *) sequence->items->pdata[0])->dtype;
  return sequence->item != NULL ? sequence->item->dtype : GRAFT_DTYPE_UNKNOWN;
}

/* @items: (transfer full) */
static gboolean
output_items (GraftOpContext *ctx, guint index, GraftDType dtype, GPtrArray *items)
{
  g_autoptr (GraftInfo) item = graft_info_new (dtype, -1, NULL);

  return graft_op_set_info (ctx, index, graft_info_new_container (GRAFT_KIND_SEQUENCE, item, items));
}

/* A sequence of unknown length. @item: (transfer full) */
static gboolean
output_any_number (GraftOpContext *ctx, guint index, GraftInfo *item)
{
  g_autoptr (GraftInfo) owned = item;
  g_autoptr (GraftInfo) type = graft_info_dup_type (owned);

  return graft_op_set_info (ctx, index, graft_info_new_container (GRAFT_KIND_SEQUENCE, type, NULL));
}

/* Reads input @index as one of the positions of input 0 or the @extra after them; the last by default.
 * @position is -1 if unknown. */
static gboolean
read_position (GraftOpContext *ctx, guint index, int extra, gint64 *position)
{
  const GraftInfo *given = graft_op_input (ctx, index);
  const GPtrArray *items = ctx->inputs[0]->items;
  GraftDim value = given != NULL ? graft_info_get_element (given, 0) : graft_dim_int (-1);

  *position = -1;
  if (items == NULL || !graft_dim_is_int (value))
    return graft_op_require_single (ctx, index);
  *position = value.value < 0 ? value.value + items->len + (given == NULL ? extra : 0) : value.value;
  if (*position < 0 || *position >= (gint64) items->len + extra)
    return graft_op_fail (ctx, GRAFT_ERROR_RUNTIME, _ ("There is no position %lld in a sequence of %u items"),
                          (long long) value.value, items->len);
  return TRUE;
}

static gboolean
empty_rule (GraftOpContext *ctx)
{
  return output_items (ctx, 0, graft_dtype_from_code (graft_op_int (ctx, "dtype", GRAFT_DTYPE_FLOAT32)),
                       graft_info_array_new ());
}

static gboolean
construct_rule (GraftOpContext *ctx)
{
  GPtrArray *items = graft_info_array_new ();

  for (guint i = 0; i < ctx->n_inputs; i++)
    if (ctx->inputs[i] != NULL)
      g_ptr_array_add (items, graft_info_ref (ctx->inputs[i]));
  return output_items (ctx, 0, graft_op_input_dtype (ctx, 0), items);
}

static gboolean
insert_rule (GraftOpContext *ctx)
{
  const GraftInfo *sequence = ctx->inputs[0], *added = ctx->inputs[1];
  GraftDType dtype = get_item_dtype (sequence);
  g_autoptr (GraftInfo) item = NULL;
  gint64 position;

  if (dtype != added->dtype && dtype != GRAFT_DTYPE_UNKNOWN && added->dtype != GRAFT_DTYPE_UNKNOWN)
    return graft_op_fail_input (ctx, 1, GRAFT_ERROR_TYPE,
                                _ ("A %s tensor cannot join a sequence of %s tensors"),
                                graft_dtype_name (added->dtype), graft_dtype_name (dtype));
  if (!read_position (ctx, 2, 1, &position))
    return FALSE;
  if (position < 0)
    {
      item = dup_item (sequence);
      return output_any_number (ctx, 0, graft_info_join (item, added));
    }
  return graft_op_set_info (ctx, 0, graft_items_insert (sequence, (guint) position, added));
}

static gboolean
erase_rule (GraftOpContext *ctx)
{
  gint64 position;

  if (!read_position (ctx, 1, 0, &position))
    return FALSE;
  if (position < 0)
    return output_any_number (ctx, 0, dup_item (ctx->inputs[0]));
  return graft_op_set_info (
      ctx, 0, graft_items_erase (ctx->inputs[0], (guint) position, get_item_dtype (ctx->inputs[0])));
}

static gboolean
at_rule (GraftOpContext *ctx)
{
  g_autoptr (GraftInfo) item = NULL;
  gint64 position;

  if (!read_position (ctx, 1, 0, &position))
    return FALSE;
  item = position < 0 ? dup_item (ctx->inputs[0]) : graft_info_ref (ctx->inputs[0]->items->pdata[position]);
  return graft_body_set_output (ctx, 0, item);
}

static gboolean
length_rule (GraftOpContext *ctx)
{
  const GPtrArray *items = ctx->inputs[0]->items;
  GraftDim length = items != NULL ? graft_dim_int (items->len) : graft_op_fresh_dim (ctx);

  return graft_op_set_info (ctx, 0, graft_info_new_for_elements (GRAFT_DTYPE_INT64, 0, NULL, &length));
}

static gboolean
concat_rule (GraftOpContext *ctx)
{
  const GraftInfo *sequence = ctx->inputs[0];
  gboolean stack = graft_op_int (ctx, "new_axis", 0) != 0;
  gint64 axis = graft_op_int (ctx, "axis", 0);
  g_autoptr (GraftInfo) item = sequence->items == NULL ? dup_item (sequence) : NULL;
  GraftDim dims[GRAFT_MAX_RANK];
  int rank;

  if (item == NULL && sequence->items->len == 0)
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_RUNTIME,
                                _ ("The sequence is empty, so there is nothing to join"));
  if (!graft_move_concat_shape (ctx, item != NULL ? &item : (GraftInfo *const *) sequence->items->pdata,
                                item != NULL ? 1 : sequence->items->len, axis, stack, -1, &rank, dims))
    return FALSE;
  if (item != NULL && rank > 0)
    dims[axis < 0 ? axis + rank : axis] = graft_op_fresh_dim (ctx);
  return graft_op_set_shape (ctx, 0, get_item_dtype (sequence), rank, dims);
}

static gboolean
concat_kernel (GraftOpContext *ctx)
{
  return graft_op_set_tensor (ctx, 0,
                              graft_move_concat (ctx, ctx->inputs[0]->items, graft_op_int (ctx, "axis", 0),
                                                 graft_op_int (ctx, "new_axis", 0) != 0));
}

/* By the standard a given size overrides keepdims=0, but PyTorch writes a size of 1 with it for unbind, and
 * ONNX Runtime drops the axis. */
static GraftTruth
drops_axis (const GraftOpContext *ctx)
{
  if (graft_op_int (ctx, "keepdims", 1) != 0 || graft_op_input_rank (ctx, 1) > 0)
    return GRAFT_NO;
  return graft_dim_equal (graft_op_single_dim (ctx, 1, graft_dim_int (1)), graft_dim_int (1));
}

/* Returns: (transfer full): a part of input 0 with @size on @axis, or without that axis */
static GraftInfo *
cut_part (GraftOpContext *ctx, int axis, GraftDim start, GraftDim size)
{
  const GraftInfo *data = ctx->inputs[0];
  gboolean dropped = drops_axis (ctx) == GRAFT_YES;
  GraftInfo *part;

  if (data->tensor != NULL && graft_dim_is_int (start) && graft_dim_is_int (size))
    return graft_move_wrap (graft_tensor_cut (data->tensor, axis, start.value, dropped ? -1 : size.value,
                                              ctx->pool, &ctx->error));
  part = graft_info_new (data->dtype, data->rank - dropped, NULL);
  for (int i = 0; i < part->rank; i++)
    part->dims[i] = i == axis && !dropped ? size : data->dims[i + (dropped && i >= axis)];
  return part;
}

static gboolean
split_into (GraftOpContext *ctx, int axis, gint64 count, GraftDim each)
{
  const GraftInfo *list = graft_op_input (ctx, 1);
  GraftDim total = ctx->inputs[0]->dims[axis], start = graft_dim_int (0);
  g_autoptr (GPtrArray) items = graft_info_array_new ();

  for (gint64 i = 0; i < count; i++)
    {
      GraftDim rest = graft_dim_sub (total, start);
      GraftDim size =
          list != NULL && list->rank > 0 ? graft_info_get_element (list, i) : graft_dim_min (each, rest);

      if (graft_dim_less (size, graft_dim_int (0)) == GRAFT_YES || graft_dim_less (rest, size) == GRAFT_YES)
        break;
      g_ptr_array_add (items, cut_part (ctx, axis, start, size));
      if (ctx->error != NULL)
        return FALSE;
      start = graft_dim_add (start, size);
    }
  if (items->len < count || graft_dim_equal (start, total) == GRAFT_NO)
    return graft_op_fail_input (ctx, 1, GRAFT_ERROR_SHAPE,
                                _ ("The parts do not add up to the size of axis %d"), axis);
  return output_items (ctx, 0, ctx->inputs[0]->dtype, g_steal_pointer (&items));
}

static gboolean
split_rule (GraftOpContext *ctx)
{
  const GraftInfo *data = ctx->inputs[0], *list = graft_op_input (ctx, 1);
  GraftDim each = list == NULL      ? graft_dim_int (1)
                  : list->rank == 0 ? graft_info_get_element (list, 0)
                                    : graft_dim_unknown ();
  GraftDim count;
  int axis;

  if (data->rank < 0 || drops_axis (ctx) == GRAFT_MAYBE)
    return output_any_number (ctx, 0, graft_info_new (data->dtype, -1, NULL));
  if (!graft_move_read_axis (ctx, 0, data->rank, &axis) || !graft_op_require_rank (ctx, 1, 0, 1))
    return FALSE;
  if (graft_dim_less (each, graft_dim_int (1)) == GRAFT_YES)
    return graft_op_fail_input (ctx, 1, GRAFT_ERROR_SHAPE, _ ("The size of the parts must be at least 1"));
  count = list != NULL && list->rank == 1 ? list->dims[0] : graft_dim_ceil_div (data->dims[axis], each);
  if (data->tensor != NULL && count.value > MAX (data->tensor->count, MAX_EMPTY_PARTS))
    return graft_op_fail (ctx, GRAFT_ERROR_LIMIT, _ ("The result would not fit in memory"));
  if (graft_dim_is_int (count) && (count.value <= GRAFT_MAX_TRACKED_ELEMENTS || data->tensor != NULL))
    return split_into (ctx, axis, count.value, each);
  if (!graft_dim_is (graft_dim_mod (data->dims[axis], each), 0) && !graft_dim_is (each, 1))
    each = graft_dim_unknown ();
  return output_any_number (ctx, 0, cut_part (ctx, axis, graft_dim_unknown (), each));
}

/* Returns: the length of the mapped sequences, -1 if that is unknown or -2 after a fault */
static gint64
measure_mapped (GraftOpContext *ctx)
{
  gint64 length = -1;
  gboolean known = TRUE;

  for (guint i = 0; i < ctx->n_inputs; i++)
    {
      const GraftInfo *input = ctx->inputs[i];

      if (input == NULL || input->kind == GRAFT_KIND_TENSOR)
        continue;
      known &= input->items != NULL;
      if (input->items != NULL && length >= 0 && length != input->items->len)
        {
          graft_op_fail_input (ctx, (int) i, GRAFT_ERROR_SHAPE, _ ("The sequences have %lld and %u items"),
                               (long long) length, input->items->len);
          return -2;
        }
      length = input->items != NULL ? input->items->len : length;
    }
  return known ? length : -1;
}

/* Runs the body on item @position of each sequence, or on any item if it is -1. */
static gboolean
map_item (GraftOpContext *ctx, const GraftGraph *body, gint64 position, GPtrArray *lists)
{
  g_autoptr (GPtrArray) inputs = graft_info_array_new ();
  g_autoptr (GPtrArray) results = NULL;

  for (guint i = 0; i < ctx->n_inputs; i++)
    {
      const GraftInfo *input = ctx->inputs[i];

      if (input == NULL || input->kind != GRAFT_KIND_SEQUENCE)
        g_ptr_array_add (inputs, input != NULL ? graft_info_ref (input) : NULL);
      else
        g_ptr_array_add (inputs,
                         position < 0 ? dup_item (input) : graft_info_ref (input->items->pdata[position]));
    }
  results = graft_body_run (ctx, body, inputs);
  if (results != NULL)
    graft_body_collect (lists, results, 0);
  return results != NULL;
}

/* The rule and the kernel alike. Two passes over unknown items show which sizes differ between them. */
static gboolean
map_items (GraftOpContext *ctx)
{
  const GraftGraph *body = graft_body_get (ctx, "body", ctx->n_inputs, ctx->n_outputs);
  g_autoptr (GPtrArray) lists = graft_body_new_lists (ctx->n_outputs);
  gint64 length = body != NULL ? measure_mapped (ctx) : -2;

  if (length < -1)
    return FALSE;
  for (gint64 i = 0; i < (length < 0 ? 2 : length); i++)
    if (!map_item (ctx, body, length < 0 ? -1 : i, lists))
      return FALSE;
  for (guint i = 0; i < ctx->n_outputs; i++)
    {
      GPtrArray *items = lists->pdata[i];
      const GraftInfo *like =
          length != 0 ? items->pdata[0] : graft_graph_get_entry (body, GRAFT_ROLE_OUTPUT, i)->type;

      if (length < 0)
        output_any_number (ctx, i, graft_info_join (items->pdata[0], items->pdata[1]));
      else
        output_items (ctx, i, like->dtype, g_ptr_array_ref (items));
    }
  return TRUE;
}

static const GraftOp ops[] = {
  { "SequenceEmpty", empty_rule, .flags = GRAFT_OP_RULE_ONLY, .axes = GRAFT_AXES_SOURCE },
  { "SequenceConstruct", construct_rule, .flags = GRAFT_OP_RULE_ONLY, .axes = GRAFT_AXES_ITEMS,
    GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }), .n_repeated = 1 },
  { "SequenceInsert", insert_rule, .flags = GRAFT_OP_RULE_ONLY, .axes = GRAFT_AXES_ITEMS,
    GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }, { GRAFT_INPUT_KEPT }, { GRAFT_INPUT_OFFSETS }) },
  { "SequenceErase", erase_rule, .flags = GRAFT_OP_RULE_ONLY, .axes = GRAFT_AXES_ITEMS,
    GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }, { GRAFT_INPUT_OFFSETS }) },
  { "SequenceAt", at_rule, .flags = GRAFT_OP_RULE_ONLY, .axes = GRAFT_AXES_ITEMS,
    GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }, { GRAFT_INPUT_OFFSETS }) },
  { "SequenceLength", length_rule, .flags = GRAFT_OP_RULE_ONLY, .axes = GRAFT_AXES_MEASURE,
    GRAFT_INPUTS ({ GRAFT_INPUT_SHAPE_ONLY }) },
  { "SplitToSequence", split_rule, .flags = GRAFT_OP_RULE_ONLY, .axes = GRAFT_AXES_SPLIT_TO_SEQUENCE,
    GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }, { GRAFT_INPUT_PARTS }) },
  { "ConcatFromSequence", concat_rule, concat_kernel, .axes = GRAFT_AXES_CONCAT_FROM_SEQUENCE,
    GRAFT_INPUTS ({ GRAFT_INPUT_KEPT }) },
  { "SequenceMap", map_items, map_items, .flags = GRAFT_OP_KERNEL_ONLY, .axes = GRAFT_AXES_BODY },
};

GRAFT_DEFINE_OP_FAMILY (graft_sequence_ops, "", ops);
