/* Reads masks and keypoints from planes that cover the image. */
#include "tensor/convert.h"
#include "tensor/stats.h"
#include "view/overlay-private.h"

#include <math.h>

#define SMALLEST_SIDE 4
#define LARGEST_SIDE 16384
#define MAX_ELEMENTS 50000000

typedef struct
{
  const GraftTensor *tensor;
  gint64 count, height, width; /* the count is 0 if there are no planes */
  gint64 plane_stride, pixel_stride;
} Planes;

static gboolean
covers_image (const GraftOverlayRequest *request, gint64 height, gint64 width)
{
  double stretch = (double) (height * request->width) / (double) (width * request->height);

  return MIN (height, width) >= SMALLEST_SIDE && MAX (height, width) <= LARGEST_SIDE && stretch > 0.85
         && stretch < 1.18;
}

static Planes
get_planes (const GraftOverlayRequest *request, GraftReading reading)
{
  const GraftTensor *tensor = request->tensor;
  const gint64 *last = tensor->shape + MAX (tensor->rank - 2, 0);
  gint64 count = tensor->rank > 2 ? last[-1] : 1;

  if (tensor->rank < 2 || tensor->rank > 4 || tensor->count > MAX_ELEMENTS)
    return (Planes){ 0 };

  /* Instance masks come as a batch with one channel. */
  if (tensor->rank == 4 && count == 1 && reading == GRAFT_READ_MASKS)
    count = tensor->shape[0];
  if (covers_image (request, last[0], last[1]))
    return (Planes){ tensor, count, last[0], last[1], last[0] * last[1], 1 };
  if (tensor->rank == 4 && covers_image (request, last[-1], last[0]))
    return (Planes){ tensor, last[1], last[-1], last[0], 1, last[1] };
  return (Planes){ 0 };
}

int
graft_rate_planes (const GraftOverlayRequest *request, GraftReading reading)
{
  Planes planes = get_planes (request, reading);
  gboolean is_float = graft_dtype_is_float (request->tensor->dtype);

  if (planes.count == 0)
    return 0;
  if (reading == GRAFT_READ_CLASS_MAP)
    return is_float == (planes.count > 1) ? 7 : 0;
  if (reading == GRAFT_READ_MASKS)
    return 5;
  return is_float ? 1 : 0;
}

static double
get (const Planes *planes, gint64 plane, gint64 pixel)
{
  return graft_tensor_get_double (planes->tensor,
                                  plane * planes->plane_stride + pixel * planes->pixel_stride);
}

static void
read_classes (const Planes *planes, gint32 *map)
{
  for (gint64 pixel = 0; pixel < planes->height * planes->width; pixel++)
    {
      double best = get (planes, 0, pixel);

      map[pixel] = planes->count == 1 ? (gint32) CLAMP (best, 0, G_MAXINT32) : 0;
      for (gint32 plane = 1; plane < planes->count; plane++)
        if (get (planes, plane, pixel) > best)
          {
            best = get (planes, plane, pixel);
            map[pixel] = plane;
          }
    }
}

/* Earlier objects are the surer ones, and stay on top. */
static void
read_masks (const GraftOverlayRequest *request, const Planes *planes, gint32 *map)
{
  const GraftTensor *scores = graft_find_column (request, planes->count, TRUE);
  double edge = graft_tensor_get_stats (planes->tensor).min < 0 ? 0 : 0.5;

  for (gint64 plane = planes->count - 1; plane >= 0; plane--)
    {
      if (scores != NULL && graft_tensor_get_double (scores, plane) < request->least_score)
        continue;
      for (gint64 pixel = 0; pixel < planes->height * planes->width; pixel++)
        if (get (planes, plane, pixel) > edge)
          map[pixel] = (gint32) plane + 1;
    }
}

static void
read_peaks (const GraftOverlayRequest *request, const Planes *planes, GArray *figures)
{
  for (gint64 plane = 0; plane < planes->count; plane++)
    {
      GraftFigure point = { TRUE, .label = plane, .score = -INFINITY };

      for (gint64 row = 0; row < planes->height; row++)
        for (gint64 column = 0; column < planes->width; column++)
          if (get (planes, plane, row * planes->width + column) > point.score)
            {
              point.score = get (planes, plane, row * planes->width + column);
              point.left = ((double) column + 0.5) * (double) request->width / (double) planes->width;
              point.top = ((double) row + 0.5) * (double) request->height / (double) planes->height;
            }
      if (point.score >= request->least_score)
        g_array_append_val (figures, point);
    }
}

void
graft_read_planes (const GraftOverlayRequest *request, GraftReading reading, GraftOverlay *overlay)
{
  Planes planes = get_planes (request, reading);

  if (reading == GRAFT_READ_PEAKS)
    read_peaks (request, &planes, overlay->figures);
  else
    overlay->map =
        graft_tensor_new_zeros (GRAFT_DTYPE_INT32, 2, (gint64[]){ planes.height, planes.width }, NULL);
  if (overlay->map != NULL && reading == GRAFT_READ_MASKS)
    read_masks (request, &planes, overlay->map->data);
  else if (overlay->map != NULL)
    read_classes (&planes, overlay->map->data);
  overlay->n_classes = reading == GRAFT_READ_CLASS_MAP && planes.count > 1 ? planes.count : 0;
}
