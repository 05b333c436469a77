/* Whether a target has a kernel for a node, and whether the node keeps to its limits. */
#include "model/stored.h"
#include "ops/op.h"
#include "target/search.h"
#include "tensor/convert.h"

typedef struct
{
  GraftSearch *search;
  const GraftNode *node;
  const GraftSchema *schema; /* nullable */
  int opset;                 /* that the node will have in the target */
} Subject;

static const GraftInfo *
get_info (const Subject *s, const GraftValue *value)
{
  return graft_shapes_get (s->search->shapes, value);
}

static gboolean
is_among (const Subject *s, const GraftInfo *info, guint64 types)
{
  static const guint64 containers[] = { [GRAFT_KIND_SEQUENCE] = GRAFT_TYPES_SEQUENCE,
                                        [GRAFT_KIND_OPTIONAL] = GRAFT_TYPES_OPTIONAL,
                                        [GRAFT_KIND_MAP] = GRAFT_TYPES_MAP };
  GraftDType converted = s->search->target->converts[info->dtype];

  if (info->kind > GRAFT_KIND_TENSOR)
    return (types & containers[info->kind]) != 0;
  return info->dtype == GRAFT_DTYPE_UNKNOWN || (types >> info->dtype & 1) != 0
         || (converted != GRAFT_DTYPE_UNKNOWN && (types >> converted & 1) != 0);
}

static const char *
get_main_type (const GraftSchema *schema)
{
  for (guint i = 0; i < schema->n_inputs; i++)
    if (g_str_equal (schema->inputs[i].type_name, "T"))
      return "T";
  return (schema->n_inputs > 0 ? schema->inputs : schema->outputs)->type_name;
}

/* The types that a target computes in do not bind what only converts, measures or indexes. */
static gboolean
computes_with (const Subject *s, const GraftParamSchema *param, guint index)
{
  const GraftOp *op = graft_op_for_node (s->node);

  return index < s->node->n_inputs && !graft_node_is (s->node, "Cast")
         && (op == NULL || op->axes != GRAFT_AXES_MEASURE)
         && (param->tensor_dtypes & (param->tensor_dtypes - 1)) != 0 && !graft_node_has_graphs (s->node);
}

/* Inputs are numbered first, and outputs after them. */
static const GraftValue *
get_operand (const Subject *s, guint index, const GraftParamSchema **param)
{
  guint output = index - s->node->n_inputs;

  *param = index < s->node->n_inputs ? graft_schema_get_input (s->schema, index)
                                     : graft_schema_get_output (s->schema, output);
  return *param == NULL              ? NULL
         : index < s->node->n_inputs ? s->node->inputs[index]
                                     : s->node->outputs[output];
}

static guint64
get_allowed (const Subject *s, const GraftKernel *kernel, const GraftParamSchema *param, guint index)
{
  guint64 types = computes_with (s, param, index) ? s->search->target->types : G_MAXUINT64;

  for (guint i = 0; i < kernel->n_choices; i++)
    if (g_str_equal (*kernel->choices[i].name != '\0' ? kernel->choices[i].name : get_main_type (s->schema),
                     param->type_name)
        || g_str_equal (kernel->choices[i].name, param->name))
      types &= kernel->choices[i].types;
  return types;
}

/* Returns: the first operand that @kernel cannot take, or -1 */
static int
find_misfit (const Subject *s, const GraftKernel *kernel, guint64 *allowed)
{
  for (guint i = 0; s->schema != NULL && i < s->node->n_inputs + s->node->n_outputs; i++)
    {
      const GraftParamSchema *param;
      const GraftValue *value = get_operand (s, i, &param);

      if (value != NULL && !is_among (s, get_info (s, value), *allowed = get_allowed (s, kernel, param, i)))
        {
          *allowed &= param->tensor_dtypes;
          return (int) i;
        }
    }
  return -1;
}

static void
report_type (const Subject *s, int operand, guint64 allowed)
{
  const GraftParamSchema *param;
  const GraftValue *value = get_operand (s, operand, &param);
  const GraftInfo *info = get_info (s, value);
  g_autofree char *type = info->kind == GRAFT_KIND_TENSOR ? g_strdup (graft_dtype_name (info->dtype))
                                                          : graft_info_to_string (info);
  GraftObstacle *obstacle =
      graft_search_add (s->search, GRAFT_OBSTACLE_TYPE, s->node, _ ("%s has no %s for %s, the type of “%s”."),
                        s->search->target->title, s->node->op_type, type, value->name);

  obstacle->input = operand < (int) s->node->n_inputs ? operand : -1;
  obstacle->types = allowed;
}

/* The kernel that fits the most operands says which one is at fault. */
static gboolean
check_kernels (const Subject *s, const GraftKernel *kernels, guint count)
{
  int operand = -1, earlier = 0;
  guint64 allowed = 0, types;

  for (const GraftKernel *kernel = kernels; kernel < kernels + count; kernel++)
    {
      int misfit = find_misfit (s, kernel, &types);

      if (s->opset > kernel->last && misfit < 0)
        earlier = MAX (earlier, kernel->last);
      if (s->opset < kernel->first || s->opset > kernel->last)
        continue;
      if (misfit < 0)
        return TRUE;
      allowed = misfit > operand ? types : misfit == operand ? allowed | types : allowed;
      operand = MAX (operand, misfit);
    }
  if (operand >= 0)
    report_type (s, operand, allowed);
  else if (earlier > 0)
    graft_search_add (s->search, GRAFT_OBSTACLE_OPERATOR, s->node, _ ("%s has %s only up to opset %d."),
                      s->search->target->title, s->node->op_type, earlier)
        ->number = earlier;
  else
    graft_search_add (s->search, GRAFT_OBSTACLE_OPERATOR, s->node,
                      count > 0 ? _ ("%s has no %s in this opset.") : _ ("%s has no %s."),
                      s->search->target->title, s->node->op_type);
  return FALSE;
}

static gboolean
allows_text (const GraftLimit *limit, const char *text, gboolean is_number)
{
  gboolean is_listed = FALSE;

  for (guint i = 0; limit->values[i] != NULL; i++)
    is_listed |= is_number ? g_ascii_strtod (limit->values[i], NULL) == g_ascii_strtod (text, NULL)
                           : g_str_equal (limit->values[i], text);
  return is_listed == (limit->kind == GRAFT_LIMIT_ONE_OF);
}

/* Returns: (transfer full) (nullable): a value of the attribute, stated or by default, that is not allowed */
static char *
find_refused_value (const Subject *s, const GraftLimit *limit)
{
  const GraftAttr *attr = graft_node_find_attr (s->node, limit->name);
  const GraftAttrSchema *known = s->schema != NULL ? graft_schema_find_attr (s->schema, limit->name) : NULL;

  if (attr == NULL && known != NULL && known->default_text != NULL
      && !allows_text (limit, known->default_text, known->type != GRAFT_ATTR_STRING))
    return g_strdup (known->default_text);
  for (guint i = 0; attr != NULL && i < attr->count; i++)
    {
      gboolean is_text = attr->type == GRAFT_ATTR_STRING || attr->type == GRAFT_ATTR_STRINGS;
      char number[G_ASCII_DTOSTR_BUF_SIZE] = "";

      if (attr->type == GRAFT_ATTR_INT || attr->type == GRAFT_ATTR_INTS)
        g_snprintf (number, sizeof number, "%lld", (long long) attr->ints[i]);
      else if (attr->type == GRAFT_ATTR_FLOAT || attr->type == GRAFT_ATTR_FLOATS)
        g_ascii_formatd (number, sizeof number, "%g", attr->floats[i]);
      if (!allows_text (limit, is_text ? attr->strings[i] : number, !is_text))
        return g_strdup (is_text ? attr->strings[i] : number);
    }
  return NULL;
}

/* Whether @value is stored, and each of its numbers has @sign. */
static gboolean
has_sign (const GraftValue *value, int sign)
{
  g_autoptr (GraftTensor) tensor = graft_value_load_stored (value);

  for (gint64 i = 0; tensor != NULL && i < tensor->count; i++)
    if (sign == 0 ? graft_tensor_get_double (tensor, i) != 0
                  : !(sign * graft_tensor_get_double (tensor, i) > 0))
      return FALSE;
  return tensor != NULL;
}

/* Many an attribute is an input in later opsets, and its limit still holds there. */
static gboolean
allows_input (const GraftLimit *limit, const GraftValue *value)
{
  g_autoptr (GraftTensor) tensor = graft_value_load_stored (value);
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  for (gint64 i = 0; tensor != NULL && i < tensor->count; i++)
    if (!allows_text (limit,
                      g_ascii_formatd (number, sizeof number,
                                       graft_dtype_is_float (tensor->dtype) ? "%g" : "%.0f",
                                       graft_tensor_get_double (tensor, i)),
                      TRUE))
      return FALSE;
  return tensor != NULL;
}

static gboolean
broadcasts (const Subject *s, const GraftLimit *limit, const GraftValue *input)
{
  const GraftInfo *info = get_info (s, input), *result = get_info (s, graft_node_get_output (s->node, 0));

  if (info->rank < 0 || result->rank < 0
      || (graft_value_is_stored (input) && graft_dim_is (graft_info_count (info), 1)))
    return FALSE;
  for (int axis = 0; limit->kind == GRAFT_LIMIT_SAME_SHAPE && info->rank == result->rank && axis < info->rank;
       axis++)
    if (graft_dim_is (info->dims[axis], 1) && !graft_dim_is (result->dims[axis], 1))
      return TRUE;
  return info->rank != result->rank;
}

/* Returns: (nullable): a message with places for the target, the operator and the input */
static const char *
judge_input (const Subject *s, const GraftLimit *limit, guint index)
{
  const GraftParamSchema *param = s->schema != NULL ? graft_schema_get_input (s->schema, index) : NULL;
  const GraftValue *input = s->node->inputs[index];
  gboolean is_meant = param != NULL && g_strcmp0 (param->name, limit->name) == 0;

  if (limit->kind == GRAFT_LIMIT_CONSTANT && is_meant && !graft_value_is_stored (input))
    return _ ("%s wants a constant where this %s reads “%s”.");
  if (limit->kind == GRAFT_LIMIT_ZERO && is_meant && !has_sign (input, 0))
    return _ ("%s wants zeros where this %s reads “%s”.");
  if (limit->kind == GRAFT_LIMIT_POSITIVE && is_meant && !has_sign (input, 1))
    return _ ("%s wants numbers above zero where this %s reads “%s”.");
  if ((limit->kind == GRAFT_LIMIT_ONE_OF || limit->kind == GRAFT_LIMIT_NONE_OF) && is_meant
      && !allows_input (limit, input))
    return _ ("%s wants other numbers where this %s reads “%s”.");
  if (limit->kind >= GRAFT_LIMIT_SAME_RANK && broadcasts (s, limit, input))
    return _ ("In %s, %s cannot broadcast “%s” to its result.");
  return NULL;
}

static GraftObstacle *
judge (const Subject *s, const GraftLimit *limit)
{
  const GraftNode *node = s->node;
  const char *title = s->search->target->title, *message;
  int rank = get_info (s, graft_node_get_input (node, 0))->rank;
  g_autofree char *refused = NULL;

  if (limit->kind == GRAFT_LIMIT_REQUIRED && graft_node_find_attr (node, limit->name) == NULL
      && s->schema != NULL && graft_schema_find_attr (s->schema, limit->name) != NULL)
    return graft_search_add (s->search, GRAFT_OBSTACLE_LIMIT, node, _ ("%s wants a %s to state its %s."),
                             title, node->op_type, limit->name);
  if ((limit->kind == GRAFT_LIMIT_ONE_OF || limit->kind == GRAFT_LIMIT_NONE_OF)
      && (refused = find_refused_value (s, limit)) != NULL)
    return graft_search_add (s->search, GRAFT_OBSTACLE_LIMIT, node, _ ("%s has no %s with %s=%s."), title,
                             node->op_type, limit->name, refused);
  if (limit->kind == GRAFT_LIMIT_RANK && rank >= 0 && (rank < limit->least || rank > limit->number))
    return graft_search_add (s->search, GRAFT_OBSTACLE_LIMIT, node, _ ("%s has no %s for %d axes."), title,
                             node->op_type, rank);
  for (guint i = limit->number; limit->kind == GRAFT_LIMIT_OUTPUTS && i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      return graft_search_add (s->search, GRAFT_OBSTACLE_LIMIT, node,
                               _ ("In %s, %s cannot give the output “%s”."), title, node->op_type,
                               node->outputs[i]->name);
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && (message = judge_input (s, limit, i)) != NULL)
      {
        GraftObstacle *obstacle = graft_search_add (s->search, GRAFT_OBSTACLE_LIMIT, node, message, title,
                                                    node->op_type, node->inputs[i]->name);

        obstacle->input = (int) i;
        return obstacle;
      }
  return NULL;
}

static void
say_once (const Subject *s, const char *format)
{
  if (g_hash_table_add (s->search->said, (char *) s->node->op_type))
    graft_search_add (s->search, GRAFT_OBSTACLE_UNCHECKED, s->node, format, s->search->target->title,
                      s->node->op_type);
}

void
graft_search_operator (GraftSearch *search, const GraftNode *node)
{
  static const GraftKernel any = { 0, G_MAXINT };
  const char *domain = graft_node_get_domain (node);
  const GraftSupport *support = graft_target_find_support (search->target, node);
  const GraftOpsetRange *range = graft_target_find_opsets (search->target, domain);
  Subject s = { search, node, graft_schema_for_node (node),
                MAX (graft_graph_get_opset (node->graph, domain), 1) };
  gboolean is_listed = support != NULL && support->is_listed;

  /* Kernels name types as the form does that the target reads. */
  if (range != NULL && s.opset > range->highest)
    {
      s.opset = range->highest;
      s.schema = graft_schema_find (domain, node->op_type, s.opset);
    }
  if (is_listed ? !check_kernels (&s, (GraftKernel *) support->kernels->data, support->kernels->len)
                : !check_kernels (&s, &any, !search->target->lists_operators))
    return;
  if (is_listed ? support->is_untested : *domain != '\0')
    say_once (&s, _ ("Could not be checked: it is not known whether %s has %s."));
  else if (get_info (&s, graft_node_get_input (node, 0))->kind == GRAFT_KIND_UNKNOWN
           && graft_node_get_input (node, 0) != NULL && !graft_node_has_graphs (node)
           && g_hash_table_add (search->said, (char *) "?"))
    graft_search_add (
        search, GRAFT_OBSTACLE_UNCHECKED, node,
        _ ("Could not be checked from here on: the type of “%s” is not known, and %s may lack it."),
        node->inputs[0]->name, search->target->title);
  for (guint i = 0; support != NULL && i < support->limits->len; i++)
    {
      const GraftLimit *limit = &g_array_index (support->limits, GraftLimit, i);
      GraftObstacle *obstacle = judge (&s, limit);

      if (obstacle != NULL)
        obstacle->limit = limit;
    }
}
