#include "line/line.h"

#include "line/address.h"
#include "line/words.h"
#include "model/node-names.h"

char *
graft_line_node_word (const GraftNode *node)
{
  const char *label = graft_node_get_label (node);
  g_autofree char *word = graft_word_escape (label);
  const GraftValue *output = graft_node_get_output (node, 0);
  /* Looking such a name up would list all that share it. */
  gboolean is_shared = *node->name == '\0' && output != NULL && graft_value_has_namesake (output);
  gboolean is_unique =
      *node->name != '\0' && graft_model_count_nodes_named (node->graph->model, node->name) == 1;

  if (!is_shared && (is_unique || graft_address_find_node (node->graph, word, NULL) == node)
      && !g_str_has_prefix (label, "function"))
    return g_steal_pointer (&word);
  return g_strdup_printf ("@%u", graft_address_get_position (node));
}

char *
graft_line_reader_word (const GraftNode *node, int input)
{
  g_autofree char *word = graft_line_node_word (node);

  return input >= 0 ? g_strdup_printf ("%s,%d", word, input) : g_steal_pointer (&word);
}

char *
graft_line_value_word (const GraftValue *value)
{
  if (value == NULL)
    return g_strdup ("");
  if ((graft_value_has_namesake (value) || *value->name == '\0') && graft_value_is_defined (value))
    return graft_address_dup_value_position (value);
  return graft_word_escape (value->name);
}

static char *
dup_function_word (const GraftGraph *body)
{
  g_autofree char *name = graft_word_escape (body->function->name);
  g_autofree char *word = g_strconcat ("function:", name, NULL);
  guint position = 0;

  if (graft_address_find_graph (body, word, NULL) == body)
    return g_steal_pointer (&word);

  g_ptr_array_find (body->model->functions, body->function, &position);
  return g_strdup_printf ("function:@%u", position);
}

static char *
dup_attribute_word (const GraftGraph *graph)
{
  g_autofree char *node = graft_line_node_word (graph->owner);

  for (guint i = 0; i < graph->owner->n_attrs; i++)
    {
      const GraftAttr *attr = &graph->owner->attrs[i];
      g_autofree char *name = graft_word_escape (attr->name);

      for (guint j = 0; graft_attr_has_graphs (attr) && j < attr->count; j++)
        if (attr->graphs[j] == graph)
          return attr->type == GRAFT_ATTR_GRAPH ? g_strdup_printf ("%s:%s", node, name)
                                                : g_strdup_printf ("%s:%s[%u]", node, name, j);
    }
  g_return_val_if_reached (g_steal_pointer (&node));
}

static void
append_scope (GString *line, const GraftGraph *graph)
{
  g_autofree char *word = NULL;

  if (graph == NULL || (graph->owner == NULL && graph->function == NULL))
    return;

  append_scope (line, graft_graph_get_parent (graph));
  word = graph->function != NULL ? dup_function_word (graph) : dup_attribute_word (graph);
  graft_words_append (line, "--in");
  graft_words_append (line, word);
}

char *
graft_line_join (const char *verb, const GraftGraph *graph, const char *const *words)
{
  GString *line = g_string_new (verb);

  for (; *words != NULL; words++)
    graft_words_append (line, *words);
  append_scope (line, graph);
  return g_string_free (line, FALSE);
}

/* @subject: (nullable) */
static char *
join_arguments (const char *verb, const GraftGraph *graph, const char *subject, va_list arguments)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new ();
  const char *word;

  if (subject != NULL)
    g_ptr_array_add (words, (gpointer) subject);
  do
    {
      word = va_arg (arguments, const char *);
      g_ptr_array_add (words, (gpointer) word);
    }
  while (word != NULL);
  return graft_line_join (verb, graph, (const char *const *) words->pdata);
}

char *
graft_line_for_graph (const char *verb, const GraftGraph *graph, ...)
{
  va_list arguments;
  char *line;

  va_start (arguments, graph);
  line = join_arguments (verb, graph, NULL, arguments);
  va_end (arguments);
  return line;
}

char *
graft_line_for_node (const char *verb, const GraftNode *node, ...)
{
  g_autofree char *subject = graft_line_node_word (node);
  va_list arguments;
  char *line;

  va_start (arguments, node);
  line = join_arguments (verb, node->graph, subject, arguments);
  va_end (arguments);
  return line;
}

char *
graft_line_for_value (const char *verb, const GraftValue *value, ...)
{
  g_autofree char *subject = graft_line_value_word (value);
  va_list arguments;
  char *line;

  va_start (arguments, value);
  line = join_arguments (verb, value->graph, subject, arguments);
  va_end (arguments);
  return line;
}

char *
graft_line_rename (const GraftValue *value, const char *name)
{
  g_autofree char *word = graft_word_escape (name);

  return graft_line_for_value ("rename", value, word, NULL);
}

char *
graft_line_rename_node (const GraftNode *node, const char *name)
{
  g_autofree char *word = graft_word_escape (name);

  return graft_line_for_node ("rename-node", node, word, NULL);
}

char *
graft_line_set_attr (const GraftNode *node, const char *name, const char *text)
{
  g_autofree char *word = graft_word_escape (name);
  g_autofree char *value = g_strconcat (g_str_has_prefix (text, "--") ? "\\" : "", text, NULL);

  return graft_line_for_node ("set-attr", node, word, value, NULL);
}

char *
graft_line_set_input (const GraftNode *node, guint index, const GraftValue *value)
{
  g_autofree char *position = g_strdup_printf ("%u", index);

  /* A position counts within the node's graph, so an outer value can only go by its name. */
  g_autofree char *word = value == NULL || value->graph == node->graph ? graft_line_value_word (value)
                                                                       : graft_word_escape (value->name);

  return graft_line_for_node ("set-input", node, position, word, NULL);
}

char *
graft_line_set_model (const char *field, const char *text)
{
  g_autofree char *word = graft_word_escape (text);

  return graft_line_for_graph ("set-model", NULL, field, word, NULL);
}

char *
graft_line_set_metadata (const char *key, const char *text)
{
  g_autofree char *key_word = graft_word_escape (key);
  g_autofree char *word = text != NULL ? graft_word_escape (text) : NULL;

  return graft_line_for_graph (text != NULL ? "set-metadata" : "unset-metadata", NULL, key_word, word, NULL);
}

char *
graft_line_move (const GraftEntry *entry, guint position)
{
  g_autofree char *word = graft_line_value_word (entry->value);
  g_autofree char *target = g_strdup_printf ("%u", position);

  return graft_line_for_graph (entry->role == GRAFT_ROLE_INPUT ? "move-input" : "move-output", entry->graph,
                               word, target, NULL);
}

char *
graft_line_fix (const GraftModel *model, const GraftFinding *finding)
{
  const GraftNode *node = graft_model_get_node (model, finding->node);
  const GraftValue *value = graft_model_get_value (model, finding->value);
  const GraftGraph *graph = node != NULL ? node->graph : value != NULL ? value->graph : NULL;
  g_autofree char *node_word = node != NULL ? graft_line_node_word (node) : NULL;
  g_autofree char *value_word = graft_line_value_word (value);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) list = NULL;

  g_strv_builder_add (words, graft_finding_code_get_name (finding->code));
  if (node != NULL)
    g_strv_builder_add_many (words, "--node", node_word, NULL);

  /* A value that no word reaches from the node's graph is left to the node to single out. */
  if (value != NULL && graft_address_find_value (graph, value_word, NULL) == value)
    g_strv_builder_add_many (words, "--value", value_word, NULL);

  list = g_strv_builder_end (words);
  return graft_line_join ("fix", graph, (const char *const *) list);
}
