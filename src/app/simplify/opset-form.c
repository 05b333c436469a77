#include "app/simplify/opset-form.h"

#include "app/simplify/transform-dialog.h"
#include "ops/schema/schema.h"

static char *
write_recipe (GtkWidget *form)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (GTK_LIST_BOX (form), 0);
  GtkSpinButton *number = GTK_SPIN_BUTTON (adw_action_row_get_activatable_widget (ADW_ACTION_ROW (row)));

  gtk_spin_button_update (number);
  return g_strdup_printf ("set-opset %d", gtk_spin_button_get_value_as_int (number));
}

static GtkWidget *
build_form (int current, int newest)
{
  g_autofree char *subtitle =
      g_strdup_printf (_ ("The model uses opset %d, and the newest is %d"), current, newest);
  GtkWidget *number = gtk_spin_button_new_with_range (current + 1, newest, 1);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", _ ("New Opset"), "subtitle", subtitle, NULL);
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  gtk_widget_set_name (number, "opset");
  gtk_widget_set_valign (number, GTK_ALIGN_CENTER);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), number);
  adw_action_row_set_activatable_widget (ADW_ACTION_ROW (row), number);
  gtk_widget_add_css_class (list, "boxed-list");
  gtk_list_box_append (GTK_LIST_BOX (list), row);
  return list;
}

void
graft_opset_form_present (GraftWorkspace *workspace)
{
  int current =
      graft_graph_get_opset (graft_document_get_model (graft_workspace_get_document (workspace))->graph, "");
  int newest = graft_schema_newest_opset ("");
  const GraftTransformSetup setup = {
    .title = _ ("Change Opset"),
    .introduction =
        _ ("Rewrites the nodes whose form has changed since the model's opset, then runs both versions to "
           "check that they agree. Pick an opset that your runtime supports."),
    .confirm_label = _ ("C_onvert"),
    .activity = _ ("Converting and verifying"),
    .write_recipe = write_recipe,
  };

  if (current >= newest)
    graft_workspace_toast (workspace, _ ("The model already uses the newest opset"));
  else
    graft_transform_dialog_present (workspace, &setup, build_form (current, newest));
}
