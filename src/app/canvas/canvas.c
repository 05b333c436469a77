/* The widget itself: its life and its children. */
#include "app/canvas/canvas-private.h"
#include "app/canvas/legend.h"
#include "app/canvas/minimap.h"
#include "app/shell/popovers.h"

#define MIN_SIZE 160

G_DEFINE_FINAL_TYPE (GraftCanvas, graft_canvas, GTK_TYPE_WIDGET)

guint graft_canvas_signals[GRAFT_CANVAS_N_SIGNALS];

static void
show_notice (GraftCanvas *self, const char *text, const char *button, const char *action)
{
  gtk_widget_set_visible (self->notice, text != NULL);
  if (text == NULL)
    return;
  gtk_label_set_text (self->notice_label, text);
  gtk_widget_set_visible (GTK_WIDGET (self->notice_button), button != NULL);
  gtk_button_set_label (self->notice_button, button != NULL ? button : "");
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->notice_button), action);
}

static char *
dup_trace_text (GraftCanvas *self)
{
  guint count = self->trace->n_nodes;

  return g_strdup_printf (
      self->trace_downstream
          ? g_dngettext (GETTEXT_PACKAGE, "%u node downstream", "%u nodes downstream", count)
          : g_dngettext (GETTEXT_PACKAGE, "%u node upstream", "%u nodes upstream", count),
      count);
}

void
graft_canvas_update_notice (GraftCanvas *self)
{
  g_autofree char *trace = self->trace != NULL ? dup_trace_text (self) : NULL;

  if (self->scene == NULL && self->laying_out == NULL)
    show_notice (self, _ ("The layout was cancelled."), _ ("Lay Out Again"), "win.lay-out");
  else if (trace != NULL)
    show_notice (self, trace, _ ("Show All"), "win.end-trace");
  else if (self->scene != NULL && self->scene->n_boxes == 0)
    show_notice (self, _ ("This graph is empty."), NULL, NULL);
  else
    show_notice (self, NULL, NULL, NULL);
}

static void
graft_canvas_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  graft_canvas_paint (GRAFT_CANVAS (widget), snapshot);
  GTK_WIDGET_CLASS (graft_canvas_parent_class)->snapshot (widget, snapshot);
}

static void
graft_canvas_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
                      int *minimum_baseline, int *natural_baseline)
{
  *minimum = *natural = MIN_SIZE;
}

/* A pane that opens under a menu can push its place out of the canvas. */
static void
present_popover (GtkPopover *popover)
{
  GdkRectangle place;

  if (gtk_popover_get_pointing_to (popover, &place))
    graft_popover_point_at (popover, place.x, place.y);
  gtk_popover_present (popover);
}

/* Children float over the picture, each by its own alignment, and popovers are presented. */
static void
graft_canvas_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  graft_canvas_resize_view (GRAFT_CANVAS (widget), width, height);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    {
      GtkRequisition least;

      if (GTK_IS_POPOVER (child))
        present_popover (GTK_POPOVER (child));
      if (!gtk_widget_should_layout (child))
        continue;
      gtk_widget_get_preferred_size (child, &least, NULL);
      gtk_widget_allocate (child, MAX (width, least.width), MAX (height, least.height), -1, NULL);
    }
}

static void
graft_canvas_dispose (GObject *object)
{
  GraftCanvas *self = GRAFT_CANVAS (object);

  self->workspace = NULL;
  graft_canvas_cancel_layout (self);
  if (self->document != NULL)
    g_signal_handlers_disconnect_by_data (self->document, self);
  g_clear_object (&self->document);
  gtk_widget_dispose_template (GTK_WIDGET (self), GRAFT_TYPE_CANVAS);
  for (GtkWidget *child; (child = gtk_widget_get_first_child (GTK_WIDGET (self))) != NULL;)
    gtk_widget_unparent (child);
  G_OBJECT_CLASS (graft_canvas_parent_class)->dispose (object);
}

static void
graft_canvas_finalize (GObject *object)
{
  GraftCanvas *self = GRAFT_CANVAS (object);

  g_clear_pointer (&self->scene, graft_scene_unref);
  g_clear_pointer (&self->marks, graft_marks_free);
  g_clear_pointer (&self->trace, graft_trace_free);
  g_hash_table_unref (self->states);
  g_array_unref (self->problems);
  g_array_unref (self->tints);
  g_array_unref (self->badges);
  g_array_unref (self->unfolded);
  g_clear_pointer (&self->badge_setter, graft_typesetter_free);
  g_free (self->toggled_group);
  g_free (self->selected_group);
  graft_tiles_free (self->tiles);
  graft_lettering_free (self->lettering);
  G_OBJECT_CLASS (graft_canvas_parent_class)->finalize (object);
}

static void
add_signals (GType type)
{
  guint *signals = graft_canvas_signals;

  signals[GRAFT_CANVAS_LAYOUT_CHANGED] =
      g_signal_new ("layout-changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[GRAFT_CANVAS_VIEW_CHANGED] =
      g_signal_new ("view-changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[GRAFT_CANVAS_GROUP_SELECTED] =
      g_signal_new ("group-selected", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[GRAFT_CANVAS_CONTEXT_MENU] =
      g_signal_new ("context-menu", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 3,
                    G_TYPE_POINTER, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
  signals[GRAFT_CANVAS_ACTIVATE] =
      g_signal_new ("activate", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  signals[GRAFT_CANVAS_REWIRE] = g_signal_new ("rewire", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                               G_TYPE_NONE, 3, G_TYPE_UINT, G_TYPE_UINT, G_TYPE_INT);
}

static void
graft_canvas_class_init (GraftCanvasClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = graft_canvas_dispose;
  object_class->finalize = graft_canvas_finalize;
  widget_class->snapshot = graft_canvas_snapshot;
  widget_class->measure = graft_canvas_measure;
  widget_class->size_allocate = graft_canvas_size_allocate;
  widget_class->query_tooltip = graft_canvas_query_tooltip;
  add_signals (G_TYPE_FROM_CLASS (klass));

  g_type_ensure (GRAFT_TYPE_LEGEND);
  g_type_ensure (GRAFT_TYPE_MINIMAP);
  gtk_widget_class_set_css_name (widget_class, "canvas");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/canvas/canvas.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftCanvas, place_label);
  gtk_widget_class_bind_template_child (widget_class, GraftCanvas, zoom_label);
  gtk_widget_class_bind_template_child (widget_class, GraftCanvas, zoom_box);
  gtk_widget_class_bind_template_child (widget_class, GraftCanvas, minimap);
  gtk_widget_class_bind_template_child (widget_class, GraftCanvas, legend);
  gtk_widget_class_bind_template_child (widget_class, GraftCanvas, notice);
  gtk_widget_class_bind_template_child (widget_class, GraftCanvas, notice_label);
  gtk_widget_class_bind_template_child (widget_class, GraftCanvas, notice_button);
}

static void
graft_canvas_init (GraftCanvas *self)
{
  self->zoom = 1;
  self->unfolded = g_array_new (FALSE, FALSE, sizeof (GraftId));
  self->states = g_hash_table_new_full (NULL, NULL, NULL, graft_graph_state_free);
  self->tiles = graft_tiles_new ();
  self->lettering = graft_lettering_new ();
  graft_canvas_init_marks (self);
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_child_visible (GTK_WIDGET (self->place_label), FALSE);
  graft_canvas_add_pointer_controllers (self);
  graft_canvas_add_key_controller (self);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (graft_canvas_invalidate_marks), self, G_CONNECT_SWAPPED);
}
