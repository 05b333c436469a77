/* Attribute values as text, in both directions. */
#include "line/line.h"
#include "line/request.h"
#include "line/words.h"
#include "ops/schema/schema.h"
#include "tensor/convert.h"
#include "tensor/literal.h"

#define MAX_TENSOR_BYTES_AS_TEXT 8192

static const char *const type_names[] = {
  [GRAFT_ATTR_FLOAT] = "float",
  [GRAFT_ATTR_INT] = "int",
  [GRAFT_ATTR_STRING] = "string",
  [GRAFT_ATTR_TENSOR] = "tensor",
  [GRAFT_ATTR_GRAPH] = "graph",
  [GRAFT_ATTR_FLOATS] = "floats",
  [GRAFT_ATTR_INTS] = "ints",
  [GRAFT_ATTR_STRINGS] = "strings",
  [GRAFT_ATTR_TENSORS] = "tensors",
  [GRAFT_ATTR_GRAPHS] = "graphs",
  [GRAFT_ATTR_SPARSE_TENSOR] = "sparse_tensor",
  [GRAFT_ATTR_SPARSE_TENSORS] = "sparse_tensors",
  [GRAFT_ATTR_TYPE] = "type",
  [GRAFT_ATTR_TYPES] = "types",
};

static void
append_item (GString *text, const GraftAttr *attr, guint index)
{
  if (attr->type == GRAFT_ATTR_INT || attr->type == GRAFT_ATTR_INTS)
    g_string_append_printf (text, "%" G_GINT64_FORMAT, attr->ints[index]);
  else if (attr->type == GRAFT_ATTR_FLOAT || attr->type == GRAFT_ATTR_FLOATS)
    {
      g_autoptr (GraftTensor) number =
          graft_tensor_new_from_data (GRAFT_DTYPE_FLOAT32, 0, NULL, &attr->floats[index]);

      graft_tensor_append_element (number, 0, text);
    }
  else
    {
      const char *string = attr->strings[index];
      g_autofree char *escaped = graft_word_escape (string);

      /* A lone string is not split, so its commas can stay as they are. */
      g_string_append (
          text, attr->type == GRAFT_ATTR_STRING && *string != '@' && strchr (string, '\\') == NULL ? string
                                                                                                   : escaped);
    }
}

char *
graft_attr_to_text (const GraftAttr *attr)
{
  GString *text;

  if (attr->reference != NULL)
    return g_strconcat ("@", attr->reference, NULL);

  if (attr->type == GRAFT_ATTR_TENSOR && attr->count == 1
      && graft_weight_get_byte_size (attr->weights[0]) <= MAX_TENSOR_BYTES_AS_TEXT)
    {
      g_autoptr (GraftTensor) tensor = graft_weight_load (attr->weights[0], NULL);

      return tensor != NULL ? graft_tensor_to_literal (tensor) : NULL;
    }
  if (attr->type == GRAFT_ATTR_UNDEFINED || attr->type > GRAFT_ATTR_STRINGS || attr->type == GRAFT_ATTR_TENSOR
      || attr->type == GRAFT_ATTR_GRAPH)
    return NULL;

  text = g_string_new (NULL);
  for (guint i = 0; i < attr->count; i++)
    append_item (g_string_append (text, i > 0 ? "," : ""), attr, i);
  return g_string_free (text, FALSE);
}

/* Cuts `:TYPE` off @name. */
static GraftAttrType
take_stated_type (char *name)
{
  char *colon = strrchr (name, ':');

  for (guint type = 1; colon != NULL && type < G_N_ELEMENTS (type_names); type++)
    if (g_str_equal (colon + 1, type_names[type]))
      {
        *colon = '\0';
        return type;
      }
  return GRAFT_ATTR_UNDEFINED;
}

static GraftAttrType
guess_type (const char *text)
{
  g_auto (GStrv) items = graft_split_list (text, NULL);
  gboolean is_list = items != NULL && (g_strv_length (items) != 1 || *text == '[');
  gboolean whole = TRUE;

  if (strstr (text, "]=") != NULL)
    return GRAFT_ATTR_TENSOR;
  if (items == NULL || *text == '\0')
    return GRAFT_ATTR_STRING;

  for (guint i = 0; items[i] != NULL; i++)
    {
      char *end;

      g_ascii_strtod (items[i], &end);
      if (*end != '\0' || end == items[i])
        return GRAFT_ATTR_STRING;
      whole = whole && g_ascii_string_to_signed (items[i], 10, G_MININT64, G_MAXINT64, NULL, NULL);
    }

  if (whole)
    return is_list ? GRAFT_ATTR_INTS : GRAFT_ATTR_INT;
  return is_list ? GRAFT_ATTR_FLOATS : GRAFT_ATTR_FLOAT;
}

static gboolean
fail_unknown_attr (const GraftSchema *schema, const char *name, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (guint i = 0; i < schema->n_attrs; i++)
    g_string_append_printf (known, "%s%s", i > 0 ? ", " : "", schema->attrs[i].name);

  if (known->len == 0)
    return graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("%s has no attributes in this opset, so no “%s”."),
                       schema->name, name);
  return graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("%s has no attribute “%s” in this opset. It has: %s."),
                     schema->name, name, known->str);
}

static gboolean
check_choice (const GraftAttrSchema *rule, const char *text, GError **error)
{
  g_autofree char *choices = NULL;

  if (rule->type != GRAFT_ATTR_STRING || rule->choices == NULL || *text == '@'
      || g_strv_contains (rule->choices, text))
    return TRUE;

  choices = g_strjoinv (", ", (char **) rule->choices);
  return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The attribute “%s” cannot be “%s”. Choose one of: %s."),
                     rule->name, text, choices);
}

static GraftAttrType
find_function_type (const GraftFunction *function, const char *name)
{
  for (guint i = 0; function != NULL && i < function->n_attrs; i++)
    if (g_str_equal (function->attrs[i].name, name) && function->attrs[i].type != GRAFT_ATTR_UNDEFINED)
      return function->attrs[i].type;

  /* One without a default has its type only where the body refers to it. */
  if (function != NULL)
    GRAFT_FOR_EACH_NODE (node, function->body)
      for (guint i = 0; i < node->n_attrs; i++)
        if (g_strcmp0 (node->attrs[i].reference, name) == 0)
          return node->attrs[i].type;
  return GRAFT_ATTR_UNDEFINED;
}

static gboolean
decide_type (const GraftNode *node, const char *text, GraftAttr *attr, GError **error)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  const GraftAttrSchema *rule = schema != NULL ? graft_schema_find_attr (schema, attr->name) : NULL;
  const GraftAttr *present = graft_node_find_attr (node, attr->name);

  if (rule != NULL)
    {
      attr->type = rule->type;
      return check_choice (rule, text, error);
    }
  if (schema != NULL && present == NULL)
    return fail_unknown_attr (schema, attr->name, error);

  attr->type = find_function_type (graft_model_find_function (node->graph->model, node), attr->name);
  if (attr->type == GRAFT_ATTR_UNDEFINED && present != NULL)
    attr->type = present->type;
  if (attr->type == GRAFT_ATTR_UNDEFINED)
    attr->type = guess_type (text);
  return TRUE;
}

static gboolean
parse_named_int (const char *name, const char *item, gint64 *value)
{
  if (g_ascii_strcasecmp (item, "true") == 0 || g_ascii_strcasecmp (item, "false") == 0)
    *value = g_ascii_tolower (*item) == 't';
  else if ((g_str_equal (name, "to") || g_str_has_suffix (name, "type")) && graft_dtype_from_name (item) != 0)
    *value = graft_dtype_from_name (item);
  else
    return FALSE;
  return TRUE;
}

static gboolean
set_numbers (GraftNode *node, GraftAttr *attr, const char *text, GError **error)
{
  gboolean whole = attr->type == GRAFT_ATTR_INT || attr->type == GRAFT_ATTR_INTS;
  g_auto (GStrv) items = graft_split_list (text, error);
  g_autoptr (GraftTensor) numbers = NULL;
  gint64 count;

  if (items == NULL)
    return FALSE;

  count = g_strv_length (items);
  if (count != 1 && (attr->type == GRAFT_ATTR_INT || attr->type == GRAFT_ATTR_FLOAT))
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("It takes one number, not “%s”."), text);

  numbers = graft_tensor_new (whole ? GRAFT_DTYPE_INT64 : GRAFT_DTYPE_FLOAT32, 1, &count, error);
  if (numbers == NULL)
    return FALSE;
  for (gint64 i = 0; i < count; i++)
    if (!(whole && parse_named_int (attr->name, items[i], (gint64 *) numbers->data + i))
        && !graft_tensor_parse_typed_element (numbers, i, items[i], error))
      return FALSE;

  attr->count = count;
  attr->data = numbers->data;
  graft_node_set_attr (node, attr);
  return TRUE;
}

static void
set_strings (GraftNode *node, GraftAttr *attr, const char *text)
{
  g_auto (GStrv) items = graft_word_split_list (text);
  g_autoptr (GPtrArray) strings = g_ptr_array_new_with_free_func (g_free);

  if (attr->type == GRAFT_ATTR_STRING)
    g_ptr_array_add (strings, graft_word_unescape (text));
  else
    for (guint i = 0; items[i] != NULL; i++)
      g_ptr_array_add (strings, graft_word_unescape (items[i]));

  attr->count = strings->len;
  attr->data = strings->pdata;
  graft_node_set_attr (node, attr);
}

static gboolean
set_tensor (GraftRequest *request, GraftNode *node, const char *name, guint index, gsize start,
            GError **error)
{
  g_autoptr (GraftTensor) tensor = graft_request_read_tensor (request, index, start, error);
  g_autoptr (GraftWeight) weight = NULL;

  if (tensor == NULL)
    return FALSE;

  weight = graft_weight_new (tensor);
  graft_node_set_weight (node, name, weight);
  return TRUE;
}

static gboolean
set_empty_graph (GraftNode *node, GraftAttr *attr, const char *text, GError **error)
{
  GraftGraph *graph;
  guint depth = 0;

  if (!g_str_equal (text, "{}"))
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("It holds a graph. Write {} for an empty one, and edit that with --in."));

  /* The file could not be opened again. */
  for (graph = node->graph; graph != NULL; graph = graft_graph_get_parent (graph))
    if (++depth > GRAFT_MAX_NESTING)
      return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("Graphs or types are nested more than %d deep"),
                         GRAFT_MAX_NESTING);

  graph = graft_model_add_graph (node->graph->model, attr->name);
  attr->count = 1;
  attr->graphs = &graph;
  graft_node_remove_attr (node, attr->name);
  graft_node_append_attr (node, attr);
  attr->graphs = NULL;
  return TRUE;
}

static gboolean
set_reference (GraftNode *node, GraftAttr *attr, const char *name, GError **error)
{
  const GraftFunction *function = graft_graph_get_function (node->graph);

  for (guint i = 0; function != NULL && i < function->n_attrs; i++)
    if (g_str_equal (function->attrs[i].name, name))
      {
        attr->reference = function->attrs[i].name;
        graft_node_set_attr (node, attr);
        return TRUE;
      }
  return graft_fail (
      error, GRAFT_ERROR_NOT_FOUND,
      _ ("No function around the node has an attribute “%s”. Write \\@ if text begins with @."), name);
}

static gboolean
set_value (GraftRequest *request, GraftNode *node, GraftAttr *attr, guint index, gsize start, GError **error)
{
  const char *text = graft_request_get (request, index) + start;

  if (*text == '@')
    return set_reference (node, attr, text + 1, error);

  switch (attr->type)
    {
    case GRAFT_ATTR_INT:
    case GRAFT_ATTR_INTS:
    case GRAFT_ATTR_FLOAT:
    case GRAFT_ATTR_FLOATS:
      return set_numbers (node, attr, text, error);
    case GRAFT_ATTR_STRING:
    case GRAFT_ATTR_STRINGS:
      set_strings (node, attr, text);
      return TRUE;
    case GRAFT_ATTR_TENSOR:
      return set_tensor (request, node, attr->name, index, start, error);
    case GRAFT_ATTR_GRAPH:
      return set_empty_graph (node, attr, text, error);
    default:
      return graft_fail (error, GRAFT_ERROR_REFUSED,
                         _ ("Types, sparse tensors and lists of tensors or graphs cannot be typed in."));
    }
}

gboolean
graft_request_set_attr (GraftRequest *request, GraftNode *node, const char *name, guint index, gsize start,
                        GError **error)
{
  g_autofree char *plain = graft_word_unescape (name);
  GraftAttr attr = { .name = plain, .type = take_stated_type (plain) };

  if (*plain == '\0')
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("An attribute needs a name."));
  if (attr.type == GRAFT_ATTR_UNDEFINED
      && !decide_type (node, graft_request_get (request, index) + start, &attr, error))
    return FALSE;
  if (set_value (request, node, &attr, index, start, error))
    return TRUE;

  g_prefix_error (error, _ ("Cannot set the attribute “%s” of “%s”: "), plain, graft_node_get_label (node));
  return FALSE;
}
