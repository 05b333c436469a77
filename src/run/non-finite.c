#include "run/non-finite.h"

#include "ops/op.h"
#include "ops/tally.h"

typedef struct
{
  gboolean seen;
  gboolean is_tainted, has_nan; /* when it was last computed */
  GraftNonFinite *origin;       /* counted, nullable: of the last time that it was tainted */
} Trace;

struct _GraftNonFiniteFinder
{
  guint n_traces;
  Trace *traces; /* by value id */
  GraftNonFinite *of_nan, *of_overflow, *of_meant;
};

GraftNonFiniteFinder *
graft_non_finite_finder_new (const GraftModel *model)
{
  GraftNonFiniteFinder *finder = g_new0 (GraftNonFiniteFinder, 1);

  finder->n_traces = graft_model_value_id_limit (model);
  finder->traces = g_new0 (Trace, finder->n_traces);
  return finder;
}

void
graft_non_finite_finder_free (GraftNonFiniteFinder *finder)
{
  for (guint i = 0; i < finder->n_traces; i++)
    g_clear_pointer (&finder->traces[i].origin, g_rc_box_release);
  g_clear_pointer (&finder->of_nan, g_rc_box_release);
  g_clear_pointer (&finder->of_overflow, g_rc_box_release);
  g_clear_pointer (&finder->of_meant, g_rc_box_release);
  g_free (finder->traces);
  g_free (finder);
}

/* A weight is looked through only once something that reads it is tainted. */
static const Trace *
get_trace (GraftNonFiniteFinder *finder, const GraftValue *value)
{
  g_autoptr (GraftWeight) weight = finder->traces[value->id].seen ? NULL : graft_value_dup_constant (value);
  g_autoptr (GraftTensor) tensor = weight != NULL ? graft_weight_load (weight, NULL) : NULL;
  g_autoptr (GraftInfo) data = tensor != NULL ? graft_info_new_for_tensor (tensor) : NULL;

  if (data != NULL)
    graft_non_finite_finder_see (finder, value, data, NULL);
  return &finder->traces[value->id];
}

static const Trace *
prefer (const Trace *best, const Trace *other)
{
  if (best == NULL || other->has_nan != best->has_nan)
    return best == NULL || other->has_nan ? other : best;
  return best->origin->is_meant && !other->origin->is_meant ? other : best;
}

/* A loop may have stacked what an earlier trip gave, so a body's outputs count even if finite by now. */
static const Trace *
find_cause_inside (GraftNonFiniteFinder *finder, const GraftNode *node)
{
  g_autoptr (GPtrArray) graphs = graft_node_list_inside (node);
  const Trace *cause = NULL;

  for (guint i = 0; i < graphs->len; i++)
    for (guint k = 0; k < graft_graph_count (graphs->pdata[i], GRAFT_ROLE_OUTPUT); k++)
      {
        const Trace *trace =
            &finder->traces[graft_graph_get_entry (graphs->pdata[i], GRAFT_ROLE_OUTPUT, k)->value->id];

        if (trace->origin != NULL)
          cause = prefer (cause, trace);
      }
  return cause;
}

static const Trace *
find_cause (GraftNonFiniteFinder *finder, const GraftValue *value, const GraftVisit *visit)
{
  const GraftNode *node = value->producer != NULL ? value->producer : visit != NULL ? visit->node : NULL;
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();
  const Trace *cause = NULL;

  if (node == NULL)
    return NULL;
  if (value->producer != NULL || visit->trip > 0)
    cause = find_cause_inside (finder, node);
  graft_node_collect_reads (node, reads);
  for (guint i = 0; i < reads->len; i++)
    if (get_trace (finder, reads->pdata[i])->is_tainted)
      cause = prefer (cause, get_trace (finder, reads->pdata[i]));
  return cause;
}

static gboolean
is_stored (const GraftValue *value)
{
  const GraftOp *op = value->producer != NULL ? graft_op_for_node (value->producer) : NULL;

  return graft_value_is_stored (value) || (op != NULL && op->axes == GRAFT_AXES_SOURCE);
}

void
graft_non_finite_finder_note (GraftNonFiniteFinder *finder, const GraftValue *value, gboolean has_nan,
                              gboolean has_infinity, const GraftVisit *visit)
{
  Trace *trace = &finder->traces[value->id];
  const Trace *cause = has_nan || has_infinity ? find_cause (finder, value, visit) : NULL;
  GraftNonFinite *origin, **first;

  trace->seen = TRUE;
  trace->is_tainted = has_nan || has_infinity;
  if (!trace->is_tainted)
    return;

  /* A mask is not at fault for the NaN that a node makes of it. */
  if (cause != NULL && !(has_nan && cause->origin->is_meant))
    origin = g_rc_box_acquire (cause->origin);
  else
    {
      origin = g_rc_box_new0 (GraftNonFinite);
      *origin = (GraftNonFinite){ value->id, has_nan, !has_nan && is_stored (value) };
      graft_moment_init (&origin->moment, visit);
    }
  g_clear_pointer (&trace->origin, g_rc_box_release);
  trace->origin = origin;
  trace->has_nan = has_nan;
  first = has_nan ? &finder->of_nan : origin->is_meant ? &finder->of_meant : &finder->of_overflow;
  if (*first == NULL)
    *first = g_rc_box_acquire (origin);
}

void
graft_non_finite_finder_see (GraftNonFiniteFinder *finder, const GraftValue *value, const GraftInfo *data,
                             const GraftVisit *visit)
{
  GraftTally tally;

  if (finder->of_nan != NULL)
    return;
  tally = graft_info_tally (data);
  graft_non_finite_finder_note (finder, value, tally.n_nan > 0, tally.n_inf > 0, visit);
}

const GraftNonFinite *
graft_non_finite_finder_get (const GraftNonFiniteFinder *finder)
{
  if (finder->of_nan != NULL)
    return finder->of_nan;
  return finder->of_overflow != NULL ? finder->of_overflow : finder->of_meant;
}

char *
graft_non_finite_to_string (const GraftNonFinite *origin, const GraftModel *model)
{
  const GraftValue *value = graft_model_get_value (model, origin->value);
  g_autofree char *place = graft_describe_place_at (value, &origin->moment);

  if (value->producer == NULL || is_stored (value))
    return g_strdup_printf (
        origin->is_nan ? _ ("NaN comes in with “%s”.") : _ ("Infinity comes in with “%s”."), value->name);
  return g_strdup_printf (
      origin->is_nan ? _ ("The first NaN arises at %s.") : _ ("The first infinity arises at %s."), place);
}
