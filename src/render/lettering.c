#include "render/lettering.h"

#include <math.h>

#define MAX_BYTES (4 << 20)
/* In font sizes: room around the baseline and the ends for any script. */
#define ASCENT 1.2
#define DESCENT 0.45
#define OVERHANG 0.2

typedef struct
{
  GraftFont font;
  double scale;
  char *text;
  cairo_surface_t *mask;
} Stamp;

struct _GraftLettering
{
  GHashTable *stamps;
  gsize bytes;
};

static guint
hash_stamp (gconstpointer data)
{
  const Stamp *stamp = data;

  return g_str_hash (stamp->text) * 31 + stamp->font + (guint) (stamp->scale * 4096);
}

static gboolean
equal_stamps (gconstpointer a, gconstpointer b)
{
  const Stamp *x = a, *y = b;

  return x->font == y->font && x->scale == y->scale && strcmp (x->text, y->text) == 0;
}

static void
free_stamp (gpointer data)
{
  Stamp *stamp = data;

  cairo_surface_destroy (stamp->mask);
  g_free (stamp->text);
  g_free (stamp);
}

GraftLettering *
graft_lettering_new (void)
{
  GraftLettering *lettering = g_new0 (GraftLettering, 1);

  lettering->stamps = g_hash_table_new_full (hash_stamp, equal_stamps, free_stamp, NULL);
  return lettering;
}

void
graft_lettering_free (GraftLettering *lettering)
{
  g_hash_table_unref (lettering->stamps);
  g_free (lettering);
}

void
graft_lettering_stamp (GraftLettering *lettering, cairo_t *cr, GraftFont font, const char *text, double width,
                       double scale, double x, double baseline)
{
  double size = graft_fonts_get_size (font) * scale;
  int left = ceil (size * OVERHANG), top = ceil (size * ASCENT);
  Stamp key = { font, scale, (char *) text };
  Stamp *stamp = g_hash_table_lookup (lettering->stamps, &key);

  if (stamp == NULL)
    {
      int columns = ceil (width * scale) + 2 * left, rows = top + ceil (size * DESCENT);
      cairo_t *pen;

      if ((lettering->bytes += columns * rows + 512) > MAX_BYTES)
        {
          g_hash_table_remove_all (lettering->stamps);
          lettering->bytes = 0;
        }
      key.text = g_strdup (text);
      key.mask = cairo_image_surface_create (CAIRO_FORMAT_A8, columns, rows);
      pen = cairo_create (key.mask);
      cairo_move_to (pen, left, top);
      cairo_scale (pen, scale, scale);
      graft_fonts_draw (pen, font, text, TRUE);
      cairo_destroy (pen);
      stamp = g_memdup2 (&key, sizeof key);
      g_hash_table_add (lettering->stamps, stamp);
    }
  cairo_mask_surface (cr, stamp->mask, floor (x + 0.5) - left, floor (baseline + 0.5) - top);
}
