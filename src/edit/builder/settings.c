#include "edit/builder/settings.h"

#include "edit/build.h"
#include "tensor/convert.h"

/* From these opsets on, a Constant can take plain numbers, and CastLike exists. */
#define OPSET_PLAIN_CONSTANTS 12
#define OPSET_CAST_LIKE 15

typedef enum
{
  INT_LIST,
  INT_SCALAR,
  INT_IN_LIST, /* one number as an attribute, a list of one as an input */
  FLOAT_LIST,
  FLOAT_SCALAR,
  DATA_SCALAR, /* a float as an attribute, of the data's type as an input */
} Form;

typedef struct
{
  const char *op_type;
  int since; /* the first opset that takes an input */
  const char *name;
  guint input;
  Form form;
} Setting;

static const Setting settings[] = {
  { "Reshape", 5, "shape", 1, INT_LIST },
  { "Upsample", 9, "scales", 1, FLOAT_LIST },
  { "Slice", 10, "starts", 1, INT_LIST },
  { "Slice", 10, "ends", 2, INT_LIST },
  { "Slice", 10, "axes", 3, INT_LIST },
  { "TopK", 10, "k", 1, INT_IN_LIST },
  { "Clip", 11, "min", 1, DATA_SCALAR },
  { "Clip", 11, "max", 2, DATA_SCALAR },
  { "Pad", 11, "pads", 1, INT_LIST },
  { "Pad", 11, "value", 2, DATA_SCALAR },
  { "Dropout", 12, "ratio", 1, FLOAT_SCALAR },
  { "ReduceSum", 13, "axes", 1, INT_LIST },
  { "Split", 13, "split", 1, INT_LIST },
  { "Squeeze", 13, "axes", 1, INT_LIST },
  { "Unsqueeze", 13, "axes", 1, INT_LIST },
  { "ReduceL1", 18, "axes", 1, INT_LIST },
  { "ReduceL2", 18, "axes", 1, INT_LIST },
  { "ReduceLogSum", 18, "axes", 1, INT_LIST },
  { "ReduceLogSumExp", 18, "axes", 1, INT_LIST },
  { "ReduceMax", 18, "axes", 1, INT_LIST },
  { "ReduceMean", 18, "axes", 1, INT_LIST },
  { "ReduceMin", 18, "axes", 1, INT_LIST },
  { "ReduceProd", 18, "axes", 1, INT_LIST },
  { "ReduceSumSquare", 18, "axes", 1, INT_LIST },
  { "DFT", 20, "axis", 2, INT_SCALAR },
};

static const struct
{
  GraftAttrType attr_type;
  const char *constant_attr;
  GraftDType dtype;
  int rank;
} forms[] = {
  [INT_LIST] = { GRAFT_ATTR_INTS, "value_ints", GRAFT_DTYPE_INT64, 1 },
  [INT_SCALAR] = { GRAFT_ATTR_INT, "value_int", GRAFT_DTYPE_INT64, 0 },
  [INT_IN_LIST] = { GRAFT_ATTR_INT, "value_int", GRAFT_DTYPE_INT64, 1 },
  [FLOAT_LIST] = { GRAFT_ATTR_FLOATS, "value_floats", GRAFT_DTYPE_FLOAT32, 1 },
  [FLOAT_SCALAR] = { GRAFT_ATTR_FLOAT, "value_float", GRAFT_DTYPE_FLOAT32, 0 },
  [DATA_SCALAR] = { GRAFT_ATTR_FLOAT, "value_float", GRAFT_DTYPE_FLOAT32, 0 },
};

static gboolean
is_list (const Setting *setting)
{
  return setting->form == INT_LIST || setting->form == FLOAT_LIST;
}

static gboolean
refuse (const GraftNode *node, const Setting *setting, const char *format, GError **error)
{
  return graft_fail (error, GRAFT_ERROR_REFUSED, format, setting->name, graft_node_get_label (node));
}

static GraftValue *
add_step (GraftNode *node, const char *op_type, const char *wish, GraftValue *first, GraftValue *second)
{
  GraftValue *inputs[] = { first, second };

  return graft_build_node (node->graph, node, op_type, wish, (first != NULL) + (second != NULL), inputs)
      ->outputs[0];
}

/* Returns: the value of @attr as its form has it, before any change of type */
static GraftValue *
build_reference (GraftNode *node, const Setting *setting, const GraftAttr *attr, const char *wish)
{
  GraftValue *value = add_step (node, "Constant", wish, NULL, NULL);

  graft_node_append_attr (value->producer, &(GraftAttr){ forms[setting->form].constant_attr, attr->type,
                                                         .reference = attr->reference });
  if (setting->form != INT_IN_LIST)
    return value;
  return add_step (node, "Reshape", wish, value, graft_build_ints (node->graph, wish, 1, &(gint64){ 1 }));
}

static GraftValue *
build_literal (GraftNode *node, const Setting *setting, const GraftAttr *attr, GraftDType dtype,
               const char *wish, GError **error)
{
  g_autoptr (GraftTensor) plain = graft_tensor_new_from_data (
      forms[setting->form].dtype, forms[setting->form].rank, &(gint64){ attr->count }, attr->data);
  g_autoptr (GraftTensor) tensor =
      graft_tensor_convert (plain, dtype != GRAFT_DTYPE_UNKNOWN ? dtype : plain->dtype, error);

  return tensor != NULL ? graft_build_constant (node->graph, wish, tensor) : NULL;
}

static gboolean
needs_cast (const Setting *setting, const GraftAttr *attr, GraftDType data_type)
{
  return setting->form == DATA_SCALAR
         && (attr->reference != NULL ? data_type != GRAFT_DTYPE_FLOAT32 : data_type == GRAFT_DTYPE_UNKNOWN);
}

static gboolean
check_raising (const GraftNode *node, const Setting *setting, int opset, GraftDType data_type, GError **error)
{
  const GraftAttr *attr = graft_node_find_attr (node, setting->name);

  if (attr->type != forms[setting->form].attr_type
      || (attr->count == 0 && attr->reference == NULL && !is_list (setting)))
    return refuse (node, setting, _ ("The attribute “%s” of “%s” has the wrong type. Set it first."), error);
  if (graft_node_get_input (node, setting->input) != NULL)
    return refuse (node, setting, _ ("“%s” is both an attribute and an input of “%s”. Remove one of them."),
                   error);
  if (attr->reference != NULL && opset < OPSET_PLAIN_CONSTANTS)
    return refuse (
        node, setting,
        _ ("The attribute “%s” of “%s” comes from its function’s caller. Choose opset 12 or later."), error);
  if (needs_cast (setting, attr, data_type) && opset < OPSET_CAST_LIKE)
    return refuse (node, setting,
                   _ ("The type that “%s” of “%s” must have is not known. Choose opset 15 or later."), error);
  return TRUE;
}

static gboolean
move_to_input (GraftNode *node, const Setting *setting, int opset, GraftDType data_type, GError **error)
{
  const GraftAttr attr = *graft_node_find_attr (node, setting->name);
  GraftDType dtype = setting->form == DATA_SCALAR ? data_type : forms[setting->form].dtype;
  g_autofree char *wish = g_strdup_printf ("%s_%s", graft_node_get_label (node), setting->name);
  GraftValue *value;

  if (!check_raising (node, setting, opset, data_type, error))
    return FALSE;
  graft_node_remove_attr (node, setting->name);
  /* An empty list of axes or lengths stood for none given. */
  if (attr.count == 0 && attr.reference == NULL
      && (g_str_equal (setting->name, "axes") || graft_node_is (node, "Split"))
      && !graft_node_is (node, "Unsqueeze"))
    return TRUE;
  value = attr.reference != NULL ? build_reference (node, setting, &attr, wish)
                                 : build_literal (node, setting, &attr, dtype, wish, error);
  if (value == NULL)
    return FALSE;
  if (needs_cast (setting, &attr, data_type))
    value = add_step (node, "CastLike", wish, value, graft_node_get_input (node, 0));
  graft_node_set_input (node, setting->input, value);
  return TRUE;
}

/* Returns: (transfer full): the constant at the setting's input, in the attribute's element type */
static GraftTensor *
load_input (const GraftNode *node, const Setting *setting, const GraftShapes *shapes, GError **error)
{
  const GraftValue *input = node->inputs[setting->input];
  const GraftTensor *known = shapes != NULL ? graft_shapes_get (shapes, input)->tensor : NULL;
  g_autoptr (GraftWeight) weight =
      known != NULL ? graft_weight_new (known) : graft_value_dup_constant (input);
  g_autoptr (GraftTensor) tensor = NULL;

  if (weight == NULL)
    {
      refuse (node, setting,
              _ ("“%s” of “%s” is computed, so it cannot be an attribute. Raise the opset instead."), error);
      return NULL;
    }
  tensor = graft_weight_load (weight, error);
  if (tensor == NULL)
    return NULL;
  if (tensor->count == 1 || is_list (setting))
    return graft_tensor_convert (tensor, forms[setting->form].dtype, error);
  refuse (node, setting, _ ("“%s” of “%s” must be a single number"), error);
  return NULL;
}

static void
drop_input (GraftNode *node, guint index, GPtrArray *dropped)
{
  g_ptr_array_add (dropped, node->inputs[index]);
  graft_node_set_input (node, index, NULL);
}

/* Returns: (transfer full): the value of the attribute that the setting's input is to become */
static GraftTensor *
prepare_lowering (const GraftNode *node, const Setting *setting, const GraftShapes *shapes, GError **error)
{
  if (graft_node_find_attr (node, setting->name) == NULL)
    return load_input (node, setting, shapes, error);
  refuse (node, setting, _ ("“%s” is both an attribute and an input of “%s”. Remove one of them."), error);
  return NULL;
}

static gboolean
move_to_attr (GraftNode *node, const Setting *setting, const GraftShapes *shapes, GPtrArray *dropped,
              GError **error)
{
  g_autoptr (GraftTensor) tensor = prepare_lowering (node, setting, shapes, error);

  if (tensor == NULL)
    return FALSE;
  if (tensor->count > 0 || !g_str_has_prefix (node->op_type, "Reduce"))
    graft_node_set_attr (node, &(GraftAttr){ setting->name, forms[setting->form].attr_type,
                                             (guint) tensor->count, .data = tensor->data });
  drop_input (node, setting->input, dropped);
  return TRUE;
}

static gboolean
check_move (const GraftNode *node, const Setting *setting, int opset, GraftDType data_type,
            const GraftShapes *shapes, GError **error)
{
  g_autoptr (GraftTensor) tensor = NULL;

  if (opset >= setting->since)
    return check_raising (node, setting, opset, data_type, error);
  tensor = prepare_lowering (node, setting, shapes, error);
  return tensor != NULL;
}

/* The older Slice has no steps, so only steps of 1 can be left out. */
static gboolean
drop_unit_steps (GraftNode *node, const GraftShapes *shapes, GPtrArray *dropped, GError **error)
{
  static const Setting steps = { "Slice", 10, "steps", 4, INT_LIST };
  g_autoptr (GraftTensor) tensor = NULL;

  if (!graft_node_is (node, steps.op_type) || graft_node_get_input (node, steps.input) == NULL
      || graft_graph_get_opset (node->graph, "") >= steps.since)
    return TRUE;
  tensor = load_input (node, &steps, shapes, error);
  if (tensor == NULL)
    return FALSE;
  for (gint64 i = 0; i < tensor->count; i++)
    if (graft_tensor_get_int (tensor, i) != 1)
      return refuse (node, &steps, _ ("This opset has no “%s” for “%s”. Raise the opset instead."), error);
  drop_input (node, steps.input, dropped);
  return TRUE;
}

static gboolean
is_misplaced (const GraftNode *node, const Setting *setting, int opset)
{
  if (opset == 0 || !graft_node_is (node, setting->op_type))
    return FALSE;
  return opset >= setting->since ? graft_node_find_attr (node, setting->name) != NULL
                                 : graft_node_get_input (node, setting->input) != NULL;
}

const char *
graft_node_find_misplaced_setting (const GraftNode *node)
{
  int opset = graft_graph_get_opset (node->graph, "");

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (is_misplaced (node, &settings[i], opset))
      return settings[i].name;
  return NULL;
}

gboolean
graft_node_settle (GraftNode *node, GraftDType dtype, const GraftShapes *shapes, GPtrArray *dropped,
                   GError **error)
{
  int opset = graft_graph_get_opset (node->graph, "");

  /* A refusal must leave the node as it was. */
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (is_misplaced (node, &settings[i], opset)
        && !check_move (node, &settings[i], opset, dtype, shapes, error))
      return FALSE;
  if (!drop_unit_steps (node, shapes, dropped, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (is_misplaced (node, &settings[i], opset)
        && !(opset >= settings[i].since ? move_to_input (node, &settings[i], opset, dtype, error)
                                        : move_to_attr (node, &settings[i], shapes, dropped, error)))
      return FALSE;
  while (node->n_inputs > 1 && node->inputs[node->n_inputs - 1] == NULL)
    graft_node_set_n_inputs (node, node->n_inputs - 1);
  return TRUE;
}

gboolean
graft_node_move_settings (GraftNode *node, GraftDType dtype, GError **error)
{
  g_autoptr (GPtrArray) dropped = g_ptr_array_new ();

  if (!graft_node_settle (node, dtype, NULL, dropped, error))
    return FALSE;
  for (guint i = 0; i < dropped->len; i++)
    graft_build_prune (dropped->pdata[i]);
  return TRUE;
}

gboolean
graft_node_raise_settings (GraftNode *node, int from, int to, GraftDType dtype, gboolean *moved,
                           GError **error)
{
  *moved = FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    {
      if (settings[i].since <= from || settings[i].since > to || !is_misplaced (node, &settings[i], to))
        continue;
      if (!move_to_input (node, &settings[i], to, dtype, error))
        return FALSE;
      *moved = TRUE;
    }
  return TRUE;
}
