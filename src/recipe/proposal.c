#include "recipe/proposal.h"

#include "edit/delete.h"
#include "line/address.h"
#include "line/dims-word.h"
#include "line/line.h"
#include "line/tensor-file.h"
#include "line/tensor-operand.h"
#include "line/words.h"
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

static char *
dup_fresh_word (const GraftProposal *self, const GraftGraph *graph, const char *suffix)
{
  g_autofree char *wish = g_strconcat (*self->name != '\0' ? self->name : self->schema->name, suffix, NULL);
  g_autofree char *name = graft_model_dup_unique_value_name (graph->model, wish);

  return graft_word_escape (name);
}

static void
append_line (GString *recipe, char *line)
{
  g_string_append_printf (recipe, "%s\n", line);
  g_free (line);
}

/* Returns: (transfer full): the word for a new input of type @text, after adding the line that creates it */
static char *
write_model_input (const GraftProposal *self, guint index, const GraftGraph *graph, GString *recipe)
{
  g_autofree char *text = graft_normalize_punctuation (self->inputs[index]);
  g_autofree char *dtype = g_strstrip (g_strndup (text, strcspn (text, "[(")));
  g_autofree char *name = graft_model_dup_unique_value_name (
      graph->model, index == 0 ? "input" : self->schema->inputs[index].name);

  append_line (recipe, graft_line_for_graph ("add-input", graph, name, dtype, strpbrk (text, "[("), NULL));
  return g_steal_pointer (&name);
}

/* Returns: (transfer full): a word for each input */
static GPtrArray *
write_inputs (const GraftProposal *self, const GraftGraph *graph, GString *recipe)
{
  GPtrArray *words = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; self->inputs[i] != NULL; i++)
    {
      const char *text = self->inputs[i];
      gboolean is_new = graft_address_is_free (graph, text);

      if (is_new && graft_tensor_file_is_named (text))
        g_ptr_array_add (words, graft_word_escape (text));
      else if (is_new && graft_word_begins_with_type (text) && strchr (text, '=') == NULL
               && strstr (text, "＝") == NULL)
        g_ptr_array_add (words, write_model_input (self, i, graph, recipe));
      else
        g_ptr_array_add (words, g_strdup (text));
    }

  while (words->len > 0 && *(char *) words->pdata[words->len - 1] == '\0')
    g_ptr_array_set_size (words, words->len - 1);
  return words;
}

static void
add_options (const GraftProposal *self, const GraftPlacement *placement, GPtrArray *words)
{
  const GraftReaders *readers = &placement->readers;

  for (guint i = 0; self->attrs[i] != NULL; i++)
    if (*self->attrs[i] != '\0')
      g_ptr_array_add (words, g_strconcat (self->schema->attrs[i].name, "=", self->attrs[i], NULL));

  if (placement->replaced == NULL && *self->name != '\0')
    {
      g_ptr_array_add (words, g_strdup ("--name"));
      g_ptr_array_add (words, graft_word_escape (self->name));
    }
  if (placement->splice && readers->output_only)
    g_ptr_array_add (words, g_strdup ("--output-only"));
  if (placement->splice && readers->node != NULL)
    {
      g_ptr_array_add (words, g_strdup ("--reader"));
      g_ptr_array_add (words, graft_line_reader_word (readers->node, readers->input));
    }
}

static char *
dup_output_list (const GraftProposal *self, const GraftGraph *graph)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < MAX (self->schema->min_outputs, 1); i++)
    {
      g_autofree char *suffix = g_strdup_printf ("_output_%u", i);
      g_autofree char *word = dup_fresh_word (self, graph, suffix);

      g_string_append_printf (list, "%s%s", i > 0 ? "," : "", word);
    }
  return g_string_free (list, FALSE);
}

/* Among several lines, a position would shift when an earlier one takes a Constant node away. */
static char *
dup_lasting_word (const GraftNode *node)
{
  g_autofree char *word = graft_line_node_word (node);
  g_autofree char *output = graft_line_value_word (graft_node_get_output (node, 0));

  if (*word == '@' && *output != '@' && graft_address_find_node (node->graph, output, NULL) == node)
    return g_steal_pointer (&output);
  return g_steal_pointer (&word);
}

char *
graft_proposal_to_recipe (const GraftProposal *proposal, const GraftPlacement *placement)
{
  const GraftSchema *schema = proposal->schema;
  GString *recipe = g_string_new (NULL);
  g_autoptr (GPtrArray) inputs = write_inputs (proposal, placement->graph, recipe);
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);
  const char *verb = placement->replaced != NULL ? "replace" : placement->splice ? "insert" : "add-node";

  if (placement->replaced != NULL)
    g_ptr_array_add (words, dup_lasting_word (placement->replaced));
  else if (placement->splice)
    g_ptr_array_add (words, graft_line_value_word (placement->value));
  g_ptr_array_add (words,
                   g_strconcat (schema->domain, *schema->domain != '\0' ? ":" : "", schema->name, NULL));

  /* An insertion reads its value first by itself, but a list such as Concat's may go on after it. */
  if (placement->splice && inputs->len > 0 && graft_word_find (inputs->pdata[0], ',') != NULL)
    g_ptr_array_add (words, g_strdup (graft_word_find (inputs->pdata[0], ',') + 1));
  if (placement->splice || placement->replaced != NULL)
    for (guint i = placement->splice ? 1 : 0; i < inputs->len; i++)
      g_ptr_array_add (words, g_strdup (inputs->pdata[i]));
  else
    {
      g_ptr_array_add (inputs, NULL);
      g_ptr_array_add (words, g_strjoinv (",", (char **) inputs->pdata));
      g_ptr_array_add (words, dup_output_list (proposal, placement->graph));
    }

  add_options (proposal, placement, words);
  g_ptr_array_add (words, NULL);
  append_line (recipe, graft_line_join (verb, placement->graph, (const char *const *) words->pdata));
  return g_string_free (recipe, FALSE);
}
