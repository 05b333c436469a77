#include "app/simplify/opset-form.h"

#include "app/simplify/transform-dialog.h"
#include "ops/schema/schema.h"

static char *
write_recipe (GtkWidget *form)
{
  AdwComboRow *row = ADW_COMBO_ROW (gtk_list_box_get_row_at_index (GTK_LIST_BOX (form), 0));

  return g_strconcat ("set-opset ", gtk_string_object_get_string (adw_combo_row_get_selected_item (row)),
                      NULL);
}

/* A list, since a spin button would quietly turn an opset outside its range into another. */
static GtkWidget *
build_form (int current, int newest)
{
  g_autofree char *subtitle =
      g_strdup_printf (_ ("The model uses opset %d, and the newest is %d"), current, newest);
  g_autoptr (GtkStringList) opsets = gtk_string_list_new (NULL);
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  for (int opset = current + 1; opset <= newest; opset++)
    gtk_string_list_take (opsets, g_strdup_printf ("%d", opset));
  gtk_widget_add_css_class (list, "boxed-list");
  gtk_list_box_append (GTK_LIST_BOX (list), g_object_new (ADW_TYPE_COMBO_ROW, "title", _ ("New Opset"),
                                                          "subtitle", subtitle, "model", opsets, NULL));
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
