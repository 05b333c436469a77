/* Gives symbols such as `batch` a size to look at, without editing the model. */
#include "app/document/text.h"
#include "app/navigation/parts.h"
#include "app/shell/widgets.h"

#define SYMBOL_KEY "graft-symbol"

static void
collect_symbols (const GraftInfo *info, GPtrArray *names)
{
  for (; info != NULL; info = info->item)
    for (int i = 0; i < info->rank; i++)
      graft_dim_collect_symbols (info->dims[i], names);
}

/* Returns: (transfer container): the inputs' symbols, and any that has a size but has been edited away */
static GPtrArray *
list_symbols (GraftDocument *document)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (graft_document_get_model (document));
  g_autoptr (GList) sized = g_hash_table_get_keys (graft_document_get_preview_sizes (document));
  GPtrArray *names = g_ptr_array_new ();

  for (guint i = 0; i < inputs->len; i++)
    collect_symbols (graft_shapes_get (graft_document_get_model_shapes (document), inputs->pdata[i]), names);
  for (GList *item = sized; item != NULL; item = item->next)
    graft_dim_collect_symbols (graft_dim_symbol (item->data), names);
  return names;
}

static void
update_button (GtkMenuButton *button, GraftDocument *document)
{
  g_autoptr (GPtrArray) symbols = list_symbols (document);
  g_autoptr (GString) sizes = g_string_new (NULL);

  for (guint i = 0; i < symbols->len; i++)
    {
      const gint64 *size =
          g_hash_table_lookup (graft_document_get_preview_sizes (document), symbols->pdata[i]);

      if (size != NULL)
        g_string_append_printf (sizes, "%s%s = %" G_GINT64_FORMAT, sizes->len > 0 ? ", " : "",
                                (const char *) symbols->pdata[i], *size);
    }

  g_autofree char *text = graft_display_name (sizes->len > 0 ? sizes->str : _ ("Preview Sizes"));

  gtk_label_set_text (GTK_LABEL (gtk_menu_button_get_child (button)), text);
  gtk_widget_set_visible (GTK_WIDGET (button), symbols->len > 0);
  graft_widget_set_css_class (GTK_WIDGET (button), "previewing", sizes->len > 0);
}

static void
apply_size (GtkEditable *entry)
{
  GraftWorkspace *workspace = graft_workspace_of (GTK_WIDGET (entry));
  g_autofree char *text = g_strstrip (g_utf8_normalize (gtk_editable_get_text (entry), -1, G_NORMALIZE_ALL));
  gint64 size = 0;
  gboolean valid = *text == '\0' || g_ascii_string_to_signed (text, 10, 1, G_MAXINT32, &size, NULL);

  graft_widget_set_css_class (GTK_WIDGET (entry), "error", !valid);
  graft_document_set_preview_size (graft_workspace_get_document (workspace),
                                   g_object_get_data (G_OBJECT (entry), SYMBOL_KEY), size);
}

static void
add_symbol (GtkGrid *grid, int row, const char *symbol, const gint64 *size, GtkPopover *popover)
{
  g_autofree char *text = size != NULL ? g_strdup_printf ("%" G_GINT64_FORMAT, *size) : g_strdup ("");
  GtkWidget *label = graft_name_label_new (symbol, NULL);
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", text, "placeholder-text", _ ("Any"), "width-chars",
                                   7, "max-width-chars", 7, "input-purpose", GTK_INPUT_PURPOSE_DIGITS, NULL);

  gtk_label_set_max_width_chars (GTK_LABEL (label), 28);
  gtk_widget_set_hexpand (label, TRUE);
  graft_set_accessible_name (entry, symbol);
  /* Symbols' names live for ever. */
  g_object_set_data (G_OBJECT (entry), SYMBOL_KEY, (gpointer) symbol);
  g_signal_connect (entry, "changed", G_CALLBACK (apply_size), NULL);
  g_signal_connect_swapped (entry, "activate", G_CALLBACK (gtk_popover_popdown), popover);
  gtk_grid_attach (grid, label, 0, row, 1, 1);
  gtk_grid_attach (grid, entry, 1, row, 1, 1);
}

static void
create_popover (GtkMenuButton *button, gpointer document)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource ("/graft/ui/preview-sizes.ui");
  GtkPopover *popover = GTK_POPOVER (gtk_builder_get_object (builder, "popover"));
  g_autoptr (GPtrArray) symbols = list_symbols (document);

  for (guint i = 0; i < symbols->len; i++)
    add_symbol (GTK_GRID (gtk_builder_get_object (builder, "symbols")), (int) i, symbols->pdata[i],
                g_hash_table_lookup (graft_document_get_preview_sizes (document), symbols->pdata[i]),
                popover);
  gtk_menu_button_set_popover (button, GTK_WIDGET (popover));
}

static void
preview_sizes_action (GSimpleAction *action, GVariant *parameter, gpointer button)
{
  if (gtk_widget_get_mapped (button))
    gtk_menu_button_popup (button);
  else
    graft_workspace_toast (graft_workspace_of (button), _ ("The inputs of this model have no free sizes"));
}

void
graft_preview_sizes_attach (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = { { "preview-sizes", preview_sizes_action } };
  GraftDocument *document = graft_workspace_get_document (workspace);
  GtkWidget *label = graft_name_label_new ("", NULL);
  GtkMenuButton *button = g_object_new (GTK_TYPE_MENU_BUTTON, "child", label, "has-frame", FALSE,
                                        "always-show-arrow", TRUE, NULL);

  gtk_label_set_max_width_chars (GTK_LABEL (label), 36);
  graft_set_accessible_name (GTK_WIDGET (button), _ ("Preview Sizes"));
  gtk_menu_button_set_create_popup_func (button, create_popover, document, NULL);
  graft_workspace_add_widget (workspace, GRAFT_SLOT_PATH_END, GTK_WIDGET (button));
  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), button);
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_VIEW, _ ("Preview sizes"), "<Control>d",
                                "win.preview-sizes");
  g_signal_connect_object (document, "shapes-changed", G_CALLBACK (update_button), button, G_CONNECT_SWAPPED);
  update_button (button, document);
}
