#include "view/overlay-private.h"

static const char *const titles[GRAFT_N_READINGS] = {
  [GRAFT_READ_CORNERS] = N_ ("Boxes: x1, y1, x2, y2"),
  [GRAFT_READ_CORNERS_Y_FIRST] = N_ ("Boxes: y1, x1, y2, x2"),
  [GRAFT_READ_DETECTIONS] = N_ ("Boxes: image, x1, y1, x2, y2"),
  [GRAFT_READ_CENTRES] = N_ ("Boxes: centre, size, classes"),
  [GRAFT_READ_CENTRES_OBJECT] = N_ ("Boxes: centre, size, object, classes"),
  [GRAFT_READ_CENTRES_POSE] = N_ ("Boxes: centre, size, score, keypoints"),
  [GRAFT_READ_POINTS] = N_ ("Keypoints: x, y"),
  [GRAFT_READ_POINTS_Y_FIRST] = N_ ("Keypoints: y, x"),
  [GRAFT_READ_CLASS_MAP] = N_ ("Mask: a class for each pixel"),
  [GRAFT_READ_MASKS] = N_ ("Masks: a plane for each object"),
  [GRAFT_READ_PEAKS] = N_ ("Keypoints: the peak of each plane"),
};

const char *
graft_reading_get_title (GraftReading reading)
{
  return _ (titles[reading]);
}

const GraftTensor *
graft_find_column (const GraftOverlayRequest *request, gint64 count, gboolean of_floats)
{
  for (guint i = 0; request->others != NULL && i < request->others->len; i++)
    {
      const GraftTensor *other = request->others->pdata[i];

      if (other->rank > 0 && other->rank <= 2 && other->count > 0 && other->shape[other->rank - 1] == count
          && (of_floats ? graft_dtype_is_float (other->dtype) : graft_dtype_is_integer (other->dtype)))
        return other;
    }
  return NULL;
}

guint
graft_list_readings (const GraftOverlayRequest *request, GraftReading *readings)
{
  int ratings[GRAFT_N_READINGS];
  guint count = 0;

  if (request->tensor->count == 0 || request->tensor->dtype == GRAFT_DTYPE_STRING)
    return 0;
  for (GraftReading reading = 0; reading < GRAFT_N_READINGS; reading++)
    {
      guint place = count;

      ratings[reading] =
          (reading < GRAFT_READ_CLASS_MAP ? graft_rate_rows : graft_rate_planes) (request, reading);
      if (ratings[reading] == 0)
        continue;
      for (count++; place > 0 && ratings[readings[place - 1]] < ratings[reading]; place--)
        readings[place] = readings[place - 1];
      readings[place] = reading;
    }
  return count;
}

GraftOverlay *
graft_overlay_new (const GraftOverlayRequest *request, GraftReading reading)
{
  GraftOverlay *overlay = g_new0 (GraftOverlay, 1);

  overlay->figures = g_array_new (FALSE, FALSE, sizeof (GraftFigure));
  (reading < GRAFT_READ_CLASS_MAP ? graft_read_rows : graft_read_planes) (request, reading, overlay);
  return overlay;
}

void
graft_overlay_free (GraftOverlay *overlay)
{
  g_array_unref (overlay->figures);
  g_clear_pointer (&overlay->map, graft_tensor_unref);
  g_free (overlay);
}
