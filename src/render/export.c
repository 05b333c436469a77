#include "render/export.h"

#include "base/file/output-file.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>

#define MAX_PNG_SIDE 32000.0
#define MAX_PNG_PIXELS 64e6
/* The largest page that PDF readers must accept, in points. */
#define MAX_PDF_SIDE 14400.0
#define POINTS_PER_PIXEL 0.75
/* cairo's fixed-point coordinates end near 8 million. */
#define MAX_SVG_SIDE 4e6

typedef struct
{
  GraftOutputFile *file;
  GError *error;
} Sink;

GraftPictureFormat
graft_picture_format_of (const char *path)
{
  static const char *const endings[] = {
    [GRAFT_PICTURE_SVG] = ".svg", [GRAFT_PICTURE_PNG] = ".png", [GRAFT_PICTURE_PDF] = ".pdf"
  };
  const char *ending = strrchr (path, '.');

  for (guint format = GRAFT_PICTURE_SVG; ending != NULL && format < G_N_ELEMENTS (endings); format++)
    if (g_ascii_strcasecmp (ending, endings[format]) == 0)
      return format;
  return GRAFT_PICTURE_UNKNOWN;
}

double
graft_picture_fit_scale (const GraftScene *scene, double wanted)
{
  return fmin (wanted, fmin (MAX_PNG_SIDE / fmax (scene->width, scene->height),
                             sqrt (MAX_PNG_PIXELS / (scene->width * scene->height))));
}

static cairo_status_t
write_bytes (void *closure, const unsigned char *data, unsigned int length)
{
  Sink *sink = closure;
  GraftPayload bytes = { .data = data, .length = length };

  return sink->error == NULL && graft_output_file_write (&bytes, sink->file, &sink->error)
             ? CAIRO_STATUS_SUCCESS
             : CAIRO_STATUS_WRITE_ERROR;
}

static cairo_status_t
paint_page (const GraftPainting *painting, cairo_surface_t *surface)
{
  cairo_t *cr = cairo_create (surface);
  cairo_status_t status;

  graft_paint_scene (painting, cr);
  status = cairo_status (cr);
  cairo_destroy (cr);
  return status;
}

static cairo_status_t
close_surface (cairo_surface_t *surface, cairo_status_t status)
{
  cairo_surface_finish (surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status (surface);
  cairo_surface_destroy (surface);
  return status;
}

static void
cover_scene (GraftPainting *painting)
{
  double scale = painting->zoom * painting->density;

  painting->area =
      (GraftRect){ 0, 0, ceil (painting->scene->width * scale), ceil (painting->scene->height * scale) };
}

static cairo_status_t
write_png (GraftPainting painting, double scale, Sink *sink)
{
  g_autoptr (GraftLettering) lettering = graft_lettering_new ();
  cairo_surface_t *surface;
  cairo_status_t status;

  painting.lettering = lettering;
  painting.zoom = graft_picture_fit_scale (painting.scene, scale);
  cover_scene (&painting);
  surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, painting.area.width, painting.area.height);
  status = paint_page (&painting, surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_write_to_png_stream (surface, write_bytes, sink);
  return close_surface (surface, status);
}

static cairo_status_t
write_svg (GraftPainting painting, Sink *sink)
{
  cairo_surface_t *surface;

  painting.density = fmin (1, MAX_SVG_SIDE / fmax (painting.scene->width, painting.scene->height));
  cover_scene (&painting);
  surface =
      cairo_svg_surface_create_for_stream (write_bytes, sink, painting.area.width, painting.area.height);
  cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PX);
  return close_surface (surface, paint_page (&painting, surface));
}

static cairo_status_t
write_pdf (GraftPainting painting, Sink *sink, const GraftJob *job)
{
  cairo_status_t status = CAIRO_STATUS_SUCCESS;
  cairo_surface_t *surface;
  int n_pages;

  painting.density = fmin (POINTS_PER_PIXEL, MAX_PDF_SIDE / painting.scene->width);
  cover_scene (&painting);
  n_pages = ceil (painting.area.height / MAX_PDF_SIDE);
  painting.area.height = ceil (painting.area.height / n_pages);
  surface =
      cairo_pdf_surface_create_for_stream (write_bytes, sink, painting.area.width, painting.area.height);
  for (int page = 0; page < n_pages && status == CAIRO_STATUS_SUCCESS && sink->error == NULL
                     && graft_job_check (job, &sink->error);
       page++)
    {
      graft_job_report (job, (double) page / n_pages, _ ("Drawing the pages"));
      painting.area.y = page * painting.area.height;
      status = paint_page (&painting, surface);
      cairo_surface_show_page (surface);
    }
  return close_surface (surface, status);
}

gboolean
graft_picture_export (const GraftScene *scene, const GraftTheme *theme, double scale, const char *path,
                      const GraftJob *job, GError **error)
{
  GraftPictureFormat format = graft_picture_format_of (path);
  GraftPainting painting = { scene, theme, .zoom = 1, .density = 1 };
  g_autoptr (GraftOutputFile) file = NULL;
  Sink sink = { 0 };
  cairo_status_t status;

  if (format == GRAFT_PICTURE_UNKNOWN)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("The name of a picture must end in .svg, .png or .pdf."));
  sink.file = file = graft_output_file_new (path, 0, job, error);
  if (file == NULL)
    return FALSE;
  if (format == GRAFT_PICTURE_PNG)
    status = write_png (painting, scale, &sink);
  else
    status = format == GRAFT_PICTURE_SVG ? write_svg (painting, &sink) : write_pdf (painting, &sink, job);
  if (sink.error != NULL)
    {
      g_propagate_error (error, sink.error);
      return FALSE;
    }
  if (status != CAIRO_STATUS_SUCCESS)
    return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("The picture could not be drawn: %s."),
                       cairo_status_to_string (status));
  return graft_job_check (job, error) && graft_output_file_finish (file, error)
         && graft_output_file_commit (file, TRUE, error);
}
