#include "line/address.h"

#include "line/line.h"
#include "line/words.h"
#include "model/node-names.h"

#define MAX_CANDIDATES 8

guint
graft_address_get_position (const GraftNode *node)
{
  guint position = 0;

  for (; node->previous != NULL; node = node->previous)
    position++;
  return position;
}

/* Returns: (transfer container): the nodes of @graph called @name */
static GPtrArray *
list_nodes (const GraftGraph *graph, const char *name)
{
  GPtrArray *nodes = g_ptr_array_new ();

  if (graft_model_count_nodes_named (graph->model, name) == 0)
    return nodes;
  GRAFT_FOR_EACH_NODE (node, graph)
    if (*name != '\0' && g_str_equal (node->name, name))
      g_ptr_array_add (nodes, node);
  return nodes;
}

char *
graft_address_dup_value_position (const GraftValue *value)
{
  const GraftEntry *entry = graft_value_find_entry (value, GRAFT_ROLE_INPUT);
  guint position = 0;

  if (value->producer != NULL)
    return g_strdup_printf ("@%u:%u", graft_address_get_position (value->producer), value->producer_index);

  if (entry == NULL)
    entry = graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER);
  g_ptr_array_find (entry->graph->entries[entry->role], entry, &position);
  return g_strdup_printf ("@%s:%u", entry->role == GRAFT_ROLE_INPUT ? "input" : "initializer", position);
}

static gboolean
parse_position (const char *text, guint count, guint *position)
{
  guint64 parsed;

  if (count == 0 || !g_ascii_string_to_unsigned (text, 10, 0, count - 1, &parsed, NULL))
    return FALSE;
  *position = parsed;
  return TRUE;
}

static GraftNode *
find_node_at (const GraftGraph *graph, const char *text)
{
  GraftNode *node = graph->first_node;
  guint position;

  if (!parse_position (text, graph->n_nodes, &position))
    return NULL;
  while (position-- > 0)
    node = node->next;
  return node;
}

static GraftValue *
find_value_at (const GraftGraph *graph, const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, ":", 2);
  const char *second = parts[0] != NULL && parts[1] != NULL ? parts[1] : "0";
  GraftRole role = g_strcmp0 (parts[0], "input") == 0 ? GRAFT_ROLE_INPUT : GRAFT_ROLE_INITIALIZER;
  GraftNode *node;
  guint index;

  if (parts[0] == NULL)
    return NULL;
  if (role == GRAFT_ROLE_INPUT || g_str_equal (parts[0], "initializer"))
    return parse_position (second, graft_graph_count (graph, role), &index)
               ? graft_graph_get_entry (graph, role, index)->value
               : NULL;

  node = find_node_at (graph, parts[0]);
  return node != NULL && parse_position (second, node->n_outputs, &index) ? node->outputs[index] : NULL;
}

static void
fail_position (const char *word, GError **error)
{
  graft_fail (error, GRAFT_ERROR_NOT_FOUND,
              _ ("Nothing is at the position %s. Positions count from 0; write \\@ if a name begins with @."),
              word);
}

static void
fail_ambiguous (const char *name, const GPtrArray *candidates, gboolean are_nodes, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < MIN (candidates->len, MAX_CANDIDATES); i++)
    {
      const GraftValue *value = candidates->pdata[i];
      const GraftNode *node = are_nodes ? candidates->pdata[i] : value->producer;
      g_autofree char *word = are_nodes ? g_strdup_printf ("@%u", graft_address_get_position (node))
                                        : graft_address_dup_value_position (value);

      g_string_append_printf (list, "%s%s", i > 0 ? ", " : "", word);
      if (node != NULL)
        g_string_append_printf (list, " (%s)", node->op_type);
    }
  if (candidates->len > MAX_CANDIDATES)
    g_string_append (list, ", …");
  graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("The name “%s” is ambiguous. Write one of: %s."), name,
              list->str);
}

static void
fail_absent (const GraftGraph *graph, const char *name, gboolean is_node, GError **error)
{
  g_autoptr (GPtrArray) graphs = NULL;

  /* Writing a graph's address tries out words for its node, which must not lead back here. */
  if (error == NULL)
    return;

  graphs = graft_model_list_graphs (graph->model);

  for (guint i = 0; i < graphs->len; i++)
    {
      const GraftGraph *other = graphs->pdata[i];
      g_autoptr (GPtrArray) nodes = list_nodes (other, name);
      g_autoptr (GPtrArray) values = graft_graph_list_definitions (other, name);
      g_autofree char *scope = NULL;

      if (values->len == 0 && (nodes->len == 0 || (!is_node && other != graph)))
        continue;

      scope = graft_line_for_graph ("", other, NULL);
      if (other == graph && nodes->len > 0)
        graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("“%s” is a node. Name one of its outputs instead."),
                    name);
      else if (other == graph)
        graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("“%s” is an input or an initializer, not a node."),
                    name);
      else if (*scope == '\0')
        graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("“%s” is in the main graph. Leave out --in."), name);
      else
        graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("“%s” is in another graph. Reach it with: %s"), name,
                    scope);
      return;
    }

  graft_fail (error, GRAFT_ERROR_NOT_FOUND,
              is_node ? _ ("There is no node called “%s”.") : _ ("There is no value called “%s”."), name);
}

GraftNode *
graft_address_find_node (const GraftGraph *graph, const char *word, GError **error)
{
  g_autofree char *name = graft_word_unescape (word);
  g_autoptr (GPtrArray) nodes = NULL;

  if (*word == '@')
    {
      GraftNode *node = find_node_at (graph, word + 1);

      if (node == NULL)
        fail_position (word, error);
      return node;
    }

  nodes = list_nodes (graph, name);
  if (nodes->len == 0)
    {
      g_autoptr (GPtrArray) values = graft_graph_list_definitions (graph, name);

      for (guint i = 0; i < values->len; i++)
        if (((GraftValue *) values->pdata[i])->producer != NULL)
          g_ptr_array_add (nodes, ((GraftValue *) values->pdata[i])->producer);
    }

  if (nodes->len == 1)
    return nodes->pdata[0];
  if (nodes->len > 1)
    fail_ambiguous (name, nodes, TRUE, error);
  else
    fail_absent (graph, name, TRUE, error);
  return NULL;
}

/* Returns: (transfer container): the values that @name can mean in @graph */
static GPtrArray *
list_values (const GraftGraph *graph, const char *name)
{
  GraftValue *mentioned = graft_graph_find_value (graph, name);
  GPtrArray *values = graft_graph_list_definitions (graph, name);

  while (values->len == 0 && (graph = graft_graph_get_parent (graph)) != NULL)
    {
      g_ptr_array_unref (values);
      values = graft_graph_list_definitions (graph, name);
    }

  if (values->len == 0 && mentioned != NULL)
    g_ptr_array_add (values, mentioned);
  return values;
}

gboolean
graft_address_is_free (const GraftGraph *graph, const char *word)
{
  g_autofree char *name = graft_word_unescape (word);
  g_autoptr (GPtrArray) values = list_values (graph, name);

  return *word != '@' && (values->len == 0 || !graft_value_is_defined (values->pdata[0]));
}

GraftValue *
graft_address_find_value (const GraftGraph *graph, const char *word, GError **error)
{
  g_autofree char *name = graft_word_unescape (word);
  g_autoptr (GPtrArray) values = NULL;

  if (*word == '@')
    {
      GraftValue *value = find_value_at (graph, word + 1);

      if (value == NULL)
        fail_position (word, error);
      return value;
    }

  values = list_values (graph, name);
  if (values->len == 1)
    return values->pdata[0];
  if (values->len > 1)
    fail_ambiguous (name, values, FALSE, error);
  else
    fail_absent (graph, name, FALSE, error);
  return NULL;
}

static GraftGraph *
find_function (const GraftModel *model, const char *word, GError **error)
{
  g_autofree char *name = graft_word_unescape (word);
  g_autoptr (GString) candidates = g_string_new (NULL);
  GraftGraph *body = NULL;
  guint position, count = 0;

  if (*word == '@' && parse_position (word + 1, model->functions->len, &position))
    return ((GraftFunction *) model->functions->pdata[position])->body;

  for (guint i = 0; i < model->functions->len; i++)
    {
      const GraftFunction *function = model->functions->pdata[i];
      g_autofree char *qualified = g_strconcat (function->domain, ":", function->name, NULL);

      if (g_str_equal (function->name, name) || g_str_equal (qualified, name))
        {
          g_string_append_printf (candidates, "%sfunction:@%u (%s)", count++ > 0 ? ", " : "", i, qualified);
          body = function->body;
        }
    }

  if (count == 0)
    graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("There is no function called “%s”."), name);
  else if (count > 1)
    graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("The name “%s” is ambiguous. Write one of: %s."), name,
                candidates->str);
  return count == 1 ? body : NULL;
}

static GraftGraph *
find_attribute_graph (const GraftNode *node, const char *word, GError **error)
{
  g_autofree char *name = graft_word_unescape (word);
  g_autoptr (GString) known = g_string_new (NULL);

  for (guint i = 0; i < node->n_attrs; i++)
    for (guint j = 0; graft_attr_has_graphs (&node->attrs[i]) && j < node->attrs[i].count; j++)
      {
        const GraftAttr *attr = &node->attrs[i];
        g_autofree char *indexed = g_strdup_printf ("%s[%u]", attr->name, j);
        const char *spelling = attr->type == GRAFT_ATTR_GRAPH ? attr->name : indexed;

        if (g_str_equal (spelling, name))
          return attr->graphs[j];
        g_string_append_printf (known, "%s%s", known->len > 0 ? ", " : "", spelling);
      }

  if (known->len == 0)
    graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("“%s” has no inner graph."), graft_node_get_label (node));
  else
    graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("“%s” has no graph “%s”. It has: %s."),
                graft_node_get_label (node), name, known->str);
  return NULL;
}

GraftGraph *
graft_address_find_graph (const GraftGraph *graph, const char *word, GError **error)
{
  const char *colon = strrchr (word, ':');
  g_autofree char *node_word = NULL;
  const GraftNode *node;

  if (g_str_has_prefix (word, "function:"))
    return find_function (graph->model, word + strlen ("function:"), error);
  if (colon == NULL)
    {
      graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("--in takes NODE:ATTRIBUTE or function:NAME, not “%s”."),
                  word);
      return NULL;
    }

  node_word = g_strndup (word, colon - word);
  node = graft_address_find_node (graph, node_word, error);
  return node != NULL ? find_attribute_graph (node, colon + 1, error) : NULL;
}
