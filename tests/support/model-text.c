#include "support/model-text.h"

#include <math.h>
#include <string.h>

#include "model/io.h"
#include "ops/schema/schema.h"
#include "tensor/convert.h"
#include "tensor/literal.h"

typedef struct
{
  const char *at;
  GraftModel *model;
} Parser;

static void parse_graph (Parser *parser, GraftGraph *graph);

GraftTensor *
test_tensor (const char *literal)
{
  g_autoptr (GError) error = NULL;
  GraftTensor *tensor = graft_tensor_parse (literal, &error);

  g_assert_no_error (error);
  return tensor;
}

static GraftInfo *
parse_tensor_type (const char *text)
{
  const char *bracket = strchr (text, '[');
  g_autofree char *name = g_strndup (text, strcspn (text, "["));
  g_auto (GStrv) sizes =
      bracket != NULL && !g_str_equal (bracket, "[…]") ? graft_split_list (bracket, NULL) : NULL;
  GraftInfo *info =
      graft_info_new (graft_dtype_from_name (name), sizes != NULL ? (int) g_strv_length (sizes) : -1, NULL);

  for (int i = 0; i < info->rank; i++)
    if (!g_str_equal (sizes[i], "?"))
      info->dims[i] = graft_dim_parse (sizes[i]);
  return info;
}

GraftInfo *
test_info (const char *text)
{
  const char *angle = strchr (text, '<');

  if (strchr (text, '=') != NULL)
    {
      g_autoptr (GraftTensor) tensor = test_tensor (text);

      return graft_info_new_for_tensor (tensor);
    }
  if (angle != NULL)
    {
      g_autofree char *inner = g_strndup (angle + 1, strlen (angle) - 2);
      g_autoptr (GraftInfo) item = test_info (inner);

      return graft_info_new_container (*text == 's' ? GRAFT_KIND_SEQUENCE : GRAFT_KIND_OPTIONAL, item, NULL);
    }
  return g_str_equal (text, "?") ? graft_info_ref (graft_info_unknown ()) : parse_tensor_type (text);
}

static char
peek (Parser *parser)
{
  while (*parser->at == ' ')
    parser->at++;
  return *parser->at;
}

static gboolean
take (Parser *parser, char c)
{
  if (peek (parser) != c)
    return FALSE;
  parser->at++;
  return TRUE;
}

static void
expect (Parser *parser, char c)
{
  if (!take (parser, c))
    g_error ("expected “%c” at: %s", c, parser->at);
}

static gboolean
at_end_of_statement (Parser *parser)
{
  return strchr ("\n;{}", peek (parser)) != NULL;
}

/* Reads up to a space or one of @stops, outside square brackets and single quotes. */
static char *
read_word (Parser *parser, const char *stops)
{
  GString *word = g_string_new (NULL);
  gboolean quoted = FALSE;
  int depth = 0;

  for (peek (parser); *parser->at != '\0'; parser->at++)
    {
      char c = *parser->at;

      if (!quoted && depth == 0 && (strchr (" \n;{}", c) != NULL || strchr (stops, c) != NULL))
        break;
      depth += quoted ? 0 : (c == '[') - (c == ']');
      if (c == '\'')
        quoted = !quoted;
      else
        g_string_append_c (word, c);
    }
  return g_string_free (word, FALSE);
}

static GraftValue *
read_value (GraftGraph *graph, const char *name)
{
  GraftValue *value = graft_graph_find_value (graph, name);

  if (*name == '\0' || value != NULL)
    return value;
  while (graft_graph_get_parent (graph) != NULL)
    graph = graft_graph_get_parent (graph);
  return graft_graph_add_value (graph, name);
}

/* Fills in a name that was read too early; a name that is defined already gets a second value. */
static GraftValue *
define_value (GraftGraph *graph, const char *name)
{
  GraftValue *value = graft_graph_find_local (graph, name);

  if (*name == '\0')
    return NULL;
  return value != NULL && !graft_value_is_defined (value) ? value : graft_graph_add_value (graph, name);
}

static gboolean
all_match (GStrv items, const char *pattern)
{
  for (; *items != NULL; items++)
    if (!g_regex_match_simple (pattern, *items, 0, 0))
      return FALSE;
  return TRUE;
}

static void
add_attr (GraftNode *node, GraftFunction *function, const GraftAttr *attr)
{
  if (node != NULL)
    graft_node_append_attr (node, attr);
  else
    graft_function_append_attr (function, attr);
}

static void
add_plain_attr (GraftNode *node, GraftFunction *function, const char *name, const char *text)
{
  gboolean list = *text == '[';
  g_auto (GStrv) items = list ? graft_split_list (text, NULL) : g_strdupv ((char *[]){ (char *) text, NULL });
  guint count = g_strv_length (items);
  g_autofree gint64 *ints = g_new0 (gint64, count + 1);
  g_autofree float *floats = g_new0 (float, count + 1);
  GraftAttr attr = { name, list ? GRAFT_ATTR_STRINGS : GRAFT_ATTR_STRING, count, .data = items };

  for (guint i = 0; i < count; i++)
    {
      ints[i] = g_ascii_strtoll (items[i], NULL, 10);
      floats[i] = (float) g_ascii_strtod (items[i], NULL);
    }
  if (all_match (items, "^-?[0-9]+$"))
    attr = (GraftAttr){ name, list ? GRAFT_ATTR_INTS : GRAFT_ATTR_INT, count, .ints = ints };
  else if (all_match (items, "^-?([0-9.]+(e[-+]?[0-9]+)?|inf|nan)$"))
    attr = (GraftAttr){ name, list ? GRAFT_ATTR_FLOATS : GRAFT_ATTR_FLOAT, count, .floats = floats };
  add_attr (node, function, &attr);
}

/* A reference takes the type that the operator wants. */
static void
add_reference (GraftNode *node, const char *name, const char *reference)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  const GraftAttrSchema *wanted = schema != NULL ? graft_schema_find_attr (schema, name) : NULL;

  graft_node_append_attr (
      node, &(GraftAttr){ name, wanted != NULL ? wanted->type : GRAFT_ATTR_FLOAT, .reference = reference });
}

static void
parse_attr (Parser *parser, GraftNode *node, GraftFunction *function)
{
  g_autofree char *name = read_word (parser, "=");
  g_autofree char *text = NULL;

  if (!take (parser, '='))
    {
      add_attr (node, function, &(GraftAttr){ name });
      return;
    }
  if (take (parser, '{'))
    {
      GraftGraph *body = graft_model_add_graph (parser->model, name);

      add_attr (node, function, &(GraftAttr){ name, GRAFT_ATTR_GRAPH, 1, .graphs = &body });
      parse_graph (parser, body);
      expect (parser, '}');
      return;
    }
  text = read_word (parser, "");
  if (node != NULL && g_str_equal (name, "name"))
    graft_node_set_name (node, text);
  else if (*text == '@')
    add_reference (node, name, text + 1);
  else if (strstr (text, "]=") != NULL)
    {
      g_autoptr (GraftTensor) tensor = test_tensor (text);
      g_autoptr (GraftWeight) weight = graft_weight_new (tensor);

      add_attr (node, function, &(GraftAttr){ name, GRAFT_ATTR_TENSOR, 1, .weights = &weight });
    }
  else
    add_plain_attr (node, function, name, text);
}

/* Splits `domain:name` in place. Returns: the name */
static const char *
split_domain (char *word, const char **domain)
{
  char *colon = strchr (word, ':');

  *domain = colon != NULL ? word : "";
  if (colon != NULL)
    *colon = '\0';
  return colon != NULL ? colon + 1 : word;
}

static void
parse_node (Parser *parser, GraftGraph *graph, const char *first_output)
{
  g_autoptr (GPtrArray) outputs = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *word = NULL;
  const char *domain, *op_type;
  GraftNode *node;

  g_ptr_array_add (outputs, g_strdup (first_output));
  while (take (parser, ','))
    g_ptr_array_add (outputs, read_word (parser, ",="));
  expect (parser, '=');
  word = read_word (parser, "(");
  op_type = split_domain (word, &domain);
  node = graft_graph_add_node (graph, NULL, domain, op_type, first_output);
  expect (parser, '(');
  while (!take (parser, ')'))
    {
      g_autofree char *name = read_word (parser, ",)");

      graft_node_set_input (node, node->n_inputs, read_value (graph, name));
      if (peek (parser) != ')')
        expect (parser, ',');
    }
  while (!at_end_of_statement (parser))
    parse_attr (parser, node, NULL);
  for (guint i = 0; i < outputs->len; i++)
    graft_node_set_output (node, i, define_value (graph, outputs->pdata[i]));
}

static void
parse_function (Parser *parser)
{
  g_autofree char *word = read_word (parser, "");
  const char *domain, *name = split_domain (word, &domain);
  GraftFunction *function = graft_model_add_function (parser->model, domain, name);

  graft_model_set_opset (parser->model, domain, 1);
  g_array_append_vals (function->opsets, parser->model->opsets->data, parser->model->opsets->len);
  while (!take (parser, '{'))
    parse_attr (parser, NULL, function);
  parse_graph (parser, function->body);
  expect (parser, '}');
}

static void
parse_declaration (Parser *parser, GraftGraph *graph, const char *keyword)
{
  g_autofree char *name = read_word (parser, "");
  g_autofree char *text = read_word (parser, "");
  GraftValue *local = graft_graph_find_local (graph, name);
  g_autoptr (GraftInfo) info = NULL;

  if (g_str_equal (keyword, "ir"))
    parser->model->ir_version = g_ascii_strtoll (name, NULL, 10);
  else if (g_str_equal (keyword, "opset"))
    graft_model_set_opset (parser->model, *text != '\0' ? name : "",
                           g_ascii_strtoll (*text != '\0' ? text : name, NULL, 10));
  else if (g_str_equal (keyword, "init"))
    {
      g_autoptr (GraftTensor) tensor = test_tensor (text);
      g_autoptr (GraftWeight) weight = graft_weight_new (tensor);

      graft_graph_add_initializer (graph, local != NULL ? local : define_value (graph, name), weight);
    }
  else
    {
      info = *text != '\0' ? test_info (text) : NULL;
      if (g_str_equal (keyword, "input"))
        graft_graph_add_entry (graph, GRAFT_ROLE_INPUT, local != NULL ? local : define_value (graph, name),
                               info);
      else
        graft_graph_add_entry (graph, *keyword == 'o' ? GRAFT_ROLE_OUTPUT : GRAFT_ROLE_VALUE_INFO,
                               read_value (graph, name), info);
    }
}

static void
parse_graph (Parser *parser, GraftGraph *graph)
{
  static const char *const keywords[] = { "ir", "opset", "init", "input", "output", "shape", NULL };

  while (peek (parser) != '\0' && peek (parser) != '}')
    {
      g_autofree char *word = NULL;

      if (take (parser, '\n') || take (parser, ';'))
        continue;
      word = read_word (parser, ",=");
      if (peek (parser) == '=' || peek (parser) == ',')
        parse_node (parser, graph, word);
      else if (g_str_equal (word, "function"))
        parse_function (parser);
      else if (g_strv_contains (keywords, word))
        parse_declaration (parser, graph, word);
      else
        g_error ("no statement starts with “%s”, at: %s", word, parser->at);
    }
}

/* The fuzzers start from the models of the tests. */
static void
save_as_seed (const GraftModel *model, const char *folder, guint number)
{
  g_autoptr (GBytes) bytes = graft_model_serialize (model, NULL);
  g_autofree char *path = g_strdup_printf ("%s/%08x.onnx", folder, number);

  if (bytes != NULL)
    g_file_set_contents_full (path, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes),
                              G_FILE_SET_CONTENTS_NONE, 0644, NULL);
}

GraftModel *
test_model (const char *text)
{
  Parser parser = { text, graft_model_new () };

  parser.model->ir_version = 8;
  parser.model->graph->name = "test";
  graft_model_set_opset (parser.model, "", 17);
  parse_graph (&parser, parser.model->graph);
  expect (&parser, '\0');
  if (g_getenv ("GRAFT_TEST_MODEL_DIR") != NULL)
    save_as_seed (parser.model, g_getenv ("GRAFT_TEST_MODEL_DIR"), g_str_hash (text));
  return parser.model;
}

GraftNode *
test_node (const GraftModel *model, const char *name)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      if (g_str_equal (node->name, name))
        return node;
  g_error ("there is no node “%s”", name);
}

GraftValue *
test_value (const GraftModel *model, const char *name)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint i = 0; i < graphs->len; i++)
    if (graft_graph_find_local (graphs->pdata[i], name) != NULL)
      return graft_graph_find_local (graphs->pdata[i], name);
  g_error ("there is no value “%s”", name);
}

char *
test_list_ops (const GraftGraph *graph)
{
  GString *text = g_string_new (NULL);

  GRAFT_FOR_EACH_NODE (node, graph)
    g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "", node->op_type);
  return g_string_free (text, FALSE);
}

void
test_assert_ops (const GraftGraph *graph, const char *want)
{
  g_autofree char *got = test_list_ops (graph);

  g_assert_cmpstr (got, ==, want);
}

static gboolean
floats_are_close (const GraftTensor *got, const GraftTensor *want)
{
  if (!graft_dtype_is_float (want->dtype) || got->dtype != want->dtype || got->rank != want->rank
      || memcmp (got->shape, want->shape, (gsize) want->rank * sizeof (gint64)) != 0)
    return FALSE;
  for (gint64 i = 0; i < want->count; i++)
    {
      double a = graft_tensor_get_double (got, i), b = graft_tensor_get_double (want, i);

      if (a != b && !(isnan (a) && isnan (b)) && !(isfinite (b) && fabs (a - b) <= 1e-5 * MAX (1, fabs (b))))
        return FALSE;
    }
  return TRUE;
}

void
test_assert_tensor (const GraftTensor *got, const char *literal)
{
  g_autoptr (GraftTensor) want = test_tensor (literal);
  g_autofree char *got_text = NULL;
  g_autofree char *want_text = NULL;

  g_assert_nonnull (got);
  if (floats_are_close (got, want))
    return;
  got_text = graft_tensor_to_literal (got);
  want_text = graft_tensor_to_literal (want);
  g_assert_cmpstr (got_text, ==, want_text);
}
