#include "app/preview/photo-view.h"

#include "app/document/text.h"
#include "app/preview/ink.h"

#include <math.h>

#define MARGIN 8
#define MAX_LISTED 12
#define MASK_ALPHA 0.5
#define POINT_RADIUS 3.5

/* Told apart with most kinds of colour blindness too. */
static const guint32 colours[] = { 0xe69f00, 0x56b4e9, 0x00c08b, 0xf0e442,
                                   0xff6e3a, 0xe08fc0, 0x9d9dff, 0xb6e880 };

struct _GraftPhotoView
{
  AdwBin parent_instance;

  GtkDrawingArea *area;
  GtkWidget *controls;
  GtkDropDown *reading_choice;
  GtkSpinButton *score_choice;
  GtkLabel *found;

  GraftTensor *tensor;
  GraftScenery scenery;
  GraftReading readings[GRAFT_N_READINGS];
  guint n_readings;
  GraftOverlay *overlay; /* nullable */
};

G_DEFINE_FINAL_TYPE (GraftPhotoView, graft_photo_view, ADW_TYPE_BIN)

void
graft_scenery_set (GraftScenery *scenery, const GraftScenery *from)
{
  GraftScenery old = *scenery;

  *scenery = from != NULL ? *from : (GraftScenery){ 0 };
  if (scenery->photo != NULL)
    graft_tensor_ref (scenery->photo);
  if (scenery->others != NULL)
    g_ptr_array_ref (scenery->others);
  if (scenery->labels != NULL)
    g_ptr_array_ref (scenery->labels);
  g_clear_pointer (&old.photo, graft_tensor_unref);
  g_clear_pointer (&old.others, g_ptr_array_unref);
  g_clear_pointer (&old.labels, g_ptr_array_unref);
}

static GraftOverlayRequest
get_request (const GraftTensor *tensor, const GraftScenery *scenery, double least_score)
{
  return (GraftOverlayRequest){ tensor, scenery->others, scenery->photo->shape[1], scenery->photo->shape[0],
                                least_score };
}

gboolean
graft_photo_view_suits (const GraftTensor *tensor, const GraftScenery *scenery)
{
  GraftReading readings[GRAFT_N_READINGS];
  GraftOverlayRequest request;

  if (scenery->photo == NULL || scenery->is_photo)
    return scenery->photo != NULL;
  request = get_request (tensor, scenery, 0);
  return graft_list_readings (&request, readings) > 0;
}

/* Names */

static guint32
get_colour (gint64 label)
{
  return colours[MAX (label, 0) % G_N_ELEMENTS (colours)];
}

/* Names for another number of classes would all be wrong. */
static char *
name_class (GraftPhotoView *self, gint64 label)
{
  const GPtrArray *labels = self->scenery.labels;
  gboolean fits = labels != NULL && label < labels->len
                  && (self->overlay->n_classes == 0 || self->overlay->n_classes == labels->len);

  if (label < 0)
    return g_strdup ("");
  return fits ? graft_display_name (labels->pdata[label])
              : g_strdup_printf (_ ("class %.0f"), (double) label);
}

static char *
name_box (GraftPhotoView *self, const GraftFigure *box)
{
  g_autofree char *name = name_class (self, box->label);

  return isnan (box->score) ? g_steal_pointer (&name)
                            : g_strdup_printf ("%s%s%.2f", name, *name != '\0' ? ": " : "", box->score);
}

/* Drawing */

/* A new surface each time, since GTK replays the drawing after the tensor may be gone. */
static void
paint_pixels (cairo_t *cr, const GraftTensor *pixels, double width, double height, double alpha)
{
  cairo_surface_t *surface =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, (int) pixels->shape[1], (int) pixels->shape[0]);
  guint32 *argb = (guint32 *) cairo_image_surface_get_data (surface);
  const guint8 *rgb = pixels->data;
  const gint32 *classes = pixels->data;

  for (gint64 i = 0; argb != NULL && i < pixels->shape[0] * pixels->shape[1]; i++)
    if (pixels->rank == 3)
      argb[i] = 0xff000000U | rgb[3 * i] << 16 | rgb[3 * i + 1] << 8 | rgb[3 * i + 2];
    else if (classes[i] > 0)
      argb[i] = 0xff000000U | get_colour (classes[i]);
  cairo_surface_mark_dirty (surface);
  cairo_save (cr);
  cairo_scale (cr, width / (double) pixels->shape[1], height / (double) pixels->shape[0]);
  cairo_set_source_surface (cr, surface, 0, 0);
  cairo_pattern_set_extend (cairo_get_source (cr), CAIRO_EXTEND_PAD);
  cairo_pattern_set_filter (cairo_get_source (cr),
                            pixels->rank == 3 ? CAIRO_FILTER_GOOD : CAIRO_FILTER_NEAREST);
  cairo_paint_with_alpha (cr, alpha);
  cairo_restore (cr);
  cairo_surface_destroy (surface);
}

static void
draw_box (GraftPhotoView *self, cairo_t *cr, PangoLayout *layout, const GraftFigure *box, double scale)
{
  g_autofree char *name = name_box (self, box);
  double left = MAX (box->left * scale, 0), top = MAX (box->top * scale, 0), right, unused;
  int width, height;

  cairo_rectangle (cr, box->left * scale, box->top * scale, (box->right - box->left) * scale,
                   (box->bottom - box->top) * scale);
  cairo_set_line_width (cr, 2);
  cairo_stroke (cr);
  if (*name == '\0')
    return;
  pango_layout_set_text (layout, name, -1);
  pango_layout_get_pixel_size (layout, &width, &height);
  cairo_clip_extents (cr, &unused, &unused, &right, &unused);
  left = MAX (MIN (left, right - width - 5), 0);
  top -= top >= height ? height : 0;
  cairo_rectangle (cr, left - 1, top, width + 6, height);
  cairo_fill (cr);
  cairo_set_source_rgb (cr, 0, 0, 0);
  graft_ink_write (cr, layout, name, left + 2, top + height / 2.0, 0);
}

static void
draw_figures (GraftPhotoView *self, cairo_t *cr, double scale)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self->area), NULL);

  /* The surest come first, and are to end up on top. */
  for (guint i = self->overlay->figures->len; i > 0; i--)
    {
      const GraftFigure *figure = &g_array_index (self->overlay->figures, GraftFigure, i - 1);

      cairo_new_path (cr);
      graft_ink_use_colour (cr, get_colour (figure->label), 1);
      if (!figure->is_point)
        {
          draw_box (self, cr, layout, figure, scale);
          continue;
        }
      cairo_arc (cr, figure->left * scale, figure->top * scale, POINT_RADIUS, 0, 2 * G_PI);
      cairo_fill_preserve (cr);
      cairo_set_source_rgb (cr, 0, 0, 0);
      cairo_set_line_width (cr, 1);
      cairo_stroke (cr);
    }
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int room_width, int room_height, gpointer user_data)
{
  GraftPhotoView *self = user_data;
  const GraftTensor *photo = self->scenery.photo;
  double scale, width, height;

  if (photo == NULL || MIN (room_width, room_height) <= 2 * MARGIN)
    return;
  scale = MIN ((room_width - 2.0 * MARGIN) / (double) photo->shape[1],
               (room_height - 2.0 * MARGIN) / (double) photo->shape[0]);
  width = (double) photo->shape[1] * scale;
  height = (double) photo->shape[0] * scale;
  cairo_translate (cr, round ((room_width - width) / 2), round ((room_height - height) / 2));
  cairo_rectangle (cr, 0, 0, width, height);
  cairo_clip (cr);
  paint_pixels (cr, photo, width, height, 1);
  if (self->overlay != NULL && self->overlay->map != NULL)
    paint_pixels (cr, self->overlay->map, width, height, MASK_ALPHA);
  if (self->overlay != NULL)
    draw_figures (self, cr, scale);
}

/* The list beside the image */

static void
list_item (GString *markup, guint *count, gint64 label, const char *text)
{
  g_autofree char *escaped = g_markup_escape_text (text, -1);

  if ((*count)++ < MAX_LISTED)
    g_string_append_printf (markup, "<span foreground='#%06x'>■</span> %s\n", get_colour (label), escaped);
}

static void
list_map (GraftPhotoView *self, gboolean of_objects, GString *markup, guint *count)
{
  const GraftTensor *map = self->overlay->map;
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (gint64 i = 0; i < map->count; i++)
    {
      gint32 label = ((const gint32 *) map->data)[i];

      if (label > 0 && g_hash_table_add (seen, GINT_TO_POINTER (label)))
        {
          g_autofree char *name =
              of_objects ? g_strdup_printf (_ ("plane %d"), label - 1) : name_class (self, label);

          list_item (markup, count, label, name);
        }
    }
}

static void
list_findings (GraftPhotoView *self, GraftReading reading)
{
  g_autoptr (GString) markup = g_string_new (NULL);
  guint count = 0, n_points = 0;

  if (self->overlay->map != NULL)
    list_map (self, reading == GRAFT_READ_MASKS, markup, &count);
  for (guint i = 0; i < self->overlay->figures->len; i++)
    {
      const GraftFigure *figure = &g_array_index (self->overlay->figures, GraftFigure, i);
      g_autofree char *name = figure->is_point ? NULL : name_box (self, figure);

      n_points += figure->is_point;
      if (name != NULL)
        list_item (markup, &count, figure->label, *name != '\0' ? name : _ ("box"));
    }
  if (count > MAX_LISTED)
    {
      g_string_append_printf (markup,
                              g_dngettext (GETTEXT_PACKAGE, "and %u more", "and %u more", count - MAX_LISTED),
                              count - MAX_LISTED);
      g_string_append_c (markup, '\n');
    }
  if (n_points > 0)
    g_string_append_printf (markup, ngettext ("%u keypoint", "%u keypoints", n_points), n_points);
  gtk_label_set_markup (self->found, markup->len > 0 ? g_strchomp (markup->str) : _ ("Nothing was found."));
}

static void
update (GraftPhotoView *self)
{
  guint chosen = gtk_drop_down_get_selected (self->reading_choice);

  g_clear_pointer (&self->overlay, graft_overlay_free);
  if (chosen < self->n_readings)
    {
      GraftOverlayRequest request =
          get_request (self->tensor, &self->scenery, gtk_spin_button_get_value (self->score_choice));

      self->overlay = graft_overlay_new (&request, self->readings[chosen]);
      list_findings (self, self->readings[chosen]);
    }
  gtk_widget_queue_draw (GTK_WIDGET (self->area));
}

/* The choice stays while the same readings suit, as from one run to the next. */
static void
list_readings (GraftPhotoView *self)
{
  GraftOverlayRequest request = get_request (self->tensor, &self->scenery, 0);
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);
  GraftReading readings[GRAFT_N_READINGS] = { 0 };
  guint count = graft_list_readings (&request, readings);

  if (memcmp (readings, self->readings, sizeof readings) != 0
      || gtk_drop_down_get_model (self->reading_choice) == NULL
      || g_list_model_get_n_items (gtk_drop_down_get_model (self->reading_choice)) != count)
    {
      for (guint i = 0; i < count; i++)
        gtk_string_list_append (titles, graft_reading_get_title (readings[i]));
      gtk_drop_down_set_model (self->reading_choice, G_LIST_MODEL (titles));
    }
  memcpy (self->readings, readings, sizeof readings);
  self->n_readings = count;
}

void
graft_photo_view_show (GraftPhotoView *self, const GraftTensor *tensor, const GraftScenery *scenery)
{
  g_clear_pointer (&self->tensor, graft_tensor_unref);
  self->tensor = tensor != NULL ? graft_tensor_ref (tensor) : NULL;
  graft_scenery_set (&self->scenery, tensor != NULL ? scenery : NULL);
  self->n_readings = 0;
  if (tensor != NULL && !scenery->is_photo)
    list_readings (self);
  gtk_widget_set_visible (self->controls, self->n_readings > 0);
  update (self);
}

static void
graft_photo_view_dispose (GObject *object)
{
  GraftPhotoView *self = GRAFT_PHOTO_VIEW (object);

  self->n_readings = 0;
  if (self->reading_choice != NULL)
    g_signal_handlers_disconnect_by_data (self->reading_choice, self);
  g_clear_pointer (&self->tensor, graft_tensor_unref);
  g_clear_pointer (&self->overlay, graft_overlay_free);
  graft_scenery_set (&self->scenery, NULL);
  gtk_widget_dispose_template (GTK_WIDGET (object), GRAFT_TYPE_PHOTO_VIEW);
  G_OBJECT_CLASS (graft_photo_view_parent_class)->dispose (object);
}

static void
graft_photo_view_class_init (GraftPhotoViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = graft_photo_view_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/photo-view.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftPhotoView, area);
  gtk_widget_class_bind_template_child (widget_class, GraftPhotoView, controls);
  gtk_widget_class_bind_template_child (widget_class, GraftPhotoView, reading_choice);
  gtk_widget_class_bind_template_child (widget_class, GraftPhotoView, score_choice);
  gtk_widget_class_bind_template_child (widget_class, GraftPhotoView, found);
  gtk_widget_class_bind_template_callback (widget_class, update);
}

static void
graft_photo_view_init (GraftPhotoView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_drawing_area_set_draw_func (self->area, draw, self, NULL);
}
