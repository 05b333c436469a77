#include "render/fonts.h"

#include <pango/pangocairo.h>

#define FAMILY "Cantarell,Adwaita Sans,Inter,Ubuntu,Noto Sans,Sans"
#define N_CACHED 0x2300
#define NOT_MEASURED 0.0F
#define NOT_IN_FONT (-1.0F)

static const struct
{
  double size;
  PangoWeight weight;
} styles[GRAFT_N_FONTS] = {
  [GRAFT_FONT_TITLE] = { 12.5, PANGO_WEIGHT_BOLD },
  [GRAFT_FONT_PLAIN] = { 12.5, PANGO_WEIGHT_NORMAL },
  [GRAFT_FONT_SMALL] = { 11, PANGO_WEIGHT_NORMAL },
};

typedef struct
{
  PangoLayout *layout;
  PangoFont *font;
  cairo_scaled_font_t *scaled; /* nullable: the system has no fonts at all */
  float advances[N_CACHED];
} Face;

static GMutex lock;
static Face faces[GRAFT_N_FONTS];

static void
load_faces (void)
{
  g_autoptr (PangoFontMap) map = pango_cairo_font_map_new ();
  PangoContext *context = pango_font_map_create_context (map);
  cairo_font_options_t *options = cairo_font_options_create ();

  /* Unhinted text has the same proportions at every zoom. */
  cairo_font_options_set_hint_metrics (options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style (options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  pango_cairo_context_set_font_options (context, options);
  pango_context_set_round_glyph_positions (context, FALSE);
  cairo_font_options_destroy (options);
  for (int i = 0; i < GRAFT_N_FONTS; i++)
    {
      g_autoptr (PangoFontDescription) description = pango_font_description_new ();

      pango_font_description_set_family_static (description, FAMILY);
      pango_font_description_set_absolute_size (description, styles[i].size * PANGO_SCALE);
      pango_font_description_set_weight (description, styles[i].weight);
      faces[i].layout = pango_layout_new (context);
      pango_layout_set_font_description (faces[i].layout, description);
      faces[i].font = pango_context_load_font (context, description);
      if (faces[i].font != NULL)
        faces[i].scaled = pango_cairo_font_get_scaled_font (PANGO_CAIRO_FONT (faces[i].font));
    }
  g_object_unref (context);
}

/* Call with the lock held. */
static Face *
get_face (GraftFont font)
{
  if (faces[font].layout == NULL)
    load_faces ();
  return &faces[font];
}

void
graft_fonts_prepare (void)
{
  g_mutex_lock (&lock);
  get_face (GRAFT_FONT_TITLE);
  g_mutex_unlock (&lock);
}

double
graft_fonts_get_size (GraftFont font)
{
  return styles[font].size;
}

static float
measure_character (const Face *face, gunichar character)
{
  char utf8[8] = { 0 };
  cairo_text_extents_t extents;

  if (face->scaled == NULL || !pango_font_has_char (face->font, character))
    return NOT_IN_FONT;
  g_unichar_to_utf8 (character, utf8);
  cairo_scaled_font_text_extents (face->scaled, utf8, &extents);
  return extents.x_advance;
}

/* Latin letters, punctuation and mathematical signs, without the combining marks. */
static gboolean
is_one_glyph (gunichar character)
{
  return character < 0x300 || (character >= 0x2010 && character < 0x20d0)
         || (character >= 0x2100 && character < N_CACHED);
}

/* Returns: the width, or a negative number if @text needs shaping or another font */
static double
measure_latin (Face *face, const char *text)
{
  double width = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar character = g_utf8_get_char (text);

      if (!is_one_glyph (character))
        return -1;
      if (face->advances[character] == NOT_MEASURED)
        face->advances[character] = measure_character (face, character);
      if (face->advances[character] == NOT_IN_FONT)
        return -1;
      width += face->advances[character];
    }
  return width;
}

double
graft_fonts_measure (GraftFont font, const char *text)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Face *face = get_face (font);
  double width = measure_latin (face, text);
  int shaped;

  if (width >= 0)
    return width;
  pango_layout_set_text (face->layout, text, -1);
  pango_layout_get_size (face->layout, &shaped, NULL);
  return (double) shaped / PANGO_SCALE;
}

static void
draw_latin (cairo_t *cr, const Face *face, double size, const char *text, gboolean outlines)
{
  cairo_font_options_t *options = cairo_font_options_create ();

  cairo_scaled_font_get_font_options (face->scaled, options);
  cairo_set_font_options (cr, options);
  cairo_font_options_destroy (options);
  cairo_set_font_face (cr, cairo_scaled_font_get_font_face (face->scaled));
  cairo_set_font_size (cr, size);
  (outlines ? cairo_text_path : cairo_show_text) (cr, text);
}

void
graft_fonts_draw (cairo_t *cr, GraftFont font, const char *text, gboolean outlines)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Face *face = get_face (font);

  if (measure_latin (face, text) > 0)
    draw_latin (cr, face, styles[font].size, text, outlines);
  else
    {
      pango_layout_set_text (face->layout, text, -1);
      (outlines ? pango_cairo_layout_line_path
                : pango_cairo_show_layout_line) (cr, pango_layout_get_line_readonly (face->layout, 0));
    }
  if (outlines)
    cairo_fill (cr);
  cairo_new_path (cr);
}
