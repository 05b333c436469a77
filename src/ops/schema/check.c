/* Holds a node against its schema. */
#include "ops/schema/check.h"

static int
opset_of (const GraftSchema *schema, const GraftNode *node)
{
  return node->graph != NULL ? graft_graph_get_opset (node->graph, schema->domain) : schema->since;
}

static char *
describe_params (const GraftParamSchema *params, guint count)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < count; i++)
    g_string_append_printf (text,
                            params[i].option == GRAFT_PARAM_OPTIONAL   ? "%s[%s]"
                            : params[i].option == GRAFT_PARAM_VARIADIC ? "%s%s…"
                                                                       : "%s%s",
                            i > 0 ? ", " : "", params[i].name);
  return g_string_free (text, FALSE);
}

/* Omitted ones at the end of a list do not count against its maximum. */
static guint
count_named (GraftValue *const *values, guint count)
{
  while (count > 0 && values[count - 1] == NULL)
    count--;
  return count;
}

static gboolean
check_inputs (const GraftSchema *schema, const GraftNode *node, GError **error)
{
  gboolean too_few = node->n_inputs < schema->min_inputs;

  if (too_few || count_named (node->inputs, node->n_inputs) > schema->max_inputs)
    {
      g_autofree char *names = describe_params (schema->inputs, schema->n_inputs);

      return graft_fail (error, GRAFT_ERROR_ARITY,
                         too_few ? _ ("In opset %d, %s takes the inputs (%s), but this node has only %u. "
                                      "Connect the missing ones.")
                                 : _ ("In opset %d, %s takes the inputs (%s), but this node has %u. "
                                      "Remove the extra ones, or use the opset that it was written for."),
                         opset_of (schema, node), schema->name, names, node->n_inputs);
    }

  for (guint i = 0; i < node->n_inputs; i++)
    {
      const GraftParamSchema *param = node->inputs[i] == NULL ? graft_schema_get_input (schema, i) : NULL;

      if (param != NULL && param->option != GRAFT_PARAM_OPTIONAL && param->homogeneous)
        return graft_fail (error, GRAFT_ERROR_ARITY,
                           _ ("In opset %d, %s needs its input “%s”, which is left empty. Connect it."),
                           opset_of (schema, node), schema->name, param->name);
    }
  return TRUE;
}

static gboolean
check_outputs (const GraftSchema *schema, const GraftNode *node, GError **error)
{
  g_autofree char *names = NULL;

  if (node->n_outputs >= schema->min_outputs
      && count_named (node->outputs, node->n_outputs) <= schema->max_outputs)
    return TRUE;
  names = describe_params (schema->outputs, schema->n_outputs);
  return graft_fail (error, GRAFT_ERROR_ARITY,
                     _ ("In opset %d, %s gives the outputs (%s), but this node names %u. Make them match."),
                     opset_of (schema, node), schema->name, names, node->n_outputs);
}

static const char *
describe_attr_type (GraftAttrType type)
{
  static const char *const phrases[] = {
    [GRAFT_ATTR_UNDEFINED] = N_ ("of no known kind"),
    [GRAFT_ATTR_FLOAT] = N_ ("a float"),
    [GRAFT_ATTR_INT] = N_ ("an integer"),
    [GRAFT_ATTR_STRING] = N_ ("a string"),
    [GRAFT_ATTR_TENSOR] = N_ ("a tensor"),
    [GRAFT_ATTR_GRAPH] = N_ ("a graph"),
    [GRAFT_ATTR_FLOATS] = N_ ("a list of floats"),
    [GRAFT_ATTR_INTS] = N_ ("a list of integers"),
    [GRAFT_ATTR_STRINGS] = N_ ("a list of strings"),
    [GRAFT_ATTR_TENSORS] = N_ ("a list of tensors"),
    [GRAFT_ATTR_GRAPHS] = N_ ("a list of graphs"),
    [GRAFT_ATTR_SPARSE_TENSOR] = N_ ("a sparse tensor"),
    [GRAFT_ATTR_SPARSE_TENSORS] = N_ ("a list of sparse tensors"),
    [GRAFT_ATTR_TYPE] = N_ ("a type"),
    [GRAFT_ATTR_TYPES] = N_ ("a list of types"),
  };

  return _ (phrases[(guint) type < G_N_ELEMENTS (phrases) ? type : GRAFT_ATTR_UNDEFINED]);
}

static gboolean
fail_unknown_attr (const GraftSchema *schema, const GraftNode *node, const char *name, GError **error)
{
  int opset = opset_of (schema, node);

  for (guint i = 0; i < schema->n_inputs; i++)
    if (g_str_equal (schema->inputs[i].name, name))
      return graft_fail (error, GRAFT_ERROR_ATTRIBUTE,
                         _ ("In opset %d, %s takes “%s” as an input, not as an attribute. Move it there."),
                         opset, schema->name, name);

  /* The node may be held to a form that is newer than its opset. */
  for (int later = MAX (opset, schema->since) + 1;
       opset > 0 && later <= graft_schema_newest_opset (schema->domain); later++)
    if (graft_schema_find_attr (graft_schema_find (schema->domain, schema->name, later), name) != NULL)
      return graft_fail (error, GRAFT_ERROR_ATTRIBUTE,
                         _ ("%s has the attribute “%s” only from opset %d, and this model uses opset %d. "
                            "Remove the attribute or raise the opset."),
                         schema->name, name, later, opset);

  return graft_fail (error, GRAFT_ERROR_ATTRIBUTE, _ ("In opset %d, %s has no attribute “%s”. Remove it."),
                     opset, schema->name, name);
}

static gboolean
is_single (GraftAttrType type)
{
  return type <= GRAFT_ATTR_GRAPH || type == GRAFT_ATTR_SPARSE_TENSOR || type == GRAFT_ATTR_TYPE;
}

/* Runtimes disagree on what these mean at other numbers than 0 and 1. */
static gboolean
is_strict_flag (const char *name)
{
  static const char *const names[] = {
    "allowzero",
    "ceil_mode",
    "do_rotary",
    "exclusive",
    "interleaved",
    "is_causal",
    "keepdims",
    "largest",
    "noop_with_empty_axes",
    "reverse",
    "rotary_interleaved",
    "saturate",
    "sorted",
    "training_mode",
    "unidirectional",
    NULL,
  };

  return g_strv_contains (names, name);
}

static gboolean
is_odd_flag (const GraftAttr *attr)
{
  return attr->type == GRAFT_ATTR_INT && attr->count == 1 && attr->ints[0] != 0 && attr->ints[0] != 1
         && is_strict_flag (attr->name);
}

/* Some exporters write an empty auto_pad, which runtimes take for the default. */
static gboolean
is_choice (const GraftAttrSchema *expected, const GraftAttr *attr)
{
  return expected->choices == NULL || g_strv_contains (expected->choices, attr->strings[0])
         || (attr->strings[0][0] == '\0' && g_str_equal (attr->name, "auto_pad"));
}

/* Names that start with two underscores are notes that tools leave for themselves. */
static gboolean
is_ignored (const GraftSchema *schema, const GraftAttr *attr)
{
  return schema->open_attrs || g_str_has_prefix (attr->name, "__");
}

static gboolean
check_attr_value (const GraftAttrSchema *expected, const GraftAttr *attr, GError **error)
{
  g_autofree char *choices = NULL;

  if (attr->type != expected->type)
    return graft_fail (error, GRAFT_ERROR_ATTRIBUTE,
                       _ ("The attribute “%s” must be %s, but it is %s. Set it again."), attr->name,
                       describe_attr_type (expected->type), describe_attr_type (attr->type));
  if (attr->count == 0 && is_single (attr->type))
    return graft_fail (error, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute “%s” has no value. Set or remove it."),
                       attr->name);

  if (is_odd_flag (attr))
    return graft_fail (error, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute %s must be 0 or 1"), attr->name);
  if (is_choice (expected, attr))
    return TRUE;
  choices = g_strjoinv (", ", (char **) expected->choices);
  return graft_fail (error, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute “%s” is “%s”. Set it to one of: %s."),
                     attr->name, attr->strings[0], choices);
}

static gboolean
has_attr (guint n_attrs, const GraftAttr *attrs, const char *name)
{
  for (guint i = 0; i < n_attrs; i++)
    if (g_str_equal (attrs[i].name, name))
      return TRUE;
  return FALSE;
}

static gboolean
check_attrs (const GraftSchema *schema, const GraftNode *node, guint n_attrs, const GraftAttr *attrs,
             GError **error)
{
  for (guint i = 0; i < n_attrs; i++)
    {
      const GraftAttr *attr = &attrs[i];
      const GraftAttrSchema *expected = graft_schema_find_attr (schema, attr->name);

      if (expected == NULL && is_ignored (schema, attr))
        continue;
      if (expected == NULL)
        return fail_unknown_attr (schema, node, attr->name, error);
      if (has_attr (i, attrs, attr->name))
        return graft_fail (error, GRAFT_ERROR_ATTRIBUTE,
                           _ ("The attribute “%s” is given twice. Remove one of them."), attr->name);
      if (attr->reference == NULL && !check_attr_value (expected, attr, error))
        return FALSE;
    }

  for (guint i = 0; i < schema->n_attrs; i++)
    if (schema->attrs[i].required && !has_attr (n_attrs, attrs, schema->attrs[i].name))
      return graft_fail (error, GRAFT_ERROR_ATTRIBUTE,
                         _ ("In opset %d, %s needs the attribute “%s”. Set it."), opset_of (schema, node),
                         schema->name, schema->attrs[i].name);
  return TRUE;
}

/* ONNX Runtime adds to its own operators without giving them a new version. */
static gboolean
check_nothing_is_new (const GraftSchema *schema, const GraftNode *node, guint n_attrs, const GraftAttr *attrs,
                      GError **error)
{
  if (count_named (node->inputs, node->n_inputs) > schema->max_inputs
      || count_named (node->outputs, node->n_outputs) > schema->max_outputs)
    return graft_fail (error, GRAFT_ERROR_UNSUPPORTED,
                       _ ("%s has more inputs or outputs here than Graft knows of. A later ONNX Runtime may "
                          "have added them."),
                       schema->name);
  for (guint i = 0; i < n_attrs; i++)
    {
      const GraftAttr *attr = &attrs[i];
      const GraftAttrSchema *expected = graft_schema_find_attr (schema, attr->name);

      if (expected == NULL
              ? !is_ignored (schema, attr)
              : attr->type == GRAFT_ATTR_STRING && attr->count == 1 && !is_choice (expected, attr))
        return graft_fail (
            error, GRAFT_ERROR_UNSUPPORTED,
            _ ("Graft does not know the attribute “%s” of %s as it is given here. A later ONNX "
               "Runtime may have added it."),
            attr->name, schema->name);
    }
  return TRUE;
}

gboolean
graft_schema_check_node (const GraftSchema *schema, const GraftNode *node, guint n_attrs,
                         const GraftAttr *attrs, GError **error)
{
  if (g_str_equal (schema->domain, "com.microsoft")
      && !check_nothing_is_new (schema, node, n_attrs, attrs, error))
    return FALSE;
  /* An attribute that has become an input also leaves the node an input short, and says more. */
  for (guint i = node->n_inputs; i < MIN (schema->min_inputs, schema->n_inputs); i++)
    if (has_attr (n_attrs, attrs, schema->inputs[i].name))
      return fail_unknown_attr (schema, node, schema->inputs[i].name, error);

  return check_inputs (schema, node, error) && check_outputs (schema, node, error)
         && check_attrs (schema, node, n_attrs, attrs, error);
}

/* ONNX Runtime has one kernel for several opsets, which knows the choices that any of them added. */
static gboolean
is_later_choice (const GraftSchema *schema, const GraftAttrSchema *expected, const GraftAttr *attr)
{
  const GraftAttrSchema *newest =
      graft_schema_find_attr (graft_schema_find (schema->domain, schema->name, G_MAXINT), attr->name);

  return newest != NULL && newest->choices != NULL && is_choice (newest, attr)
         && g_strv_contains (newest->choices, expected->choices[0]);
}

static gboolean
is_tolerated (const GraftSchema *schema, const GraftAttr *attr)
{
  const GraftAttrSchema *expected = graft_schema_find_attr (schema, attr->name);
  g_autofree char *lower = NULL;

  if (expected == NULL || attr->type != GRAFT_ATTR_STRING || attr->count != 1 || is_choice (expected, attr))
    return is_odd_flag (attr);
  lower = g_ascii_strdown (attr->strings[0], -1);
  return is_later_choice (schema, expected, attr)
         || (g_str_equal (schema->name, "RoiAlign") && g_str_equal (attr->name, "mode")
             && g_strv_contains (expected->choices, lower));
}

gboolean
graft_schema_tolerates_node (const GraftNode *node)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  g_autoptr (GArray) rest = g_array_new (FALSE, FALSE, sizeof (GraftAttr));

  for (guint i = 0; schema != NULL && i < node->n_attrs; i++)
    if (!is_tolerated (schema, &node->attrs[i]))
      g_array_append_val (rest, node->attrs[i]);
  return schema != NULL && rest->len < node->n_attrs
         && graft_schema_check_node (schema, node, rest->len, (const GraftAttr *) rest->data, NULL);
}

static const char *
input_label (const GraftSchema *schema, const GraftNode *node, guint index)
{
  return node->inputs[index] != NULL ? node->inputs[index]->name
                                     : graft_schema_get_input (schema, index)->name;
}

static gboolean
is_allowed (const GraftParamSchema *param, const GraftInfo *info)
{
  if (info->kind == GRAFT_KIND_UNKNOWN)
    return TRUE;
  if (info->kind != GRAFT_KIND_TENSOR)
    return param->takes_containers;
  if (info->dtype == GRAFT_DTYPE_UNKNOWN)
    return param->tensor_dtypes != 0;
  return (param->tensor_dtypes >> info->dtype & 1) != 0;
}

static gboolean
fail_not_allowed (const GraftSchema *schema, const GraftNode *node, guint index, const GraftInfo *info,
                  GError **error)
{
  const GraftParamSchema *param = graft_schema_get_input (schema, index);
  const char *label = input_label (schema, node, index);
  g_autofree char *found = graft_info_to_string (info);
  g_autoptr (GString) allowed = g_string_new (NULL);

  if (param->tensor_dtypes == 0)
    return graft_fail (
        error, GRAFT_ERROR_TYPE,
        _ ("“%s” is %s, but %s takes no plain tensor as its input “%s”. Connect another value."), label,
        found, schema->name, param->name);
  if (info->kind != GRAFT_KIND_TENSOR)
    return graft_fail (error, GRAFT_ERROR_TYPE,
                       _ ("“%s” is %s, but %s needs a tensor as its input “%s”. Connect another value."),
                       label, found, schema->name, param->name);

  for (int dtype = 1; dtype < GRAFT_N_DTYPES; dtype++)
    if (param->tensor_dtypes >> dtype & 1)
      g_string_append_printf (allowed, "%s%s", allowed->len > 0 ? ", " : "", graft_dtype_name (dtype));
  return graft_fail (
      error, GRAFT_ERROR_TYPE,
      _ ("“%s” is %s, which %s does not take as its input “%s” in opset %d. Cast it to one of: %s."), label,
      graft_dtype_name (info->dtype), schema->name, param->name, opset_of (schema, node), allowed->str);
}

static gboolean
is_constant (const GraftValue *value)
{
  return value != NULL && graft_value_is_stored (value);
}

static gboolean
fail_disagreement (const GraftSchema *schema, const GraftNode *node, GraftInfo *const *inputs, guint first,
                   guint second, int *culprit, GError **error)
{
  /* A constant is the likelier mistake, and the easier one to mend. */
  gboolean blame_first = is_constant (node->inputs[first]) && !is_constant (node->inputs[second]);
  guint blamed = blame_first ? first : second;
  guint other = blame_first ? second : first;

  *culprit = (int) blamed;
  return graft_fail (error, GRAFT_ERROR_TYPE,
                     _ ("“%s” is %s but “%s” is %s, and %s needs them to be of one type. Cast one of them."),
                     input_label (schema, node, blamed), graft_dtype_name (inputs[blamed]->dtype),
                     input_label (schema, node, other), graft_dtype_name (inputs[other]->dtype),
                     schema->name);
}

static gboolean
has_dtype (const GraftInfo *info)
{
  return info != NULL && info->kind == GRAFT_KIND_TENSOR && info->dtype != GRAFT_DTYPE_UNKNOWN;
}

gboolean
graft_schema_check_types (const GraftSchema *schema, const GraftNode *node, GraftInfo *const *inputs,
                          int *culprit, GError **error)
{
  for (guint i = 0; i < node->n_inputs; i++)
    {
      const GraftParamSchema *param = graft_schema_get_input (schema, i);
      guint first = 0;

      if (param == NULL || inputs[i] == NULL)
        continue;
      if (!is_allowed (param, inputs[i]))
        {
          *culprit = (int) i;
          return fail_not_allowed (schema, node, i, inputs[i], error);
        }
      if (!param->homogeneous || !has_dtype (inputs[i]))
        continue;

      /* Type names are interned. The search ends at @i itself. */
      while (!has_dtype (inputs[first])
             || graft_schema_get_input (schema, first)->type_name != param->type_name)
        first++;
      if (inputs[first]->dtype != inputs[i]->dtype)
        return fail_disagreement (schema, node, inputs, first, i, culprit, error);
    }
  return TRUE;
}
