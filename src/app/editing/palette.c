#include "app/editing/palette.h"

#include "app/document/text.h"
#include "app/editing/node-form.h"
#include "app/editing/operator-search.h"
#include "app/editing/widgets.h"

#define SCHEMA_KEY "graft-schema"
#define SCORE_KEY "graft-score"

#define GRAFT_TYPE_PALETTE (graft_palette_get_type ())
G_DECLARE_FINAL_TYPE (GraftPalette, graft_palette, GRAFT, PALETTE, AdwWindow)

struct _GraftPalette
{
  AdwWindow parent_instance;

  AdwWindowTitle *heading;
  GtkButton *confirm;
  GtkEditable *search;
  GtkListBox *operators;
  GtkViewport *viewport;
  GtkStack *stack;
  GtkLabel *operator_name;
  GtkLinkButton *help;
  GtkCheckButton *one_reader;
  AdwBin *form_bin;
  GtkLabel *status;

  GraftModel *model; /* keeps what the placements point to */
  GraftShapes *shapes;
  GraftPlacement asked;
  GraftPlacement placement;
  GPtrArray *others; /* nullable: more nodes to replace */
  GCancellable *trial;
};

G_DEFINE_FINAL_TYPE (GraftPalette, graft_palette, ADW_TYPE_WINDOW)

typedef struct
{
  GraftModel *model;
  GraftShapes *shapes;
  char *recipe;
} Trial;

static void
trial_free (gpointer data)
{
  Trial *trial = data;

  graft_model_unref (trial->model);
  graft_shapes_unref (trial->shapes);
  g_free (trial->recipe);
  g_free (trial);
}

static void
trial_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Trial *trial = data;
  GraftJob job = { cancellable };
  GError *error = NULL;
  GraftStep *step = graft_recipe_apply_text (trial->recipe, trial->model, trial->shapes, &job, &error);

  if (step != NULL)
    g_task_return_pointer (task, step, (GDestroyNotify) graft_step_free);
  else
    g_task_return_error (task, error);
}

/* Returns: (nullable): the first fault of @step that is in the new node or was not there before */
static const GraftFault *
find_new_fault (const GraftShapes *shapes, const GraftStep *step)
{
  const GArray *before = graft_shapes_get_faults (shapes), *after = graft_shapes_get_faults (step->shapes);

  for (guint i = 0; i < after->len; i++)
    {
      const GraftFault *fault = &g_array_index (after, GraftFault, i);
      guint known = 0;

      while (known < before->len && g_array_index (before, GraftFault, known).node != fault->node)
        known++;
      if (known == before->len || fault->node == step->node)
        return fault;
    }
  return NULL;
}

static gboolean
adds_input (const GraftModel *before, const GraftModel *after)
{
  g_autoptr (GPtrArray) old_inputs = graft_model_list_inputs (before);
  g_autoptr (GPtrArray) new_inputs = graft_model_list_inputs (after);

  return new_inputs->len > old_inputs->len;
}

static void
show_outcome (GraftPalette *self, const GraftStep *step)
{
  const GraftFault *fault = find_new_fault (self->shapes, step);
  const GraftValue *output = graft_node_get_output (graft_model_get_node (step->model, step->node), 0);
  g_autofree char *type =
      graft_info_to_string (output != NULL ? graft_shapes_get (step->shapes, output) : graft_info_unknown ());
  g_autofree char *text = NULL;

  if (fault == NULL && adds_input (self->model, step->model))
    text = g_strdup_printf (_ ("Gives %s from a new input of the model"), type);
  else if (fault == NULL)
    text = g_strdup_printf (_ ("Gives %s"), type);
  else if (fault->node == step->node)
    text = g_strdup (fault->error->message);
  else
    text = g_strdup_printf (_ ("Gives %s, which does not suit “%s”: %s"), type,
                            graft_node_get_label (graft_model_get_node (step->model, fault->node)),
                            fault->error->message);
  graft_editing_set_status (self->status, text, fault != NULL ? "warning" : "");
}

static void
on_tried (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftStep) step = g_task_propagate_pointer (G_TASK (result), &error);

  if (step != NULL)
    show_outcome (data, step);
  else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    graft_editing_set_status (GRAFT_PALETTE (data)->status, error->message, "error");
}

static char *
dup_recipe (GraftPalette *self)
{
  return graft_node_form_dup_recipe (GRAFT_NODE_FORM (adw_bin_get_child (self->form_bin)), &self->placement);
}

static void
replace_all (GraftPalette *self, const char *first)
{
  g_autoptr (GString) recipe = g_string_new (first);

  for (guint i = 0; i < self->others->len; i++)
    {
      GraftNode *node = self->others->pdata[i];
      g_autofree char *lines =
          graft_node_form_dup_recipe (GRAFT_NODE_FORM (adw_bin_get_child (self->form_bin)),
                                      &(GraftPlacement){ node->graph, .replaced = node });

      g_string_append (recipe, lines);
    }
  graft_workspace_apply_slowly (graft_workspace_of (GTK_WIDGET (self)), _ ("Replacing"), recipe->str);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
cancel_trial (GraftPalette *self)
{
  g_cancellable_cancel (self->trial);
  g_clear_object (&self->trial);
}

static void
try_out (GraftPalette *self)
{
  Trial *trial = g_new (Trial, 1);
  g_autoptr (GTask) task = NULL;

  cancel_trial (self);
  self->trial = g_cancellable_new ();
  *trial = (Trial){ graft_model_ref (self->model), graft_shapes_ref (self->shapes), dup_recipe (self) };
  task = g_task_new (NULL, self->trial, on_tried, self);
  g_task_set_task_data (task, trial, trial_free);
  g_task_run_in_thread (task, trial_worker);
}

static void
on_applied (GraftWorkspace *workspace, gpointer data, const GError *error)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  GraftPalette *self = data;

  if (!gtk_widget_get_visible (data))
    return;
  if (error != NULL)
    {
      graft_editing_set_status (self->status, error->message, "error");
      return;
    }

  graft_document_select_node (document, graft_document_get_last_step (document)->node);
  if (self->placement.replaced == NULL && !self->placement.splice)
    graft_document_reveal_selection (document);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
confirm_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GraftPalette *self = GRAFT_PALETTE (widget);
  g_autofree char *recipe = dup_recipe (self);

  cancel_trial (self);
  if (self->others != NULL)
    replace_all (self, recipe);
  else
    graft_workspace_apply (graft_workspace_of (widget), recipe, on_applied, g_object_ref (self),
                           g_object_unref);
}

static void
on_row_selected (GraftPalette *self, GtkListBoxRow *row)
{
  const GraftSchema *schema = row != NULL ? g_object_get_data (G_OBJECT (row), SCHEMA_KEY) : NULL;
  g_autofree char *url = NULL;
  GraftNodeForm *form;

  if (self->model == NULL)
    return;

  cancel_trial (self);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "palette.confirm", schema != NULL);
  gtk_stack_set_visible_child_name (self->stack, schema != NULL ? "form" : "none");
  if (schema == NULL)
    return;

  url = schema->since > 0 ? graft_schema_dup_url (schema) : NULL;
  gtk_label_set_text (self->operator_name, schema->name);
  gtk_link_button_set_uri (self->help, url != NULL ? url : "");
  gtk_widget_set_visible (GTK_WIDGET (self->help), url != NULL);

  form = graft_node_form_new (schema, &self->placement, self->shapes, self->others != NULL);
  g_signal_connect_object (form, "changed", G_CALLBACK (try_out), self, G_CONNECT_SWAPPED);
  adw_bin_set_child (self->form_bin, GTK_WIDGET (form));
  try_out (self);
}

static void
on_reader_toggled (GraftPalette *self)
{
  self->placement = self->asked;
  if (!gtk_check_button_get_active (self->one_reader))
    self->placement = (GraftPlacement){ self->asked.value->graph, self->asked.value, TRUE };
  try_out (self);
}

static int
get_score (GtkListBoxRow *row)
{
  return row != NULL ? GPOINTER_TO_INT (g_object_get_data (G_OBJECT (row), SCORE_KEY)) : 0;
}

static int
compare_rows (GtkListBoxRow *a, GtkListBoxRow *b, gpointer data)
{
  const GraftSchema *first = g_object_get_data (G_OBJECT (a), SCHEMA_KEY);
  const GraftSchema *second = g_object_get_data (G_OBJECT (b), SCHEMA_KEY);

  if (get_score (a) != get_score (b))
    return get_score (b) - get_score (a);
  return g_ascii_strcasecmp (first->name, second->name);
}

static void
select_row_at (GraftPalette *self, int index)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (self->operators, index);
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->viewport));
  graphene_rect_t bounds;

  if (get_score (row) == 0 && index != 0)
    return;

  gtk_list_box_select_row (self->operators, get_score (row) > 0 ? row : NULL);
  if (index == 0)
    gtk_adjustment_set_value (scroll, 0);
  else if (gtk_widget_compute_bounds (GTK_WIDGET (row), GTK_WIDGET (self->operators), &bounds))
    gtk_adjustment_clamp_page (scroll, bounds.origin.y, bounds.origin.y + 2 * bounds.size.height);
}

static void
on_search_changed (GraftPalette *self)
{
  GtkListBoxRow *row;

  for (int i = 0; (row = gtk_list_box_get_row_at_index (self->operators, i)) != NULL; i++)
    {
      int score = graft_operator_score (g_object_get_data (G_OBJECT (row), SCHEMA_KEY),
                                        gtk_editable_get_text (self->search));

      g_object_set_data (G_OBJECT (row), SCORE_KEY, GINT_TO_POINTER (score));
      gtk_widget_set_visible (GTK_WIDGET (row), score > 0);
    }
  gtk_list_box_invalidate_sort (self->operators);
  select_row_at (self, 0);
}

/* The arrows move through the list while the typing goes on. */
static gboolean
on_search_key (GraftPalette *self, guint key)
{
  GtkListBoxRow *row = gtk_list_box_get_selected_row (self->operators);

  if (row == NULL || (key != GDK_KEY_Down && key != GDK_KEY_Up))
    return GDK_EVENT_PROPAGATE;

  select_row_at (self, MAX (0, gtk_list_box_row_get_index (row) + (key == GDK_KEY_Down ? 1 : -1)));
  return GDK_EVENT_STOP;
}

static void
add_operator (GraftPalette *self, const GraftSchema *schema)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *name = graft_name_label_new (schema->name, NULL);
  GtkWidget *kind = gtk_label_new (graft_operator_get_kind (schema));
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "focusable", FALSE, NULL);

  gtk_widget_set_hexpand (name, TRUE);
  gtk_widget_add_css_class (kind, "detail");
  gtk_box_append (GTK_BOX (box), name);
  gtk_box_append (GTK_BOX (box), kind);
  g_object_set_data (G_OBJECT (row), SCHEMA_KEY, (gpointer) schema);
  gtk_list_box_append (self->operators, row);
}

static void
set_titles (GraftPalette *self)
{
  const GraftPlacement *at = &self->asked;
  const GraftValue *source = at->replaced != NULL ? graft_node_get_input (at->replaced, 0) : at->value;
  g_autofree char *name = graft_display_name (at->replaced != NULL ? graft_node_get_label (at->replaced)
                                              : source != NULL     ? source->name
                                                                   : "");
  g_autofree char *type =
      source != NULL ? graft_info_to_string (graft_shapes_get (self->shapes, source)) : NULL;
  g_autofree char *shown_type = type != NULL ? graft_display_name (type) : NULL;
  g_autofree char *subtitle = NULL;

  gtk_window_set_title (GTK_WINDOW (self), at->replaced != NULL ? _ ("Replace Node")
                                           : at->splice         ? _ ("Insert Node")
                                                                : _ ("Add Node"));
  gtk_button_set_label (self->confirm, at->replaced != NULL ? _ ("_Replace")
                                       : at->splice         ? _ ("_Insert")
                                                            : _ ("_Add"));
  if (self->others != NULL)
    subtitle = g_strdup_printf (
        g_dngettext (GETTEXT_PACKAGE, "“%s” and %u other node", "“%s” and %u other nodes", self->others->len),
        name, self->others->len);
  else if (source != NULL)
    subtitle = g_strdup_printf (at->replaced != NULL ? _ ("“%s”, which reads %s") : _ ("After “%s”, %s"),
                                name, shown_type);
  adw_window_title_set_subtitle (self->heading, subtitle != NULL ? subtitle : name);

  if (at->readers.node != NULL)
    {
      g_autofree char *reader = graft_display_name (graft_node_get_label (at->readers.node));
      g_autofree char *text = g_strdup_printf (_ ("Only on the edge to “%s”"), reader);

      gtk_check_button_set_child (self->one_reader, graft_name_label_new (text, NULL));
      gtk_widget_set_visible (GTK_WIDGET (self->one_reader), TRUE);
    }
}

void
graft_palette_present (GraftWorkspace *workspace, const GraftPlacement *placement, GPtrArray *others)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  GraftPalette *self = g_object_new (GRAFT_TYPE_PALETTE, "transient-for", workspace, NULL);
  g_autoptr (GPtrArray) schemas = graft_proposal_list_operators (placement->graph);

  self->model = graft_model_ref (graft_document_get_model (document));
  self->shapes = graft_shapes_ref (graft_document_get_model_shapes (document));
  self->asked = self->placement = *placement;
  self->others = others != NULL && others->len > 0 ? g_ptr_array_ref (others) : NULL;
  g_signal_connect_object (document, "reloaded", G_CALLBACK (gtk_window_destroy), self, G_CONNECT_SWAPPED);

  for (guint i = 0; i < schemas->len; i++)
    if (!placement->splice || ((const GraftSchema *) schemas->pdata[i])->n_inputs > 0)
      add_operator (self, schemas->pdata[i]);
  gtk_list_box_set_sort_func (self->operators, compare_rows, NULL, NULL);
  set_titles (self);
  on_search_changed (self);
  gtk_window_present (GTK_WINDOW (self));
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
}

static void
graft_palette_dispose (GObject *object)
{
  GraftPalette *self = GRAFT_PALETTE (object);

  cancel_trial (self);
  g_clear_pointer (&self->others, g_ptr_array_unref);
  g_clear_pointer (&self->model, graft_model_unref);
  g_clear_pointer (&self->shapes, graft_shapes_unref);
  G_OBJECT_CLASS (graft_palette_parent_class)->dispose (object);
}

static void
graft_palette_class_init (GraftPaletteClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = graft_palette_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/palette.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftPalette, heading);
  gtk_widget_class_bind_template_child (widget_class, GraftPalette, confirm);
  gtk_widget_class_bind_template_child (widget_class, GraftPalette, search);
  gtk_widget_class_bind_template_child (widget_class, GraftPalette, operators);
  gtk_widget_class_bind_template_child (widget_class, GraftPalette, viewport);
  gtk_widget_class_bind_template_child (widget_class, GraftPalette, stack);
  gtk_widget_class_bind_template_child (widget_class, GraftPalette, operator_name);
  gtk_widget_class_bind_template_child (widget_class, GraftPalette, help);
  gtk_widget_class_bind_template_child (widget_class, GraftPalette, one_reader);
  gtk_widget_class_bind_template_child (widget_class, GraftPalette, form_bin);
  gtk_widget_class_bind_template_child (widget_class, GraftPalette, status);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_reader_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_key);
  gtk_widget_class_bind_template_callback (widget_class, gtk_widget_activate_default);
  gtk_widget_class_bind_template_callback (widget_class, gtk_window_close);
  gtk_widget_class_install_action (widget_class, "palette.confirm", NULL, confirm_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
graft_palette_init (GraftPalette *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
