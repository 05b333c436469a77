/* No operator is asked where its sizes come from. Instead the sizes of its inputs are forgotten one by
 * one, and those without which the rule would answer otherwise are the causes. */
#include "check/trace.h"

#include "infer/probe.h"

#define MAX_PATHS 4
#define MAX_STEPS 4096
#define MAX_SPILL_STEPS 16

/* Longer lists are data, not shapes. */
#define MAX_ELEMENTS (2 * GRAFT_MAX_RANK)

/* A size of one of a node's inputs or outputs. */
typedef struct
{
  guint index;
  int axis; /* or -1 */
  gint64 element;
} Spot;

/* What the node has to keep doing: fail with @code, or else give @size at @spot. */
typedef struct
{
  gboolean fails;
  int code;
  Spot spot;
  GraftDim size;
} Behaviour;

static GraftDim
read_spot (const GraftInfo *info, Spot spot)
{
  if (spot.axis < 0)
    return graft_info_get_element (info, spot.element);
  return spot.axis < info->rank ? info->dims[spot.axis] : graft_dim_unknown ();
}

static gint64
count_elements (const GraftInfo *info)
{
  gint64 count = graft_info_count (info).value;

  return graft_dtype_is_integer (info->dtype) && (info->tensor != NULL || info->elements != NULL)
                 && count <= MAX_ELEMENTS
             ? count
             : 0;
}

static GraftInfo *
forget (const GraftInfo *info, Spot spot)
{
  GraftDim elements[MAX_ELEMENTS];
  gint64 shape[GRAFT_MAX_RANK];
  GraftInfo *result;

  if (spot.axis >= 0)
    {
      result = graft_info_new (info->dtype, info->rank, info->dims);
      result->dims[spot.axis] = graft_dim_unknown ();
      return result;
    }
  graft_info_get_fixed_shape (info, shape);
  for (gint64 i = 0; i < count_elements (info); i++)
    elements[i] = i == spot.element ? graft_dim_unknown () : graft_info_get_element (info, i);
  return graft_info_new_for_elements (info->dtype, info->rank, shape, elements);
}

static gboolean
behaves (const GraftShapes *shapes, const GraftNode *node, const GPtrArray *inputs,
         const Behaviour *behaviour)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) outputs = graft_infer_probe (shapes, node, inputs, &error);

  if (behaviour->fails)
    return g_error_matches (error, GRAFT_ERROR, behaviour->code);
  return outputs != NULL
         && graft_dim_same (read_spot (outputs->pdata[behaviour->spot.index], behaviour->spot),
                            behaviour->size);
}

/* Returns: whether the node needs @spot; if not, it stays forgotten */
static gboolean
needs (const GraftShapes *shapes, const GraftNode *node, GPtrArray *inputs, const Behaviour *behaviour,
       Spot spot)
{
  GraftInfo *known = inputs->pdata[spot.index];
  gboolean needed;

  if (graft_dim_is_unknown (read_spot (known, spot)))
    return FALSE;
  inputs->pdata[spot.index] = forget (known, spot);
  needed = !behaves (shapes, node, inputs, behaviour);
  graft_info_unref (needed ? inputs->pdata[spot.index] : known);
  if (needed)
    inputs->pdata[spot.index] = known;
  return needed;
}

/* Later inputs and axes are forgotten first, so where several would do, the main data is left.
 * Returns: (transfer full): of Spot, in the order of the inputs */
static GArray *
find_causes (const GraftShapes *shapes, const GraftNode *node, const Behaviour *behaviour)
{
  g_autoptr (GPtrArray) inputs = graft_infer_list_inputs (shapes, node);
  GArray *causes = g_array_new (FALSE, FALSE, sizeof (Spot));

  for (guint i = behaves (shapes, node, inputs, behaviour) ? inputs->len : 0; i-- > 0;)
    {
      guint before = causes->len;

      if (inputs->pdata[i] == NULL)
        continue;
      for (Spot spot = { i, -1, count_elements (inputs->pdata[i]) }; spot.element-- > 0;)
        if (needs (shapes, node, inputs, behaviour, spot))
          g_array_prepend_val (causes, spot);
      /* The length of a list matters only for the sake of its elements. */
      for (Spot spot = { i, causes->len == before ? ((GraftInfo *) inputs->pdata[i])->rank : 0 };
           spot.axis-- > 0;)
        if (needs (shapes, node, inputs, behaviour, spot))
          g_array_prepend_val (causes, spot);
    }
  return causes;
}

static GraftTraceStep
step_at (const GraftShapes *shapes, const GraftNode *node, Spot spot)
{
  const GraftValue *value = node->inputs[spot.index];

  return (GraftTraceStep){ value->id, spot.axis, spot.element,
                           read_spot (graft_shapes_get (shapes, value), spot) };
}

static gboolean
is_constant (const GraftValue *value)
{
  return graft_node_is (value->producer, "Constant")
         || graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) != NULL;
}

/* Of several causes, the size itself tells most, then one that varies, then one that is computed. */
static int
rate_cause (const GraftModel *model, const GraftTraceStep *cause, GraftDim size)
{
  return 4 * graft_dim_same (cause->size, size) + 2 * !graft_dim_is_int (cause->size)
         + !is_constant (graft_model_get_value (model, cause->value));
}

static gboolean
step_back (const GraftModel *model, const GraftShapes *shapes, GraftTraceStep *step)
{
  const GraftValue *value = graft_model_get_value (model, step->value);
  Behaviour behaviour = { .spot = { value->producer_index, step->axis, step->element }, .size = step->size };
  g_autoptr (GArray) causes =
      value->producer != NULL ? find_causes (shapes, value->producer, &behaviour) : NULL;
  int best = -1;

  for (guint i = 0; causes != NULL && i < causes->len; i++)
    {
      GraftTraceStep cause = step_at (shapes, value->producer, g_array_index (causes, Spot, i));

      if (rate_cause (model, &cause, behaviour.size) > best)
        {
          best = rate_cause (model, &cause, behaviour.size);
          *step = cause;
        }
    }
  return best >= 0;
}

static GArray *
trace_path (const GraftModel *model, const GraftShapes *shapes, GraftTraceStep step)
{
  GArray *path = g_array_new (FALSE, FALSE, sizeof step);
  gboolean goes_on = TRUE;

  for (int count = 0; goes_on; count++)
    {
      GraftTraceStep earlier = step;

      goes_on = count < MAX_STEPS && step_back (model, shapes, &earlier);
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
  causes =
      find_causes (shapes, node, &(Behaviour){ TRUE, frozen ? GRAFT_ERROR_FROZEN_DIM : GRAFT_ERROR_SHAPE });
  for (guint i = 0; i < causes->len && paths->len < MAX_PATHS; i++)
    {
      Spot spot = g_array_index (causes, Spot, i);
      GraftTraceStep step = step_at (shapes, node, spot);

      /* When a whole count is at odds, the message has the constants and what varies is the news. */
      if (causes->len <= 2
          || (frozen ? !graft_dim_is_int (step.size)
                     : !graft_dim_is (step.size, 1) && !is_constant (node->inputs[spot.index])))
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

  if (is_constant (value))
    return g_strdup_printf (_ ("constant %s"), value->name);
  if (value->producer == NULL)
    return g_strdup_printf (_ ("input %s"), value->name);
  return g_strdup_printf ("%s %s", value->producer->op_type, graft_node_get_label (value->producer));
}

/* No size that depends on data counts as pinned, so this hides the batch alone from a rule. */
static GraftDim
disguise_batch (GraftDim symbol, gpointer batch)
{
  return g_str_equal (graft_dim_get_symbol (symbol), batch) ? graft_dim_data_symbol (batch) : symbol;
}

static const char *
get_batch_symbol (const GraftShapes *shapes, const GraftModel *model)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  const GraftInfo *first = graft_shapes_get (shapes, inputs->len > 0 ? inputs->pdata[0] : NULL);

  return first->rank > 0 ? graft_dim_get_symbol (first->dims[0]) : NULL;
}

/* Whether @node is a Reshape to a constant `[N, ..., -1, ...]` that moves the batch off the first axis. */
static gboolean
spills_batch (const GraftShapes *shapes, const GraftNode *node, const char *batch)
{
  const GraftInfo *data, *target;

  if (batch == NULL || !graft_node_is (node, "Reshape"))
    return FALSE;
  data = graft_shapes_get (shapes, graft_node_get_input (node, 0));
  target = graft_shapes_get (shapes, graft_node_get_input (node, 1));
  return data->rank > 0 && graft_dim_has_symbol (data->dims[0], batch)
         && graft_info_get_element (target, 0).value > 0;
}

static gboolean
carries_batch (const GPtrArray *infos, const char *batch)
{
  for (guint i = 0; i < infos->len; i++)
    for (int axis = 0; infos->pdata[i] != NULL && axis < ((GraftInfo *) infos->pdata[i])->rank; axis++)
      if (graft_dim_has_symbol (((GraftInfo *) infos->pdata[i])->dims[axis], batch))
        return TRUE;
  return FALSE;
}

gboolean
graft_trace_pins_batch (const GraftShapes *shapes, const GraftNode *node)
{
  const char *batch = get_batch_symbol (shapes, node->graph->model);
  g_autoptr (GPtrArray) inputs = graft_infer_list_inputs (shapes, node);
  g_autoptr (GPtrArray) outputs = NULL;
  g_autoptr (GError) before = NULL;
  g_autoptr (GError) after = NULL;

  if (batch == NULL)
    return FALSE;
  outputs = graft_infer_probe (shapes, node, inputs, &before);
  /* In a body the shapes are those of all iterations, among which the conflict may be lost. */
  if (outputs != NULL)
    return node->graph != node->graph->model->graph ? carries_batch (inputs, batch)
                                                    : spills_batch (shapes, node, batch);
  for (guint i = 0; i < inputs->len; i++)
    {
      g_autoptr (GraftInfo) known = inputs->pdata[i];

      inputs->pdata[i] =
          known != NULL ? graft_info_substitute (known, disguise_batch, (gpointer) batch) : NULL;
    }
  outputs = graft_infer_probe (shapes, node, inputs, &after);
  return after == NULL || !g_str_equal (before->message, after->message);
}

GraftNode *
graft_trace_find_spill (const GraftShapes *shapes, const GraftNode *node)
{
  const GraftModel *model = node->graph->model;
  const char *batch = get_batch_symbol (shapes, model);
  g_autoptr (GArray) causes =
      batch != NULL ? find_causes (shapes, node, &(Behaviour){ TRUE, GRAFT_ERROR_FROZEN_DIM }) : NULL;

  for (guint i = 0; causes != NULL && i < causes->len; i++)
    {
      GraftTraceStep step = step_at (shapes, node, g_array_index (causes, Spot, i));

      for (int count = 0; count < MAX_SPILL_STEPS && graft_dim_has_symbol (step.size, batch); count++)
        {
          GraftNode *producer = graft_model_get_value (model, step.value)->producer;

          if (step.axis > 0 && spills_batch (shapes, producer, batch)
              && graft_dim_is (graft_info_get_element (
                                   graft_shapes_get (shapes, graft_node_get_input (producer, 1)), step.axis),
                               -1))
            return producer;
          if (!step_back (model, shapes, &step))
            break;
        }
    }
  return NULL;
}
