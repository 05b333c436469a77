/* The edits that take a few typed words. */
#include "app/editing/prompts.h"

#include "app/document/text.h"
#include "app/editing/actions.h"
#include "app/editing/completion.h"
#include "app/editing/operator-search.h"
#include "app/editing/prompt.h"
#include "edit/selection.h"
#include "line/line.h"
#include "recipe/proposal.h"

static char *
write_input (const GraftAnswers *answers)
{
  g_autofree char *name = graft_word_escape (answers->texts[0]);

  return graft_line_for_graph ("add-input", graft_document_get_graph (answers->document), name,
                               answers->texts[1], answers->texts[2], NULL);
}

static void
select_last_input (GraftDocument *document)
{
  const GraftGraph *graph = graft_document_get_graph (document);

  graft_document_select_value (
      document,
      graft_graph_get_entry (graph, GRAFT_ROLE_INPUT, graft_graph_count (graph, GRAFT_ROLE_INPUT) - 1)
          ->value->id);
  graft_document_reveal_selection (document);
}

static void
add_input_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  static const GraftPromptForm form = {
    N_ ("Add Input"),
    N_ ("_Add"),
    write_input,
    { { N_ ("Name"), "" }, { N_ ("Type"), "float32" }, { N_ ("Shape"), "[]" } },
    .finish = select_last_input,
  };
  g_autofree char *name = graft_model_dup_unique_value_name (
      graft_document_get_model (graft_workspace_get_document (workspace)), "input");

  graft_prompt_present (workspace, &form, &(GraftPromptSubject){ "" },
                        (const char *[]){ name, "float32", "batch, 3, 224, 224" });
}

static char *
write_connection (const GraftAnswers *answers)
{
  const GraftNode *reader =
      graft_model_get_node (graft_document_get_model (answers->document), answers->subject.node);
  g_autofree char *index = g_strdup_printf ("%u", answers->subject.input);

  if (reader == NULL || *answers->texts[0] == '\0')
    return NULL;
  return graft_line_for_node ("set-input", reader, index, answers->texts[0], NULL);
}

static GraftOffers *
suggest_connection (const GraftAnswers *answers)
{
  const GraftShapes *shapes = graft_document_get_model_shapes (answers->document);
  GraftNode *reader =
      graft_model_get_node (graft_document_get_model (answers->document), answers->subject.node);
  GraftOffers *offers = graft_offers_new (answers->texts[0]);
  g_autoptr (GPtrArray) values = NULL;

  if (reader == NULL)
    return offers;
  values = graft_proposal_list_values (graft_schema_for_node (reader), answers->subject.input,
                                       &(GraftPlacement){ reader->graph, .replaced = reader }, shapes, NULL);
  graft_offers_add_values (offers, values, shapes);
  return offers;
}

static void
ask_for_connection (GraftWorkspace *workspace, const GraftNode *reader, guint input)
{
  static const GraftPromptForm form = {
    N_ ("Connect Another Value"), N_ ("C_onnect"),    write_connection,
    { { N_ ("Value"), "" } },     suggest_connection,
  };
  g_autofree char *subtitle = g_strdup_printf (_ ("Input %u of “%s”"), input, graft_node_get_label (reader));

  graft_prompt_present (workspace, &form, &(GraftPromptSubject){ subtitle, reader->id, input }, NULL);
}

static void
connect_input_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  guint input = 0;
  const GraftNode *reader =
      graft_document_get_selected_reader (graft_workspace_get_document (workspace), &input);

  ask_for_connection (workspace, reader, input);
}

static void
connect_input_of_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  guint reader, input;

  g_variant_get (parameter, "(uu)", &reader, &input);
  if (graft_model_get_node (graft_document_get_model (document), reader) != NULL)
    ask_for_connection (workspace, graft_model_get_node (graft_document_get_model (document), reader), input);
}

static char *
write_typed_line (const GraftAnswers *answers)
{
  return *answers->texts[0] != '\0' ? g_strdup (answers->texts[0]) : NULL;
}

static GraftOffers *
suggest_word (const GraftAnswers *answers)
{
  return graft_complete_line (answers->texts[0], answers->cursor,
                              graft_document_get_model (answers->document),
                              graft_document_get_model_shapes (answers->document));
}

static void
type_line_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  static const GraftPromptForm form = {
    N_ ("Type a Recipe Line"),
    N_ ("_Apply"),
    write_typed_line,
    { { N_ ("Line"), "set-dim input 0 batch" } },
    suggest_word,
  };

  graft_prompt_present (workspace, &form, &(GraftPromptSubject){ _ ("Tab completes a word") }, NULL);
}

/* Returns: (transfer full) (nullable): the list word for the selected nodes */
static char *
dup_selection_word (GraftDocument *document)
{
  g_autoptr (GPtrArray) nodes = graft_editing_list_selected_nodes (document);
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < nodes->len; i++)
    {
      g_autofree char *word = graft_line_node_word (nodes->pdata[i]);

      g_string_append_printf (list, "%s%s", i > 0 ? "," : "", word);
    }
  return g_string_free (list, nodes->len == 0);
}

static void
present_for_selection (GraftWorkspace *workspace, const GraftPromptForm *form)
{
  g_autoptr (GPtrArray) nodes = graft_editing_list_selected_nodes (graft_workspace_get_document (workspace));
  g_autofree char *subtitle = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%u selected node", "%u selected nodes", nodes->len), nodes->len);

  graft_prompt_present (workspace, form,
                        &(GraftPromptSubject){ nodes->len > 0 ? subtitle : _ ("All nodes of this graph") },
                        NULL);
}

static char *
write_attribute (const GraftAnswers *answers)
{
  g_autofree char *nodes = dup_selection_word (answers->document);
  g_autofree char *name = g_strstrip (g_strdup (answers->texts[0]));

  if (nodes == NULL || *name == '\0')
    return NULL;
  return graft_line_for_graph ("set-attr", graft_document_get_graph (answers->document), nodes, name,
                               answers->texts[1], NULL);
}

/* Returns: (nullable): the attribute's rule, if all of @nodes have it */
static const GraftAttrSchema *
find_shared_attribute (const GPtrArray *nodes, const char *name)
{
  const GraftAttrSchema *rule = NULL;

  for (guint i = 0; i < nodes->len; i++)
    {
      const GraftSchema *schema = graft_schema_for_node (nodes->pdata[i]);

      if (schema == NULL || (rule = graft_schema_find_attr (schema, name)) == NULL)
        return NULL;
    }
  return rule;
}

static void
offer_settings (GraftOffers *offers, const GPtrArray *nodes, const GraftAttrSchema *rule)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  offers->hint = graft_attribute_dup_hint (rule);
  for (guint i = 0; i < nodes->len; i++)
    {
      const GraftAttr *attr = graft_node_find_attr (nodes->pdata[i], rule->name);
      g_autofree char *text = attr != NULL ? graft_attr_to_text (attr) : NULL;

      if (text != NULL && g_hash_table_add (seen, g_strdup (text)))
        graft_offers_add (offers, text, _ ("In use"), text);
    }
  for (guint i = 0; rule->choices != NULL && rule->choices[i] != NULL; i++)
    if (!g_hash_table_contains (seen, rule->choices[i]))
      graft_offers_add (offers, rule->choices[i], "", rule->choices[i]);
}

static GraftOffers *
suggest_attribute (const GraftAnswers *answers)
{
  g_autoptr (GPtrArray) nodes = graft_editing_list_selected_nodes (answers->document);
  const GraftSchema *schema = nodes->len > 0 ? graft_schema_for_node (nodes->pdata[0]) : NULL;
  const GraftAttrSchema *rule = find_shared_attribute (nodes, answers->texts[0]);
  GraftOffers *offers = graft_offers_new (answers->texts[answers->field]);

  if (answers->field == 1 && rule != NULL)
    offer_settings (offers, nodes, rule);
  for (guint i = 0; answers->field == 0 && schema != NULL && i < schema->n_attrs; i++)
    if (find_shared_attribute (nodes, schema->attrs[i].name) != NULL)
      {
        g_autofree char *hint = graft_attribute_dup_hint (&schema->attrs[i]);

        graft_offers_add (offers, schema->attrs[i].name, hint, schema->attrs[i].name);
      }
  return offers;
}

static void
set_attribute_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  static const GraftPromptForm form = {
    N_ ("Set an Attribute"), N_ ("_Set"), write_attribute, { { N_ ("Attribute"), "" }, { N_ ("Value"), "" } },
    suggest_attribute,
  };

  present_for_selection (workspace, &form);
}

static char *
write_renaming (const GraftAnswers *answers)
{
  g_autofree char *pattern = graft_word_escape (answers->texts[0]);
  g_autofree char *replacement = graft_word_escape (answers->texts[1]);
  g_autofree char *nodes = dup_selection_word (answers->document);
  const char *option = answers->is_checked ? "--values" : NULL;

  if (*pattern == '\0')
    return NULL;
  return graft_line_for_graph ("rename-matching", graft_document_get_graph (answers->document), pattern,
                               replacement, nodes != NULL ? nodes : option, nodes != NULL ? option : NULL,
                               NULL);
}

static GraftOffers *
preview_renaming (const GraftAnswers *answers)
{
  g_autoptr (GPtrArray) nodes = graft_editing_list_selected_nodes (answers->document);
  GraftOffers *offers = graft_offers_new ("");
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) renamings = NULL;

  if (*answers->texts[0] != '\0')
    renamings = graft_selection_plan_renaming (graft_document_get_graph (answers->document),
                                               nodes->len > 0 ? nodes : NULL, answers->is_checked,
                                               answers->texts[0], answers->texts[1], &error);
  if (renamings == NULL)
    offers->hint =
        g_strdup (error != NULL ? error->message
                                : _ ("Find is a regular expression, and \\1 stands for its first group."));
  else
    offers->hint = g_strdup_printf (
        g_dngettext (GETTEXT_PACKAGE, "%u name changes", "%u names change", renamings->len), renamings->len);

  for (guint i = 0; renamings != NULL && i < renamings->len; i++)
    graft_offers_add (offers, g_array_index (renamings, GraftRenaming, i).old_name,
                      g_array_index (renamings, GraftRenaming, i).new_name, NULL);
  return offers;
}

static void
rename_nodes_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  static const GraftPromptForm form = {
    N_ ("Rename by Pattern"), N_ ("_Rename"),
    write_renaming,           { { N_ ("Find"), "^/model/(.*)" }, { N_ ("Replace with"), "encoder/\\1" } },
    preview_renaming,         .check = N_ ("Rename their values and constants instead"),
  };

  present_for_selection (workspace, &form);
}

void
graft_editing_attach_prompts (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = {
    { "add-input", add_input_action },
    { "connect-input", connect_input_action },
    { "connect-input-of", connect_input_of_action, "(uu)" },
    { "type-line", type_line_action },
    { "set-attribute", set_attribute_action },
    { "rename-nodes", rename_nodes_action },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_EDIT, _ ("Type a recipe line"), "<Control>k",
                                "win.type-line");
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_EDIT, _ ("Rename by pattern"), "F2",
                                "win.rename-nodes");
}
