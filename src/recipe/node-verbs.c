/* The lines that add, change, rewire and delete nodes. */
#include "edit/delete.h"
#include "edit/selection.h"
#include "line/address.h"
#include "line/tensor-operand.h"
#include "line/words.h"
#include "ops/schema/schema.h"
#include "recipe/composite.h"
#include "recipe/verbs.h"
#include "transform/compose/paste.h"

/* A GraftNodeSpec with the memory behind it. */
typedef struct
{
  GraftNodeSpec spec;
  const char *op_type; /* as asked for; @spec has a stand-in for a composite */
  char *operator_text;
  char *name;
  GPtrArray *inputs;
  const char *label; /* what its new constants are named after */
  guint n_given;     /* inputs that come before @inputs */
} NewNode;

static void
new_node_clear (NewNode *self)
{
  g_free (self->operator_text);
  g_free (self->name);
  g_clear_pointer (&self->inputs, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NewNode, new_node_clear)

/* Returns: the domain of the one local function called @name, or ONNX's own */
static const char *
find_domain (const GraftModel *model, const char *name)
{
  const char *domain = NULL;

  for (guint i = 0; graft_schema_first_opset ("", name) == 0 && i < model->functions->len; i++)
    {
      const GraftFunction *function = model->functions->pdata[i];

      if (g_str_equal (function->name, name))
        domain = domain == NULL ? function->domain : "";
    }
  return domain != NULL ? domain : "";
}

static void
new_node_init (NewNode *self, const GraftRequest *request, guint operator_index)
{
  const char *name = graft_request_get_option (request, "--name", 0);
  char *colon;

  self->operator_text = graft_request_dup_name (request, operator_index);
  self->name = name != NULL ? graft_word_unescape (name) : NULL;
  self->inputs = g_ptr_array_new ();
  self->spec = (GraftNodeSpec){ find_domain (request->model, self->operator_text), self->operator_text,
                                self->name, self->inputs };

  colon = strchr (self->operator_text, ':');
  if (colon != NULL)
    {
      *colon = '\0';
      self->spec.domain = graft_domain_get_plain (self->operator_text);
      self->spec.op_type = colon + 1 + (colon[1] == ':');
    }

  self->op_type = self->spec.op_type;
  self->label = self->name != NULL ? self->name : self->op_type;
  if (*self->spec.domain == '\0' && graft_composite_get_stand_in (self->op_type) != NULL)
    self->spec.op_type = graft_composite_get_stand_in (self->op_type);
}

/* Appends the value that *@word names, or a new constant for input @index of a node. @schema: (nullable) */
static gboolean
read_input (GraftRequest *request, char **word, const char *label, const GraftSchema *schema, guint index,
            GPtrArray *values, GError **error)
{
  const GraftParamSchema *param = schema != NULL ? graft_schema_get_input (schema, index) : NULL;
  g_autofree char *wish = NULL;
  GraftValue *constant;

  if (!graft_word_is_tensor (request->graph, *word))
    return graft_request_add_value (request, *word, values, error);

  wish =
      param != NULL ? g_strconcat (label, ".", param->name, NULL) : g_strdup_printf ("%s.%u", label, index);
  constant = graft_request_add_constant (request, word, wish, error);
  g_ptr_array_add (values, constant);
  return constant != NULL;
}

/* The operand is written back, with the contents of files in place of their names. */
static gboolean
read_input_list (GraftRequest *request, guint operand, NewNode *new, GError **error)
{
  const GraftSchema *schema = graft_schema_find (new->spec.domain, new->op_type,
                                                 graft_graph_get_opset (request->graph, new->spec.domain));
  g_auto (GStrv) words = graft_word_split_inputs (request->graph, graft_request_get (request, operand));

  for (guint i = 0; words[i] != NULL; i++)
    if (!read_input (request, &words[i], new->label, schema, new->n_given + new->inputs->len, new->inputs,
                     error))
      return FALSE;
  g_free (request->operands->pdata[operand]);
  request->operands->pdata[operand] = g_strjoinv (",", words);
  return TRUE;
}

/* Returns: (nullable): the sign in `ATTRIBUTE=VALUE`, but not the one in a literal among inputs */
static const char *
find_attr_sign (const char *word)
{
  const char *sign = graft_word_find (word, '=');

  return sign != NULL && strcspn (word, "[(") > (gsize) (sign - word) ? sign : NULL;
}

static gboolean
read_inputs (GraftRequest *request, guint first, NewNode *new, GError **error)
{
  for (guint i = first; i < request->operands->len; i++)
    {
      const char *word = graft_request_get (request, i);

      if (*word == '\0')
        g_ptr_array_add (new->inputs, NULL);
      else if (find_attr_sign (word) == NULL && !read_input_list (request, i, new, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
set_attrs (GraftRequest *request, GraftNode *node, guint first, GError **error)
{
  for (guint i = first; i < request->operands->len; i++)
    {
      const char *word = graft_request_get (request, i);
      const char *equals = find_attr_sign (word);
      g_autofree char *name = equals != NULL ? g_strndup (word, equals - word) : NULL;

      if (name != NULL && !graft_request_set_attr (request, node, name, i, equals + 1 - word, error))
        return FALSE;
    }
  return TRUE;
}

/* @source: (nullable): a value of the same type as the first input, from before the line */
static gboolean
finish_node (GraftRequest *request, GraftNode *node, const NewNode *new, const GraftValue *source,
             guint first, GError **error)
{
  const GraftInfo *type = source != NULL ? graft_shapes_get (request->shapes, source) : graft_info_unknown ();

  if (new->op_type != new->spec.op_type)
    node = graft_composite_expand (request, node, new->op_type, type, first, error);
  else if (!set_attrs (request, node, first, error))
    return FALSE;

  request->added_node = node != NULL ? node->id : 0;
  return node != NULL;
}

static gboolean
insert (GraftRequest *request, GError **error)
{
  GraftValue *value = graft_request_get_value (request, 0, error);
  g_auto (NewNode) new = { 0 };
  GraftReaders readers;
  GraftNode *node;

  new_node_init (&new, request, 1);
  new.n_given = 1;
  if (value == NULL || !graft_request_get_readers (request, &readers, error)
      || !read_inputs (request, 2, &new, error))
    return FALSE;

  graft_request_describe (request, _ ("Insert %s after “%s”"), new.op_type, value->name);
  node = graft_edit_insert (value, &readers, &new.spec, error);
  return node != NULL && finish_node (request, node, &new, value, 2, error);
}

static gboolean
add_node (GraftRequest *request, GError **error)
{
  g_auto (GStrv) words = graft_word_split_list (graft_request_get (request, 2));
  g_autoptr (GPtrArray) outputs = g_ptr_array_new_with_free_func (g_free);
  g_auto (NewNode) new = { 0 };
  GraftNode *node;

  for (guint i = 3; i < request->operands->len; i++)
    if (find_attr_sign (graft_request_get (request, i)) == NULL)
      return graft_fail (error, GRAFT_ERROR_SYNTAX,
                         _ ("“%s” is not ATTRIBUTE=VALUE. Inputs and outputs are lists with commas and no "
                            "spaces."),
                         graft_request_get (request, i));
  if (words[0] == NULL)
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("A node needs at least one output."));

  for (guint i = 0; words[i] != NULL; i++)
    g_ptr_array_add (outputs, graft_word_unescape (g_strstrip (words[i])));
  g_ptr_array_add (outputs, NULL);

  new_node_init (&new, request, 0);
  if (!read_input_list (request, 1, &new, error))
    return FALSE;
  node = graft_edit_add_node (request->graph, &new.spec, (const char *const *) outputs->pdata, error);
  if (node == NULL)
    return FALSE;

  graft_request_describe (request, _ ("Add the %s node “%s”"), new.op_type, graft_node_get_label (node));
  return finish_node (request, node, &new, graft_node_get_input (node, 0), 3, error);
}

static gboolean
replace (GraftRequest *request, GError **error)
{
  GraftNode *node = graft_request_get_node (request, 0, error);
  g_auto (NewNode) new = { 0 };

  new_node_init (&new, request, 1);
  if (node == NULL)
    return FALSE;
  new.label = graft_node_get_label (node);
  if (!read_inputs (request, 2, &new, error))
    return FALSE;

  graft_request_describe (request, _ ("Replace “%s” with %s"), graft_node_get_label (node), new.op_type);
  return graft_edit_replace (node, &new.spec, error)
         && finish_node (request, node, &new, graft_node_get_input (node, 0), 2, error);
}

static void
describe_deletion (GraftRequest *request, const char *label, guint count, gboolean downstream)
{
  guint others = count - 1;

  if (others == 0)
    graft_request_describe (request, _ ("Delete “%s”"), label);
  else if (downstream)
    graft_request_describe (request,
                            g_dngettext (GETTEXT_PACKAGE, "Delete “%s” and %u node downstream",
                                         "Delete “%s” and %u nodes downstream", others),
                            label, others);
  else
    graft_request_describe (request,
                            g_dngettext (GETTEXT_PACKAGE, "Delete “%s” and %u other node",
                                         "Delete “%s” and %u other nodes", others),
                            label, others);
}

static gboolean
delete_nodes (GraftRequest *request, GError **error)
{
  gboolean downstream = graft_request_has_option (request, "--downstream");
  guint n_outputs = graft_graph_count (request->graph, GRAFT_ROLE_OUTPUT);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  const char *label;
  guint count;

  for (guint i = 0; i < request->operands->len; i++)
    {
      GraftNode *node = graft_request_get_node (request, i, error);

      if (node == NULL)
        return FALSE;
      g_ptr_array_add (nodes, node);
    }

  label = graft_node_get_label (nodes->pdata[0]);
  if (downstream)
    count = graft_edit_delete_downstream (nodes, error);
  else
    count = graft_edit_delete (nodes, request->shapes, error) ? nodes->len : 0;
  if (count == 0)
    return FALSE;

  if (n_outputs > 0 && graft_graph_count (request->graph, GRAFT_ROLE_OUTPUT) == 0)
    graft_request_note (request, _ ("That removed every output of the model. Make a value an output."));
  describe_deletion (request, label, count, downstream);
  return TRUE;
}

static gboolean
rename_node (GraftRequest *request, GError **error)
{
  GraftNode *node = graft_request_get_node (request, 0, error);
  g_autofree char *name = graft_request_dup_name (request, 1);

  if (node == NULL)
    return FALSE;

  graft_request_describe (request, _ ("Rename the node “%s” to “%s”"), graft_node_get_label (node), name);
  return graft_edit_rename_node (node, name, error);
}

/* Returns: (transfer container) (nullable): the one node called @word, or else those that it lists */
static GPtrArray *
find_nodes (const GraftRequest *request, const char *word, GError **error)
{
  gboolean is_list =
      graft_word_find (word, ',') != NULL && graft_address_find_node (request->graph, word, NULL) == NULL;
  g_auto (GStrv) words =
      is_list ? graft_word_split_list (word) : g_strdupv ((char *[]){ (char *) word, NULL });
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();

  for (guint i = 0; words[i] != NULL; i++)
    {
      g_ptr_array_add (nodes, graft_address_find_node (request->graph, words[i], error));
      if (nodes->pdata[i] == NULL)
        return NULL;
    }
  return g_steal_pointer (&nodes);
}

static gboolean
rename_matching (GraftRequest *request, GError **error)
{
  gboolean of_values = graft_request_has_option (request, "--values");
  g_autofree char *pattern = graft_request_dup_name (request, 0);
  g_autofree char *replacement = graft_request_dup_name (request, 1);
  g_autoptr (GPtrArray) nodes = NULL;
  g_autoptr (GArray) renamings = NULL;

  if (request->operands->len > 2
      && (nodes = find_nodes (request, graft_request_get (request, 2), error)) == NULL)
    return FALSE;
  renamings = graft_selection_plan_renaming (request->graph, nodes, of_values, pattern, replacement, error);
  if (renamings == NULL)
    return FALSE;

  graft_request_describe (
      request,
      of_values ? g_dngettext (GETTEXT_PACKAGE, "Rename %u value", "Rename %u values", renamings->len)
                : g_dngettext (GETTEXT_PACKAGE, "Rename %u node", "Rename %u nodes", renamings->len),
      renamings->len);
  return graft_selection_rename (renamings, error);
}

static gboolean
set_attr (GraftRequest *request, GError **error)
{
  g_autoptr (GPtrArray) nodes = find_nodes (request, graft_request_get (request, 0), error);
  const char *name = graft_request_get (request, 1), *text = graft_request_get (request, 2);

  if (nodes == NULL)
    return FALSE;

  if (nodes->len == 1)
    graft_request_describe (request, _ ("Set %s of “%s” to %s"), name, graft_node_get_label (nodes->pdata[0]),
                            text);
  else
    graft_request_describe (
        request,
        g_dngettext (GETTEXT_PACKAGE, "Set %s of %u node to %s", "Set %s of %u nodes to %s", nodes->len),
        name, nodes->len, text);

  for (guint i = 0; i < nodes->len; i++)
    if (!graft_request_set_attr (request, nodes->pdata[i], name, 2, 0, error))
      {
        if (nodes->len > 1)
          g_prefix_error (error, _ ("At “%s”: "), graft_node_get_label (nodes->pdata[i]));
        return FALSE;
      }
  return TRUE;
}

static gboolean
unset_attr (GraftRequest *request, GError **error)
{
  GraftNode *node = graft_request_get_node (request, 0, error);
  g_autofree char *name = graft_request_dup_name (request, 1);

  if (node == NULL)
    return FALSE;
  if (!graft_node_remove_attr (node, name))
    return graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("“%s” does not set an attribute “%s”."),
                       graft_node_get_label (node), name);

  graft_request_describe (request, _ ("Unset %s of “%s”"), name, graft_node_get_label (node));
  return TRUE;
}

static gboolean
set_input (GraftRequest *request, GError **error)
{
  GraftNode *node = graft_request_get_node (request, 0, error);
  g_autoptr (GPtrArray) values = g_ptr_array_new ();
  const GraftValue *value;
  gint64 index;

  if (node == NULL || !graft_request_get_int (request, 1, 0, G_MAXINT, &index, error)
      || !read_input (request, (char **) &request->operands->pdata[2], graft_node_get_label (node),
                      graft_schema_for_node (node), index, values, error))
    return FALSE;

  value = values->pdata[0];
  if (value == NULL)
    graft_request_describe (request, _ ("Disconnect input %d of “%s”"), (int) index,
                            graft_node_get_label (node));
  else
    graft_request_describe (request, _ ("Connect “%s” to input %d of “%s”"), value->name, (int) index,
                            graft_node_get_label (node));
  return graft_edit_set_input (node, index, values->pdata[0], error);
}

static gboolean
set_output (GraftRequest *request, GError **error)
{
  GraftNode *node = graft_request_get_node (request, 0, error);
  g_autofree char *name = graft_request_dup_name (request, 2);
  gint64 index;

  if (node == NULL || !graft_request_get_int (request, 1, 0, G_MAXINT, &index, error))
    return FALSE;

  if (*name == '\0')
    graft_request_describe (request, _ ("Drop output %d of “%s”"), (int) index, graft_node_get_label (node));
  else
    graft_request_describe (request, _ ("Give “%s” the output “%s”"), graft_node_get_label (node), name);
  return graft_edit_set_output (node, index, name, error);
}

const GraftVerb graft_node_verbs[] = {
  { "insert", "VALUE OP [INPUT...] [ATTR=V...] [--name NODE] [--reader NODE[,INDEX]] [--output-only]",
    insert },
  { "add-node", "OP INPUTS OUTPUTS [ATTR=V...] [--name NODE]", add_node },
  { "replace", "NODE OP [INPUT...] [ATTR=V...]", replace },
  { "delete", "NODE... [--downstream]", delete_nodes },
  { "rename-node", "NODE NEW", rename_node, GRAFT_VERB_NO_SHAPES },
  { "rename-matching", "PATTERN NEW [NODES] [--values]", rename_matching },
  { "set-attr", "NODES NAME VALUE", set_attr, GRAFT_VERB_TAKES_REST },
  { "unset-attr", "NODE NAME", unset_attr },
  { "set-input", "NODE INDEX INPUT", set_input },
  { "set-output", "NODE INDEX NAME", set_output },
  { "paste", "MODEL [INPUT=VALUE...] [--after VALUE] [--checksum SUM] [--unverified]", graft_paste },
  { NULL },
};
