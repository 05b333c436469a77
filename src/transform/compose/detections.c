/* Turns a detector's candidates into detections: rows of image, x1, y1, x2, y2, score and class. */
#include "line/address.h"
#include "run/session.h"
#include "tensor/convert.h"
#include "transform/compose/compose.h"
#include "transform/compose/detector.h"
#include "transform/compose/ending.h"
#include "transform/compose/part.h"

#include <math.h>

const char *const graft_detector_layouts[] = { "yolov8", "yolov5", "corners", NULL };

static gboolean
expect (GHashTable *feeds, GHashTable *outputs, gpointer data, const GraftJob *job, GError **error)
{
  const GraftDetector *self = data;
  GraftInfo *detections;

  if (!graft_proof_run_model (self->model, feeds, outputs, job, error))
    return FALSE;
  detections = graft_detector_detect (self, outputs);
  g_hash_table_remove (outputs, self->scores.name);
  g_hash_table_insert (outputs, g_strdup (self->boxes.name), detections);
  return TRUE;
}

/* The graph */

static GraftValue *
add_candidates_first (GraftBuilder *b, GraftValue *x, const GraftCandidates *source)
{
  return source->numbers_first ? graft_add_transpose (b, x, GRAFT_LIST (gint64, 0, 2, 1)) : x;
}

static GraftValue *
add_corners (GraftBuilder *b, const GraftDetector *self, GraftValue *numbers)
{
  GraftValue *centre, *half;

  if (self->layout == GRAFT_BOXES_CORNERS)
    return graft_add_slice (b, numbers, 2, 0, 4);
  centre = graft_add_slice (b, numbers, 2, 0, 2);
  half = GRAFT_OP (b, "Mul", graft_add_slice (b, numbers, 2, 2, 4), graft_add_like (b, numbers, 0.5));
  return GRAFT_CONCAT (b, 2, GRAFT_OP (b, "Sub", centre, half), GRAFT_OP (b, "Add", centre, half));
}

/* @boxes, @scores: with the candidates along axis 1 */
static GraftValue *
add_detections (GraftBuilder *b, const GraftDetector *self, GraftValue *boxes, GraftValue *scores)
{
  GraftValue *corners = add_corners (b, self, boxes), *best, *is_best, *kept, *places, *numbers;
  g_autoptr (GraftTensor) classes = graft_tensor_new (GRAFT_DTYPE_INT64, 1, &self->n_classes, NULL);

  scores = graft_add_slice (b, scores, 2, self->first_class, self->first_class + self->n_classes);
  if (self->layout == GRAFT_BOXES_YOLOV5)
    scores = GRAFT_OP (b, "Mul", scores, graft_add_slice (b, boxes, 2, 4, 5));

  for (gint64 c = 0; c < self->n_classes; c++)
    graft_tensor_set_int (classes, c, c);
  best = graft_with_int (GRAFT_OP (b, "ArgMax", scores), "axis", 2);
  is_best = GRAFT_OP (b, "Equal", best, graft_add_tensor (b, classes));
  kept = GRAFT_OP (
      b, "NonMaxSuppression", corners,
      graft_add_transpose (b, GRAFT_OP (b, "Where", is_best, scores, graft_add_like (b, scores, -1)),
                           GRAFT_LIST (gint64, 0, 2, 1)),
      GRAFT_INTS (b, (gint64) self->most), graft_add_floats (b, GRAFT_LIST (float, (float) self->overlap)),
      graft_add_floats (b, GRAFT_LIST (float, (float) self->threshold)));

  /* Its rows are image, class and candidate. */
  places = graft_add_gather (b, kept, GRAFT_INTS (b, 0, 2), 1);
  numbers = graft_add_cast (b, kept, GRAFT_DTYPE_FLOAT32);
  return GRAFT_CONCAT (b, 1, graft_add_slice (b, numbers, 1, 0, 1), GRAFT_OP (b, "GatherND", corners, places),
                       GRAFT_OP (b, "GatherND", graft_add_reduce (b, "ReduceMax", scores, 2, TRUE), places),
                       graft_add_slice (b, numbers, 1, 1, 2));
}

/* Reading the line */

static gboolean
read_number (const GraftRequest *request, const char *option, double least, double most, double *number,
             GError **error)
{
  const char *word = graft_request_get_option (request, option, 0);

  if (word != NULL && !graft_parse_factors (word, 1, number, error))
    return FALSE;
  if (!(*number >= least && *number <= most) || (least >= 1 && *number != floor (*number)))
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       least >= 1 ? _ ("%s is a whole number from %g to %.0f.")
                                  : _ ("%s is a number from %g to %g."),
                       option, least, most);
  return TRUE;
}

/* Returns: how many numbers each candidate has, or 0. @count: (nullable): how many candidates there are */
static gint64
read_source (const GraftValue *value, const GraftShapes *shapes, const GraftDim *count,
             GraftCandidates *source)
{
  const GraftInfo *type = graft_shapes_get (shapes, value);

  source->name = value->name;
  if (type->rank != 3)
    return 0;
  if (count != NULL && graft_dim_same (type->dims[1], *count) != graft_dim_same (type->dims[2], *count))
    source->numbers_first = graft_dim_same (type->dims[2], *count);
  else
    source->numbers_first =
        graft_dim_is_int (type->dims[1])
        && (!graft_dim_is_int (type->dims[2]) || type->dims[1].value < type->dims[2].value);
  return type->dims[source->numbers_first ? 1 : 2].value;
}

static gboolean
read_layout (const GraftRequest *request, GraftDetector *self, GError **error)
{
  const char *word = graft_request_get_option (request, "--layout", 0);

  for (; word != NULL && graft_detector_layouts[self->layout] != NULL; self->layout++)
    if (g_ascii_strcasecmp (word, graft_detector_layouts[self->layout]) == 0)
      return TRUE;

  /* Only the later YOLOs put the numbers first. Rows could be any of the three, and all look alike. */
  if (word == NULL && self->boxes.numbers_first && self->scores.name == self->boxes.name)
    return TRUE;
  return graft_fail (
      error, GRAFT_ERROR_REFUSED,
      _ ("Say how “%s” holds a box: --layout yolov8 for its centre and size, yolov5 for the same with a "
         "score for any object, or corners for x1, y1, x2, y2."),
      self->boxes.name);
}

static gboolean
read_detector (GraftRewrite *rewrite, const GraftValue *boxes, const GraftValue *scores, GraftDetector *self,
               GError **error)
{
  const GraftRequest *request = rewrite->request;
  const GraftInfo *type = graft_shapes_get (rewrite->shapes, boxes);
  g_autofree char *shown = graft_info_to_string (type);
  gint64 n_numbers = read_source (boxes, rewrite->shapes, NULL, &self->boxes);
  gint64 n_scores = n_numbers < 4 ? 0
                                  : read_source (scores, rewrite->shapes,
                                                 &type->dims[1 + self->boxes.numbers_first], &self->scores);
  double n_classes;

  if (n_scores > 0 && !read_layout (request, self, error))
    return FALSE;
  self->first_class = scores != boxes ? 0 : 4 + (self->layout == GRAFT_BOXES_YOLOV5);
  n_classes = (double) (n_scores - self->first_class);
  if (n_classes < 1 || n_numbers < 4 + (self->layout == GRAFT_BOXES_YOLOV5))
    return graft_fail (
        error, GRAFT_ERROR_REFUSED,
        _ ("“%s” is %s. A detector's output has three axes: images, candidates, and a box with its scores. "
           "Scores in another output are given as --scores."),
        boxes->name, shown);

  if (!read_number (request, "--classes", 1, n_classes, &n_classes, error)
      || !read_number (request, "--iou", 0, 1, &self->overlap, error)
      || !read_number (request, "--threshold", 0, 1, &self->threshold, error)
      || !read_number (request, "--max", 1, 1e6, &self->most, error))
    return FALSE;
  self->n_classes = (gint64) n_classes;
  return TRUE;
}

/* Logits, or the coefficients of masks behind the scores, would pass for scores without a word. */
static gboolean
check_scores (GraftRewrite *rewrite, const GraftDetector *self, GError **error)
{
  g_autoptr (GPtrArray) samples = graft_proof_list_samples (rewrite->before, rewrite->evidence, NULL);
  GHashTable *feeds = samples != NULL && samples->len > 0 ? samples->pdata[samples->len - 1] : NULL;
  g_autoptr (GHashTable) outputs = graft_feeds_new ();
  const GraftTensor *scores;

  if (feeds == NULL || !graft_proof_run_model (rewrite->before, feeds, outputs, rewrite->job, NULL))
    return graft_job_check (rewrite->job, error);

  scores = ((GraftInfo *) g_hash_table_lookup (outputs, self->scores.name))->tensor;
  for (gint64 c = 0; scores->shape[0] > 0 && c < self->n_classes; c++)
    for (gint64 candidate = 0; candidate < scores->shape[1 + self->scores.numbers_first]; candidate++)
      {
        float score =
            graft_candidates_get_number (scores, &self->scores, 0, candidate, self->first_class + c);

        if (score < -1e-3 || score > 1 + 1e-3)
          return graft_fail (error, GRAFT_ERROR_REFUSED,
                             _ ("“%s” gave class %d the score %.3g, which is no probability. Add a sigmoid "
                                "or softmax first, or "
                                "give the number of --classes if other numbers follow the scores."),
                             self->scores.name, (int) c, score);
      }
  return TRUE;
}

static gboolean
expect_from_candidates (GHashTable *feeds, GHashTable *outputs, gpointer data, const GraftJob *job,
                        GError **error)
{
  const GraftDetector *self = data;

  g_hash_table_insert (
      outputs, g_strdup (graft_graph_get_entry (self->model->graph, GRAFT_ROLE_OUTPUT, 0)->value->name),
      graft_detector_detect (self, feeds));
  return TRUE;
}

/* A detector finds nothing in noise, so the new nodes are also proved alone, on made-up candidates. */
static gboolean
prove_alone (GraftRewrite *rewrite, GraftDetector alone, GraftValue *boxes, GraftValue *scores,
             GraftValue *result, GError **error)
{
  g_autoptr (GraftModel) part = graft_model_dup_part (
      rewrite->model, (const GraftValue *[]){ boxes, scores != boxes ? scores : NULL, NULL }, result, error);

  alone.model = part;
  alone.boxes.name = boxes->name;
  alone.scores.name = scores->name;
  return part != NULL
         && graft_rewrite_prove_part (rewrite, part, expect_from_candidates, &alone,
                                      _ ("a plain suppression of made-up candidates"), error);
}

gboolean
graft_postprocess_detections (GraftRewrite *rewrite, GraftValue *boxes, GError **error)
{
  const char *word = graft_request_get_option (rewrite->request, "--scores", 0);
  GraftValue *scores = word != NULL ? graft_address_find_value (boxes->graph, word, error) : boxes;
  GraftDetector *self = graft_rewrite_keep (rewrite, g_new0 (GraftDetector, 1), g_free);
  g_autoptr (GraftBuilder) b = graft_builder_new (rewrite->model, NULL);
  GraftValue *box_numbers, *score_numbers = NULL, *result;
  guint position;

  *self = (GraftDetector){ rewrite->before, .overlap = 0.45, .threshold = 0.25, .most = 300 };
  if (scores == NULL || !graft_ending_check_output (rewrite, scores, error)
      || !read_detector (rewrite, boxes, scores, self, error))
    return FALSE;
  if (b->opset < 11)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("%s needs opset %d, but the model has opset %d. Raise the opset first."), "nms", 11,
                       b->opset);
  if (!check_scores (rewrite, self, error))
    return FALSE;

  if (scores != boxes)
    score_numbers = add_candidates_first (
        b, graft_add_cast (b, graft_ending_begin (b, scores), GRAFT_DTYPE_FLOAT32), &self->scores);
  position = graft_ending_get_position (boxes);
  box_numbers = add_candidates_first (
      b, graft_add_cast (b, graft_ending_begin (b, boxes), GRAFT_DTYPE_FLOAT32), &self->boxes);
  result = graft_ending_add_output (
      b, add_detections (b, self, box_numbers, scores != boxes ? score_numbers : box_numbers),
      self->boxes.name, position);

  graft_report_add_note (rewrite->report,
                         g_dngettext (GETTEXT_PACKAGE, "The candidates are read as %s, with %d class.",
                                      "The candidates are read as %s, with %d classes.", self->n_classes),
                         graft_detector_layouts[self->layout], (int) self->n_classes);
  graft_report_add_note (rewrite->report,
                         _ ("“%s” now has a row for each detection: image, x1, y1, x2, y2, score, class."),
                         result->name);
  rewrite->claim.expect = expect;
  rewrite->claim.expect_data = self;
  return graft_builder_done (b, error)
         && (!rewrite->can_count_on_proof || prove_alone (rewrite, *self, boxes, scores, result, error));
}
