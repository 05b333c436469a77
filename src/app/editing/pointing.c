#include "app/editing/pointing.h"

#include "app/canvas/canvas.h"
#include "app/document/text.h"
#include "app/editing/actions.h"
#include "app/editing/announce.h"
#include "app/shell/popovers.h"
#include "line/line.h"
#include "ops/schema/schema.h"

static gboolean
remove_popover (gpointer popover)
{
  GtkWidget *canvas = gtk_widget_get_parent (popover);
  GtkRoot *root = gtk_widget_get_root (popover);
  GtkWidget *focus = root != NULL ? gtk_root_get_focus (root) : NULL;

  /* GTK 4.8 never frees a widget that is hidden and removed in one frame while it has the focus. */
  if (focus != NULL && (focus == popover || gtk_widget_is_ancestor (focus, popover)))
    gtk_widget_grab_focus (canvas);
  if (canvas != NULL)
    gtk_widget_unparent (popover);
  return G_SOURCE_REMOVE;
}

/* A menu closes before its action runs, and the action is found through the menu's parent. */
static void
on_popover_closed (GtkWidget *popover)
{
  g_idle_add_full (G_PRIORITY_DEFAULT, remove_popover, g_object_ref (popover), g_object_unref);
}

static void
pop_up (GraftCanvas *canvas, GMenu *menu, double x, double y)
{
  GtkWidget *popover = gtk_popover_menu_new_from_model (G_MENU_MODEL (menu));

  gtk_widget_set_parent (popover, GTK_WIDGET (canvas));
  gtk_widget_set_halign (popover, GTK_ALIGN_START);
  gtk_popover_set_has_arrow (GTK_POPOVER (popover), FALSE);
  graft_popover_point_at (GTK_POPOVER (popover), x, y);
  g_signal_connect (popover, "closed", G_CALLBACK (on_popover_closed), NULL);
  g_signal_connect_object (canvas, "destroy", G_CALLBACK (remove_popover), popover, G_CONNECT_SWAPPED);
  gtk_popover_popup (GTK_POPOVER (popover));
}

static GMenu *
add_section (GMenu *menu)
{
  g_autoptr (GMenu) section = g_menu_new ();

  g_menu_append_section (menu, NULL, G_MENU_MODEL (section));
  return section;
}

static void
offer (GMenu *section, GraftWorkspace *workspace, const char *label, const char *action)
{
  if (g_action_group_get_action_enabled (G_ACTION_GROUP (workspace), action + strlen ("win.")))
    g_menu_append (section, label, action);
}

static const char *
get_deletion_label (GraftDocument *document)
{
  const GraftValue *value = graft_document_get_selected_value (document);
  guint input;

  if (value == NULL)
    return _ ("_Delete");
  if (graft_document_get_selected_reader (document, &input) != NULL)
    return _ ("_Disconnect");
  return graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) != NULL ? _ ("Remove _Tensor")
                                                                        : _ ("Remove I_nput");
}

static void
fill_selection_menu (GMenu *menu, GraftWorkspace *workspace)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  const GraftValue *value = graft_document_get_selected_value (document);
  GMenu *section = add_section (menu);
  guint input;

  offer (section, workspace, _ ("_Edit Constant…"), "win.edit-selected-constant");
  if (graft_editing_get_subject (document) != NULL)
    {
      offer (section, workspace, value != NULL ? _ ("_Insert Node…") : _ ("_Insert Node After…"),
             "win.insert-node");
      offer (section, workspace, _ ("Add _Branch…"), "win.add-node");
    }
  offer (section, workspace, _ ("_Replace…"), "win.replace-node");
  offer (section, workspace, _ ("_Connect Another Value…"), "win.connect-input");
  if (value == NULL && graft_document_get_selected_node (document) == NULL)
    {
      offer (section, workspace, _ ("_Set an Attribute…"), "win.set-attribute");
      offer (section, workspace, _ ("Re_name by Pattern…"), "win.rename-nodes");
    }

  section = add_section (menu);
  offer (section, workspace, _ ("Cu_t"), "win.cut");
  offer (section, workspace, _ ("Cop_y"), "win.copy");
  offer (section, workspace, _ ("_Paste After"), "win.paste");

  section = add_section (menu);
  offer (section, workspace, _ ("Ma_ke Constant…"), "win.make-constant");
  offer (section, workspace, _ ("Add to _Outputs"), "win.mark-output");
  offer (section, workspace, _ ("Remove from _Outputs"), "win.remove-output");
  offer (section, workspace, _ ("E_xtract as Model"), "win.extract-selection");

  section = add_section (menu);
  offer (section, workspace, _ ("Trace _Upstream"), "win.trace-upstream");
  offer (section, workspace, _ ("Tr_ace Downstream"), "win.trace-downstream");

  section = add_section (menu);
  if (value == NULL || !graft_value_is_output (value)
      || graft_document_get_selected_reader (document, &input))
    offer (section, workspace, get_deletion_label (document), "win.delete");
  offer (section, workspace, _ ("Delete with Do_wnstream"), "win.delete-downstream");
}

static void
on_context_menu (GraftCanvas *canvas, const GraftCanvasTarget *target, double x, double y,
                 GraftWorkspace *workspace)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  g_autoptr (GMenu) menu = g_menu_new ();
  guint n_nodes;

  graft_document_get_selected_nodes (document, &n_nodes);
  if (graft_document_is_busy (document))
    return;

  if (n_nodes > 0 || graft_document_get_selected_value (document) != NULL)
    fill_selection_menu (menu, workspace);
  else
    {
      offer (menu, workspace, _ ("Add _Node…"), "win.add-node");
      offer (menu, workspace, _ ("Add _Input…"), "win.add-input");
      offer (menu, workspace, _ ("_Paste"), "win.paste");
    }
  pop_up (canvas, menu, x, y);
}

static void
on_activate (GraftCanvas *canvas, const GraftCanvasTarget *target, GraftWorkspace *workspace)
{
  if (g_action_group_get_action_enabled (G_ACTION_GROUP (workspace), "edit-selected-constant"))
    g_action_group_activate_action (G_ACTION_GROUP (workspace), "edit-selected-constant", NULL);
}

static void
rewire_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  const GraftModel *model = graft_document_get_model (graft_workspace_get_document (workspace));
  guint value_id, reader_id, input;
  const GraftValue *value;
  const GraftNode *reader;

  g_variant_get (parameter, "(uuu)", &value_id, &reader_id, &input);
  value = graft_model_get_value (model, value_id);
  reader = graft_model_get_node (model, reader_id);
  if (value != NULL && reader != NULL && graft_node_get_input (reader, input) != value)
    graft_editing_apply (workspace, graft_line_set_input (reader, input, value));
}

/* A list of any length offers one place more than it has. */
static guint
count_places (const GraftNode *node)
{
  const GraftSchema *schema = graft_schema_for_node (node);

  if (schema == NULL || schema->max_inputs > schema->n_inputs)
    return node->n_inputs + 1;
  return MAX (node->n_inputs, schema->n_inputs);
}

static char *
dup_place_label (const GraftNode *node, guint index)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  const GraftParamSchema *param = schema != NULL ? graft_schema_get_input (schema, index) : NULL;
  const GraftValue *present = graft_node_get_input (node, index);
  g_autofree char *name = param != NULL && param->option != GRAFT_PARAM_VARIADIC
                              ? g_strdup (param->name)
                              : g_strdup_printf (_ ("Input %u"), index);
  g_autofree char *source = present != NULL ? graft_display_name (present->name) : NULL;
  GString *label = g_string_new (name);

  if (source != NULL)
    g_string_printf (label, _ ("%s, in place of “%s”"), name, source);
  g_string_replace (label, "_", "__", 0);
  return g_string_free (label, FALSE);
}

static void
ask_which_input (GraftCanvas *canvas, guint value, const GraftNode *reader)
{
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) places = g_menu_new ();
  graphene_rect_t bounds = { 0 };

  for (guint i = 0; i < count_places (reader); i++)
    {
      g_autofree char *label = dup_place_label (reader, i);
      g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);

      g_menu_item_set_action_and_target (item, "win.rewire", "(uuu)", value, reader->id, i);
      g_menu_append_item (places, item);
    }
  g_menu_append_section (menu, _ ("Connect To"), G_MENU_MODEL (places));

  graft_canvas_locate_node (canvas, reader->id, &bounds);
  pop_up (canvas, menu, bounds.origin.x + bounds.size.width / 2, bounds.origin.y + bounds.size.height);
}

static void
on_rewire (GraftCanvas *canvas, guint value, guint reader_id, int input, GraftWorkspace *workspace)
{
  const GraftNode *reader =
      graft_model_get_node (graft_document_get_model (graft_workspace_get_document (workspace)), reader_id);

  if (reader == NULL)
    return;

  if (input < 0 && count_places (reader) > 1)
    ask_which_input (canvas, value, reader);
  else
    g_action_group_activate_action (G_ACTION_GROUP (workspace), "rewire",
                                    g_variant_new ("(uuu)", value, reader_id, MAX (input, 0)));
}

void
graft_editing_attach_canvas (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = { { "rewire", rewire_action, "(uuu)" } };
  GraftCanvas *canvas = graft_workspace_get_canvas (workspace);

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  g_signal_connect_object (canvas, "context-menu", G_CALLBACK (on_context_menu), workspace, 0);
  g_signal_connect_object (canvas, "activate", G_CALLBACK (on_activate), workspace, 0);
  g_signal_connect_object (canvas, "rewire", G_CALLBACK (on_rewire), workspace, 0);
}
