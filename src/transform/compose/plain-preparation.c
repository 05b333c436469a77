/* Computes what a `preprocess` line means without any operator, for its proof. */
#include "tensor/convert.h"
#include "transform/compose/preparation.h"

#include <math.h>

static double
get_element (const GraftTensor *tensor, const gint64 *place)
{
  gint64 index = 0;

  for (int axis = 0; axis < tensor->rank; axis++)
    index = index * tensor->shape[axis] + place[axis];
  return graft_tensor_get_double (tensor, index);
}

/* Bilinear between the centres of pixels, from resized axis @step on. */
static double
interpolate (const GraftPreparation *self, const GraftTensor *sent, gint64 *place, guint step)
{
  gint64 axis, target, size;
  double position, sum = 0;

  if (step == G_N_ELEMENTS (self->resized) || self->resized[step] < 0)
    return get_element (sent, place);

  axis = self->order[self->resized[step]];
  target = place[axis];
  size = sent->shape[axis];
  position =
      ((double) target + 0.5) * (double) size / (double) self->taken->dims[self->resized[step]].value - 0.5;
  position = CLAMP (position, 0, (double) size - 1);
  for (int side = 0; side < 2; side++)
    {
      place[axis] = MIN ((gint64) position + side, size - 1);
      sum += fabs (1 - side - (position - floor (position))) * interpolate (self, sent, place, step + 1);
    }
  place[axis] = target;
  return sum;
}

static GraftTensor *
prepare (const GraftPreparation *self, const GraftTensor *sent, GError **error)
{
  gint64 shape[GRAFT_MAX_RANK], place[GRAFT_MAX_RANK];
  GraftTensor *result;

  for (int axis = 0; axis < sent->rank; axis++)
    shape[axis] = axis == self->resized[0] || axis == self->resized[1] ? self->taken->dims[axis].value
                  : self->taken->rank < 0                              ? sent->shape[axis]
                                                                       : sent->shape[self->order[axis]];
  result = graft_tensor_new (self->taken->dtype, sent->rank, shape, error);
  if (result != NULL && result->count > 0 && sent->count == 0)
    {
      g_clear_pointer (&result, graft_tensor_unref);
      graft_fail (error, GRAFT_ERROR_RUNTIME, _ ("An empty picture cannot be resized."));
    }

  for (gint64 i = 0; result != NULL && i < result->count; i++)
    {
      gint64 rest = i, channel = 0;

      for (int axis = sent->rank - 1; axis >= 0; rest /= shape[axis--])
        {
          gint64 at = rest % shape[axis];

          channel = axis == self->channel_axis ? at % self->n_channels : channel;
          place[self->taken->rank < 0 ? axis : self->order[axis]] =
              axis == self->channel_axis ? graft_preparation_swap (self, at) : at;
        }
      graft_tensor_set_double (result, i,
                               (interpolate (self, sent, place, 0) * self->scale - self->mean[channel])
                                   / self->deviation[channel]);
    }
  return result;
}

gboolean
graft_preparation_expect (GHashTable *feeds, GHashTable *outputs, gpointer data, const GraftJob *job,
                          GError **error)
{
  const GraftPreparation *self = data;
  const GraftInfo *sent = g_hash_table_lookup (feeds, self->name);
  g_autoptr (GraftTensor) prepared = prepare (self, sent->tensor, error);
  g_autoptr (GHashTable) old_feeds = graft_feeds_new ();
  GHashTableIter iter;
  gpointer name, value;

  if (prepared == NULL)
    return FALSE;
  if (self->model == NULL)
    {
      g_hash_table_insert (outputs, g_strdup (self->prepared_name), graft_info_new_for_tensor (prepared));
      return TRUE;
    }
  for (g_hash_table_iter_init (&iter, feeds); g_hash_table_iter_next (&iter, &name, &value);)
    g_hash_table_insert (old_feeds, g_strdup (name), graft_info_ref (value));
  g_hash_table_insert (old_feeds, g_strdup (self->name), graft_info_new_for_tensor (prepared));
  return graft_proof_run_model (self->model, old_feeds, outputs, job, error);
}
