/* Reads boxes and keypoints from the rows of a table. */
#include "tensor/convert.h"
#include "tensor/stats.h"
#include "view/overlay-private.h"

#include <math.h>

#define BOX_COLUMNS 4
#define KEYPOINT_COLUMNS 3
#define DETECTION_COLUMNS 7
#define MAX_COLUMNS 2048
#define MAX_FIGURES 300
/* Coordinates that stay below this are shares of the image, and not pixels. */
#define LARGEST_SHARE 2
/* Detectors leave it to the caller to drop the weaker of two boxes that overlap this much. */
#define OVERLAP 0.5

typedef struct
{
  const GraftTensor *tensor;
  gint64 n_rows, n_columns, row_stride, column_stride;
  double x_scale, y_scale;
  gint64 first_column; /* those before it are not counted */
} Table;

typedef struct
{
  GraftFigure box;
  gint64 row;
} Candidate;

static double
get (const Table *table, gint64 row, gint64 column)
{
  return graft_tensor_get_double (table->tensor, row * table->row_stride
                                                     + (table->first_column + column) * table->column_stride);
}

static gboolean
has_centres (GraftReading reading)
{
  return reading >= GRAFT_READ_CENTRES && reading <= GRAFT_READ_CENTRES_POSE;
}

/* A detector has more candidates than classes, whichever way round it lists them. */
static Table
get_table (const GraftOverlayRequest *request, GraftReading reading)
{
  const GraftTensor *tensor = request->tensor;
  gint64 height = tensor->shape[tensor->rank - 2], width = tensor->shape[tensor->rank - 1];
  Table table = has_centres (reading) && height > BOX_COLUMNS && width > height && width > BOX_COLUMNS
                    ? (Table){ tensor, width, height, 1, width }
                    : (Table){ tensor, height, width, width, 1 };
  double largest = 0;

  table.first_column = reading == GRAFT_READ_DETECTIONS;
  table.n_columns -= table.first_column;
  for (gint64 row = 0; row < table.n_rows && table.n_columns >= 2; row++)
    largest = fmax (largest, fmax (get (&table, row, 0), get (&table, row, 1)));
  table.x_scale = largest < LARGEST_SHARE ? (double) request->width : 1;
  table.y_scale = largest < LARGEST_SHARE ? (double) request->height : 1;
  return table;
}

static gboolean
looks_like_corners (const Table *table)
{
  for (gint64 row = 0; row < table->n_rows; row++)
    if (get (table, row, 2) < get (table, row, 0) || get (table, row, 3) < get (table, row, 1)
        || (table->n_columns > 5 && get (table, row, 5) != floor (get (table, row, 5))))
      return FALSE;
  return TRUE;
}

/* Returns: the number of the image that a detection is in */
static double
get_image (const Table *table, gint64 row)
{
  return table->first_column > 0 ? get (table, row, -1) : 0;
}

static gboolean
looks_like_detections (const Table *table)
{
  for (gint64 row = 0; row < table->n_rows; row++)
    if (get_image (table, row) < 0 || get_image (table, row) != floor (get_image (table, row)))
      return FALSE;
  return looks_like_corners (table);
}

static gboolean
holds_only_scores (const Table *table)
{
  for (gint64 row = 0; row < table->n_rows; row++)
    for (gint64 column = BOX_COLUMNS; column < table->n_columns; column++)
      if (!(get (table, row, column) >= 0 && get (table, row, column) <= 1))
        return FALSE;
  return TRUE;
}

int
graft_rate_rows (const GraftOverlayRequest *request, GraftReading reading)
{
  const GraftTensor *tensor = request->tensor;
  gboolean is_table = graft_dtype_is_float (tensor->dtype) && tensor->rank >= 2
                      && (tensor->rank <= 3 || (tensor->rank == 4 && tensor->shape[1] == 1));
  Table table = is_table ? get_table (request, reading) : (Table){ 0 };
  gint64 extra = table.n_columns - BOX_COLUMNS;

  if (reading == GRAFT_READ_DETECTIONS)
    return is_table && tensor->rank == 2 && tensor->shape[1] == DETECTION_COLUMNS
                   && looks_like_detections (&table)
               ? 6
               : 0;
  if (reading >= GRAFT_READ_POINTS)
    return table.n_columns == 2 || table.n_columns == KEYPOINT_COLUMNS
               ? 4 - (reading == GRAFT_READ_POINTS_Y_FIRST)
               : 0;
  if (extra < 0 || table.n_columns > MAX_COLUMNS || (tensor->rank == 2 && table.n_rows == 1 && extra > 2)
      || (tensor->rank == 4 && extra > 0))
    return 0;
  if (!has_centres (reading))
    {
      gboolean fits = extra <= 2 || (extra - 2) % KEYPOINT_COLUMNS == 0;

      return !fits                         ? 0
             : looks_like_corners (&table) ? 6 - (reading == GRAFT_READ_CORNERS_Y_FIRST)
                                           : extra <= 2;
    }
  if (reading == GRAFT_READ_CENTRES_POSE)
    return extra > 1 && (extra - 1) % KEYPOINT_COLUMNS == 0 ? 2 : 0;
  if (!holds_only_scores (&table))
    return 0;

  /* YOLO dropped the object's score in the release that turned its table on its side. */
  if (reading == GRAFT_READ_CENTRES_OBJECT)
    return extra < 2 ? 0 : table.column_stride == 1 ? 4 : 2;
  return 3;
}

/* Scores */

static void
take_best_class (const Table *table, gint64 row, gint64 first, GraftFigure *box)
{
  for (gint64 column = first; column < table->n_columns; column++)
    if (column == first || get (table, row, column) > box->score)
      {
        box->score = get (table, row, column);
        box->label = column - first;
      }
}

/* Returns: a table without a tensor, if no other output has a row of class scores for each box */
static Table
find_class_table (const GraftOverlayRequest *request, const Table *boxes)
{
  for (guint i = 0; request->others != NULL && i < request->others->len; i++)
    {
      const GraftTensor *other = request->others->pdata[i];

      if (other->rank == boxes->tensor->rank && other->count > 0
          && other->shape[other->rank - 2] == boxes->n_rows && graft_dtype_is_float (other->dtype))
        return (Table){ other, boxes->n_rows, other->shape[other->rank - 1], other->shape[other->rank - 1],
                        1 };
    }
  return (Table){ 0 };
}

static void
score_from_others (const GraftOverlayRequest *request, const Table *table, GArray *candidates,
                   GraftOverlay *overlay)
{
  const GraftTensor *scores = graft_find_column (request, table->n_rows, TRUE);
  const GraftTensor *labels = graft_find_column (request, table->n_rows, FALSE);
  Table classes = scores == NULL ? find_class_table (request, table) : (Table){ 0 };
  gboolean are_logits = classes.tensor != NULL && graft_tensor_get_stats (classes.tensor).min < 0;

  overlay->n_classes = classes.n_columns;
  for (guint row = 0; row < candidates->len; row++)
    {
      GraftFigure *box = &g_array_index (candidates, Candidate, row).box;

      take_best_class (&classes, row, 0, box);
      if (are_logits)
        box->score = 1 / (1 + exp (-box->score));
      if (scores != NULL)
        box->score = graft_tensor_get_double (scores, row);
      if (labels != NULL)
        box->label = graft_tensor_get_int (labels, row);
    }
}

/* Boxes */

static GraftFigure
read_box (const Table *table, gint64 row, GraftReading reading)
{
  int x = reading == GRAFT_READ_CORNERS_Y_FIRST, y = !x;
  double a = get (table, row, x) * table->x_scale, b = get (table, row, y) * table->y_scale;
  double c = get (table, row, 2 + x) * table->x_scale, d = get (table, row, 2 + y) * table->y_scale;
  GraftFigure box = has_centres (reading)
                        ? (GraftFigure){ FALSE, a - c / 2, b - d / 2, a + c / 2, b + d / 2, -1, NAN }
                        : (GraftFigure){ FALSE, a, b, c, d, -1, NAN };

  if (reading == GRAFT_READ_CENTRES || reading == GRAFT_READ_CENTRES_OBJECT)
    take_best_class (table, row, BOX_COLUMNS + (reading == GRAFT_READ_CENTRES_OBJECT), &box);
  if (reading != GRAFT_READ_CENTRES && table->n_columns > BOX_COLUMNS)
    box.score = get (table, row, BOX_COLUMNS) * (reading == GRAFT_READ_CENTRES_OBJECT ? box.score : 1);
  if (!has_centres (reading) && table->n_columns > BOX_COLUMNS + 1)
    box.label = (gint64) fmin (fmax (get (table, row, BOX_COLUMNS + 1), -1), G_MAXINT);
  return box;
}

static int
compare_candidates (gconstpointer a, gconstpointer b)
{
  double first = ((const Candidate *) a)->box.score, second = ((const Candidate *) b)->box.score;

  return (first < second) - (first > second);
}

static double
get_area (const GraftFigure *box)
{
  return fmax (box->right - box->left, 0) * fmax (box->bottom - box->top, 0);
}

static gboolean
is_suppressed (const GraftFigure *box, const GArray *figures)
{
  for (guint i = 0; i < figures->len; i++)
    {
      const GraftFigure *other = &g_array_index (figures, GraftFigure, i);
      double shared =
          get_area (&(GraftFigure){ FALSE, fmax (box->left, other->left), fmax (box->top, other->top),
                                    fmin (box->right, other->right), fmin (box->bottom, other->bottom) });

      if (!other->is_point && other->label == box->label
          && shared > OVERLAP * (get_area (box) + get_area (other) - shared))
        return TRUE;
    }
  return FALSE;
}

static void
add_point (const GraftOverlayRequest *request, const Table *table, gint64 row, gint64 column, int x,
           gint64 label, GArray *figures)
{
  GraftFigure point = { TRUE, get (table, row, column + x) * table->x_scale,
                        get (table, row, column + !x) * table->y_scale, .label = label,
                        column + 2 < table->n_columns ? get (table, row, column + 2) : NAN };

  if (!(point.score < request->least_score) && isfinite (point.left + point.top))
    g_array_append_val (figures, point);
}

static void
read_boxes (const GraftOverlayRequest *request, const Table *table, GraftReading reading,
            GraftOverlay *overlay)
{
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  gint64 first_point = !has_centres (reading)               ? BOX_COLUMNS + 2
                       : reading == GRAFT_READ_CENTRES_POSE ? BOX_COLUMNS + 1
                                                            : G_MAXINT;
  guint n_boxes = 0;

  for (gint64 row = 0; row < table->n_rows; row++)
    if (get_image (table, row) == 0)
      g_array_append_val (candidates, ((Candidate){ read_box (table, row, reading), row }));
  if (table->n_columns == BOX_COLUMNS)
    score_from_others (request, table, candidates, overlay);
  else if (reading == GRAFT_READ_CENTRES || reading == GRAFT_READ_CENTRES_OBJECT)
    overlay->n_classes = table->n_columns - BOX_COLUMNS - (reading == GRAFT_READ_CENTRES_OBJECT);
  g_array_sort (candidates, compare_candidates);
  for (guint i = 0; i < candidates->len && n_boxes < MAX_FIGURES; i++)
    {
      const Candidate *candidate = &g_array_index (candidates, Candidate, i);
      double area = get_area (&candidate->box);

      if (candidate->box.score < request->least_score || area == 0 || !isfinite (area)
          || (has_centres (reading) && is_suppressed (&candidate->box, overlay->figures)))
        continue;
      g_array_append_val (overlay->figures, candidate->box);
      n_boxes++;
      for (gint64 column = first_point; column + 2 < table->n_columns; column += KEYPOINT_COLUMNS)
        add_point (request, table, candidate->row, column, 0, (column - first_point) / KEYPOINT_COLUMNS,
                   overlay->figures);
    }
}

void
graft_read_rows (const GraftOverlayRequest *request, GraftReading reading, GraftOverlay *overlay)
{
  Table table = get_table (request, reading);

  if (reading < GRAFT_READ_POINTS)
    read_boxes (request, &table, reading, overlay);
  for (gint64 row = 0; reading >= GRAFT_READ_POINTS && row < MIN (table.n_rows, MAX_COLUMNS); row++)
    add_point (request, &table, row, 0, reading == GRAFT_READ_POINTS_Y_FIRST, row, overlay->figures);
}
