#include "inputs/input-use.h"

#include "ops/op.h"
#include "tensor/convert.h"

#define MAX_SETTING_ELEMENTS (2 * GRAFT_MAX_RANK)
#define WIDE_BAND_RATE 16000
#define NARROW_BAND_RATE 8000

/* Words of a name, as exporters spell them. */
static const struct
{
  const char *word;
  GraftUseKind kind;
  gboolean for_floats;
} words[] = {
  { "mask", GRAFT_USE_MASK, TRUE },           { "masks", GRAFT_USE_MASK, TRUE },
  { "sr", GRAFT_USE_CHOICE, TRUE },           { "rate", GRAFT_USE_CHOICE, FALSE },
  { "len", GRAFT_USE_LENGTH, FALSE },         { "lens", GRAFT_USE_LENGTH, FALSE },
  { "length", GRAFT_USE_LENGTH, FALSE },      { "lengths", GRAFT_USE_LENGTH, FALSE },
  { "position", GRAFT_USE_POSITIONS, FALSE }, { "positions", GRAFT_USE_POSITIONS, FALSE },
  { "scale", GRAFT_USE_POSITIVE, TRUE },      { "scales", GRAFT_USE_POSITIVE, TRUE },
  { "speed", GRAFT_USE_POSITIVE, TRUE },      { "temperature", GRAFT_USE_POSITIVE, TRUE },
};

/* An input, or what it has become, as one node reads it. */
typedef struct
{
  const GraftNode *node;
  guint index;
  const GraftOp *op;
  GraftInputTrait trait;
  const GraftShapes *shapes;
  gint64 count; /* of the elements that it reads; 0 if unknown */
} Reading;

static const GraftInfo *
get_operand (const Reading *reading, int index)
{
  return graft_shapes_get (reading->shapes, index >= 0 ? graft_node_get_input (reading->node, index) : NULL);
}

static gint64
get_axis_attribute (const GraftNode *node)
{
  return graft_node_get_int (node, "axis", graft_node_get_int (node, "gather_axis", 0));
}

/* Returns: 0 if unknown */
static gint64
get_size (const GraftInfo *table, gint64 wanted)
{
  gint64 size = 0;

  for (int axis = 0; axis < table->rank; axis++)
    if ((wanted == GRAFT_AXIS_SHORTEST || wanted == axis || wanted == axis - table->rank)
        && table->dims[axis].value > 0 && (size == 0 || table->dims[axis].value < size))
      size = table->dims[axis].value;
  return size;
}

static void
note_bounded (GraftInputUse *use, const Reading *reading, GraftUseKind kind)
{
  int axis = reading->trait.axis;
  gint64 size = get_size (get_operand (reading, (int) reading->trait.table),
                          axis == GRAFT_AXIS_OF_ATTRIBUTE ? get_axis_attribute (reading->node) : axis);

  if (use->kind == GRAFT_USE_OFFSETS)
    use->limit = 0;
  use->kind = MAX (use->kind, kind);
  if (size > 0 && (use->limit == 0 || size < use->limit))
    use->limit = size;
}

static void
add_number (GraftInputUse *use, double number)
{
  if (use->n_numbers < G_N_ELEMENTS (use->numbers))
    use->numbers[use->n_numbers++] = number;
}

static void
list_parts (GraftInputUse *use, const Reading *reading)
{
  gint64 size = get_size (get_operand (reading, 0), get_axis_attribute (reading->node));
  gint64 count = MAX (reading->count, 1);
  gint64 part = size / count;

  add_number (use, (double) (size - part * (count - 1)));
  add_number (use, (double) part);
}

/* A Squeeze takes only axes of size 1. For the others, the last axes leave the batch alone. */
static void
list_axes (GraftInputUse *use, const Reading *reading)
{
  const GraftInfo *data = get_operand (reading, 0);

  for (int axis = data->rank; axis-- > 0 && graft_node_is (reading->node, "Squeeze");)
    if (graft_dim_is (data->dims[axis], 1))
      add_number (use, axis);
  for (gint64 i = 0; i < MAX (reading->count, 1) && !graft_node_is (reading->node, "Squeeze"); i++)
    add_number (use, (double) (-1 - i));
}

static void
list_target (GraftInputUse *use, const Reading *reading)
{
  const GraftInfo *data = get_operand (reading, 0);

  for (gint64 i = 0; i + 1 < reading->count; i++)
    add_number (use, i + 1 < data->rank ? (double) MAX (data->dims[i].value, 1) : 1);
  add_number (use, -1);
}

/* Those of input 0, counted from the end, suit an Expand as well as a Resize. */
static void
list_sizes (GraftInputUse *use, const Reading *reading)
{
  const GraftInfo *data = get_operand (reading, reading->index > 0 ? 0 : -1);

  for (gint64 axis = data->rank - reading->count; axis < data->rank; axis++)
    add_number (use, axis >= 0 ? (double) MAX (data->dims[axis].value, 1) : 2);
}

static gint64
count_tokens (const Reading *reading)
{
  return get_size (get_operand (reading, 0), 1)
         + get_size (get_operand (reading, graft_op_find_input (reading->op, GRAFT_INPUT_CACHE)), 2);
}

static void
note_list (GraftInputUse *use, const Reading *reading)
{
  if (use->kind >= GRAFT_USE_LIST)
    return;
  use->kind = GRAFT_USE_LIST;
  if (reading->trait.role == GRAFT_INPUT_PARTS)
    list_parts (use, reading);
  else if (reading->trait.role == GRAFT_INPUT_AXES)
    list_axes (use, reading);
  else if (reading->trait.role == GRAFT_INPUT_TARGET_SHAPE)
    list_target (use, reading);
  else if (reading->trait.role == GRAFT_INPUT_SIZES)
    list_sizes (use, reading);
  else
    add_number (use, (double) (count_tokens (reading) - (reading->trait.role == GRAFT_INPUT_LAST_TOKEN)));
}

/* The first bounds of a node are starts or margins, and the next ones ends. */
static void
note_offsets (GraftInputUse *use, const Reading *reading)
{
  if (use->kind >= GRAFT_USE_OFFSETS)
    return;
  use->kind = GRAFT_USE_OFFSETS;
  use->limit = graft_op_find_input (reading->op, GRAFT_INPUT_OFFSETS) == (int) reading->index ? 1 : 3;
}

/* A lone number that is compared with a constant takes turns on both sides of it. */
static void
note_comparison (GraftInputUse *use, const Reading *reading)
{
  const GraftValue *other = graft_node_get_input (reading->node, 1 - MIN (reading->index, 1));
  const GraftTensor *bound = graft_shapes_get (reading->shapes, other)->tensor;
  double number;

  if (reading->node->n_inputs != 2 || reading->count != 1 || bound == NULL || bound->count != 1
      || !graft_value_is_stored (other) || bound->dtype == GRAFT_DTYPE_BOOL
      || bound->dtype == GRAFT_DTYPE_STRING
      || graft_shapes_get (reading->shapes, graft_node_get_output (reading->node, 0))->dtype
             != GRAFT_DTYPE_BOOL
      || (use->kind != GRAFT_USE_PLAIN && use->kind != GRAFT_USE_CHOICE))
    return;
  number = graft_tensor_get_double (bound, 0);
  for (guint i = 0; i < use->n_numbers; i++)
    if (use->numbers[i] == number)
      return;
  use->kind = GRAFT_USE_CHOICE;
  add_number (use, number + 1);
  add_number (use, number);
  if (!graft_node_is (reading->node, "Equal"))
    add_number (use, number - 1);
}

static void
note_reading (GraftInputUse *use, const Reading *reading)
{
  switch (reading->trait.role)
    {
    case GRAFT_INPUT_POSITIVE:
    case GRAFT_INPUT_SCALE:
      use->kind = MAX (use->kind, GRAFT_USE_POSITIVE);
      break;
    case GRAFT_INPUT_MASK:
      /* One that is added to scores is any numbers. */
      if (!graft_dtype_is_float (get_operand (reading, (int) reading->index)->dtype))
        use->kind = MAX (use->kind, GRAFT_USE_MASK);
      break;
    case GRAFT_INPUT_COUNT:
      use->kind = MAX (use->kind, GRAFT_USE_COUNT);
      break;
    case GRAFT_INPUT_INDEX:
      note_bounded (use, reading, GRAFT_USE_INDEX);
      break;
    case GRAFT_INPUT_POSITIONS:
      note_bounded (use, reading, GRAFT_USE_POSITIONS);
      break;
    case GRAFT_INPUT_LENGTH:
      note_bounded (use, reading, GRAFT_USE_LENGTH);
      break;
    case GRAFT_INPUT_PICKS:
      note_bounded (use, reading, GRAFT_USE_COUNT);
      break;
    case GRAFT_INPUT_OFFSETS:
      note_offsets (use, reading);
      break;
    case GRAFT_INPUT_PARTS:
    case GRAFT_INPUT_AXES:
    case GRAFT_INPUT_TARGET_SHAPE:
    case GRAFT_INPUT_SIZES:
    case GRAFT_INPUT_TOTAL_LENGTH:
    case GRAFT_INPUT_LAST_TOKEN:
      note_list (use, reading);
      break;
    default:
      note_comparison (use, reading);
    }
}

static void
enqueue (GPtrArray *queue, GHashTable *seen, GraftValue *value)
{
  if (value != NULL && g_hash_table_add (seen, value))
    g_ptr_array_add (queue, value);
}

static void
follow (GPtrArray *queue, GHashTable *seen, const Reading *reading)
{
  const GraftNode *node = reading->node;
  const GraftFunction *function = graft_model_find_function (node->graph->model, node);

  if (function != NULL && reading->index < graft_graph_count (function->body, GRAFT_ROLE_INPUT))
    enqueue (queue, seen, graft_graph_get_entry (function->body, GRAFT_ROLE_INPUT, reading->index)->value);
  if (reading->trait.role == GRAFT_INPUT_MOVED || reading->trait.role == GRAFT_INPUT_KEPT)
    for (guint output = 0; output < node->n_outputs; output++)
      enqueue (queue, seen, node->outputs[output]);
}

static GraftUseKind
kind_from_name (const char *name, gboolean is_float)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  g_auto (GStrv) parts = g_strsplit_set (lower, "_-./: ", -1);
  GraftUseKind kind = GRAFT_USE_PLAIN;

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if ((words[i].for_floats || !is_float) && g_strv_contains ((const char *const *) parts, words[i].word))
      kind = MAX (kind, words[i].kind);
  return kind;
}

GraftInputUse
graft_input_find_use (const GraftValue *input, const GraftShapes *shapes)
{
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  const GraftInfo *type = graft_shapes_get (shapes, input);
  GraftInputUse use = { kind_from_name (input->name, graft_dtype_is_float (type->dtype)) };
  gboolean is_single = graft_dim_is (graft_info_count (type), 1);

  if (type->dtype == GRAFT_DTYPE_BOOL && is_single && use.kind != GRAFT_USE_MASK)
    return (GraftInputUse){ GRAFT_USE_CHOICE, .numbers = { 0, 1 }, 2 };
  if (use.kind == GRAFT_USE_CHOICE)
    use = (GraftInputUse){ GRAFT_USE_CHOICE, .numbers = { WIDE_BAND_RATE, NARROW_BAND_RATE }, 2 };

  enqueue (queue, seen, (GraftValue *) input);
  for (guint next = 0; next < queue->len; next++)
    {
      const GraftValue *value = queue->pdata[next];
      gint64 count = graft_info_count (graft_shapes_get (shapes, value)).value;

      for (guint i = 0; i < value->n_uses; i++)
        {
          const GraftOp *op = graft_op_for_node (value->uses[i].node);
          Reading reading = { value->uses[i].node,
                              value->uses[i].index,
                              op,
                              *graft_op_get_input_trait (op, value->uses[i].index),
                              shapes,
                              count };

          /* One element of a larger input does not make all of it a setting. */
          if (count != graft_info_count (type).value && reading.trait.role == GRAFT_INPUT_PLAIN)
            reading.count = 0;
          note_reading (&use, &reading);
          follow (queue, seen, &reading);
        }
    }
  return use;
}

gboolean
graft_input_may_be_setting (const GraftInfo *type)
{
  GraftDim count = graft_info_count (type);

  return type->kind == GRAFT_KIND_TENSOR && type->rank <= 1 && type->dtype != GRAFT_DTYPE_STRING
         && graft_dim_is_int (count) && count.value <= MAX_SETTING_ELEMENTS;
}

gboolean
graft_input_use_is_setting (const GraftInputUse *use)
{
  return use->kind == GRAFT_USE_OFFSETS || use->kind == GRAFT_USE_COUNT || use->kind >= GRAFT_USE_LIST;
}
