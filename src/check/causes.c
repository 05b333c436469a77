#include "check/causes.h"

#include "infer/probe.h"

/* Longer lists are data, not shapes. */
#define MAX_ELEMENTS (2 * GRAFT_MAX_RANK)
/* Each size of each input takes a probe, which reads them all. */
#define MAX_INPUTS 256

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

static void
prepend_cause (GArray *causes, const GraftShapes *shapes, const GraftNode *node, Spot spot)
{
  const GraftValue *value = node->inputs[spot.index];
  GraftTraceStep step = { value->id, spot.axis, spot.element,
                          read_spot (graft_shapes_get (shapes, value), spot) };

  g_array_prepend_val (causes, step);
}

/* Later inputs and axes are forgotten first, so where several would do, the main data is left.
 * Returns: (transfer full): of GraftTraceStep, in the order of the inputs */
static GArray *
find_causes (const GraftShapes *shapes, const GraftNode *node, const Behaviour *behaviour)
{
  g_autoptr (GPtrArray) inputs = graft_infer_list_inputs (shapes, node);
  GArray *causes = g_array_new (FALSE, FALSE, sizeof (GraftTraceStep));

  for (guint i = inputs->len <= MAX_INPUTS && behaves (shapes, node, inputs, behaviour) ? inputs->len : 0;
       i-- > 0;)
    {
      guint before = causes->len;

      if (inputs->pdata[i] == NULL)
        continue;
      for (Spot spot = { i, -1, count_elements (inputs->pdata[i]) }; spot.element-- > 0;)
        if (needs (shapes, node, inputs, behaviour, spot))
          prepend_cause (causes, shapes, node, spot);
      /* The length of a list matters only for the sake of its elements. */
      for (Spot spot = { i, causes->len == before ? ((GraftInfo *) inputs->pdata[i])->rank : 0 };
           spot.axis-- > 0;)
        if (needs (shapes, node, inputs, behaviour, spot))
          prepend_cause (causes, shapes, node, spot);
    }
  return causes;
}

GArray *
graft_causes_of_fault (const GraftShapes *shapes, const GraftNode *node, GraftError code)
{
  return find_causes (shapes, node, &(Behaviour){ TRUE, (int) code });
}

gboolean
graft_causes_is_stored (const GraftValue *value)
{
  return graft_node_is (value->producer, "Constant")
         || graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) != NULL;
}

/* Of several causes, the size itself tells most, then one that varies, then one that is computed. */
static int
rate_cause (const GraftModel *model, const GraftTraceStep *cause, GraftDim size)
{
  return 4 * graft_dim_same (cause->size, size) + 2 * !graft_dim_is_int (cause->size)
         + !graft_causes_is_stored (graft_model_get_value (model, cause->value));
}

gboolean
graft_causes_step_back (const GraftModel *model, const GraftShapes *shapes, GraftTraceStep *step)
{
  const GraftValue *value = graft_model_get_value (model, step->value);
  Behaviour behaviour = { .spot = { value->producer_index, step->axis, step->element }, .size = step->size };
  g_autoptr (GArray) causes =
      value->producer != NULL ? find_causes (shapes, value->producer, &behaviour) : NULL;
  int best = -1;

  for (guint i = 0; causes != NULL && i < causes->len; i++)
    {
      GraftTraceStep cause = g_array_index (causes, GraftTraceStep, i);

      if (rate_cause (model, &cause, behaviour.size) > best)
        {
          best = rate_cause (model, &cause, behaviour.size);
          *step = cause;
        }
    }
  return best >= 0;
}
