#include "app/simplify/simplify.h"

#include "app/document/text.h"
#include "app/simplify/opset-form.h"
#include "app/simplify/transform-dialog.h"
#include "line/line.h"

/* Keys under which the group keeps its fields, and each field its input and its first text. */
#define FIELDS "fields"
#define INPUT_WORD "input-word"
#define DECLARED "declared"

static char *
write_recipe (GtkWidget *form)
{
  const GPtrArray *fields = form != NULL ? g_object_get_data (G_OBJECT (form), FIELDS) : NULL;
  GString *recipe = g_string_new (NULL);

  for (guint i = 0; fields != NULL && i < fields->len; i++)
    {
      const char *shape = gtk_editable_get_text (fields->pdata[i]);
      g_autofree char *line = NULL;

      if (shape[0] == '\0' || g_str_equal (shape, g_object_get_data (fields->pdata[i], DECLARED)))
        continue;
      line = graft_line_for_graph ("set-shape", NULL, g_object_get_data (fields->pdata[i], INPUT_WORD), shape,
                                   NULL);
      g_string_append_printf (recipe, "%s\n", line);
    }
  return g_string_free (g_string_append (recipe, "simplify"), FALSE);
}

static GtkWidget *
build_field (const GraftValue *input, const GraftInfo *type)
{
  g_autofree char *title = graft_display_markup (input->name);
  g_autofree char *sizes = graft_line_dims_word (type);
  char *declared = g_utf8_make_valid (sizes, -1);
  GtkWidget *field =
      g_object_new (ADW_TYPE_ENTRY_ROW, "title", title, "text", declared, "activates-default", TRUE, NULL);

  g_object_set_data_full (G_OBJECT (field), DECLARED, declared, g_free);
  g_object_set_data_full (G_OBJECT (field), INPUT_WORD, graft_line_value_word (input), g_free);
  return field;
}

/* Returns: (nullable): %NULL if every input has a fixed shape already */
static GtkWidget *
build_form (const GraftModel *model)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GPtrArray) fields = g_ptr_array_new ();
  GtkWidget *group;

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftInfo *type = graft_value_find_entry (inputs->pdata[i], GRAFT_ROLE_INPUT)->type;

      if (type->kind == GRAFT_KIND_TENSOR && !graft_info_get_fixed_shape (type, NULL))
        g_ptr_array_add (fields, build_field (inputs->pdata[i], type));
    }
  if (fields->len == 0)
    return NULL;

  group = g_object_new (
      ADW_TYPE_PREFERENCES_GROUP, "title", _ ("Input Shapes"), "description",
      _ ("Put numbers in place of names to fold more. The model then takes only those sizes."), NULL);
  for (guint i = 0; i < fields->len; i++)
    adw_preferences_group_add (ADW_PREFERENCES_GROUP (group), fields->pdata[i]);
  g_object_set_data_full (G_OBJECT (group), FIELDS, g_steal_pointer (&fields),
                          (GDestroyNotify) g_ptr_array_unref);
  return group;
}

static void
simplify_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  const GraftTransformSetup setup = {
    .title = _ ("Simplify"),
    .introduction =
        _ ("Computes constants ahead of time, drops nodes that change nothing and fuses layers, then runs "
           "both versions to check that they agree."),
    .confirm_label = _ ("_Simplify"),
    .activity = _ ("Simplifying and verifying"),
    .write_recipe = write_recipe,
  };

  graft_transform_dialog_present (
      workspace, &setup, build_form (graft_document_get_model (graft_workspace_get_document (workspace))));
}

static void
change_opset_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  graft_opset_form_present (workspace);
}

static void
update_actions (GraftWorkspace *workspace)
{
  gboolean idle = !graft_document_is_busy (graft_workspace_get_document (workspace));

  graft_workspace_enable_action (workspace, "simplify", idle);
  graft_workspace_enable_action (workspace, "change-opset", idle);
}

void
graft_simplify_attach (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = { { "simplify", simplify_action },
                                          { "change-opset", change_opset_action } };

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  graft_workspace_add_menu_item (workspace, GRAFT_MENU_TRANSFORM, _ ("_Simplify…"), "win.simplify");
  graft_workspace_add_menu_item (workspace, GRAFT_MENU_TRANSFORM, _ ("Change _Opset…"), "win.change-opset");
  g_signal_connect_object (graft_workspace_get_document (workspace), "state-changed",
                           G_CALLBACK (update_actions), workspace, G_CONNECT_SWAPPED);
}
