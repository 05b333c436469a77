#include "bounds.h"

#define MOST_ELEMENTS 100000
/* About what a sample gives an axis of any size. */
#define OPEN_SIZE 8
#define PATIENCE (G_USEC_PER_SEC / 2)

static gpointer
cancel_when_late (gpointer data)
{
  Deadline *deadline = data;

  if (g_async_queue_timeout_pop (deadline->done, PATIENCE) == NULL)
    g_cancellable_cancel (deadline->job.cancellable);
  return NULL;
}

const GraftJob *
start_deadline (Deadline *deadline)
{
  *deadline = (Deadline){ { g_cancellable_new () }, g_async_queue_new () };
  deadline->watcher = g_thread_new ("deadline", cancel_when_late, deadline);
  return &deadline->job;
}

void
end_deadline (Deadline *deadline)
{
  g_async_queue_push (deadline->done, deadline);
  g_thread_join (deadline->watcher);
  g_async_queue_unref (deadline->done);
  g_object_unref (deadline->job.cancellable);
}

gboolean
is_small (const GraftModel *model, const GraftShapes *shapes)
{
  for (GraftId id = 0; id < graft_model_value_id_limit (model); id++)
    {
      const GraftValue *value = graft_model_get_value (model, id);
      const GraftInfo *info = value != NULL ? graft_shapes_get (shapes, value) : graft_info_unknown ();
      double count = 1;

      for (int axis = 0; axis < info->rank; axis++)
        count *= graft_dim_is_int (info->dims[axis]) ? (double) MAX (info->dims[axis].value, 1) : OPEN_SIZE;
      if (count > MOST_ELEMENTS)
        return FALSE;
    }
  return TRUE;
}
