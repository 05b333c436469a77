#include "recipe/proposal.h"

#include "edit/delete.h"
#include "line/line.h"
#include "line/tensor-file.h"
#include "line/words.h"
#include "recipe/composite.h"
#include "recipe/defaults.h"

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
                    gint64 width)
{
  GraftProposal *self = g_new0 (GraftProposal, 1);
  const GraftValue *value =
      placement->replaced != NULL ? graft_node_get_input (placement->replaced, 0) : placement->value;
  const GraftInfo *input = value != NULL ? graft_shapes_get (shapes, value) : graft_info_unknown ();
  GraftDim size = width > 0 ? graft_dim_int (width) : graft_defaults_get_width (schema, input);

  self->schema = schema;
  self->width = graft_dim_is_int (size) ? size.value : 0;
  if (placement->replaced != NULL)
    self->name = g_strdup (graft_node_get_label (placement->replaced));
  else
    self->name = graft_model_dup_unique_node_name (placement->graph->model, schema->name);

  self->inputs = g_new0 (char *, schema->n_inputs + 1);
  for (guint i = 0; i < schema->n_inputs; i++)
    self->inputs[i] = propose_input (self, placement, i, input, size);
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

/* Returns: (transfer full): a word for each input, after adding the lines that create those that are new */
static GPtrArray *
write_inputs (const GraftProposal *self, const GraftGraph *graph, GString *recipe)
{
  GPtrArray *words = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; self->inputs[i] != NULL; i++)
    {
      const char *text = self->inputs[i];
      g_autofree char *suffix = g_strconcat (".", self->schema->inputs[i].name, NULL);

      if (graft_word_find (text, '=') == NULL && !graft_tensor_file_is_named (text))
        g_ptr_array_add (words, g_strdup (text));
      else
        {
          g_ptr_array_add (words, dup_fresh_word (self, graph, suffix));
          append_line (recipe, graft_line_for_graph ("set-tensor", graph, words->pdata[i], text, NULL));
        }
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

char *
graft_proposal_to_recipe (const GraftProposal *proposal, const GraftPlacement *placement)
{
  const GraftSchema *schema = proposal->schema;
  GString *recipe = g_string_new (NULL);
  g_autoptr (GPtrArray) inputs = write_inputs (proposal, placement->graph, recipe);
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);
  const char *verb = placement->replaced != NULL ? "replace" : placement->splice ? "insert" : "add-node";

  if (placement->replaced != NULL)
    g_ptr_array_add (words, graft_line_node_word (placement->replaced));
  else if (placement->splice)
    g_ptr_array_add (words, graft_line_value_word (placement->value));
  g_ptr_array_add (words,
                   g_strconcat (schema->domain, *schema->domain != '\0' ? ":" : "", schema->name, NULL));

  if (words->len > 1)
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
