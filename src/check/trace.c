#include "check/trace.h"

#include "check/causes.h"

#define MAX_PATHS 4
#define MAX_STEPS 4096

static GArray *
trace_path (const GraftModel *model, const GraftShapes *shapes, GraftTraceStep step)
{
  GArray *path = g_array_new (FALSE, FALSE, sizeof step);
  gboolean goes_on = TRUE;

  for (int count = 0; goes_on; count++)
    {
      GraftTraceStep earlier = step;

      goes_on = count < MAX_STEPS && graft_causes_step_back (model, shapes, &earlier);
      if (count == 0 || !goes_on || !graft_dim_same (earlier.size, step.size))
        g_array_prepend_val (path, step);
      step = earlier;
    }
  return path;
}

GPtrArray *
graft_trace_conflict (const GraftModel *model, const GraftShapes *shapes, const GraftFinding *finding)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  gboolean frozen = finding->code == GRAFT_FINDING_FROZEN_DIM;
  const GraftNode *node = graft_model_get_node (model, finding->node);
  g_autoptr (GArray) causes = NULL;

  if (node == NULL || (!frozen && finding->code != GRAFT_FINDING_SHAPE_MISMATCH))
    return paths;
  causes = graft_causes_of_fault (shapes, node, frozen ? GRAFT_ERROR_FROZEN_DIM : GRAFT_ERROR_SHAPE);
  for (guint i = 0; i < causes->len && paths->len < MAX_PATHS; i++)
    {
      GraftTraceStep step = g_array_index (causes, GraftTraceStep, i);

      /* When a whole count is at odds, the message has the constants and what varies is the news. */
      if (causes->len <= 2
          || (frozen ? !graft_dim_is_int (step.size)
                     : !graft_dim_is (step.size, 1)
                           && !graft_causes_is_stored (graft_model_get_value (model, step.value))))
        g_ptr_array_add (paths, trace_path (model, shapes, step));
    }
  return paths;
}

char *
graft_trace_dup_heading (const GraftModel *model, const GArray *path)
{
  const GraftTraceStep *last = &g_array_index (path, GraftTraceStep, path->len - 1);
  g_autofree char *size = graft_dim_to_string (last->size);

  return g_strdup_printf (last->axis >= 0 ? _ ("Axis %d of “%s” is %s") : _ ("Element %d of “%s” is %s"),
                          last->axis >= 0 ? last->axis : (int) last->element,
                          graft_model_get_value (model, last->value)->name, size);
}

char *
graft_trace_dup_source (const GraftModel *model, const GraftTraceStep *step)
{
  const GraftValue *value = graft_model_get_value (model, step->value);

  if (graft_causes_is_stored (value))
    return g_strdup_printf (_ ("constant %s"), value->name);
  if (value->producer == NULL)
    return g_strdup_printf (_ ("input %s"), value->name);
  return g_strdup_printf ("%s %s", value->producer->op_type, graft_node_get_label (value->producer));
}
