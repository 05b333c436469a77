#include "app/preview/value-page.h"

#include "app/document/text.h"
#include "app/preview/runner.h"
#include "app/preview/tensor-saving.h"
#include "app/preview/tensor-view.h"
#include "app/shell/worker.h"
#include "run/describe.h"

struct _GraftValuePage
{
  AdwBin parent_instance;

  GtkLabel *name_label, *type_label, *message, *status, *visit_label;
  GtkWidget *stale_button, *visit_box;
  GtkDropDown *side_choice;
  GtkSpinButton *item_choice, *visit_choice;
  GtkStack *stack;
  GraftTensorView *view;
  GtkButton *message_button;
  GtkBox *fault_inputs;

  GraftWorkspace *workspace;
  GraftId value;         /* on show, or on its way */
  GraftId visited_graph; /* the one that @visit was chosen for */
  guint64 visit;
  GCancellable *probing; /* nullable */
  guint refresh_source;
  gboolean updating;
};

G_DEFINE_FINAL_TYPE (GraftValuePage, graft_value_page, ADW_TYPE_BIN)

static GraftDocument *
get_document (GraftValuePage *self)
{
  return graft_workspace_get_document (self->workspace);
}

static void
set_text (GtkLabel *label, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  gtk_label_set_text (label, valid);
}

/* @type: (nullable) */
static void
set_heading (GraftValuePage *self, const char *name, const GraftInfo *type, gboolean has_tensor)
{
  g_autofree char *shown = graft_display_name (name);
  g_autofree char *text = type != NULL ? graft_info_to_string (type) : g_strdup ("");
  const GraftValue *value =
      graft_model_get_value (graft_document_get_model (get_document (self)), self->value);

  gtk_label_set_text (self->name_label, shown);
  set_text (self->type_label, text);
  gtk_widget_set_visible (self->stale_button,
                          has_tensor && value != NULL && !graft_value_is_stored (value)
                              && graft_runner_is_stale (graft_runner_of (self->workspace), value));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "tensor.copy", has_tensor);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "tensor.save", has_tensor);
}

/* Messages */

/* @button, @action: (nullable) */
static void
show_message (GraftValuePage *self, const char *name, const GraftInfo *type, const char *text,
              const char *button, const char *action)
{
  GtkWidget *child;

  set_heading (self, name, type, FALSE);
  set_text (self->message, text);
  gtk_widget_remove_css_class (GTK_WIDGET (self->message), "error");
  gtk_button_set_label (self->message_button, button != NULL ? button : "");
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->message_button), action);
  gtk_widget_set_visible (GTK_WIDGET (self->message_button), button != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->side_choice), FALSE);
  gtk_widget_set_visible (GTK_WIDGET (self->item_choice), FALSE);
  gtk_widget_set_visible (self->visit_box, FALSE);
  while ((child = gtk_widget_get_first_child (GTK_WIDGET (self->fault_inputs))) != NULL)
    gtk_box_remove (self->fault_inputs, child);
  graft_tensor_view_show (self->view, NULL, NULL);
  gtk_stack_set_visible_child_name (self->stack, "message");
}

static void
add_fault_input (GraftValuePage *self, const GraftValue *value, const GraftInfo *data)
{
  g_autofree char *description = graft_describe_data (data);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "child", box, "tooltip-text", _ ("Show This Input"), NULL);

  gtk_box_append (GTK_BOX (box), graft_name_label_new (value->name, NULL));
  gtk_box_append (GTK_BOX (box), graft_name_label_new (description, "body"));
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "tensor.select");
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "u", value->id);
  gtk_box_append (self->fault_inputs, button);
}

/* The message's further lines list the inputs, which get a button each instead. */
static void
show_fault (GraftValuePage *self, const GraftNode *node, const GraftRunFault *fault)
{
  g_autofree char *reason = g_strndup (fault->error->message, strcspn (fault->error->message, "\n"));
  gboolean is_inside = fault->culprit != node->id;

  show_message (self, graft_node_get_label (node), NULL, reason, is_inside ? _ ("Show the Failure") : NULL,
                is_inside ? "win.show-run-fault" : NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->message), "error");
  for (guint i = 0; !is_inside && i < MIN (node->n_inputs, fault->inputs->len); i++)
    if (node->inputs[i] != NULL && fault->inputs->pdata[i] != NULL)
      add_fault_input (self, node->inputs[i], fault->inputs->pdata[i]);
}

static void
explain_absence (GraftValuePage *self, const GraftValue *value)
{
  GraftRunner *runner = graft_runner_of (self->workspace);
  const GraftInfo *type = graft_shapes_get (graft_document_get_shapes (get_document (self)), value);
  const GraftResults *results = graft_runner_get_results (runner);

  if (results == NULL || graft_runner_is_stale (runner, value))
    show_message (self, value->name, type, _ ("Run the model to see the numbers in this value."),
                  _ ("Run Model"), "win.run");
  else if (!graft_value_is_defined (value))
    show_message (self, value->name, type, _ ("Nothing defines this value."), NULL, NULL);
  else if (graft_results_get_faults (results)->len == 0)
    show_message (self, value->name, type,
                  graft_results_count_entries (results, value->graph->id) == 0
                      ? _ ("On these inputs the run did not come here.")
                      : _ ("Nothing needs this value, so it was not computed."),
                  NULL, NULL);
  else
    show_message (self, value->name, type, _ ("This value could not be computed, because a node failed."),
                  _ ("Show the Failure"), "win.show-run-fault");
}

/* Probing */

typedef struct
{
  GraftValuePage *page;
  char *name;
  GraftProbeRequest request; /* holds a reference to each */
  GraftProbe *probe;
} ProbeJob;

static void
probe_job_free (gpointer data)
{
  ProbeJob *probing = data;

  g_object_unref (probing->page);
  g_clear_pointer (&probing->probe, graft_probe_free);
  g_clear_pointer ((GraftWeight **) &probing->request.weight, graft_weight_unref);
  g_clear_pointer ((GraftResults **) &probing->request.results, graft_results_unref);
  g_clear_pointer ((GraftReference **) &probing->request.reference, graft_reference_unref);
  g_free (probing->name);
  g_free (probing);
}

static gboolean
probe_worker (gpointer data, const GraftJob *job, GError **error)
{
  ProbeJob *probing = data;

  probing->probe = graft_probe_new (&probing->request, job, error);
  return probing->probe != NULL;
}

static void
show_moment (GraftValuePage *self, const GraftProbeRequest *request, const GraftMoment *moment)
{
  const GraftModel *model = request->results != NULL ? graft_results_get_model (request->results) : NULL;
  guint64 count = model != NULL ? graft_results_count_entries (
                      request->results, graft_model_get_value (model, request->value)->graph->id)
                                : 0;
  g_autofree char *when = count > 1 ? graft_moment_to_string (moment, model) : NULL;
  /* Translators: such as "In the call “encoder”", or "In iteration 2,0" */
  g_autofree char *heading = when != NULL ? g_strdup_printf (_ ("In %s"), when) : NULL;

  gtk_widget_set_visible (self->visit_box, when != NULL);
  if (when == NULL)
    return;
  set_text (self->visit_label,
            moment->call == 0 && moment->n_loops == 1 && moment->iteration[0] == moment->visit
                ? _ ("Iteration")
                : heading);
  gtk_spin_button_set_range (self->visit_choice, 0, (double) count - 1);
  gtk_spin_button_set_value (self->visit_choice, (double) moment->visit);
}

static GPtrArray *
list_other_outputs (const GraftResults *results, GraftId id)
{
  const GraftModel *model = graft_results_get_model (results);
  GPtrArray *others = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_tensor_unref);

  for (guint i = 0; graft_value_is_output (graft_model_get_value (model, id))
                    && i < graft_graph_count (model->graph, GRAFT_ROLE_OUTPUT);
       i++)
    {
      GraftId output = graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, i)->value->id;
      const GraftInfo *data = output != id ? graft_results_peek (results, output) : NULL;

      if (data != NULL && data->tensor != NULL)
        g_ptr_array_add (others, graft_tensor_ref (data->tensor));
    }
  return others;
}

/* A weight or a difference has no place on the image, and no classes. */
static void
show_tensor (GraftValuePage *self, const GraftProbeRequest *request, const GraftProbe *probe)
{
  GraftRunner *runner = graft_runner_of (self->workspace);
  gboolean is_result = request->results != NULL && probe->side != GRAFT_SIDE_DIFFERENCE;
  g_autoptr (GPtrArray) labels = is_result ? graft_runner_dup_labels (runner) : NULL;
  g_autoptr (GPtrArray) others = is_result && probe->side == GRAFT_SIDE_MODEL
                                     ? list_other_outputs (request->results, request->value)
                                     : NULL;
  GraftId photo_input;
  GraftTensor *photo = graft_runner_get_photo (runner, &photo_input);

  gtk_stack_set_visible_child_name (self->stack, "tensor");
  graft_tensor_view_show (
      self->view, probe,
      &(GraftScenery){ is_result ? photo : NULL,
                       photo != NULL && probe->side == GRAFT_SIDE_MODEL && request->value == photo_input,
                       others, labels });
}

static void
show_probe (GraftValuePage *self, const ProbeJob *probing, const GraftProbe *probe)
{
  const GraftReference *reference = probing->request.reference;
  const GraftMatch *match =
      reference != NULL ? graft_reference_find_match (reference, probing->request.value) : NULL;
  g_autoptr (GraftInfo) type = graft_info_new_for_tensor (probe->tensor);

  set_heading (self, probing->name, type, TRUE);
  self->updating = TRUE;
  gtk_widget_set_visible (GTK_WIDGET (self->side_choice), match != NULL);
  if (match != NULL)
    gtk_drop_down_set_selected (self->side_choice, probe->side);
  gtk_widget_set_visible (GTK_WIDGET (self->item_choice), probe->data->tensor == NULL);
  gtk_spin_button_set_range (self->item_choice, 0, probe->n_items - 1);
  show_moment (self, &probing->request, &probe->moment);
  self->updating = FALSE;
  show_tensor (self, &probing->request, probe);
}

static void
probe_done (const GraftWindowJob *window_job, gpointer data, const GError *error)
{
  const ProbeJob *probing = data;
  GraftValuePage *self = probing->page;
  const GraftProbe *probe = probing->probe;

  if (self->probing != window_job->job->cancellable)
    return;
  if (probe == NULL)
    show_message (self, probing->name, NULL, error->message, NULL, NULL);
  else if (probe->tensor == NULL)
    show_message (self, probing->name, probe->data, _ ("This value is empty."), NULL, NULL);
  else
    show_probe (self, probing, probe);
}

static void
show_value (GraftValuePage *self, const GraftValue *value)
{
  GraftRunner *runner = graft_runner_of (self->workspace);
  const GraftResults *results = graft_runner_get_results (runner);
  const GraftReference *reference = graft_runner_get_reference (runner);
  gboolean was_run = results != NULL && graft_results_get_summary (results, value->id) != NULL;
  GraftWeight *weight =
      !was_run || graft_runner_is_stale (runner, value) ? graft_value_dup_constant (value) : NULL;
  ProbeJob *probing;

  if (!was_run && weight == NULL)
    {
      explain_absence (self, value);
      return;
    }
  probing = g_new (ProbeJob, 1);
  *probing = (ProbeJob){
    g_object_ref (self),
    g_strdup (value->name),
    { value->id, weight, weight == NULL ? graft_results_ref (results) : NULL,
      weight == NULL && reference != NULL ? graft_reference_ref (reference) : NULL,
      gtk_drop_down_get_selected (self->side_choice),
      (guint) gtk_spin_button_get_value_as_int (self->item_choice),
      value->graph->id == self->visited_graph ? self->visit : G_MAXUINT64 },
  };
  self->probing = g_object_ref (graft_workspace_start_job (
      self->workspace, _ ("Reading the Tensor"), probe_worker, probe_done, probing, probe_job_free));
}

/* Following the document */

static const GraftValue *
choose_value (GraftValuePage *self)
{
  const GraftGraph *graph = graft_document_get_graph (get_document (self));
  const GraftNode *node = graft_document_get_selected_node (get_document (self));
  const GraftValue *value = graft_document_get_selected_value (get_document (self));

  for (guint i = 0; value == NULL && node != NULL && i < node->n_outputs; i++)
    value = node->outputs[i];
  if (value == NULL && graft_graph_count (graph, GRAFT_ROLE_OUTPUT) > 0)
    value = graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, 0)->value;
  return value;
}

static void
update_status (GraftValuePage *self, GraftRunner *runner)
{
  const GraftResults *results = graft_runner_get_results (runner);
  const GPtrArray *notices = graft_runner_get_notices (runner);
  g_autoptr (GString) text = g_string_new (NULL);

  gtk_widget_set_visible (GTK_WIDGET (self->status), results != NULL);
  if (results == NULL)
    return;
  for (guint i = 0; i < notices->len; i++)
    g_string_append_printf (text, "%s ", (const char *) notices->pdata[i]);
  g_string_append_printf (text,
                          graft_results_count_reused (results) > 0 ? _ ("Nodes run: %u; unchanged: %u.")
                                                                   : _ ("Nodes run: %u."),
                          graft_results_count_run (results), graft_results_count_reused (results));
  set_text (self->status, text->str);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->status), gtk_label_get_text (self->status));
}

static void
stop_probing (GraftValuePage *self)
{
  g_cancellable_cancel (self->probing);
  g_clear_object (&self->probing);
}

static gboolean
refresh (gpointer user_data)
{
  GraftValuePage *self = user_data;
  GraftRunner *runner = graft_runner_of (self->workspace);
  const GraftValue *value = choose_value (self);
  const GraftNode *node = graft_document_get_selected_node (get_document (self));
  const GraftRunFault *fault = node != NULL ? graft_runner_find_fault (runner, node) : NULL;

  self->refresh_source = 0;
  self->value = value != NULL ? value->id : 0;
  update_status (self, runner);
  if (fault != NULL)
    show_fault (self, node, fault);
  else if (value != NULL)
    show_value (self, value);
  else
    show_message (self, "", NULL, _ ("Select an edge, a node or a weight to see its numbers."), NULL, NULL);
  return G_SOURCE_REMOVE;
}

/* An edit sends several signals, and only after the last do the document and the runner agree. */
static void
queue_refresh (GraftValuePage *self)
{
  if (self->updating)
    return;
  stop_probing (self);
  if (self->refresh_source == 0 && gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->refresh_source = g_idle_add_full (G_PRIORITY_HIGH_IDLE, refresh, self, NULL);
}

void
graft_value_page_show_visit (GraftValuePage *self, guint64 visit)
{
  const GraftValue *value = choose_value (self);

  self->visited_graph = value != NULL ? value->graph->id : 0;
  self->visit = visit;
  queue_refresh (self);
}

static void
visit_chosen (GraftValuePage *self)
{
  if (!self->updating)
    graft_value_page_show_visit (self, (guint64) gtk_spin_button_get_value (self->visit_choice));
}

void
graft_value_page_show_side (GraftValuePage *self, GraftSide side)
{
  gtk_drop_down_set_selected (self->side_choice, side);
  if (side == GRAFT_SIDE_DIFFERENCE)
    graft_tensor_view_prefer (self->view, "heat-map");
}

GtkWidget *
graft_value_page_new (GraftWorkspace *workspace)
{
  GraftValuePage *self = g_object_new (GRAFT_TYPE_VALUE_PAGE, NULL);

  self->workspace = workspace;
  g_signal_connect_object (get_document (self), "selection-changed", G_CALLBACK (queue_refresh), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (get_document (self), "graph-changed", G_CALLBACK (queue_refresh), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (graft_runner_of (workspace), "changed", G_CALLBACK (queue_refresh), self,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

/* Actions */

static void
select_action (GtkWidget *widget, const char *name, GVariant *value)
{
  graft_document_select_value (get_document (GRAFT_VALUE_PAGE (widget)), g_variant_get_uint32 (value));
}

static void
copy_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GraftValuePage *self = GRAFT_VALUE_PAGE (widget);
  g_autoptr (GError) error = NULL;
  g_autofree char *text = graft_tensor_view_dup_text (self->view, &error);
  g_autofree char *valid = text != NULL ? g_utf8_make_valid (text, -1) : NULL;

  if (valid != NULL)
    gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), valid);
  graft_workspace_toast (self->workspace, valid != NULL ? _ ("Copied the slice") : error->message);
}

static void
save_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GraftValuePage *self = GRAFT_VALUE_PAGE (widget);

  graft_save_tensor_as (self->workspace, graft_tensor_view_get_tensor (self->view),
                        gtk_label_get_text (self->name_label));
}

static void
graft_value_page_unmap (GtkWidget *widget)
{
  g_clear_handle_id (&GRAFT_VALUE_PAGE (widget)->refresh_source, g_source_remove);
  stop_probing (GRAFT_VALUE_PAGE (widget));
  GTK_WIDGET_CLASS (graft_value_page_parent_class)->unmap (widget);
}

static void
graft_value_page_dispose (GObject *object)
{
  gtk_widget_dispose_template (GTK_WIDGET (object), GRAFT_TYPE_VALUE_PAGE);
  G_OBJECT_CLASS (graft_value_page_parent_class)->dispose (object);
}

static void
graft_value_page_class_init (GraftValuePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = graft_value_page_dispose;
  widget_class->unmap = graft_value_page_unmap;
  g_type_ensure (GRAFT_TYPE_TENSOR_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/value-page.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftValuePage, name_label);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePage, type_label);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePage, message);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePage, status);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePage, stale_button);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePage, side_choice);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePage, item_choice);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePage, stack);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePage, view);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePage, message_button);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePage, fault_inputs);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePage, visit_box);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePage, visit_label);
  gtk_widget_class_bind_template_child (widget_class, GraftValuePage, visit_choice);
  gtk_widget_class_bind_template_callback (widget_class, visit_chosen);
  gtk_widget_class_bind_template_callback (widget_class, queue_refresh);
  gtk_widget_class_install_action (widget_class, "tensor.select", "u", select_action);
  gtk_widget_class_install_action (widget_class, "tensor.copy", NULL, copy_action);
  gtk_widget_class_install_action (widget_class, "tensor.save", NULL, save_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "tensor.copy", NULL);
}

static void
graft_value_page_init (GraftValuePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "tensor.copy", FALSE);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "tensor.save", FALSE);
}
