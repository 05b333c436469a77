#include "view/picture.h"

#include "tensor/convert.h"

#include <math.h>

#define MAX_SIDE 1024
#define N_STOPS 5

/* More is darker, as on the canvas, so both read without colour too. */
static const guint32 rising_stops[N_STOPS] = { 0xf6efb4, 0xa5d6a0, 0x45a7ae, 0x33679f, 0x3d2b78 };
static const guint32 signed_stops[N_STOPS] = { 0x17488f, 0x74a9d8, 0xf5f4f2, 0xf0936f, 0xa8182a };

/* Tiles of one size in rows, with gaps between. A heat map is one tile. */
typedef struct
{
  const GraftTensor *tensor;
  gint64 origin, row_stride, column_stride, tile_stride;
  gint64 n_rows, n_columns, n_tiles;
  gint64 tile_count; /* elements in a tile; a wrapped vector does not fill its last row */
  gint64 tiles_across, tile_width, tile_height, gap;
} Sheet;

gboolean
graft_picture_suits (GraftPictureKind kind, const GraftSlice *slice, const GraftTensor *tensor)
{
  gint64 n_channels = graft_axis_size (tensor, slice->channels);

  if (tensor->count == 0 || tensor->dtype == GRAFT_DTYPE_STRING || slice->rows < 0)
    return FALSE;
  if (kind == GRAFT_PICTURE_HEAT_MAP)
    return TRUE;
  return slice->columns >= 0
         && (kind == GRAFT_PICTURE_RGB ? n_channels == 3 || n_channels == 4 : n_channels > 1);
}

static gint64
divide_up (gint64 a, gint64 b)
{
  return (a + b - 1) / b;
}

static Sheet
describe_sheet (GraftPictureKind kind, const GraftSlice *slice, const GraftTensor *tensor, double aspect)
{
  Sheet sheet = {
    .tensor = tensor,
    .origin = graft_slice_locate (slice, tensor, 0, 0),
    .row_stride = graft_axis_stride (tensor, slice->rows),
    .column_stride = graft_axis_stride (tensor, slice->columns),
    .tile_stride = graft_axis_stride (tensor, slice->channels),
    .n_rows = graft_axis_size (tensor, slice->rows),
    .n_columns = graft_axis_size (tensor, slice->columns),
    .n_tiles = kind == GRAFT_PICTURE_CHANNELS ? graft_axis_size (tensor, slice->channels) : 1,
  };
  double across;

  sheet.tile_count = sheet.n_rows * sheet.n_columns;
  if (kind != GRAFT_PICTURE_HEAT_MAP)
    sheet.origin -= slice->position[slice->channels] * sheet.tile_stride;
  if (slice->columns < 0)
    {
      sheet.n_columns = (gint64) CLAMP (ceil (sqrt (sheet.tile_count * aspect)), 1, sheet.tile_count);
      sheet.n_rows = divide_up (sheet.tile_count, sheet.n_columns);
      sheet.column_stride = sheet.row_stride;
      sheet.row_stride *= sheet.n_columns;
    }
  across = ceil (sqrt (sheet.n_tiles * aspect * (sheet.n_rows + 1) / (sheet.n_columns + 1)));
  sheet.tiles_across =
      divide_up (sheet.n_tiles, divide_up (sheet.n_tiles, (gint64) CLAMP (across, 1, sheet.n_tiles)));
  return sheet;
}

/* Grows the step until the picture is small enough, or each tile is one pixel. */
static GraftPicture *
allocate_picture (Sheet *sheet)
{
  GraftPicture *picture = g_new0 (GraftPicture, 1);
  gint64 tiles_down = divide_up (sheet->n_tiles, sheet->tiles_across), width, height;

  for (picture->step = 1;; picture->step += 1 + picture->step / 16)
    {
      sheet->tile_width = divide_up (sheet->n_columns, picture->step);
      sheet->tile_height = divide_up (sheet->n_rows, picture->step);
      sheet->gap = 1 + MIN (sheet->tile_width, sheet->tile_height) / 24;
      width = sheet->tiles_across * (sheet->tile_width + sheet->gap) - sheet->gap;
      height = tiles_down * (sheet->tile_height + sheet->gap) - sheet->gap;
      if ((width * height <= (gint64) MAX_SIDE * MAX_SIDE && MAX (width, height) <= (gint64) 8 * MAX_SIDE)
          || sheet->tile_width * sheet->tile_height == 1)
        break;
    }
  picture->width = (int) width;
  picture->height = (int) height;
  picture->pixels = g_new0 (guint32, width * height);
  picture->elements = g_new (gint64, width * height);
  picture->low = picture->high = NAN;
  return picture;
}

/* Sampling would hide the one outlier or NaN that the user is looking for. */
static gint64
find_extreme (const Sheet *sheet, gint64 origin, gint64 top, gint64 left, gint64 step)
{
  double largest = -1;
  gint64 extreme = -1;

  for (gint64 row = top; row < MIN (top + step, sheet->n_rows); row++)
    for (gint64 column = left; column < MIN (left + step, sheet->n_columns); column++)
      {
        gint64 index = origin + row * sheet->row_stride + column * sheet->column_stride;
        double size;

        if (row * sheet->n_columns + column >= sheet->tile_count)
          break;
        size = fabs (graft_tensor_get_double (sheet->tensor, index));
        if (!isfinite (size))
          return index;
        if (size > largest)
          {
            largest = size;
            extreme = index;
          }
      }
  return extreme;
}

static gint64
choose_element (const Sheet *sheet, gint64 x, gint64 y, gint64 step)
{
  gint64 tile =
      y / (sheet->tile_height + sheet->gap) * sheet->tiles_across + x / (sheet->tile_width + sheet->gap);

  x %= sheet->tile_width + sheet->gap;
  y %= sheet->tile_height + sheet->gap;
  if (tile >= sheet->n_tiles || x >= sheet->tile_width || y >= sheet->tile_height)
    return -1;
  return find_extreme (sheet, sheet->origin + tile * sheet->tile_stride, y * step, x * step, step);
}

static void
widen_scale (GraftPicture *picture, double value)
{
  if (!isfinite (value))
    picture->has_non_finite = TRUE;
  else
    {
      picture->low = fmin (picture->low, value);
      picture->high = fmax (picture->high, value);
    }
}

static double
find_level (const GraftPicture *picture, double value)
{
  return picture->high > picture->low
             ? (value / 2 - picture->low / 2) / (picture->high / 2 - picture->low / 2)
             : 0;
}

guint32
graft_picture_get_colour (const GraftPicture *picture, double level)
{
  const guint32 *stops = picture->low < 0 && picture->high > 0 ? signed_stops : rising_stops;
  double place = CLAMP (level, 0, 1) * (N_STOPS - 1);
  int stop = MIN ((int) place, N_STOPS - 2);
  guint32 colour = 0xff000000U;

  for (int shift = 0; shift < 24; shift += 8)
    {
      double from = stops[stop] >> shift & 0xff, to = stops[stop + 1] >> shift & 0xff;

      colour |= (guint32) lround (from + (to - from) * (place - stop)) << shift;
    }
  return colour;
}

static guint32
paint_element (const GraftPicture *picture, const Sheet *sheet, gint64 index, int n_channels)
{
  guint32 colour = 0xff;

  for (int channel = 0; channel < n_channels; channel++)
    {
      double value = graft_tensor_get_double (sheet->tensor, index + channel * sheet->tile_stride);

      if (!isfinite (value))
        return GRAFT_NON_FINITE_COLOUR;
      if (n_channels == 1)
        return graft_picture_get_colour (picture, find_level (picture, value));
      colour = colour << 8 | (guint32) lround (255 * find_level (picture, value));
    }
  return colour;
}

static void
settle_scale (GraftPicture *picture, GraftPictureKind kind, GraftDType dtype)
{
  if (kind != GRAFT_PICTURE_RGB)
    {
      /* White has to mean zero. */
      if (picture->low < 0 && picture->high > 0)
        {
          picture->high = MAX (picture->high, -picture->low);
          picture->low = -picture->high;
        }
    }
  else if (picture->low >= 0 && (picture->high <= 1 || dtype == GRAFT_DTYPE_UINT8))
    {
      picture->low = 0;
      picture->high = dtype == GRAFT_DTYPE_UINT8 ? 255 : 1;
    }
}

GraftPicture *
graft_picture_new (GraftPictureKind kind, const GraftSlice *slice, const GraftTensor *tensor, double aspect,
                   const GraftJob *job, GError **error)
{
  Sheet sheet = describe_sheet (kind, slice, tensor, aspect);
  g_autoptr (GraftPicture) picture = allocate_picture (&sheet);
  gint64 n_pixels = (gint64) picture->width * picture->height;
  int n_channels = kind == GRAFT_PICTURE_RGB ? 3 : 1;
  double size, largest = 0;

  for (gint64 i = 0; i < n_pixels; i++)
    {
      gint64 index = choose_element (&sheet, i % picture->width, i / picture->width, picture->step);

      if (i % picture->width == 0 && !graft_job_check (job, error))
        return NULL;
      picture->elements[i] = index;
      if (index >= 0 && isfinite (size = fabs (graft_tensor_get_double (tensor, index))) && size > largest)
        {
          largest = size;
          picture->peak = i;
        }
      for (int channel = 0; index >= 0 && channel < n_channels; channel++)
        widen_scale (picture, graft_tensor_get_double (tensor, index + channel * sheet.tile_stride));
    }
  settle_scale (picture, kind, tensor->dtype);
  for (gint64 i = 0; i < n_pixels; i++)
    if (picture->elements[i] >= 0)
      picture->pixels[i] = paint_element (picture, &sheet, picture->elements[i], n_channels);
  return g_steal_pointer (&picture);
}

void
graft_picture_free (GraftPicture *picture)
{
  g_free (picture->pixels);
  g_free (picture->elements);
  g_free (picture);
}
