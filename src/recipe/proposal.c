#include "recipe/proposal.h"

#include "edit/delete.h"
#include "line/address.h"
#include "line/dims-word.h"
#include "line/line.h"
#include "line/tensor-operand.h"
#include "ops/op.h"
#include "recipe/composite.h"
#include "recipe/defaults.h"
#include "tensor/literal.h"

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return g_ascii_strcasecmp ((*(const GraftSchema *const *) a)->name,
                             (*(const GraftSchema *const *) b)->name);
}

GPtrArray *
graft_proposal_list_operators (const GraftGraph *graph)
{
  static const char *const domains[] = { "", "ai.onnx.ml", "com.microsoft" };
  GPtrArray *schemas = g_ptr_array_new ();

  for (guint i = 0; i < G_N_ELEMENTS (domains); i++)
    {
      int opset = graft_graph_get_opset (graph, domains[i]);
      g_autoptr (GPtrArray) all = opset > 0 ? graft_schema_list (domains[i], opset) : g_ptr_array_new ();

      for (guint j = 0; j < all->len; j++)
        {
          const GraftSchema *schema = all->pdata[j];

          if (!schema->deprecated && !schema->extension)
            g_ptr_array_add (schemas, (gpointer) schema);
        }
    }

  for (const GraftSchema *schema = graft_composite_schemas; schema->name != NULL; schema++)
    g_ptr_array_add (schemas, (gpointer) schema);
  g_ptr_array_sort (schemas, compare_names);
  return schemas;
}

/* Returns: (transfer full): the type that @text, as in GraftProposal.inputs, begins with; else unknown */
static GraftInfo *
dup_written_type (const GraftGraph *graph, const char *text)
{
  g_autofree char *typed = g_strndup (text, strcspn (text, "="));
  g_autofree char *head = graft_normalize_punctuation (typed);
  g_autofree char *name = g_strstrip (g_strndup (head, strcspn (head, "[(")));
  GraftInfo *type = NULL;

  if (graft_word_begins_with_type (text))
    type = graft_dims_word_parse (graph->model, "input", graft_dtype_from_name (name), strpbrk (head, "[("),
                                  NULL);
  return type != NULL ? type : graft_info_ref (graft_info_unknown ());
}

/* Returns: (transfer full): the type of the first input. @first: (nullable) */
static GraftInfo *
dup_first_type (const GraftPlacement *placement, const GraftShapes *shapes, const char *first)
{
  const GraftValue *value =
      placement->replaced != NULL ? graft_node_get_input (placement->replaced, 0) : placement->value;

  if (first != NULL)
    value = graft_address_find_value (placement->graph, first, NULL);
  if (value != NULL)
    return graft_info_ref (graft_shapes_get (shapes, value));
  return dup_written_type (placement->graph, first != NULL ? first : "");
}

static void
block (GraftNode *node, GPtrArray *pending, GHashTable *blocked)
{
  if (node != NULL && g_hash_table_add (blocked, node))
    g_ptr_array_add (pending, node);
}

static void
block_readers (const GraftValue *value, GPtrArray *pending, GHashTable *blocked)
{
  for (guint i = 0; value != NULL && i < value->n_uses; i++)
    block (graft_node_get_ancestor_in (value->uses[i].node, value->graph), pending, blocked);
}

/* Returns: (transfer container): the nodes that will depend on a node at @placement */
static GHashTable *
find_dependents (const GraftPlacement *placement)
{
  GHashTable *blocked = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  block (placement->replaced, pending, blocked);
  if (placement->splice && placement->readers.node != NULL)
    block (placement->readers.node, pending, blocked);
  else if (placement->splice && !placement->readers.output_only)
    block_readers (placement->value, pending, blocked);
  for (const GraftGraph *graph = placement->graph; graph != NULL; graph = graft_graph_get_parent (graph))
    block (graph->owner, pending, blocked);

  for (guint i = 0; i < pending->len; i++)
    {
      const GraftNode *node = pending->pdata[i];

      for (guint k = 0; k < node->n_outputs; k++)
        block_readers (node->outputs[k], pending, blocked);
    }
  return blocked;
}

/* Returns: (transfer container): all that a node at @placement can read, the latest first */
static GPtrArray *
list_readable (const GraftPlacement *placement)
{
  g_autoptr (GHashTable) blocked = find_dependents (placement);
  GPtrArray *values = g_ptr_array_new ();

  for (const GraftGraph *graph = placement->graph; graph != NULL; graph = graft_graph_get_parent (graph))
    {
      for (const GraftNode *node = graph->last_node; node != NULL; node = node->previous)
        for (guint i = 0; i < node->n_outputs && !g_hash_table_contains (blocked, node); i++)
          if (node->outputs[i] != NULL)
            g_ptr_array_add (values, node->outputs[i]);
      for (guint i = graft_graph_count (graph, GRAFT_ROLE_INPUT); i-- > 0;)
        {
          GraftValue *input = graft_graph_get_entry (graph, GRAFT_ROLE_INPUT, i)->value;

          if (graft_value_find_entry (input, GRAFT_ROLE_INITIALIZER) == NULL)
            g_ptr_array_add (values, input);
        }
      for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i++)
        g_ptr_array_add (values, graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i)->value);
    }
  return values;
}

static gboolean
can_broadcast (const GraftInfo *a, const GraftInfo *b)
{
  for (int back = 1; back <= MIN (a->rank, b->rank); back++)
    {
      GraftDim one = a->dims[a->rank - back], other = b->dims[b->rank - back];

      if (!graft_dim_is (one, 1) && !graft_dim_is (other, 1) && graft_dim_equal (one, other) == GRAFT_NO)
        return FALSE;
    }
  return TRUE;
}

/* @usual: the type that the input would start out with */
static gboolean
suits (const GraftSchema *schema, guint index, const GraftInfo *type, const GraftInfo *first,
       const GraftInfo *usual)
{
  const GraftParamSchema *param = graft_schema_get_input (schema, index);
  const GraftOp *op = graft_op_find (schema->domain, schema->name);

  if (type->kind != GRAFT_KIND_TENSOR)
    return type->kind == GRAFT_KIND_UNKNOWN || param->takes_containers;
  if (type->dtype != GRAFT_DTYPE_UNKNOWN && param->type_name != NULL
      && !(param->tensor_dtypes & (1U << type->dtype)))
    return FALSE;
  if (index == 0)
    return graft_defaults_takes_rank (schema, type->rank);

  if (param->homogeneous && g_strcmp0 (param->type_name, schema->inputs[0].type_name) == 0
      && first->dtype != GRAFT_DTYPE_UNKNOWN && type->dtype != GRAFT_DTYPE_UNKNOWN
      && type->dtype != first->dtype)
    return FALSE;
  if (op != NULL && op->axes == GRAFT_AXES_BROADCAST)
    return can_broadcast (type, first);
  if (op != NULL && op->axes == GRAFT_AXES_MATMUL)
    return type->rank < 1 || first->rank < 1
           || graft_dim_equal (type->dims[MAX (type->rank - 2, 0)], first->dims[first->rank - 1]) != GRAFT_NO;
  return usual->rank < 0 || type->rank < 0 || type->rank == usual->rank
         || graft_op_get_input_trait (op, index)->role == GRAFT_INPUT_INDEX;
}

GPtrArray *
graft_proposal_list_values (const GraftSchema *schema, guint index, const GraftPlacement *placement,
                            const GraftShapes *shapes, const char *first)
{
  const GraftParamSchema *param = schema != NULL ? graft_schema_get_input (schema, index) : NULL;
  g_autoptr (GraftInfo) first_type = dup_first_type (placement, shapes, first);
  g_autoptr (GPtrArray) readable = list_readable (placement);
  gboolean is_wide = FALSE;
  g_autofree char *text =
      param != NULL ? graft_defaults_dup (schema, param->name, first_type, graft_dim_int (1), &is_wide)
                    : NULL;
  g_autoptr (GraftInfo) usual = dup_written_type (placement->graph, text != NULL ? text : "");
  GPtrArray *values = g_ptr_array_new (), *constants = g_ptr_array_new ();

  for (guint i = 0; i < readable->len; i++)
    {
      GraftValue *value = readable->pdata[i];

      if (param == NULL || suits (schema, index, graft_shapes_get (shapes, value), first_type, usual))
        g_ptr_array_add (graft_value_is_stored (value) ? constants : values, value);
    }
  g_ptr_array_extend_and_steal (values, constants);
  return values;
}

/* Returns: (transfer full): the latest result that suits, or else the type of a new input */
static char *
propose_first_input (const GraftSchema *schema, const GraftPlacement *placement, const GraftShapes *shapes)
{
  g_autoptr (GPtrArray) values = graft_proposal_list_values (schema, 0, placement, shapes, NULL);
  g_autoptr (GraftInfo) type = graft_defaults_dup_input_type (schema);

  if (values->len > 0 && !graft_value_is_stored (values->pdata[0]))
    return graft_line_value_word (values->pdata[0]);
  return placement->graph == placement->graph->model->graph ? graft_info_to_string (type) : g_strdup ("");
}

/* Whether input @index of the node that is replaced still makes sense to @schema. */
static gboolean
keeps_input (const GraftSchema *schema, const GraftNode *replaced, guint index)
{
  const GraftSchema *former = replaced != NULL ? graft_schema_for_node (replaced) : NULL;
  const GraftParamSchema *param = former != NULL ? graft_schema_get_input (former, index) : NULL;

  if (replaced == NULL || graft_node_get_input (replaced, index) == NULL)
    return FALSE;
  if (index == 0 || former == NULL || !graft_edit_is_constant (replaced->inputs[index]))
    return TRUE;
  if (former->category == GRAFT_CATEGORY_MATH && schema->category == GRAFT_CATEGORY_MATH)
    return TRUE;

  /* Layers lay their weights out each in its own way. */
  return param != NULL && g_str_equal (param->name, graft_schema_get_input (schema, index)->name)
         && (former == schema || schema->category != GRAFT_CATEGORY_LAYER);
}

static char *
dup_kept_inputs (const GraftSchema *schema, const GraftNode *replaced, guint index)
{
  guint end = schema->inputs[index].option == GRAFT_PARAM_VARIADIC ? replaced->n_inputs : index + 1;
  GString *text = g_string_new (NULL);

  for (guint i = index; i < end; i++)
    {
      g_autofree char *word = graft_line_value_word (replaced->inputs[i]);

      g_string_append_printf (text, "%s%s", i > index ? "," : "", word);
    }
  return g_string_free (text, FALSE);
}

static char *
dup_any_constant (const GraftParamSchema *param, const GraftInfo *input)
{
  const GraftDType liked[] = { input->dtype, GRAFT_DTYPE_FLOAT32, GRAFT_DTYPE_INT64, GRAFT_DTYPE_BOOL };

  if (g_str_equal (param->name, "roi"))
    return g_strdup ("float32[0]=");

  for (guint i = 0; i < G_N_ELEMENTS (liked); i++)
    if (param->tensor_dtypes & (1U << liked[i]))
      return g_strdup_printf ("%s[]=1", graft_dtype_name (liked[i]));
  return g_strdup ("");
}

static char *
propose_input (GraftProposal *self, const GraftPlacement *placement, guint index, const GraftInfo *input,
               GraftDim width)
{
  const GraftParamSchema *param = &self->schema->inputs[index];
  char *text;

  if (keeps_input (self->schema, placement->replaced, index))
    return dup_kept_inputs (self->schema, placement->replaced, index);
  if (index == 0)
    return graft_line_value_word (placement->value);

  text = graft_defaults_dup (self->schema, param->name, input, width, &self->is_wide);
  if (text != NULL)
    return text;
  return param->option == GRAFT_PARAM_SINGLE ? dup_any_constant (param, input) : g_strdup ("");
}

static char *
propose_attr (GraftProposal *self, const GraftPlacement *placement, const GraftAttrSchema *rule,
              const GraftInfo *input, GraftDim width)
{
  const GraftSchema *former =
      placement->replaced != NULL ? graft_schema_for_node (placement->replaced) : NULL;
  const GraftAttr *kept = former != NULL ? graft_node_find_attr (placement->replaced, rule->name) : NULL;
  GraftCategory category = self->schema->category;
  gboolean is_akin = former == self->schema
                     || (former != NULL && former->category == category
                         && (category == GRAFT_CATEGORY_POOL || category == GRAFT_CATEGORY_REDUCTION));
  g_autofree char *text = NULL;

  if (is_akin && kept != NULL && kept->type == rule->type)
    text = graft_attr_to_text (kept);
  else if (!is_akin || rule->required)
    text = graft_defaults_dup (self->schema, rule->name, input, width, &self->is_wide);

  /* What later opsets take as an input, earlier ones take as an attribute. */
  if (text != NULL && rule->type != GRAFT_ATTR_TENSOR && strstr (text, "]=") != NULL)
    return g_strdup (strstr (text, "]=") + 2);
  return g_strdup (text != NULL ? text : "");
}

GraftProposal *
graft_proposal_new (const GraftSchema *schema, const GraftPlacement *placement, const GraftShapes *shapes,
                    const char *first, gint64 width)
{
  GraftProposal *self = g_new0 (GraftProposal, 1);
  gboolean is_loose = placement->value == NULL && placement->replaced == NULL && schema->n_inputs > 0;
  g_autofree char *chosen =
      first == NULL && is_loose ? propose_first_input (schema, placement, shapes) : g_strdup (first);
  g_autoptr (GraftInfo) input = dup_first_type (placement, shapes, chosen);
  GraftDim size = width > 0 ? graft_dim_int (width) : graft_defaults_get_width (schema, input);

  self->schema = schema;
  self->width = graft_dim_is_int (size) ? size.value : 0;
  if (placement->replaced != NULL)
    self->name = g_strdup (graft_node_get_label (placement->replaced));
  else
    self->name = graft_model_dup_unique_node_name (placement->graph->model, schema->name);

  self->inputs = g_new0 (char *, schema->n_inputs + 1);
  for (guint i = 0; i < schema->n_inputs; i++)
    self->inputs[i] =
        i == 0 && chosen != NULL ? g_strdup (chosen) : propose_input (self, placement, i, input, size);
  self->attrs = g_new0 (char *, schema->n_attrs + 1);
  for (guint i = 0; i < schema->n_attrs; i++)
    self->attrs[i] = propose_attr (self, placement, &schema->attrs[i], input, size);
  return self;
}

void
graft_proposal_free (GraftProposal *proposal)
{
  g_free (proposal->name);
  g_strfreev (proposal->inputs);
  g_strfreev (proposal->attrs);
  g_free (proposal);
}
