#include "inputs/input-use.h"

#define ANY_INPUT (-1)
#define NO_TABLE (-1)
#define AXIS_ATTRIBUTE (-100)
#define SHORTEST_AXIS (-101)

/* Input @input of @op_type is used so, against axis @axis of its input @table. */
typedef struct
{
  const char *op_type;
  guint input;
  GraftUseKind kind;
  int table, axis;
} Reader;

static const Reader readers[] = {
  { "Gather", 1, GRAFT_USE_INDEX, 0, AXIS_ATTRIBUTE },
  { "GatherElements", 1, GRAFT_USE_INDEX, 0, AXIS_ATTRIBUTE },
  { "ScatterElements", 1, GRAFT_USE_INDEX, 0, AXIS_ATTRIBUTE },
  { "Scatter", 1, GRAFT_USE_INDEX, 0, AXIS_ATTRIBUTE },
  { "GatherND", 1, GRAFT_USE_INDEX, 0, SHORTEST_AXIS },
  { "ScatterND", 1, GRAFT_USE_INDEX, 0, SHORTEST_AXIS },
  { "ArrayFeatureExtractor", 1, GRAFT_USE_INDEX, 0, -1 },
  { "EmbedLayerNormalization", 0, GRAFT_USE_INDEX, 2, 0 },
  { "EmbedLayerNormalization", 1, GRAFT_USE_INDEX, 4, 0 },
  { "EmbedLayerNormalization", 7, GRAFT_USE_MASK, NO_TABLE },
  { "NegativeLogLikelihoodLoss", 1, GRAFT_USE_INDEX, 0, 1 },
  { "SoftmaxCrossEntropyLoss", 1, GRAFT_USE_INDEX, 0, 1 },
  { "RoiAlign", 2, GRAFT_USE_INDEX, 0, 0 },
  { "LSTM", 4, GRAFT_USE_LENGTH, 0, 0 },
  { "GRU", 4, GRAFT_USE_LENGTH, 0, 0 },
  { "RNN", 4, GRAFT_USE_LENGTH, 0, 0 },
  { "ReverseSequence", 1, GRAFT_USE_LENGTH, 0, SHORTEST_AXIS },
  { "TopK", 1, GRAFT_USE_COUNT, 0, SHORTEST_AXIS },
  { "Loop", 0, GRAFT_USE_COUNT, NO_TABLE },
  { "Tile", 1, GRAFT_USE_COUNT, NO_TABLE },
  { "Range", 1, GRAFT_USE_COUNT, NO_TABLE },
  { "Range", 2, GRAFT_USE_COUNT, NO_TABLE },
  { "ConstantOfShape", 0, GRAFT_USE_COUNT, NO_TABLE },
  { "Reshape", 1, GRAFT_USE_RESHAPE, NO_TABLE },
  { "Div", 1, GRAFT_USE_POSITIVE, NO_TABLE },
  { "Mod", 1, GRAFT_USE_POSITIVE, NO_TABLE },
  { "Sqrt", 0, GRAFT_USE_POSITIVE, NO_TABLE },
  { "Log", 0, GRAFT_USE_POSITIVE, NO_TABLE },
  { "Reciprocal", 0, GRAFT_USE_POSITIVE, NO_TABLE },
  { "Resize", 2, GRAFT_USE_POSITIVE, NO_TABLE },
  { "BatchNormalization", 4, GRAFT_USE_POSITIVE, NO_TABLE },
};

/* Operators that hand on the numbers of an input, or near enough. */
static const struct
{
  const char *op_type;
  int input;
} carriers[] = {
  { "Identity", 0 }, { "Cast", 0 },      { "Reshape", 0 }, { "Flatten", 0 },        { "Squeeze", 0 },
  { "Slice", 0 },    { "Unsqueeze", 0 }, { "Split", 0 },   { "Transpose", 0 },      { "Expand", 0 },
  { "Tile", 0 },     { "Gather", 0 },    { "Pad", 0 },     { "Clip", 0 },           { "Where", 1 },
  { "Where", 2 },    { "Min", 0 },       { "Max", 0 },     { "Concat", ANY_INPUT },
};

/* Words of a name, as exporters spell them. */
static const struct
{
  const char *word;
  GraftUseKind kind;
  gboolean for_floats;
} words[] = {
  { "mask", GRAFT_USE_MASK, TRUE },           { "masks", GRAFT_USE_MASK, TRUE },
  { "sr", GRAFT_USE_SAMPLE_RATE, TRUE },      { "rate", GRAFT_USE_SAMPLE_RATE, FALSE },
  { "len", GRAFT_USE_LENGTH, FALSE },         { "lens", GRAFT_USE_LENGTH, FALSE },
  { "length", GRAFT_USE_LENGTH, FALSE },      { "lengths", GRAFT_USE_LENGTH, FALSE },
  { "position", GRAFT_USE_POSITIONS, FALSE }, { "positions", GRAFT_USE_POSITIONS, FALSE },
  { "scale", GRAFT_USE_POSITIVE, TRUE },      { "scales", GRAFT_USE_POSITIVE, TRUE },
  { "speed", GRAFT_USE_POSITIVE, TRUE },      { "temperature", GRAFT_USE_POSITIVE, TRUE },
};

static gint64
table_size (const GraftNode *node, const Reader *reader, const GraftShapes *shapes)
{
  const GraftValue *value = reader->table != NO_TABLE ? graft_node_get_input (node, reader->table) : NULL;
  const GraftInfo *table = value != NULL ? graft_shapes_get (shapes, value) : graft_info_unknown ();
  gint64 wanted = reader->axis == AXIS_ATTRIBUTE ? graft_node_get_int (node, "axis", 0) : reader->axis;
  gint64 size = 0;

  for (int axis = 0; axis < table->rank; axis++)
    if ((wanted == SHORTEST_AXIS || wanted == axis || wanted == axis - table->rank)
        && table->dims[axis].value > 0 && (size == 0 || table->dims[axis].value < size))
      size = table->dims[axis].value;
  return size;
}

static void
note_reader (GraftInputUse *use, const GraftUse *reading, const GraftShapes *shapes)
{
  for (const Reader *reader = readers; reader < readers + G_N_ELEMENTS (readers); reader++)
    if (reader->input == reading->index && g_str_equal (reader->op_type, reading->node->op_type))
      {
        gint64 size = table_size (reading->node, reader, shapes);

        use->kind = MAX (use->kind, reader->kind);
        if (size > 0 && (use->limit == 0 || size < use->limit))
          use->limit = size;
      }
}

static void
enqueue (GPtrArray *queue, GHashTable *seen, GraftValue *value)
{
  if (value != NULL && g_hash_table_add (seen, value))
    g_ptr_array_add (queue, value);
}

static void
follow (GPtrArray *queue, GHashTable *seen, const GraftUse *reading)
{
  const GraftNode *node = reading->node;
  const GraftFunction *function = graft_model_find_function (node->graph->model, node);

  if (function != NULL && reading->index < graft_graph_count (function->body, GRAFT_ROLE_INPUT))
    enqueue (queue, seen, graft_graph_get_entry (function->body, GRAFT_ROLE_INPUT, reading->index)->value);
  for (gsize i = 0; i < G_N_ELEMENTS (carriers); i++)
    if (graft_node_is (node, carriers[i].op_type)
        && (carriers[i].input == ANY_INPUT || carriers[i].input == (int) reading->index))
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
  gboolean is_float = graft_dtype_is_float (graft_shapes_get (shapes, input)->dtype);
  GraftInputUse use = { kind_from_name (input->name, is_float) };

  enqueue (queue, seen, (GraftValue *) input);
  for (guint next = 0; next < queue->len; next++)
    {
      const GraftValue *value = queue->pdata[next];

      for (guint i = 0; i < value->n_uses; i++)
        {
          note_reader (&use, &value->uses[i], shapes);
          follow (queue, seen, &value->uses[i]);
        }
    }
  return use;
}
