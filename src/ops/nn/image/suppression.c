/* NonMaxSuppression: the best of each cluster of overlapping boxes. */
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/operands.h"

#include <math.h>

enum
{
  BOXES,
  SCORES,
  MOST_PER_CLASS,
  OVERLAP_THRESHOLD,
  SCORE_THRESHOLD,
};

typedef struct
{
  float score;
  gint64 index;
  float low[2], high[2];
} Candidate;

static gboolean
suppression_rule (GraftOpContext *ctx)
{
  GraftDim any = graft_dim_unknown (), boxes[] = { any, any, graft_dim_int (4) };

  for (guint i = MOST_PER_CLASS; i <= SCORE_THRESHOLD; i++)
    if (!graft_expect_count (ctx, i, graft_dim_int (1)))
      return FALSE;
  return graft_expect_shape (ctx, BOXES, 3, boxes)
         && graft_expect_batched_shape (ctx, SCORES, 0, GRAFT_DIMS (boxes[0], any, boxes[1]))
         && graft_op_set_shape (ctx, 0, GRAFT_DTYPE_INT64,
                                GRAFT_DIMS (graft_op_fresh_dim (ctx), graft_dim_int (3)));
}

static int
compare_candidates (gconstpointer a, gconstpointer b)
{
  const Candidate *first = a, *second = b;

  if (first->score != second->score)
    return first->score > second->score ? -1 : 1;
  return (first->index > second->index) - (first->index < second->index);
}

/* Returns: (transfer full): of Candidate, best first */
static GArray *
list_candidates (const GraftOpContext *ctx, const float *boxes, const float *scores, gint64 count)
{
  GArray *candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  gboolean centred = graft_op_int (ctx, "center_point_box", 0) != 0;
  double threshold = graft_op_single_double (ctx, SCORE_THRESHOLD, NAN);

  for (gint64 i = 0; i < count; i++, boxes += 4)
    {
      Candidate candidate = { scores[i], i };

      if (isnan (scores[i]) || scores[i] <= threshold)
        continue;
      for (int axis = 0; axis < 2; axis++)
        {
          candidate.low[axis] =
              centred ? boxes[axis] - boxes[axis + 2] / 2 : MIN (boxes[axis], boxes[axis + 2]);
          candidate.high[axis] =
              centred ? boxes[axis] + boxes[axis + 2] / 2 : MAX (boxes[axis], boxes[axis + 2]);
        }
      g_array_append_val (candidates, candidate);
    }
  g_array_sort (candidates, compare_candidates);
  return candidates;
}

static float
area_of (const Candidate *box)
{
  return (box->high[0] - box->low[0]) * (box->high[1] - box->low[1]);
}

static gboolean
overlaps_any (const Candidate *box, const Candidate *kept, guint count, float threshold)
{
  for (const Candidate *other = kept; other < kept + count; other++)
    {
      float shared = 1;

      for (int axis = 0; axis < 2; axis++)
        shared *= MAX (MIN (box->high[axis], other->high[axis]) - MAX (box->low[axis], other->low[axis]), 0);
      if (shared > 0 && shared / (area_of (box) + area_of (other) - shared) > threshold)
        return TRUE;
    }
  return FALSE;
}

static gboolean
suppression_kernel (GraftOpContext *ctx)
{
  const GraftTensor *boxes = graft_op_tensor (ctx, BOXES), *scores = graft_op_tensor (ctx, SCORES);
  gint64 classes = scores->shape[1], count = scores->shape[2];
  double most = graft_op_single_double (ctx, MOST_PER_CLASS, 0);
  float threshold = (float) graft_op_single_double (ctx, OVERLAP_THRESHOLD, 0);
  g_autoptr (GArray) selected = g_array_new (FALSE, FALSE, 3 * sizeof (gint64));
  GraftTensor *out;

  if (!(threshold >= 0 && threshold <= 1))
    return graft_op_fail_input (ctx, OVERLAP_THRESHOLD, GRAFT_ERROR_RUNTIME,
                                _ ("iou_threshold is %g, but must be from 0 to 1"), threshold);
  for (gint64 row = 0; row * count < scores->count; row++)
    {
      g_autoptr (GArray) candidates =
          list_candidates (ctx, (const float *) boxes->data + row / classes * count * 4,
                           (const float *) scores->data + row * count, count);
      Candidate *all = (Candidate *) candidates->data;

      /* Those that are kept move to the front. */
      for (guint i = 0, kept = 0; i < candidates->len && kept < most; i++)
        {
          const gint64 triple[] = { row / classes, row % classes, all[i].index };

          if (!graft_op_keep_going (ctx))
            return FALSE;
          if (overlaps_any (&all[i], all, kept, threshold))
            continue;
          all[kept++] = all[i];
          g_array_append_vals (selected, triple, 1);
        }
    }
  out = graft_op_output_shaped (ctx, 0, 2, (gint64[]){ selected->len, 3 });
  if (out != NULL && selected->len > 0)
    memcpy (out->data, selected->data, graft_tensor_byte_size (out));
  return out != NULL;
}

static const GraftOp ops[] = {
  { "NonMaxSuppression", suppression_rule, suppression_kernel, .flags = GRAFT_OP_STEPS,
    .axes = GRAFT_AXES_SUPPRESSION,
    GRAFT_INPUTS ([1] = GRAFT_EACH_SAMPLE, { GRAFT_INPUT_COUNT }, { GRAFT_INPUT_SETTING },
                  { GRAFT_INPUT_SETTING }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_suppression_family, "", ops);
