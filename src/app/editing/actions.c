#include "app/editing/actions.h"

#include "app/editing/announce.h"
#include "app/editing/constant-editor.h"
#include "app/editing/input-constant.h"
#include "app/editing/palette.h"
#include "edit/selection.h"
#include "line/line.h"

GraftValue *
graft_editing_get_subject (GraftDocument *document)
{
  const GraftNode *node = graft_document_get_selected_node (document);

  return node != NULL ? graft_node_get_output (node, 0) : graft_document_get_selected_value (document);
}

/* @value: (nullable) */
static gboolean
holds_data (const GraftValue *value)
{
  g_autoptr (GraftWeight) weight = value != NULL ? graft_value_dup_constant (value) : NULL;

  return weight != NULL;
}

GPtrArray *
graft_editing_list_selected_nodes (GraftDocument *document)
{
  guint count;
  const GraftId *ids = graft_document_get_selected_nodes (document, &count);
  GPtrArray *nodes = g_ptr_array_new ();

  for (guint i = 0; i < count; i++)
    g_ptr_array_add (nodes, graft_model_get_node (graft_document_get_model (document), ids[i]));
  return nodes;
}

static void
add_node_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  GraftDocument *document = graft_workspace_get_document (workspace);

  graft_palette_present (
      workspace,
      &(GraftPlacement){ graft_document_get_graph (document), graft_editing_get_subject (document) }, NULL);
}

static void
insert_node_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  GraftValue *value = graft_editing_get_subject (document);
  guint input = 0;
  GraftNode *reader = graft_document_get_selected_reader (document, &input);
  GraftPlacement placement = { graft_document_get_graph (document), value, value != NULL };

  if (value != NULL && reader != NULL
      && (value->n_uses > 1 || graft_value_is_output (value) || reader->graph != value->graph))
    placement.readers = (GraftReaders){ reader, input };
  else if (value != NULL)
    placement.graph = value->graph;
  graft_palette_present (workspace, &placement, NULL);
}

static void
replace_node_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  g_autoptr (GPtrArray) nodes = graft_editing_list_selected_nodes (graft_workspace_get_document (workspace));
  GraftNode *node = g_ptr_array_steal_index (nodes, 0);

  graft_palette_present (workspace, &(GraftPlacement){ node->graph, .replaced = node }, nodes);
}

char *
graft_editing_write_deletion (const GPtrArray *nodes, gboolean downstream)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < nodes->len; i++)
    g_ptr_array_add (words, graft_line_node_word (nodes->pdata[i]));
  if (downstream)
    g_ptr_array_add (words, g_strdup ("--downstream"));
  g_ptr_array_add (words, NULL);
  return graft_line_join ("delete", ((GraftNode *) nodes->pdata[0])->graph,
                          (const char *const *) words->pdata);
}

/* Returns: (nullable): the line that deleting @value amounts to, when none of its edges is meant */
static const char *
get_removal_verb (const GraftValue *value)
{
  if (value == NULL)
    return NULL;
  if (graft_value_is_output (value))
    return "remove-output";
  if (graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) != NULL)
    return "remove-tensor";
  return graft_value_find_entry (value, GRAFT_ROLE_INPUT) != NULL ? "remove-input" : NULL;
}

static void
delete_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  g_autoptr (GPtrArray) nodes = graft_editing_list_selected_nodes (document);
  const GraftValue *value = graft_document_get_selected_value (document);
  guint input = 0;
  const GraftNode *reader = graft_document_get_selected_reader (document, &input);

  if (nodes->len > 0)
    graft_editing_apply (workspace, graft_editing_write_deletion (nodes, FALSE));
  else if (reader != NULL)
    graft_editing_apply (workspace, graft_line_set_input (reader, input, NULL));
  else
    graft_editing_apply (workspace, graft_line_for_value (get_removal_verb (value), value, NULL));
}

static void
delete_downstream_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  g_autoptr (GPtrArray) nodes = graft_editing_list_selected_nodes (graft_workspace_get_document (workspace));

  graft_editing_apply (workspace, graft_editing_write_deletion (nodes, TRUE));
}

static void
mark_output_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  const GraftValue *value = graft_editing_get_subject (graft_workspace_get_document (workspace));

  graft_editing_apply (workspace,
                       graft_line_for_value ("add-output", value,
                                             value->graph != value->graph->model->graph ? "--to-model" : NULL,
                                             NULL));
}

static void
remove_output_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  const GraftValue *value = graft_editing_get_subject (graft_workspace_get_document (workspace));

  graft_editing_apply (workspace, graft_line_for_value ("remove-output", value, NULL));
}

static char *
dup_list_word (const GPtrArray *values)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < values->len; i++)
    {
      g_autofree char *word = graft_line_value_word (values->pdata[i]);

      g_string_append_printf (list, "%s%s", i > 0 ? "," : "", word);
    }
  return g_string_free (list, FALSE);
}

static void
extract_selection_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  g_autoptr (GPtrArray) nodes = graft_editing_list_selected_nodes (document);
  g_autoptr (GPtrArray) inputs = graft_selection_list_inputs (nodes);
  g_autoptr (GPtrArray) outputs = graft_selection_list_outputs (nodes);
  g_autofree char *from = dup_list_word (inputs);
  g_autofree char *to = dup_list_word (outputs);
  g_autofree char *line =
      graft_line_for_graph ("extract", ((GraftNode *) nodes->pdata[0])->graph, from, to, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftStep) step = graft_recipe_apply_text (
      line, graft_document_get_model (document), graft_document_get_model_shapes (document), NULL, &error);

  if (step != NULL)
    graft_workspace_open_model (workspace, step->model);
  else
    graft_workspace_show_error (workspace, _ ("Cannot Extract These Nodes"), error);
}

static void
edit_constant_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  const GraftModel *model = graft_document_get_model (graft_workspace_get_document (workspace));
  guint value, reader, input;

  g_variant_get (parameter, "(uuu)", &value, &reader, &input);
  if (holds_data (graft_model_get_value (model, value)))
    graft_constant_editor_present (workspace, graft_model_get_value (model, value),
                                   graft_model_get_node (model, reader), input);
}

static void
edit_selected_constant_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  guint input = 0;
  const GraftNode *reader = graft_document_get_selected_reader (document, &input);

  graft_constant_editor_present (workspace, graft_editing_get_subject (document), reader, input);
}

static void
update_actions (GraftWorkspace *workspace)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  const GraftValue *subject = graft_editing_get_subject (document);
  gboolean is_output = subject != NULL && graft_value_is_output (subject);
  g_autoptr (GPtrArray) nodes = graft_editing_list_selected_nodes (document);
  guint input;
  gboolean is_edge = graft_document_get_selected_reader (document, &input) != NULL;
  const struct
  {
    const char *name;
    gboolean enabled;
  } states[] = {
    { "insert-node", TRUE },
    { "add-node", TRUE },
    { "add-input", TRUE },
    { "type-line", TRUE },
    { "apply-recipe", TRUE },
    { "edit-constant", TRUE },
    { "connect-input", is_edge },
    { "connect-input-of", TRUE },
    { "replace-node", nodes->len > 0 },
    { "set-attribute", nodes->len > 0 },
    { "rename-nodes", TRUE },
    { "delete", nodes->len > 0 || is_edge || get_removal_verb (subject) != NULL },
    { "delete-downstream", nodes->len > 0 },
    { "cut", nodes->len > 0 },
    { "mark-output", subject != NULL && !is_output },
    { "remove-output", is_output },
    { "make-constant", graft_can_make_constant (subject) },
    { "edit-selected-constant", holds_data (subject) },
  };
  gboolean idle = !graft_document_is_busy (document);

  for (guint i = 0; i < G_N_ELEMENTS (states); i++)
    graft_workspace_enable_action (workspace, states[i].name, idle && states[i].enabled);
  graft_workspace_enable_action (workspace, "copy", nodes->len > 0);
  graft_workspace_enable_action (workspace, "extract-selection", nodes->len > 0);
}

void
graft_editing_attach_actions (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = {
    { "add-node", add_node_action },
    { "insert-node", insert_node_action },
    { "replace-node", replace_node_action },
    { "delete", delete_action },
    { "delete-downstream", delete_downstream_action },
    { "mark-output", mark_output_action },
    { "remove-output", remove_output_action },
    { "make-constant", graft_make_constant_action },
    { "extract-selection", extract_selection_action },
    { "edit-constant", edit_constant_action, "(uuu)" },
    { "edit-selected-constant", edit_selected_constant_action },
  };
  static const char *const shortcuts[][3] = {
    { N_ ("Insert a node after the selection"), "<Control>i|Insert", "win.insert-node" },
    { N_ ("Replace the selected nodes"), "<Control><Shift>h", "win.replace-node" },
    { N_ ("Delete and reconnect"), "Delete", "win.delete" },
    { N_ ("Delete with all that is downstream"), "<Shift>Delete", "win.delete-downstream" },
    { N_ ("Add to the outputs"), "<Control><Shift>m", "win.mark-output" },
    { N_ ("Edit the constant"), "<Control>e", "win.edit-selected-constant" },
    { N_ ("Extract the selection"), "<Control><Shift>x", "win.extract-selection" },
  };
  static const char *const signals[] = { "selection-changed", "model-changed", "state-changed" };

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  for (guint i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_EDIT, _ (shortcuts[i][0]), shortcuts[i][1],
                                  shortcuts[i][2]);
  for (guint i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_connect_object (graft_workspace_get_document (workspace), signals[i],
                             G_CALLBACK (update_actions), workspace, G_CONNECT_SWAPPED);
  update_actions (workspace);
}
