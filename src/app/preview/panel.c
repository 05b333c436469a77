#include "app/preview/panel.h"

#include "app/preview/findings.h"
#include "app/preview/listings.h"
#include "app/preview/node-page.h"
#include "app/preview/runner.h"
#include "app/preview/value-page.h"
#include "app/shell/widgets.h"

struct _GraftPanel
{
  AdwBin parent_instance;

  GtkWidget *comparison_bar, *dequantize_button, *beside_button;
  GtkLabel *verdict;
  GtkStack *pages;
  AdwBin *finding_bin, *tensor_bin, *values_bin, *changes_bin, *nodes_bin;

  GraftRunner *runner;
  GraftReference *listed; /* nullable: what the listings show */
};

G_DEFINE_FINAL_TYPE (GraftPanel, graft_panel, ADW_TYPE_BIN)

static GraftValuePage *
get_value_page (GraftPanel *self)
{
  return GRAFT_VALUE_PAGE (adw_bin_get_child (self->tensor_bin));
}

static char *
describe_verdict (GraftPanel *self, const GraftReference *reference)
{
  g_autofree char *name = graft_runner_dup_reference_name (self->runner),
                  *verdict = graft_reference_to_string (reference);
  const GraftComparison *comparison = reference->comparison;
  GString *text = g_string_new (NULL);

  g_string_printf (text, _ ("%s: "), name);
  if (graft_runner_is_outdated (self->runner))
    return g_string_free (g_string_append (text, _ ("Out of date; run again to compare.")), FALSE);
  g_string_append (text, verdict);
  if (comparison == NULL || reference->model != NULL)
    return g_string_free (text, FALSE);
  if (comparison->first_mismatch != NULL && graft_runner_has_random_inputs (self->runner))
    g_string_append_printf (text, " %s",
                            _ ("The inputs were random. Store those of the references in the same file, "
                               "under the inputs’ names."));
  if (comparison->n_unmatched > 0)
    g_string_append_printf (g_string_append_c (text, ' '), _ ("Left out for lack of a match: %u."),
                            comparison->n_unmatched);
  return g_string_free (text, FALSE);
}

/* The bar of findings has its own button for a quantiser that is ruinous. */
static void
offer_to_dequantize (GraftPanel *self, const GraftReference *reference)
{
  const GArray *faults = graft_runner_get_quantizer_faults (self->runner);
  GraftId worst = reference->worst->len > 0 ? g_array_index (reference->worst, GraftBlame, 0).node : 0;
  gboolean offered = worst != 0 && !graft_runner_is_outdated (self->runner)
                     && graft_node_is_quantized (graft_model_get_node (reference->comparison->model, worst))
                     && (faults->len == 0 || g_array_index (faults, GraftQuantizerFault, 0).node != worst);

  gtk_widget_set_visible (self->dequantize_button, offered);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->dequantize_button), "u", worst);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->dequantize_button), "win.dequantize-node");
}

/* @listing: (nullable) */
static void
set_listing (GraftPanel *self, AdwBin *bin, GtkWidget *listing)
{
  adw_bin_set_child (bin, listing);
  gtk_stack_page_set_visible (gtk_stack_get_page (self->pages, GTK_WIDGET (bin)), listing != NULL);
}

static void
list_reference (GraftPanel *self, const GraftReference *reference)
{
  g_clear_pointer (&self->listed, graft_reference_unref);
  self->listed = reference != NULL ? graft_reference_ref (reference) : NULL;
  gtk_widget_set_visible (self->beside_button, reference != NULL && reference->model != NULL);
  if (reference == NULL && gtk_stack_get_visible_child (self->pages) != GTK_WIDGET (self->nodes_bin))
    gtk_stack_set_visible_child (self->pages, GTK_WIDGET (self->tensor_bin));
  set_listing (self, self->values_bin,
               reference != NULL && reference->comparison != NULL ? graft_match_listing_new (reference)
                                                                  : NULL);
  set_listing (self, self->changes_bin,
               reference != NULL && reference->diff != NULL ? graft_change_listing_new (reference->diff)
                                                            : NULL);
}

static void
update (GraftPanel *self)
{
  const GraftReference *reference = graft_runner_get_reference (self->runner);
  g_autofree char *text = NULL, *valid = NULL;
  gboolean is_sound, agrees;

  if (reference != self->listed)
    list_reference (self, reference);
  gtk_widget_set_visible (self->comparison_bar, reference != NULL);
  if (reference == NULL)
    return;

  text = describe_verdict (self, reference);
  valid = g_utf8_make_valid (text, -1);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->verdict), valid);
  gtk_label_set_text (self->verdict, g_strdelimit (valid, "\n", ' '));
  is_sound = reference->obstacle == NULL && !graft_runner_is_outdated (self->runner);
  agrees = is_sound && reference->comparison->first_mismatch == NULL;
  graft_widget_set_css_class (self->comparison_bar, "agrees", agrees);
  graft_widget_set_css_class (self->comparison_bar, "measures",
                              is_sound && !agrees && reference->is_meant_to_differ);
  offer_to_dequantize (self, reference);
}

void
graft_panel_show_visit (GraftPanel *self, guint64 visit)
{
  graft_value_page_show_visit (get_value_page (self), visit);
}

void
graft_panel_show_nodes (GraftPanel *self)
{
  gtk_stack_set_visible_child (self->pages, GTK_WIDGET (self->nodes_bin));
}

void
graft_panel_show_tensor (GraftPanel *self)
{
  gtk_stack_set_visible_child (self->pages, GTK_WIDGET (self->tensor_bin));
  graft_value_page_show_side (get_value_page (self), GRAFT_SIDE_MODEL);
}

void
graft_panel_show_comparison (GraftPanel *self)
{
  const GraftReference *reference = self->listed;
  AdwBin *page = self->tensor_bin;

  if (reference->comparison != NULL && reference->is_meant_to_differ)
    page = self->values_bin;
  else if (reference->comparison != NULL && reference->comparison->first_mismatch != NULL)
    graft_value_page_show_side (get_value_page (self), GRAFT_SIDE_DIFFERENCE);
  else if (reference->diff != NULL && (reference->diff->changes->len > 0 || reference->comparison == NULL))
    page = self->changes_bin;
  else if (reference->comparison != NULL)
    page = self->values_bin;
  gtk_stack_set_visible_child (self->pages, GTK_WIDGET (page));
}

GtkWidget *
graft_panel_new (GraftWorkspace *workspace)
{
  GraftPanel *self = g_object_new (GRAFT_TYPE_PANEL, NULL);

  self->runner = graft_runner_of (workspace);
  adw_bin_set_child (self->tensor_bin, graft_value_page_new (workspace));
  adw_bin_set_child (self->nodes_bin, graft_node_page_new (workspace));
  adw_bin_set_child (self->finding_bin, graft_finding_bar_new (workspace));
  list_reference (self, NULL);
  g_signal_connect_object (self->runner, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}

static void
graft_panel_dispose (GObject *object)
{
  g_clear_pointer (&GRAFT_PANEL (object)->listed, graft_reference_unref);
  gtk_widget_dispose_template (GTK_WIDGET (object), GRAFT_TYPE_PANEL);
  G_OBJECT_CLASS (graft_panel_parent_class)->dispose (object);
}

static void
graft_panel_class_init (GraftPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = graft_panel_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/panel.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftPanel, comparison_bar);
  gtk_widget_class_bind_template_child (widget_class, GraftPanel, verdict);
  gtk_widget_class_bind_template_child (widget_class, GraftPanel, pages);
  gtk_widget_class_bind_template_child (widget_class, GraftPanel, tensor_bin);
  gtk_widget_class_bind_template_child (widget_class, GraftPanel, values_bin);
  gtk_widget_class_bind_template_child (widget_class, GraftPanel, changes_bin);
  gtk_widget_class_bind_template_child (widget_class, GraftPanel, nodes_bin);
  gtk_widget_class_bind_template_child (widget_class, GraftPanel, finding_bin);
  gtk_widget_class_bind_template_child (widget_class, GraftPanel, dequantize_button);
  gtk_widget_class_bind_template_child (widget_class, GraftPanel, beside_button);
}

static GtkSizeRequestMode
get_request_mode (GtkWidget *panel)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

/* Asked for its width at its present height, a long verdict would push the window's content wider, not wrap.
 */
static void
measure (GtkWidget *panel, GtkOrientation orientation, int for_size, int *minimum, int *natural,
         int *minimum_baseline, int *natural_baseline)
{
  gtk_widget_measure (adw_bin_get_child (ADW_BIN (panel)), orientation,
                      orientation == GTK_ORIENTATION_HORIZONTAL ? -1 : for_size, minimum, natural, NULL,
                      NULL);
}

static void
allocate (GtkWidget *panel, int width, int height, int baseline)
{
  gtk_widget_allocate (adw_bin_get_child (ADW_BIN (panel)), width, height, baseline, NULL);
}

static void
graft_panel_init (GraftPanel *self)
{
  gtk_widget_set_layout_manager (GTK_WIDGET (self),
                                 gtk_custom_layout_new (get_request_mode, measure, allocate));
  gtk_widget_init_template (GTK_WIDGET (self));
}
