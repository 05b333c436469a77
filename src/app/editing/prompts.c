#include "app/editing/prompts.h"

#include "app/editing/announce.h"
#include "app/editing/widgets.h"
#include "app/shell/errand.h"
#include "line/line.h"
#include "model/mutate.h"

#define MAX_FIELDS 3

/** Returns: (transfer full) (nullable): a recipe */
typedef char *(*WriteFunc) (GraftDocument *document, const char *const *texts);

typedef struct
{
  const char *title;
  const char *confirm;
  WriteFunc write;
  const char *fields[MAX_FIELDS][2];        /* a label, and an example */
  void (*finish) (GraftDocument *document); /* nullable */
} Form;

#define GRAFT_TYPE_PROMPT (graft_prompt_get_type ())
G_DECLARE_FINAL_TYPE (GraftPrompt, graft_prompt, GRAFT, PROMPT, AdwWindow)

struct _GraftPrompt
{
  AdwWindow parent_instance;

  GtkButton *confirm;
  GtkGrid *grid;
  GtkLabel *status;

  const Form *form;
  GtkEditable *entries[MAX_FIELDS];
  GraftErrand *errand; /* while applying */
};

G_DEFINE_FINAL_TYPE (GraftPrompt, graft_prompt, ADW_TYPE_WINDOW)

static void
on_applied (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr (GraftPrompt) self = data;
  g_autoptr (GraftErrand) errand = g_steal_pointer (&self->errand);
  g_autoptr (GError) error = NULL;

  if (graft_document_apply_finish (GRAFT_DOCUMENT (document), result, &error))
    {
      if (self->form->finish != NULL)
        self->form->finish (GRAFT_DOCUMENT (document));
      gtk_window_destroy (GTK_WINDOW (self));
      graft_editing_announce (errand->workspace);
    }
  else if (!g_cancellable_is_cancelled (errand->job->cancellable))
    {
      graft_editing_set_status (self->status, error->message, "error");
      gtk_widget_set_visible (GTK_WIDGET (self->status), TRUE);
    }
}

static void
confirm_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GraftPrompt *self = GRAFT_PROMPT (widget);
  GraftWorkspace *workspace = graft_workspace_of (widget);
  GraftDocument *document = graft_workspace_get_document (workspace);
  const char *texts[MAX_FIELDS] = { NULL };
  g_autofree char *recipe = NULL;

  for (guint i = 0; i < MAX_FIELDS && self->entries[i] != NULL; i++)
    texts[i] = gtk_editable_get_text (self->entries[i]);
  recipe = self->form->write (document, texts);
  if (self->errand != NULL || recipe == NULL)
    return;

  self->errand = graft_errand_new (workspace, _ ("Applying"));
  graft_document_apply_async (document, recipe, self->errand->job, on_applied, g_object_ref (self));
}

static gboolean
graft_prompt_close_request (GtkWindow *window)
{
  GraftPrompt *self = GRAFT_PROMPT (window);

  if (self->errand != NULL)
    g_cancellable_cancel (self->errand->job->cancellable);
  return GTK_WINDOW_CLASS (graft_prompt_parent_class)->close_request (window);
}

static void
graft_prompt_class_init (GraftPromptClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  GTK_WINDOW_CLASS (klass)->close_request = graft_prompt_close_request;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/prompt.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftPrompt, confirm);
  gtk_widget_class_bind_template_child (widget_class, GraftPrompt, grid);
  gtk_widget_class_bind_template_child (widget_class, GraftPrompt, status);
  gtk_widget_class_install_action (widget_class, "prompt.confirm", NULL, confirm_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
graft_prompt_init (GraftPrompt *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

/* @texts: (nullable): what the fields start out with */
static void
present (GraftWorkspace *workspace, const Form *form, const char *const *texts)
{
  GraftPrompt *self =
      g_object_new (GRAFT_TYPE_PROMPT, "transient-for", workspace, "title", _ (form->title), NULL);

  self->form = form;
  gtk_button_set_label (self->confirm, _ (form->confirm));
  for (guint i = 0; i < MAX_FIELDS && form->fields[i][0] != NULL; i++)
    {
      GtkWidget *entry =
          g_object_new (GTK_TYPE_ENTRY, "text", texts != NULL ? texts[i] : "", "placeholder-text",
                        form->fields[i][1], "hexpand", TRUE, "activates-default", TRUE, NULL);

      graft_editing_add_field (self->grid, i, _ (form->fields[i][0]), entry);
      self->entries[i] = GTK_EDITABLE (entry);
    }
  gtk_window_present (GTK_WINDOW (self));
  gtk_widget_grab_focus (GTK_WIDGET (self->entries[0]));
}

static char *
write_input (GraftDocument *document, const char *const *texts)
{
  g_autofree char *name = graft_line_escape (texts[0]);

  return graft_line_for_graph ("add-input", graft_document_get_graph (document), name, texts[1], texts[2],
                               NULL);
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
  static const Form form = {
    N_ ("Add Input"),  N_ ("_Add"),
    write_input,       { { N_ ("Name"), "" }, { N_ ("Type"), "float32" }, { N_ ("Shape"), "[]" } },
    select_last_input,
  };
  g_autofree char *name = graft_model_dup_unique_value_name (
      graft_document_get_model (graft_workspace_get_document (workspace)), "input");

  present (workspace, &form, (const char *[]){ name, "float32", "batch, 3, 224, 224" });
}

static char *
write_connection (GraftDocument *document, const char *const *texts)
{
  guint input = 0;
  const GraftNode *reader = graft_document_get_selected_reader (document, &input);
  g_autofree char *index = g_strdup_printf ("%u", input);
  g_autofree char *name = graft_line_escape (texts[0]);

  return reader != NULL ? graft_line_for_node ("set-input", reader, index, name, NULL) : NULL;
}

static void
connect_input_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  static const Form form = {
    N_ ("Connect Another Value"), N_ ("C_onnect"), write_connection, { { N_ ("Value"), "" } }
  };
  const GraftValue *value = graft_document_get_selected_value (graft_workspace_get_document (workspace));
  g_autofree char *name = g_utf8_make_valid (value->name, -1);

  present (workspace, &form, (const char *[]){ name });
}

static char *
write_typed_line (GraftDocument *document, const char *const *texts)
{
  return *texts[0] != '\0' ? g_strdup (texts[0]) : NULL;
}

static void
type_line_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  static const Form form = {
    N_ ("Type a Recipe Line"), N_ ("_Apply"), write_typed_line, { { N_ ("Line"), "set-dim input 0 batch" } }
  };

  present (workspace, &form, NULL);
}

void
graft_editing_attach_prompts (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = {
    { "add-input", add_input_action },
    { "connect-input", connect_input_action },
    { "type-line", type_line_action },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
  graft_workspace_add_menu_item (workspace, GRAFT_MENU_RECIPE, _ ("Type a Recipe _Line…"), "win.type-line");
  graft_workspace_add_shortcut (workspace, GRAFT_SHORTCUTS_EDIT, _ ("Type a recipe line"), "<Control>k",
                                "win.type-line");
}
