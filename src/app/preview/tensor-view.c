#include "app/preview/tensor-view.h"

#include "app/document/text.h"
#include "app/preview/picture-view.h"
#include "app/preview/summary.h"
#include "app/preview/table.h"
#include "app/preview/top-list.h"
#include "run/describe.h"
#include "tensor/convert.h"

/* The pictures come first, with the numbers of GraftPictureKind. */
typedef enum
{
  MODE_HEAT_MAP = GRAFT_PICTURE_HEAT_MAP,
  MODE_CHANNELS = GRAFT_PICTURE_CHANNELS,
  MODE_RGB = GRAFT_PICTURE_RGB,
  MODE_TABLE,
  MODE_TOP,
  MODE_IMAGE,
  N_MODES
} Mode;

static const char *const mode_names[N_MODES] = { "heat-map", "channels", "rgb", "table", "top", "image" };

struct _GraftTensorView
{
  AdwBin parent_instance;

  AdwBin *summary_bin, *top_bin;
  GtkBox *mode_box, *position_box;
  GtkWidget *axes_button, *labels_button;
  GtkStack *stack;
  GraftTable *table;
  GraftPictureView *picture;
  GraftPhotoView *photo_view;
  GtkLabel *readout;

  GActionMap *axes; /* owned by the widget */
  GraftTensor *tensor;
  GraftSlice slice;
  GraftScenery scenery;
  Mode preferred, preferred_for_photo, mode;
};

G_DEFINE_FINAL_TYPE (GraftTensorView, graft_tensor_view, ADW_TYPE_BIN)

static Mode
find_mode (const char *name)
{
  for (Mode mode = 0; mode < N_MODES; mode++)
    if (g_str_equal (mode_names[mode], name))
      return mode;
  return MODE_TABLE;
}

static gboolean
suits (GraftTensorView *self, Mode mode)
{
  if (mode == MODE_IMAGE)
    return graft_photo_view_suits (self->tensor, &self->scenery);
  if (mode == MODE_TOP)
    return graft_tensor_find_score_axis (self->tensor) >= 0;
  return mode == MODE_TABLE || graft_picture_suits ((GraftPictureKind) mode, &self->slice, self->tensor);
}

static void
show_element (GraftTensorView *self, gint64 element, GtkWidget *source)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *index = NULL, *shown = NULL;

  if (self->tensor == NULL || (source == GTK_WIDGET (self->table)) != (self->mode == MODE_TABLE))
    return;
  if (element >= 0)
    {
      index = graft_describe_index (self->tensor, element);
      g_string_printf (text, "%s = ", index);
      for (int channel = 0; channel < (self->mode == MODE_RGB ? 3 : 1); channel++)
        graft_tensor_append_element (
            self->tensor, element + channel * graft_axis_stride (self->tensor, self->slice.channels),
            g_string_append (text, channel > 0 ? ", " : ""));
    }
  shown = graft_display_name (text->str);
  gtk_label_set_text (self->readout, shown);
}

static void
update_content (GraftTensorView *self)
{
  gboolean is_picture = self->mode <= MODE_RGB;
  g_autoptr (GraftTensor) scores =
      self->mode == MODE_TOP ? graft_slice_dup_scores (&self->slice, self->tensor) : NULL;

  gtk_label_set_text (self->readout, "");
  gtk_stack_set_visible_child_name (self->stack, is_picture ? "picture" : mode_names[self->mode]);
  graft_table_show (self->table, self->tensor, &self->slice);
  graft_picture_view_show (self->picture, (GraftPictureKind) self->mode, is_picture ? self->tensor : NULL,
                           &self->slice);
  adw_bin_set_child (self->top_bin,
                     scores != NULL ? graft_top_list_new (scores, self->scenery.labels) : NULL);
  graft_photo_view_show (self->photo_view, self->mode == MODE_IMAGE ? self->tensor : NULL, &self->scenery);
}

/* Slice controls */

static void
position_changed (GraftTensorView *self, GtkSpinButton *spin)
{
  int axis = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (spin), "axis"));

  self->slice.position[axis] = (gint64) gtk_spin_button_get_value (spin);
  update_content (self);
}

static gboolean
is_spread_out (GraftTensorView *self, int axis)
{
  if (self->mode == MODE_TOP)
    return axis == graft_tensor_find_score_axis (self->tensor);
  return self->mode == MODE_IMAGE || axis == self->slice.rows || axis == self->slice.columns
         || (axis == self->slice.channels && (self->mode == MODE_CHANNELS || self->mode == MODE_RGB));
}

static void
add_position_control (GraftTensorView *self, int axis)
{
  GtkWidget *spin = gtk_spin_button_new_with_range (0, (double) self->tensor->shape[axis] - 1, 1);
  g_autofree char *title = g_strdup_printf (_ ("Axis %d"), axis);
  g_autofree char *name = g_strdup_printf (_ ("Position on axis %d"), axis);
  GtkWidget *label = gtk_label_new (title);

  gtk_widget_add_css_class (label, "dim-label");
  gtk_spin_button_set_value (GTK_SPIN_BUTTON (spin), (double) self->slice.position[axis]);
  gtk_spin_button_set_wrap (GTK_SPIN_BUTTON (spin), TRUE);
  graft_set_accessible_name (spin, name);
  g_object_set_data (G_OBJECT (spin), "axis", GINT_TO_POINTER (axis));
  g_signal_connect_swapped (spin, "value-changed", G_CALLBACK (position_changed), self);
  gtk_box_append (self->position_box, label);
  gtk_box_append (self->position_box, spin);
}

static void
show_axis (GraftTensorView *self, const char *action, int axis)
{
  g_simple_action_set_state (G_SIMPLE_ACTION (g_action_map_lookup_action (self->axes, action)),
                             g_variant_new_int32 (axis));
}

static void
update_controls (GraftTensorView *self)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (GTK_WIDGET (self->position_box))) != NULL)
    {
      /* A field takes up what was typed as it goes, and that may lie outside the next tensor. */
      g_signal_handlers_disconnect_by_data (child, self);
      gtk_box_remove (self->position_box, child);
    }
  for (int axis = 0; self->tensor->count > 0 && axis < self->tensor->rank; axis++)
    if (self->tensor->shape[axis] > 1 && !is_spread_out (self, axis))
      add_position_control (self, axis);

  for (child = gtk_widget_get_first_child (GTK_WIDGET (self->mode_box)); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    {
      Mode mode = find_mode (gtk_widget_get_name (child));

      gtk_widget_set_visible (child, suits (self, mode));
      gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (child), mode == self->mode);
    }
  gtk_widget_set_visible (self->axes_button, self->slice.columns >= 0 && self->mode < MODE_TOP);
  gtk_widget_set_visible (self->labels_button, self->mode >= MODE_TOP && !self->scenery.is_photo);
  show_axis (self, "rows", self->slice.rows);
  show_axis (self, "columns", self->slice.columns);
}

static Mode *
get_preference (GraftTensorView *self)
{
  return self->scenery.is_photo ? &self->preferred_for_photo : &self->preferred;
}

static void
update (GraftTensorView *self)
{
  if (self->tensor == NULL)
    return;
  self->mode = *get_preference (self);
  if (!suits (self, self->mode))
    self->mode = self->mode <= MODE_RGB && suits (self, MODE_HEAT_MAP) ? MODE_HEAT_MAP : MODE_TABLE;
  update_controls (self);
  update_content (self);
}

void
graft_tensor_view_prefer (GraftTensorView *self, const char *mode)
{
  self->preferred = find_mode (mode);
  update (self);
}

static void
mode_clicked (GraftTensorView *self, GtkWidget *button)
{
  *get_preference (self) = find_mode (gtk_widget_get_name (button));
  update (self);
}

static void
axis_chosen (GSimpleAction *action, GVariant *axis, gpointer user_data)
{
  GraftTensorView *self = user_data;
  gboolean is_rows = g_str_equal (g_action_get_name (G_ACTION (action)), "rows");

  if (self->tensor == NULL || g_variant_get_int32 (axis) >= self->tensor->rank)
    return;
  graft_slice_set_axes (&self->slice, self->tensor, is_rows ? g_variant_get_int32 (axis) : self->slice.rows,
                        is_rows ? self->slice.columns : g_variant_get_int32 (axis));
  update (self);
}

static void
add_axis_section (GMenu *menu, const GraftTensor *tensor, const char *title, const char *action)
{
  g_autoptr (GMenu) section = g_menu_new ();

  for (int axis = 0; axis < tensor->rank; axis++)
    {
      g_autofree char *label =
          g_strdup_printf (_ ("Axis %d (size %.0f)"), axis, (double) tensor->shape[axis]);
      g_autofree char *detailed = g_strdup_printf ("%s(%d)", action, axis);

      if (tensor->shape[axis] > 1)
        g_menu_append (section, label, detailed);
    }
  g_menu_append_section (menu, title, G_MENU_MODEL (section));
}

/* Built when it opens, since most tensors are looked at without it. */
static void
list_axes (GtkMenuButton *button, gpointer user_data)
{
  GraftTensorView *self = user_data;
  g_autoptr (GMenu) menu = g_menu_new ();

  add_axis_section (menu, self->tensor, _ ("Rows"), "axes.rows");
  add_axis_section (menu, self->tensor, _ ("Columns"), "axes.columns");
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

static void
go_to_element (GraftTensorView *self, gint64 element)
{
  const GraftSlice *slice = &self->slice;

  graft_slice_move_to (&self->slice, self->tensor, element);
  update (self);
  graft_table_go_to (self->table, slice->rows >= 0 ? slice->position[slice->rows] : 0,
                     slice->columns >= 0 ? slice->position[slice->columns] : 0);
}

static void
show_in_table (GraftTensorView *self, gint64 element)
{
  *get_preference (self) = MODE_TABLE;
  go_to_element (self, element);
}

void
graft_tensor_view_show (GraftTensorView *self, const GraftProbe *probe, const GraftScenery *scenery)
{
  g_autoptr (GraftTensor) old = g_steal_pointer (&self->tensor);

  graft_scenery_set (&self->scenery, scenery);
  if (probe == NULL)
    {
      self->mode = MODE_TABLE;
      update_content (self);
      return;
    }
  self->tensor = graft_tensor_ref (probe->tensor);
  adw_bin_set_child (self->summary_bin, graft_summary_widget_new (probe));
  if (old == NULL || old->rank != self->tensor->rank
      || memcmp (old->shape, self->tensor->shape, old->rank * sizeof (gint64)) != 0)
    self->slice = graft_slice_for_tensor (self->tensor);
  if (probe->focus >= 0)
    go_to_element (self, probe->focus);
  else
    update (self);
}

GraftTensor *
graft_tensor_view_get_tensor (GraftTensorView *self)
{
  return self->tensor;
}

char *
graft_tensor_view_dup_text (GraftTensorView *self, GError **error)
{
  return graft_slice_to_text (&self->slice, self->tensor, error);
}

static void
graft_tensor_view_dispose (GObject *object)
{
  g_clear_pointer (&GRAFT_TENSOR_VIEW (object)->tensor, graft_tensor_unref);
  graft_scenery_set (&GRAFT_TENSOR_VIEW (object)->scenery, NULL);
  gtk_widget_dispose_template (GTK_WIDGET (object), GRAFT_TYPE_TENSOR_VIEW);
  G_OBJECT_CLASS (graft_tensor_view_parent_class)->dispose (object);
}

static void
graft_tensor_view_class_init (GraftTensorViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = graft_tensor_view_dispose;
  g_type_ensure (GRAFT_TYPE_TABLE);
  g_type_ensure (GRAFT_TYPE_PHOTO_VIEW);
  g_type_ensure (GRAFT_TYPE_PICTURE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/tensor-view.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftTensorView, summary_bin);
  gtk_widget_class_bind_template_child (widget_class, GraftTensorView, top_bin);
  gtk_widget_class_bind_template_child (widget_class, GraftTensorView, mode_box);
  gtk_widget_class_bind_template_child (widget_class, GraftTensorView, position_box);
  gtk_widget_class_bind_template_child (widget_class, GraftTensorView, axes_button);
  gtk_widget_class_bind_template_child (widget_class, GraftTensorView, stack);
  gtk_widget_class_bind_template_child (widget_class, GraftTensorView, table);
  gtk_widget_class_bind_template_child (widget_class, GraftTensorView, picture);
  gtk_widget_class_bind_template_child (widget_class, GraftTensorView, readout);
  gtk_widget_class_bind_template_child (widget_class, GraftTensorView, photo_view);
  gtk_widget_class_bind_template_child (widget_class, GraftTensorView, labels_button);
  gtk_widget_class_bind_template_callback (widget_class, mode_clicked);
  gtk_widget_class_bind_template_callback (widget_class, show_element);
  gtk_widget_class_bind_template_callback (widget_class, show_in_table);
}

static void
graft_tensor_view_init (GraftTensorView *self)
{
  static const GActionEntry entries[] = {
    { "rows", NULL, "i", "0", axis_chosen },
    { "columns", NULL, "i", "0", axis_chosen },
  };
  g_autoptr (GSimpleActionGroup) axes = g_simple_action_group_new ();

  self->preferred = self->mode = MODE_TABLE;
  self->preferred_for_photo = MODE_IMAGE;
  self->axes = G_ACTION_MAP (axes);
  g_action_map_add_action_entries (self->axes, entries, G_N_ELEMENTS (entries), self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "axes", G_ACTION_GROUP (axes));
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (self->axes_button), list_axes, self, NULL);
}
