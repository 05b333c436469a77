/* In float32 as the graph has it, since a threshold tells the last bit. */
#include "transform/compose/detector.h"

#include "tensor/convert.h"

#include <math.h>

#define ROW_LENGTH 7

typedef struct
{
  float row[ROW_LENGTH];
  gint64 candidate;
} Detection;

enum
{
  IMAGE,
  X1,
  Y1,
  X2,
  Y2,
  SCORE,
  CLASS,
};

float
graft_candidates_get_number (const GraftTensor *tensor, const GraftCandidates *source, gint64 image,
                             gint64 candidate, gint64 number)
{
  gint64 row = source->numbers_first ? number : candidate,
         column = source->numbers_first ? candidate : number;

  return (float) graft_tensor_get_double (tensor,
                                          (image * tensor->shape[1] + row) * tensor->shape[2] + column);
}

static Detection
read_candidate (const GraftDetector *self, const GraftTensor *boxes, const GraftTensor *scores, gint64 image,
                gint64 candidate)
{
  Detection found = { { (float) image, [SCORE] = -INFINITY }, candidate };
  float box[4], any = self->layout == GRAFT_BOXES_YOLOV5
                          ? graft_candidates_get_number (boxes, &self->boxes, image, candidate, 4)
                          : 1;

  for (int i = 0; i < 4; i++)
    box[i] = graft_candidates_get_number (boxes, &self->boxes, image, candidate, i);
  for (int i = 0; i < 4; i++)
    found.row[X1 + i] =
        self->layout == GRAFT_BOXES_CORNERS ? box[i] : box[i % 2] + box[2 + i % 2] * (i < 2 ? -0.5F : 0.5F);
  for (gint64 c = 0; c < self->n_classes; c++)
    {
      float score =
          graft_candidates_get_number (scores, &self->scores, image, candidate, self->first_class + c) * any;

      if (score > found.row[SCORE])
        {
          found.row[SCORE] = score;
          found.row[CLASS] = (float) c;
        }
    }
  return found;
}

static int
compare_detections (gconstpointer first, gconstpointer second)
{
  const Detection *a = first, *b = second;

  if (a->row[CLASS] != b->row[CLASS])
    return a->row[CLASS] < b->row[CLASS] ? -1 : 1;
  if (a->row[SCORE] != b->row[SCORE])
    return a->row[SCORE] > b->row[SCORE] ? -1 : 1;
  return a->candidate < b->candidate ? -1 : 1;
}

static float
measure_overlap (const float *a, const float *b)
{
  float shared = 1, area_a = 1, area_b = 1;

  for (int low = X1, high = X2; low <= Y1; low++, high++)
    {
      shared *= fmaxf (0, fminf (fmaxf (a[low], a[high]), fmaxf (b[low], b[high]))
                              - fmaxf (fminf (a[low], a[high]), fminf (b[low], b[high])));
      area_a *= fabsf (a[high] - a[low]);
      area_b *= fabsf (b[high] - b[low]);
    }
  return shared > 0 ? shared / (area_a + area_b - shared) : 0;
}

/* @found: of one image, sorted. @rows: receives those that no better one of their class overlaps */
static void
suppress (const GraftDetector *self, const GArray *found, GArray *rows)
{
  guint class_start = rows->len;

  for (guint i = 0; i < found->len; i++)
    {
      const float *row = g_array_index (found, Detection, i).row;
      gboolean is_kept;

      if (i > 0 && row[CLASS] != g_array_index (found, Detection, i - 1).row[CLASS])
        class_start = rows->len;
      is_kept = rows->len - class_start < self->most * ROW_LENGTH;
      for (guint k = class_start; is_kept && k < rows->len; k += ROW_LENGTH)
        is_kept = measure_overlap (row, &g_array_index (rows, float, k)) <= (float) self->overlap;
      if (is_kept)
        g_array_append_vals (rows, row, ROW_LENGTH);
    }
}

GraftInfo *
graft_detector_detect (const GraftDetector *self, GHashTable *values)
{
  const GraftTensor *boxes = ((GraftInfo *) g_hash_table_lookup (values, self->boxes.name))->tensor;
  const GraftTensor *scores = ((GraftInfo *) g_hash_table_lookup (values, self->scores.name))->tensor;
  gint64 count =
      MIN (boxes->shape[1 + self->boxes.numbers_first], scores->shape[1 + self->scores.numbers_first]);
  g_autoptr (GArray) rows = g_array_sized_new (FALSE, FALSE, sizeof (float), ROW_LENGTH);
  g_autoptr (GraftTensor) tensor = NULL;

  for (gint64 image = 0; image < MIN (boxes->shape[0], scores->shape[0]); image++)
    {
      g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (Detection));

      for (gint64 candidate = 0; candidate < count; candidate++)
        {
          Detection detection = read_candidate (self, boxes, scores, image, candidate);

          if (detection.row[SCORE] > (float) self->threshold)
            g_array_append_val (found, detection);
        }
      g_array_sort (found, compare_detections);
      suppress (self, found, rows);
    }
  tensor = graft_tensor_new_from_data (GRAFT_DTYPE_FLOAT32, 2,
                                       (gint64[]){ rows->len / ROW_LENGTH, ROW_LENGTH }, rows->data);
  return graft_info_new_for_tensor (tensor);
}
