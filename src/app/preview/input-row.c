#include "app/preview/input-row.h"

#include "app/document/text.h"
#include "app/preview/path-entry.h"
#include "app/preview/thumbnail-row.h"

struct _GraftInputRow
{
  AdwExpanderRow parent_instance;

  GtkToggleButton *constant_button, *file_button;
  GtkEditable *numbers_row, *file_row, *scale_row, *mean_row, *deviation_row;
  AdwComboRow *preset_row, *layout_row, *order_row, *fit_row, *resizer_row;
  GraftThumbnailRow *thumbnail_row;

  char *name;
  GraftInfo *type;
};

G_DEFINE_FINAL_TYPE (GraftInputRow, graft_input_row, ADW_TYPE_EXPANDER_ROW)

/* In the order of the list in input-row.ui, whose last item stands for any other numbers. An empty scale
 * takes white to 1, whatever the depth of the image. */
static const struct
{
  const char *scale, *mean, *deviation;
} presets[] = {
  { "", "0", "1" },
  { "", "0.485, 0.456, 0.406", "0.229, 0.224, 0.225" },
  { "", "0.5", "0.5" },
  { "1", "0", "1" },
};

#define RAW_PRESET 3

static GraftSourceKind
get_kind (GraftInputRow *self)
{
  if (gtk_toggle_button_get_active (self->file_button))
    return GRAFT_SOURCE_FILE;
  return gtk_toggle_button_get_active (self->constant_button) ? GRAFT_SOURCE_CONSTANT : GRAFT_SOURCE_RANDOM;
}

static GraftImageOptions
get_image_choices (GraftInputRow *self)
{
  return (GraftImageOptions){
    .channels = adw_combo_row_get_selected (self->layout_row),
    .bgr = adw_combo_row_get_selected (self->order_row) == 1,
    .fit = adw_combo_row_get_selected (self->fit_row),
    .resizer = adw_combo_row_get_selected (self->resizer_row),
    .deviation = { 1, 1, 1 },
  };
}

static void
update_rows (GraftInputRow *self)
{
  GraftSourceKind kind = get_kind (self);
  g_autofree char *path = graft_path_entry_dup (self->file_row);
  GraftImageOptions image = get_image_choices (self);
  gboolean is_image = kind == GRAFT_SOURCE_FILE && *path != '\0' && graft_path_is_image (path);
  gboolean is_custom = adw_combo_row_get_selected (self->preset_row) >= G_N_ELEMENTS (presets);
  gpointer image_rows[] = { self->preset_row, self->layout_row, self->order_row, self->fit_row,
                            self->resizer_row };
  gpointer custom_rows[] = { self->scale_row, self->mean_row, self->deviation_row };

  gtk_widget_set_visible (GTK_WIDGET (self->numbers_row), kind == GRAFT_SOURCE_CONSTANT);
  gtk_widget_set_visible (GTK_WIDGET (self->file_row), kind == GRAFT_SOURCE_FILE);
  for (gsize i = 0; i < G_N_ELEMENTS (image_rows); i++)
    gtk_widget_set_visible (image_rows[i], is_image);
  for (gsize i = 0; i < G_N_ELEMENTS (custom_rows); i++)
    gtk_widget_set_visible (custom_rows[i], is_image && is_custom);
  graft_thumbnail_row_show (self->thumbnail_row, is_image ? path : NULL, self->type, &image);
  adw_expander_row_set_expanded (ADW_EXPANDER_ROW (self), kind != GRAFT_SOURCE_RANDOM);
}

static void
preset_chosen (GraftInputRow *self)
{
  guint preset = adw_combo_row_get_selected (self->preset_row);

  if (preset < G_N_ELEMENTS (presets))
    {
      gtk_editable_set_text (self->scale_row, presets[preset].scale);
      gtk_editable_set_text (self->mean_row, presets[preset].mean);
      gtk_editable_set_text (self->deviation_row, presets[preset].deviation);
    }
  update_rows (self);
}

static void
browse (GraftInputRow *self)
{
  graft_path_entry_browse (self->file_row, _ ("Choose Data or an Image"), NULL);
}

static gboolean
parse_scaling (const char *scale, const char *mean, const char *deviation, GraftImageOptions *image,
               GError **error)
{
  return graft_parse_factors (*scale != '\0' ? scale : "0", 1, &image->scale, error)
         && graft_parse_factors (mean, 3, image->mean, error)
         && graft_parse_factors (deviation, 3, image->deviation, error);
}

static guint
find_preset (const GraftImageOptions *image)
{
  guint preset = 0;

  for (; preset < G_N_ELEMENTS (presets); preset++)
    {
      GraftImageOptions known;
      gboolean same =
          parse_scaling (presets[preset].scale, presets[preset].mean, presets[preset].deviation, &known, NULL)
          && known.scale == image->scale;

      for (int i = 0; same && i < 3; i++)
        same = known.mean[i] == image->mean[i] && known.deviation[i] == image->deviation[i];
      if (same)
        break;
    }
  return preset;
}

static void
show_factors (GtkEditable *entry, const double *factors, int count)
{
  g_autoptr (GString) text = g_string_new (NULL);
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  for (int i = 0; i < count; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? ", " : "",
                            g_ascii_formatd (number, sizeof number, "%.12g", factors[i]));
  gtk_editable_set_text (entry, text->str);
}

static void
show_source (GraftInputRow *self, const GraftSource *source)
{
  const GraftImageOptions *image = &source->image;

  if (source->kind == GRAFT_SOURCE_FILE)
    graft_path_entry_set (self->file_row, source->text);
  else
    gtk_editable_set_text (self->numbers_row, source->text);
  gtk_toggle_button_set_active (source->kind == GRAFT_SOURCE_FILE ? self->file_button : self->constant_button,
                                TRUE);
  adw_combo_row_set_selected (self->layout_row, image->channels);
  adw_combo_row_set_selected (self->order_row, image->bgr);
  adw_combo_row_set_selected (self->fit_row, image->fit);
  adw_combo_row_set_selected (self->resizer_row, image->resizer);
  show_factors (self->scale_row, &image->scale, image->scale != 0 ? 1 : 0);
  show_factors (self->mean_row, image->mean, 3);
  show_factors (self->deviation_row, image->deviation, 3);
  adw_combo_row_set_selected (self->preset_row, find_preset (image));
}

GtkWidget *
graft_input_row_new (const char *name, const GraftInfo *type, const GraftSource *source)
{
  g_autofree char *type_text = graft_info_to_string (type);
  g_autofree char *title = graft_display_markup (name), *subtitle = graft_display_markup (type_text);
  GraftInputRow *self = g_object_new (GRAFT_TYPE_INPUT_ROW, "title", title, "subtitle", subtitle, NULL);

  self->name = g_strdup (name);
  self->type = graft_info_ref (type);
  adw_combo_row_set_selected (self->preset_row, graft_dtype_is_float (type->dtype) ? 0 : RAW_PRESET);
  if (source != NULL)
    show_source (self, source);
  preset_chosen (self);
  return GTK_WIDGET (self);
}

gboolean
graft_input_row_read (GraftInputRow *self, GraftInputs *inputs, GError **error)
{
  g_autofree char *path = graft_path_entry_dup (self->file_row);
  GraftSource source = { .kind = get_kind (self), .image = get_image_choices (self) };

  if (source.kind == GRAFT_SOURCE_RANDOM)
    return TRUE;
  source.text = source.kind == GRAFT_SOURCE_FILE ? path : (char *) gtk_editable_get_text (self->numbers_row);
  if (*source.text == '\0')
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       source.kind == GRAFT_SOURCE_FILE ? _ ("Choose a file for “%s”")
                                                        : _ ("Enter a number for “%s”"),
                       self->name);
  if (!parse_scaling (gtk_editable_get_text (self->scale_row), gtk_editable_get_text (self->mean_row),
                      gtk_editable_get_text (self->deviation_row), &source.image, error))
    return FALSE;
  graft_inputs_set_source (inputs, self->name, &source);
  return TRUE;
}

static void
graft_input_row_finalize (GObject *object)
{
  g_free (GRAFT_INPUT_ROW (object)->name);
  g_clear_pointer (&GRAFT_INPUT_ROW (object)->type, graft_info_unref);
  G_OBJECT_CLASS (graft_input_row_parent_class)->finalize (object);
}

static void
graft_input_row_class_init (GraftInputRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = graft_input_row_finalize;
  g_type_ensure (GRAFT_TYPE_THUMBNAIL_ROW);
  gtk_widget_class_set_template_from_resource (widget_class, "/graft/ui/input-row.ui");
  gtk_widget_class_bind_template_child (widget_class, GraftInputRow, constant_button);
  gtk_widget_class_bind_template_child (widget_class, GraftInputRow, file_button);
  gtk_widget_class_bind_template_child (widget_class, GraftInputRow, numbers_row);
  gtk_widget_class_bind_template_child (widget_class, GraftInputRow, file_row);
  gtk_widget_class_bind_template_child (widget_class, GraftInputRow, scale_row);
  gtk_widget_class_bind_template_child (widget_class, GraftInputRow, mean_row);
  gtk_widget_class_bind_template_child (widget_class, GraftInputRow, deviation_row);
  gtk_widget_class_bind_template_child (widget_class, GraftInputRow, preset_row);
  gtk_widget_class_bind_template_child (widget_class, GraftInputRow, layout_row);
  gtk_widget_class_bind_template_child (widget_class, GraftInputRow, order_row);
  gtk_widget_class_bind_template_child (widget_class, GraftInputRow, fit_row);
  gtk_widget_class_bind_template_child (widget_class, GraftInputRow, resizer_row);
  gtk_widget_class_bind_template_child (widget_class, GraftInputRow, thumbnail_row);
  gtk_widget_class_bind_template_callback (widget_class, update_rows);
  gtk_widget_class_bind_template_callback (widget_class, preset_chosen);
  gtk_widget_class_bind_template_callback (widget_class, browse);
}

static void
graft_input_row_init (GraftInputRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
