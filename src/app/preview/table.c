#include "app/preview/table.h"

#include "app/document/text.h"
#include "app/preview/ink.h"
#include "tensor/convert.h"
#include "view/picture.h"

#include <math.h>

#define PADDING 8

/* One direction. Offsets are doubles, since a long tensor is more pixels high than an int holds. */
typedef struct
{
  GtkAdjustment *adjustment;
  gint64 count, cursor;
  int cell, header; /* in pixels; @header is the room before the first cell */
} Run;

struct _GraftTable
{
  GtkDrawingArea parent_instance;

  GraftTensor *tensor;
  GraftSlice slice;
  Run across, down;
  graphene_point_t pointer;
  gboolean cursor_pending; /* to be scrolled to once the size is known */
};

G_DEFINE_FINAL_TYPE_WITH_CODE (GraftTable, graft_table, GTK_TYPE_DRAWING_AREA,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

static guint pointed_signal;

static double
get_offset (const Run *run)
{
  return run->adjustment != NULL ? round (gtk_adjustment_get_value (run->adjustment)) : 0;
}

static gint64
find_cell (const Run *run, double position)
{
  return (gint64) floor ((position - run->header + get_offset (run)) / run->cell);
}

static double
locate_cell (const Run *run, gint64 index)
{
  return run->header + (double) index * run->cell - get_offset (run);
}

static void
fit_adjustment (const Run *run, int size)
{
  double page = MAX (size - run->header, 1);

  if (run->adjustment != NULL)
    gtk_adjustment_configure (run->adjustment, get_offset (run), 0,
                              MAX ((double) run->count * run->cell, page), run->cell, 0.9 * page, page);
}

static void
scroll_to_cursor (const Run *run)
{
  if (run->adjustment != NULL)
    gtk_adjustment_clamp_page (run->adjustment, (double) run->cursor * run->cell,
                               (run->cursor + 1.0) * run->cell);
}

static void
measure_cells (GraftTable *self)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), "0");
  GraftDType dtype = self->tensor != NULL ? self->tensor->dtype : GRAFT_DTYPE_FLOAT32;
  int characters = graft_dtype_bits (dtype) == 8 && !graft_dtype_is_float (dtype) ? 5 : 10;
  int digit, line;

  if (dtype == GRAFT_DTYPE_STRING
      || (self->slice.columns < 0 && !graft_dtype_is_float (dtype) && graft_dtype_bits (dtype) > 16))
    characters = 22;
  pango_layout_get_pixel_size (layout, &digit, &line);
  self->down.cell = line + 6;
  self->down.header = self->slice.columns >= 0 ? self->down.cell : 0;
  self->across.cell = characters * digit + PADDING;
  self->across.header = (int) (log10 (MAX ((double) self->down.count, 10)) + 1) * digit + 2 * PADDING;
}

static void
lay_out (GraftTable *self)
{
  int width = gtk_widget_get_width (GTK_WIDGET (self)), height = gtk_widget_get_height (GTK_WIDGET (self));

  measure_cells (self);
  fit_adjustment (&self->across, width);
  fit_adjustment (&self->down, height);
  if (self->cursor_pending && height > 0)
    {
      scroll_to_cursor (&self->across);
      scroll_to_cursor (&self->down);
      self->cursor_pending = FALSE;
    }
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* Drawing */

static void
draw_cell (GraftTable *self, cairo_t *cr, PangoLayout *layout, gint64 row, gint64 column)
{
  gint64 index = graft_slice_locate (&self->slice, self->tensor, row, column);
  g_autofree char *element = graft_tensor_format_briefly (self->tensor, index);
  g_autofree char *text = graft_display_name (element);
  double value =
      self->tensor->dtype != GRAFT_DTYPE_STRING ? graft_tensor_get_double (self->tensor, index) : 1;
  double x = locate_cell (&self->across, column), y = locate_cell (&self->down, row);
  gboolean is_cursor = row == self->down.cursor && column == self->across.cursor;

  if (is_cursor || !isfinite (value))
    {
      if (isfinite (value))
        graft_ink_use_accent (GTK_WIDGET (self), cr, gtk_widget_has_focus (GTK_WIDGET (self)) ? 0.4 : 0.2);
      else
        graft_ink_use_colour (cr, GRAFT_NON_FINITE_COLOUR, is_cursor ? 0.5 : 0.25);
      cairo_rectangle (cr, x + PADDING / 2.0, y, self->across.cell, self->down.cell);
      cairo_fill (cr);
    }
  graft_ink_use_text (GTK_WIDGET (self), cr, value == 0 ? 0.45 : 1);
  graft_ink_write (cr, layout, text, x + self->across.cell, y + self->down.cell / 2.0, 1);
}

static void
draw_index (cairo_t *cr, PangoLayout *layout, gint64 index, double right, double middle)
{
  g_autofree char *text = g_strdup_printf ("%" G_GINT64_FORMAT, index);

  graft_ink_write (cr, layout, text, right, middle, 1);
}

static void
clip_to (cairo_t *cr, double x, double y, int width, int height)
{
  cairo_reset_clip (cr);
  cairo_rectangle (cr, x, y, width - x, height - y);
  cairo_clip (cr);
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer user_data)
{
  GraftTable *self = GRAFT_TABLE (area);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), NULL);
  const Run *across = &self->across, *down = &self->down;
  gint64 left = find_cell (across, across->header),
         right = MIN (find_cell (across, width) + 1, across->count);
  gint64 top = find_cell (down, down->header), bottom = MIN (find_cell (down, height) + 1, down->count);

  graft_ink_use_text (GTK_WIDGET (self), cr, 0.06);
  cairo_rectangle (cr, 0, 0, width, down->header);
  cairo_rectangle (cr, 0, down->header, across->header, height);
  cairo_fill (cr);

  graft_ink_use_text (GTK_WIDGET (self), cr, 0.6);
  clip_to (cr, across->header, 0, width, height);
  for (gint64 column = left; self->slice.columns >= 0 && column < right; column++)
    draw_index (cr, layout, column, locate_cell (across, column + 1), down->header / 2.0);
  clip_to (cr, 0, down->header, width, height);
  for (gint64 row = top; self->slice.rows >= 0 && row < bottom; row++)
    draw_index (cr, layout, row, across->header - PADDING, locate_cell (down, row) + down->cell / 2.0);

  clip_to (cr, across->header, down->header, width, height);
  pango_layout_set_width (layout, (across->cell - 2) * PANGO_SCALE);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_MIDDLE);
  for (gint64 row = top; row < bottom; row++)
    for (gint64 column = left; column < right; column++)
      draw_cell (self, cr, layout, row, column);
}

/* Pointer and keys */

static gboolean
has_cell (GraftTable *self, gint64 row, gint64 column)
{
  return row >= 0 && row < self->down.count && column >= 0 && column < self->across.count;
}

static void
point_at (GraftTable *self, gint64 row, gint64 column)
{
  g_signal_emit (self, pointed_signal, 0,
                 has_cell (self, row, column) ? graft_slice_locate (&self->slice, self->tensor, row, column)
                                              : (gint64) -1);
}

static void
point_at_cursor (GraftTable *self)
{
  point_at (self, self->down.cursor, self->across.cursor);
}

void
graft_table_go_to (GraftTable *self, gint64 row, gint64 column)
{
  self->down.cursor = CLAMP (row, 0, MAX (self->down.count - 1, 0));
  self->across.cursor = CLAMP (column, 0, MAX (self->across.count - 1, 0));
  self->cursor_pending = TRUE;
  lay_out (self);
  point_at_cursor (self);
}

static void
moved (GraftTable *self, double x, double y)
{
  /* GTK repeats the last motion after a redraw, which must not take the readout from the keys. */
  if (graphene_point_equal (&self->pointer, &GRAPHENE_POINT_INIT (x, y)))
    return;
  graphene_point_init (&self->pointer, x, y);
  if (x < self->across.header || y < self->down.header)
    point_at_cursor (self);
  else
    point_at (self, find_cell (&self->down, y), find_cell (&self->across, x));
}

static void
pressed (GraftTable *self, int n_press, double x, double y)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  graft_table_go_to (self, find_cell (&self->down, y), find_cell (&self->across, x));
}

static gboolean
key_pressed (GraftTable *self, guint key, guint code, GdkModifierType state)
{
  gint64 page = MAX (gtk_widget_get_height (GTK_WIDGET (self)) / self->down.cell - 2, 1);
  gint64 rows_to_end = (state & GDK_CONTROL_MASK) || self->across.count == 1 ? self->down.count : 0;
  const struct
  {
    guint key;
    gint64 rows, columns;
  } moves[] = {
    { GDK_KEY_Up, -1, 0 },
    { GDK_KEY_Down, 1, 0 },
    { GDK_KEY_Left, 0, -1 },
    { GDK_KEY_Right, 0, 1 },
    { GDK_KEY_Page_Up, -page, 0 },
    { GDK_KEY_Page_Down, page, 0 },
    { GDK_KEY_Home, -rows_to_end, -self->across.count },
    { GDK_KEY_End, rows_to_end, self->across.count },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (moves); i++)
    if (moves[i].key == key && !(state & GDK_ALT_MASK))
      {
        graft_table_go_to (self, self->down.cursor + moves[i].rows, self->across.cursor + moves[i].columns);
        return GDK_EVENT_STOP;
      }
  return GDK_EVENT_PROPAGATE;
}

static void
set_count (Run *run, gint64 count)
{
  if (count != run->count && run->adjustment != NULL)
    gtk_adjustment_set_value (run->adjustment, 0);
  run->cursor = count == run->count ? run->cursor : 0;
  run->count = count;
}

void
graft_table_show (GraftTable *self, const GraftTensor *tensor, const GraftSlice *slice)
{
  gboolean has_elements = tensor != NULL && tensor->count > 0;

  g_clear_pointer (&self->tensor, graft_tensor_unref);
  self->tensor = tensor != NULL ? graft_tensor_ref (tensor) : NULL;
  self->slice = *slice;
  set_count (&self->down, has_elements ? graft_axis_size (tensor, slice->rows) : 0);
  set_count (&self->across, has_elements ? graft_axis_size (tensor, slice->columns) : 0);
  lay_out (self);
  point_at_cursor (self);
}

/* The object */

static Run *
get_run (GraftTable *self, guint property)
{
  return property == PROP_HADJUSTMENT ? &self->across : property == PROP_VADJUSTMENT ? &self->down : NULL;
}

static void
graft_table_get_property (GObject *object, guint property, GValue *value, GParamSpec *spec)
{
  const Run *run = get_run (GRAFT_TABLE (object), property);

  if (run != NULL)
    g_value_set_object (value, run->adjustment);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
graft_table_set_property (GObject *object, guint property, const GValue *value, GParamSpec *spec)
{
  Run *run = get_run (GRAFT_TABLE (object), property);

  if (run != NULL && g_set_object (&run->adjustment, g_value_get_object (value)) && run->adjustment != NULL)
    g_signal_connect_object (run->adjustment, "value-changed", G_CALLBACK (gtk_widget_queue_draw), object,
                             G_CONNECT_SWAPPED);
}

static void
graft_table_finalize (GObject *object)
{
  GraftTable *self = GRAFT_TABLE (object);

  g_clear_pointer (&self->tensor, graft_tensor_unref);
  g_clear_object (&self->across.adjustment);
  g_clear_object (&self->down.adjustment);
  G_OBJECT_CLASS (graft_table_parent_class)->finalize (object);
}

static void
graft_table_class_init (GraftTableClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = graft_table_get_property;
  object_class->set_property = graft_table_set_property;
  object_class->finalize = graft_table_finalize;
  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  pointed_signal = g_signal_new ("pointed", GRAFT_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 1, G_TYPE_INT64);
}

static void
graft_table_init (GraftTable *self)
{
  GtkEventController *motion = gtk_event_controller_motion_new (), *keys = gtk_event_controller_key_new ();
  GtkGesture *click = gtk_gesture_click_new ();

  gtk_widget_set_focusable (GTK_WIDGET (self), TRUE);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);
  measure_cells (self);
  g_signal_connect (self, "resize", G_CALLBACK (lay_out), NULL);
  g_signal_connect (self, "notify::has-focus", G_CALLBACK (gtk_widget_queue_draw), NULL);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (moved), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (point_at_cursor), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (key_pressed), self);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self), motion);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));
}
