#include "render/theme.h"

static const GraftTheme themes[] = {
  {
      .background = 0xfcfcfd,
      .body = 0xffffff,
      .border = 0xc3c7d0,
      .frame = { 0xfbfbfd, 0xf3f4f8 },
      .frame_border = 0xd9dce4,
      .text = 0x23262e,
      .faint_text = 0x686e7c,
      .same_text = 0x7f8593,
      .symbol = 0x8a36b8,
      .quantised = 0xb3316f,
      .wire = 0x596070,
      .quiet_wire = 0xb3b8c4,
      .accent = 0x1c71d8,
      .error = 0xd4202c,
      .warning = 0xc47f00,
      .success = 0x1b8553,
  },
  {
      .dark = TRUE,
      .background = 0x1c1d21,
      .body = 0x2d2f36,
      .border = 0x5d6270,
      .frame = { 0x1e1f24, 0x24262c },
      .frame_border = 0x40444e,
      .text = 0xe6e8ee,
      .faint_text = 0x9da3b1,
      .same_text = 0x7f8594,
      .symbol = 0xd9a5f5,
      .quantised = 0xf593c2,
      .wire = 0xa2a8b7,
      .quiet_wire = 0x646a78,
      .accent = 0x6cb0ff,
      .error = 0xff6b66,
      .warning = 0xf2bd3d,
      .success = 0x57d68d,
  },
};

static const struct
{
  GraftColor hue;
  gboolean solid;
} categories[GRAFT_N_CATEGORIES] = {
  [GRAFT_CATEGORY_OTHER] = { 0x5d6474, TRUE },         [GRAFT_CATEGORY_LAYER] = { 0x3b62a0, TRUE },
  [GRAFT_CATEGORY_ACTIVATION] = { 0xad5643, TRUE },    [GRAFT_CATEGORY_POOL] = { 0x437f50, TRUE },
  [GRAFT_CATEGORY_NORMALIZATION] = { 0x2b7c80, TRUE }, [GRAFT_CATEGORY_ATTENTION] = { 0x74549f, TRUE },
  [GRAFT_CATEGORY_MATH] = { 0x525a6b, TRUE },          [GRAFT_CATEGORY_REDUCTION] = { 0x687733, TRUE },
  [GRAFT_CATEGORY_SHAPE] = { 0xc0913f, FALSE },        [GRAFT_CATEGORY_DATA] = { 0x4a9ab8, FALSE },
  [GRAFT_CATEGORY_QUANTIZATION] = { 0xb85c94, FALSE }, [GRAFT_CATEGORY_CONTROL] = { 0xa3631a, TRUE },
  [GRAFT_CATEGORY_CONSTANT] = { 0x8a90a0, FALSE },
};

const GraftTheme *
graft_theme_get (gboolean dark)
{
  return &themes[dark != FALSE];
}

static double
channel (GraftColor color, int shift)
{
  return ((color >> shift) & 0xff) / 255.0;
}

GraftColor
graft_color_mix (GraftColor a, GraftColor b, double share)
{
  GraftColor mixed = 0;

  for (int shift = 0; shift < 24; shift += 8)
    mixed |= (GraftColor) (255.49 * (channel (a, shift) * (1 - share) + channel (b, shift) * share)) << shift;
  return mixed;
}

void
graft_set_color (cairo_t *cr, GraftColor color, double alpha)
{
  cairo_set_source_rgba (cr, channel (color, 16), channel (color, 8), channel (color, 0), alpha);
}

GraftTitleColors
graft_theme_get_solid (const GraftTheme *theme, GraftColor fill)
{
  double brightness = 0.3 * channel (fill, 16) + 0.59 * channel (fill, 8) + 0.11 * channel (fill, 0);

  return (GraftTitleColors){
    fill, graft_color_mix (fill, theme->dark ? 0xffffff : 0x000000, theme->dark ? 0.3 : 0.14),
    brightness > 0.56 ? themes[0].text : 0xffffff
  };
}

GraftTitleColors
graft_theme_get_pale (const GraftTheme *theme, GraftColor hue)
{
  return (GraftTitleColors){ graft_color_mix (theme->body, hue, theme->dark ? 0.3 : 0.24),
                             graft_color_mix (theme->body, hue, 0.7),
                             graft_color_mix (theme->text, hue, 0.25) };
}

GraftTitleColors
graft_theme_get_category (const GraftTheme *theme, GraftCategory category)
{
  return (categories[category].solid ? graft_theme_get_solid
                                     : graft_theme_get_pale) (theme, categories[category].hue);
}

GraftColor
graft_theme_get_level (double level)
{
  static const GraftColor stops[] = { 0xf6efb4, 0xa5d6a0, 0x45a7ae, 0x33679f, 0x3d2b78 };
  guint last = G_N_ELEMENTS (stops) - 1;
  double at = (level > 0 ? MIN (level, 1) : 0) * last;
  guint stop = MIN ((guint) at, last - 1);

  return graft_color_mix (stops[stop], stops[stop + 1], at - stop);
}
