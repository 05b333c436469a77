/* A table is read as channels, one for each place along its fixed axes, over the points of the axes that
 * change. Each channel has numbers of its own in the formula. */
#include "size/formulas.h"

#include <float.h>
#include <math.h>

/* The exporter computed in float32, with a few roundings. Narrower tables fit only where they are exact. */
#define ROUNDING (4 * FLT_EPSILON)
#define PHASE_TOLERANCE 1e-4

typedef struct
{
  GraftTable *table;
  gint64 strides[GRAFT_MAX_RANK];
  gint64 channel_shape[GRAFT_MAX_RANK];
  GArray *channels, *points; /* of gint64: offsets that add up to an element's */
} Layout;

static GArray *
list_offsets (const Layout *layout, gboolean changing)
{
  GArray *offsets = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (gint64)), &(gint64){ 0 }, 1);

  for (int axis = layout->table->rank; axis-- > 0;)
    {
      guint n_inner = offsets->len;

      for (gint64 i = 1;
           layout->table->axes[axis].changes == changing && i < layout->table->axes[axis].frozen; i++)
        for (guint k = 0; k < n_inner; k++)
          g_array_append_vals (
              offsets, &(gint64){ g_array_index (offsets, gint64, k) + i * layout->strides[axis] }, 1);
    }
  return offsets;
}

static Layout
lay_out (GraftTable *table)
{
  Layout layout = { table };
  gint64 stride = 1;

  for (int axis = table->rank; axis-- > 0; stride *= table->axes[axis].frozen)
    {
      layout.strides[axis] = stride;
      layout.channel_shape[axis] = table->axes[axis].changes ? 1 : table->axes[axis].frozen;
    }
  layout.channels = list_offsets (&layout, FALSE);
  layout.points = list_offsets (&layout, TRUE);
  return layout;
}

static void
layout_clear (Layout *layout)
{
  g_array_unref (layout->channels);
  g_array_unref (layout->points);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Layout, layout_clear)

/* Returns: the numbers of @tensor, which is made if need be; one for each channel */
static double *
get_numbers (const Layout *layout, GraftTensor **tensor)
{
  g_autofree double *zeros = *tensor == NULL ? g_new0 (double, layout->channels->len) : NULL;

  if (*tensor == NULL)
    *tensor =
        graft_tensor_new_from_data (GRAFT_DTYPE_FLOAT64, layout->table->rank, layout->channel_shape, zeros);
  return (*tensor)->data;
}

static const double *
get_channel (const Layout *layout, const GraftTensor *values, guint channel)
{
  return (const double *) values->data + g_array_index (layout->channels, gint64, channel);
}

static double
get_slope (const GraftTableAxis *axis, guint channel)
{
  return axis->slopes != NULL ? ((const double *) axis->slopes->data)[channel] : 0;
}

static void
set_slope (const Layout *layout, int axis, guint channel, double slope)
{
  if (slope != 0)
    get_numbers (layout, &layout->table->axes[axis].slopes)[channel] = slope;
}

static gint64
get_index (const Layout *layout, gint64 point, int axis)
{
  return point / layout->strides[axis] % layout->table->axes[axis].frozen;
}

static double
compute_ramp (const Layout *layout, guint channel, gint64 point)
{
  double value = ((const double *) layout->table->base->data)[channel];

  for (int axis = 0; axis < layout->table->rank; axis++)
    if (layout->table->axes[axis].slopes != NULL)
      value += get_slope (&layout->table->axes[axis], channel) * (double) get_index (layout, point, axis);
  return value;
}

/* How large the ramp of @channel gets. */
static double
find_reach (const Layout *layout, guint channel)
{
  double reach = fabs (((const double *) layout->table->base->data)[channel]);

  for (int axis = 0; axis < layout->table->rank; axis++)
    reach +=
        fabs (get_slope (&layout->table->axes[axis], channel)) * (double) layout->table->axes[axis].frozen;
  return reach;
}

static gboolean
is_near (double a, double b, double tolerance)
{
  return a == b || (isfinite (a) && isfinite (b) && fabs (a - b) <= tolerance);
}

/* Origins and spans. A ramp that ends at 0, or runs from 0 to 1, does so at every size. */

typedef struct
{
  double origin, per_size;
} Origin;

typedef gboolean (*RestFunc) (double value);

static gboolean
is_zero (double value)
{
  return fabs (value) < 1e-6;
}

static gboolean
is_unit_edge (double value)
{
  return is_zero (value) || is_zero (fabs (value) - 1) || is_zero (value + 0.5);
}

static gboolean
is_right_angle (double value)
{
  return fabs (remainder (value, G_PI_2)) < PHASE_TOLERANCE;
}

/* Moves the origin of @axis to the first of @origins at which each channel that varies along it rests. */
static gboolean
move_origin (const Layout *layout, GraftTableAxis *axis, const Origin *origins, gsize count, RestFunc rests)
{
  double *base = layout->table->base->data;

  for (const Origin *origin = origins; origin < origins + count; origin++)
    {
      double place = origin->origin + origin->per_size * (double) axis->frozen;
      guint c = 0;

      while (c < layout->channels->len
             && (get_slope (axis, c) == 0 || rests (base[c] + get_slope (axis, c) * place)))
        c++;
      if (c < layout->channels->len)
        continue;
      for (c = 0; c < layout->channels->len; c++)
        base[c] += get_slope (axis, c) * place;
      axis->origin = origin->origin;
      axis->origin_per_size = origin->per_size;
      return TRUE;
    }
  return FALSE;
}

static const Origin edges[] = { { -0.5, 0 }, { 0, 0 }, { -1, 0 } };
static const Origin anchors[] = { { 0, 0 },      { -1, 0 }, { -0.5, 0 }, { -1, 1 },
                                  { -0.5, 0.5 }, { 0, 1 },  { 0, 0.5 } };

static void
set_span (GraftTableAxis *axis, gint64 less)
{
  axis->span = graft_dim_sub (axis->size, graft_dim_int (less));
  for (gint64 c = 0; c < axis->slopes->count; c++)
    ((double *) axis->slopes->data)[c] *= (double) (axis->frozen - less);
}

/* Whether no channel varies along @axis and another one at once. */
static gboolean
varies_alone (const Layout *layout, const GraftTableAxis *axis)
{
  for (const GraftTableAxis *other = layout->table->axes; other < layout->table->axes + layout->table->rank;
       other++)
    for (guint c = 0; other != axis && c < layout->channels->len; c++)
      if (get_slope (axis, c) != 0 && get_slope (other, c) != 0)
        return FALSE;
  return axis->slopes != NULL;
}

static gboolean
spans_unit (const GraftTableAxis *axis, gint64 less)
{
  for (guint c = 0; c < axis->slopes->count; c++)
    {
      double slope = fabs (get_slope (axis, c)), covered = slope * (double) (axis->frozen - less);

      if (slope != 0
          && (is_zero (remainder (slope, 1)) || (fabs (covered - 1) > 1e-5 && fabs (covered - 2) > 1e-5)))
        return FALSE;
    }
  return TRUE;
}

static void
relate_ramp (const Layout *layout, GraftTableAxis *axis)
{
  for (gint64 less = 0; less < 2; less++)
    if (spans_unit (axis, less) && move_origin (layout, axis, edges + less, less == 0 ? 3 : 1, is_unit_edge))
      {
        set_span (axis, less);
        return;
      }
  if (axis->frozen > 3)
    move_origin (layout, axis, anchors, G_N_ELEMENTS (anchors), is_zero);
}

/* Two points lie on a line whatever they are, so the step itself has to look made. */
static gboolean
has_telling_steps (const GraftTableAxis *axis)
{
  for (guint c = 0; axis->frozen == 2 && axis->slopes != NULL && c < axis->slopes->count; c++)
    if (remainder (get_slope (axis, c) * 64, 1) != 0)
      return FALSE;
  return TRUE;
}

/* Indices into a flattened grid hold its width in their steps. */
static gboolean
is_flat_index (const Layout *layout)
{
  const GraftTableAxis *axes = layout->table->axes, *end = axes + layout->table->rank;

  for (const GraftTableAxis *outer = axes; outer < end; outer++)
    for (const GraftTableAxis *inner = axes; inner < end; inner++)
      for (guint c = 0; inner != outer && inner->slopes != NULL && c < layout->channels->len; c++)
        if (get_slope (inner, c) != 0
            && fabs (get_slope (outer, c)) >= fabs (get_slope (inner, c)) * (double) inner->frozen)
          return TRUE;
  return FALSE;
}

static gboolean
fit_ramp_channel (const Layout *layout, const double *values, guint channel)
{
  GraftTable *table = layout->table;
  double tolerance;

  get_numbers (layout, &table->base)[channel] = values[0];
  for (int axis = 0; axis < table->rank; axis++)
    {
      /* From 0, the first step is the very number that was multiplied. */
      gint64 steps = values[0] == 0 ? 1 : table->axes[axis].frozen - 1;

      if (table->axes[axis].changes && values[steps * layout->strides[axis]] != values[0])
        set_slope (layout, axis, channel,
                   (values[steps * layout->strides[axis]] - values[0]) / (double) steps);
    }
  tolerance = graft_dtype_is_float (table->dtype) ? ROUNDING * find_reach (layout, channel) : 0;
  for (guint p = 0; p < layout->points->len; p++)
    {
      gint64 point = g_array_index (layout->points, gint64, p);

      if (!is_near (compute_ramp (layout, channel, point), values[point], tolerance))
        return FALSE;
    }
  return TRUE;
}

gboolean
graft_table_fit_ramp (GraftTable *table, const GraftTensor *values, GraftTableFlags flags)
{
  g_auto (Layout) layout = lay_out (table);

  for (guint c = 0; c < layout.channels->len; c++)
    if (!fit_ramp_channel (&layout, get_channel (&layout, values, c), c))
      return FALSE;
  for (GraftTableAxis *axis = table->axes; axis < table->axes + table->rank; axis++)
    if (!has_telling_steps (axis) || (axis->slopes != NULL && table->dtype == GRAFT_DTYPE_BOOL))
      return FALSE;
  if (is_flat_index (&layout))
    return FALSE;
  for (GraftTableAxis *axis = table->axes; axis < table->axes + table->rank; axis++)
    if (!(flags & GRAFT_TABLE_FIXED_STEPS) && varies_alone (&layout, axis))
      relate_ramp (&layout, axis);
  return TRUE;
}

/* Waves. A sine alone says little of a slow frequency; with its cosine it gives the angle exactly. */

static gboolean
fit_wave_channel (const Layout *layout, const double *sines, const double *cosines, guint channel)
{
  GraftTable *table = layout->table;
  double start = atan2 (sines[0], cosines[0]), height = hypot (sines[0], cosines[0]), tolerance;

  get_numbers (layout, &table->base)[channel] = start;
  get_numbers (layout, &table->scale)[channel] = fabs (height - 1) < ROUNDING ? 1 : height;
  for (int axis = 0; axis < table->rank; axis++)
    if (table->axes[axis].changes)
      {
        gint64 next = layout->strides[axis], steps = table->axes[axis].frozen - 1;
        double step = remainder (atan2 (sines[next], cosines[next]) - start, 2 * G_PI);
        double end = atan2 (sines[steps * next], cosines[steps * next]);

        set_slope (layout, axis, channel,
                   step + remainder (end - start - step * (double) steps, 2 * G_PI) / (double) steps);
      }
  tolerance = ROUNDING * height * (2 + find_reach (layout, channel));
  for (guint p = 0; p < layout->points->len; p++)
    {
      gint64 point = g_array_index (layout->points, gint64, p);
      double angle = compute_ramp (layout, channel, point);

      if (!is_near (height * sin (angle), sines[point], tolerance)
          || !is_near (height * cos (angle), cosines[point], tolerance))
        return FALSE;
    }
  return TRUE;
}

/* The cosine of each channel lies @distance elements before or after it, in turns of @block along @axis. */
static gboolean
fit_wave_channels (const Layout *layout, const GraftTensor *values, const GraftTensor *partner, int axis,
                   gint64 block)
{
  for (int i = 0; i < layout->table->rank; i++)
    g_clear_pointer (&layout->table->axes[i].slopes, graft_tensor_unref);
  for (guint c = 0; c < layout->channels->len; c++)
    {
      gint64 index =
          block > 0 ? get_index (layout, g_array_index (layout->channels, gint64, c), axis) / block : 0;
      gint64 shift = (index % 2 == 0 ? block : -block) * layout->strides[axis];

      if (!fit_wave_channel (layout, get_channel (layout, values, c),
                             get_channel (layout, partner, c) + shift, c))
        return FALSE;
    }
  return TRUE;
}

static gboolean
find_cosines (const Layout *layout, const GraftTensor *values)
{
  for (int axis = 0; axis < layout->table->rank; axis++)
    for (gint64 block = 1; 2 * block <= layout->channel_shape[axis]; block++)
      if (layout->channel_shape[axis] % (2 * block) == 0
          && fit_wave_channels (layout, values, values, axis, block))
        return TRUE;
  return FALSE;
}

/* Returns: %FALSE if the wave fits the size, and its origin is not to be found */
static gboolean
relate_wave (const Layout *layout, GraftTableAxis *axis)
{
  double *slopes = axis->slopes->data, fastest = 0;
  gboolean has_origin = move_origin (layout, axis, anchors, G_N_ELEMENTS (anchors), is_right_angle);

  for (guint c = 0; c < layout->channels->len; c++)
    {
      /* Half a turn looks the same in both directions. */
      slopes[c] = fabs (fabs (slopes[c]) - G_PI) < PHASE_TOLERANCE ? fabs (slopes[c]) : slopes[c];
      fastest = MAX (fastest, fabs (slopes[c]));
    }
  for (gint64 less = 0; less < 2; less++)
    if (fabs (fastest * (double) (axis->frozen - less) - 2 * G_PI) < 1e-3)
      {
        set_span (axis, less);
        return has_origin;
      }
  return TRUE;
}

gboolean
graft_table_fit_wave (GraftTable *table, const GraftTensor *values, const GraftTensor *partner,
                      GraftTableFlags flags)
{
  g_auto (Layout) layout = lay_out (table);

  if (!graft_dtype_is_float (table->dtype)
      || !(partner != NULL ? fit_wave_channels (&layout, values, partner, 0, 0)
                           : find_cosines (&layout, values)))
    return FALSE;
  for (GraftTableAxis *axis = table->axes; axis < table->axes + table->rank; axis++)
    if (!(flags & GRAFT_TABLE_FIXED_STEPS) && varies_alone (&layout, axis) && !relate_wave (&layout, axis))
      return FALSE;
  for (guint c = 0; c < layout.channels->len; c++)
    {
      double *phase = (double *) table->base->data + c;

      *phase = remainder (*phase, 2 * G_PI);
      if (fabs (remainder (*phase, G_PI_2)) < ROUNDING)
        *phase -= remainder (*phase, G_PI_2);
    }
  return TRUE;
}

/* Bands: masks, and biases that fall with the distance. The last row and the last column are one position. */

typedef struct
{
  const Layout *layout;
  int rows, columns;
  gint64 least, most; /* distance */
} Band;

static double
get_diagonal (const Band *band, const double *values, gint64 distance)
{
  const GraftTableAxis *axes = band->layout->table->axes;
  gint64 row = axes[band->rows].frozen - 1 - MAX (distance, 0);
  gint64 column = axes[band->columns].frozen - 1 + MIN (distance, 0);

  return values[row * band->layout->strides[band->rows] + column * band->layout->strides[band->columns]];
}

static double
compute_band (const GraftTable *table, guint channel, gint64 distance)
{
  if (distance < table->low || distance > table->high)
    return ((const double *) table->outside->data)[channel];
  return ((const double *) table->base->data)[channel]
         + (table->scale != NULL ? ((const double *) table->scale->data)[channel] * (double) ABS (distance)
                                 : 0);
}

static gboolean
is_on_band (const GraftTable *table, guint channel, gint64 distance, double value)
{
  return is_near (compute_band (table, channel, distance), value,
                  table->scale != NULL ? ROUNDING * fabs (value) : 0);
}

static gboolean
is_band (const Band *band, const GraftTensor *values)
{
  const Layout *layout = band->layout;
  gint64 shift = layout->table->axes[band->rows].frozen - layout->table->axes[band->columns].frozen;

  for (guint c = 0; c < layout->channels->len; c++)
    for (guint p = 0; p < layout->points->len; p++)
      {
        gint64 point = g_array_index (layout->points, gint64, p);
        gint64 distance =
            get_index (layout, point, band->columns) - get_index (layout, point, band->rows) + shift;

        if (!is_on_band (layout->table, c, distance, get_channel (layout, values, c)[point]))
          return FALSE;
      }
  return TRUE;
}

/* Narrows the band to where @channel lies on it. */
static void
find_edges (const Band *band, const double *values, guint channel)
{
  GraftTable *table = band->layout->table;
  gint64 low = 0, high = 0, earlier[] = { table->low, table->high };
  double *outside = get_numbers (band->layout, &table->outside);

  table->low = G_MININT64;
  table->high = G_MAXINT64;
  while (low > band->least && is_on_band (table, channel, low - 1, get_diagonal (band, values, low - 1)))
    low--;
  while (high < band->most && is_on_band (table, channel, high + 1, get_diagonal (band, values, high + 1)))
    high++;
  outside[channel] = get_diagonal (band, values, high < band->most ? band->most : band->least);
  table->low = MAX (earlier[0], low > band->least ? low : G_MININT64);
  table->high = MIN (earlier[1], high < band->most ? high : G_MAXINT64);
}

static gboolean
try_band (const Band *band, const GraftTensor *values, gboolean sloped)
{
  const Layout *layout = band->layout;
  GraftTable *table = layout->table;

  table->low = G_MININT64;
  table->high = G_MAXINT64;
  for (guint c = 0; c < layout->channels->len; c++)
    {
      const double *own = get_channel (layout, values, c);

      get_numbers (layout, &table->base)[c] = get_diagonal (band, own, 0);
      if (sloped)
        get_numbers (layout, &table->scale)[c] = get_diagonal (band, own, -1) - get_diagonal (band, own, 0);
      find_edges (band, own, c);
    }
  /* A slope that holds for one step only is no slope. */
  return (!sloped || table->low < -1) && is_band (band, values);
}

gboolean
graft_table_fit_band (GraftTable *table, const GraftTensor *values)
{
  g_auto (Layout) layout = lay_out (table);
  Band band = { &layout, -1, -1 };

  for (int axis = 0; axis < table->rank; axis++)
    if (table->axes[axis].changes)
      {
        if (band.columns >= 0 || table->axes[axis].frozen < 3)
          return FALSE;
        *(band.rows < 0 ? &band.rows : &band.columns) = axis;
      }
  if (band.columns < 0)
    return FALSE;
  band.least = 1 - table->axes[band.columns].frozen;
  band.most = table->axes[band.rows].frozen - 1;
  /* Whole numbers that rise with the distance are buckets, which widen further out. */
  return try_band (&band, values, FALSE)
         || (graft_dtype_is_float (table->dtype) && try_band (&band, values, TRUE));
}
