#include "app/preview/findings.h"

#include "app/document/text.h"
#include "app/preview/outcome.h"
#include "line/line.h"

#define GRAFT_TYPE_FINDING_BAR (graft_finding_bar_get_type ())
G_DECLARE_FINAL_TYPE (GraftFindingBar, graft_finding_bar, GRAFT, FINDING_BAR, GtkBox)

struct _GraftFindingBar
{
  GtkBox parent_instance;

  GtkLabel *text;
  GtkButton *mend_button;
  GraftWorkspace *workspace;
};

G_DEFINE_FINAL_TYPE (GraftFindingBar, graft_finding_bar, GTK_TYPE_BOX)

/* Each returns %NULL if there is none, or if the model has changed since. */

static const GraftNonFinite *
get_non_finite (GraftRunner *runner)
{
  const GraftResults *results = graft_runner_is_outdated (runner) ? NULL : graft_runner_get_results (runner);
  const GraftNonFinite *origin = results != NULL ? graft_results_get_non_finite (results) : NULL;

  return origin != NULL && !origin->is_meant ? origin : NULL;
}

static const GraftQuantizerFault *
get_quantizer_fault (GraftRunner *runner)
{
  const GArray *faults = graft_runner_get_quantizer_faults (runner);

  return faults->len > 0 && !graft_runner_is_outdated (runner)
             ? &g_array_index (faults, GraftQuantizerFault, 0)
             : NULL;
}

/* Actions */

static void
show_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  GraftRunner *runner = graft_runner_of (workspace);

  if (get_non_finite (runner) != NULL)
    graft_show_run_outcome (workspace, GRAFT_AIM_NON_FINITE);
  else if (get_quantizer_fault (runner) != NULL)
    graft_go_to_result (workspace, get_quantizer_fault (runner)->node, 0, G_MAXUINT64);
}

static const GraftNode *
get_node (GraftWorkspace *workspace, GVariant *id)
{
  return graft_model_get_node (graft_document_get_model (graft_workspace_get_document (workspace)),
                               g_variant_get_uint32 (id));
}

static void
dequantize_action (GSimpleAction *action, GVariant *id, gpointer workspace)
{
  const GraftNode *node = get_node (workspace, id);
  g_autofree char *line = node != NULL ? graft_line_for_node ("dequantize", node, NULL) : NULL;

  if (line == NULL)
    return;
  graft_runner_follow_next_edit (graft_runner_of (workspace));
  graft_workspace_apply_slowly (workspace, _ ("Dequantising"), line);
}

void
graft_findings_attach (GraftWorkspace *workspace)
{
  static const GActionEntry actions[] = {
    { "show-finding", show_action },
    { "dequantize-node", dequantize_action, "u" },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (workspace), actions, G_N_ELEMENTS (actions), workspace);
}

/* The bar */

/* @action: (nullable) */
static void
tell (GraftFindingBar *self, char *sentence, const char *label, const char *action, GraftId node)
{
  g_autofree char *given = sentence, *text = graft_display_text (given);

  gtk_label_set_text (self->text, text);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->text), text);
  gtk_widget_set_visible (GTK_WIDGET (self->mend_button), action != NULL);
  gtk_button_set_label (self->mend_button, label);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->mend_button), "u", node);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->mend_button), action);
}

static char *
describe_fault (GraftRunner *runner, const GraftQuantizerFault *fault, const GraftModel *model)
{
  g_autofree char *text = graft_quantizer_fault_to_string (fault, model);

  if (!graft_runner_has_random_inputs (runner))
    return g_steal_pointer (&text);
  return g_strjoin (" ", text, _ ("The inputs were random; judge by real ones."), NULL);
}

static void
update (GraftFindingBar *self)
{
  GraftRunner *runner = graft_runner_of (self->workspace);
  GraftDocument *document = graft_workspace_get_document (self->workspace);
  const GraftModel *model = graft_document_get_model (document);
  const GraftNonFinite *origin = get_non_finite (runner);
  const GraftQuantizerFault *fault = get_quantizer_fault (runner);

  gtk_widget_set_visible (GTK_WIDGET (self), origin != NULL || fault != NULL);
  if (origin != NULL)
    {
      const GraftValue *value = graft_model_get_value (model, origin->value);
      gboolean is_half_overflow =
          !origin->is_nan && value->producer != NULL
          && graft_shapes_get (graft_document_get_shapes (document), value)->dtype == GRAFT_DTYPE_FLOAT16;

      tell (self, graft_non_finite_to_string (origin, model), _ ("Keep in Float32…"),
            is_half_overflow ? "win.widen-node" : NULL, is_half_overflow ? value->producer->id : 0);
    }
  else if (fault != NULL)
    tell (self, describe_fault (runner, fault, model), _ ("Dequantise"), "win.dequantize-node", fault->node);
}

GtkWidget *
graft_finding_bar_new (GraftWorkspace *workspace)
{
  GraftFindingBar *self = g_object_new (GRAFT_TYPE_FINDING_BAR, NULL);

  self->workspace = workspace;
  g_signal_connect_object (graft_runner_of (workspace), "changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}

static void
graft_finding_bar_dispose (GObject *object)
{
  gtk_widget_dispose_template (GTK_WIDGET (object), GRAFT_TYPE_FINDING_BAR);
  G_OBJECT_CLASS (graft_finding_bar_parent_class)->dispose (object);
}

static void
graft_finding_bar_class_init (GraftFindingBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = graft_finding_bar_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/finding-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftFindingBar, text);
  gtk_widget_class_bind_template_child (widget_class, GraftFindingBar, mend_button);
}

static void
graft_finding_bar_init (GraftFindingBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
