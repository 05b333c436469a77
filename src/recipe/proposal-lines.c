/* Writes a proposal as recipe lines. */
#include "line/address.h"
#include "line/line.h"
#include "line/tensor-file.h"
#include "line/tensor-operand.h"
#include "line/words.h"
#include "model/mutate.h"
#include "recipe/proposal.h"
#include "tensor/literal.h"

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
