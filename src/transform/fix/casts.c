/* Fixes of inputs that have the wrong element type. */
#include "transform/fix/casts.h"

#include "model/stored.h"
#include "ops/op.h"
#include "tensor/convert.h"

#include <math.h>

/* How far a constant may move before its cast is more than rounding. */
#define MAX_ROUNDING 0.01
/* How far to look for the type that a result is expected to have. */
#define MAX_LOOKAHEAD 64

static GraftDType
get_dtype (const GraftFixSite *site, const GraftValue *value)
{
  return graft_shapes_get (site->shapes, value)->dtype;
}

static const GraftParamSchema *
get_param (const GraftNode *node, guint index)
{
  const GraftSchema *schema = graft_schema_for_node (node);

  return schema != NULL ? graft_schema_get_input (schema, index) : NULL;
}

static gboolean
allows (const GraftParamSchema *param, GraftDType dtype)
{
  return (param->tensor_dtypes >> dtype & 1) != 0;
}

/* Whether input @other must have the type of input @index. */
static gboolean
is_partner (const GraftNode *node, guint index, guint other)
{
  const GraftParamSchema *param = get_param (node, index), *partner = get_param (node, other);

  return node->inputs[other] != NULL && param != NULL && partner != NULL
         && (index == other || (param->homogeneous && param->type_name == partner->type_name));
}

static gboolean
sets_output_type (const GraftNode *node, guint index, guint output)
{
  const GraftParamSchema *param = get_param (node, index);
  const GraftParamSchema *result =
      param != NULL ? graft_schema_get_output (graft_schema_for_node (node), output) : NULL;

  return result != NULL && graft_node_get_output (node, output) != NULL && param->homogeneous
         && result->type_name == param->type_name;
}

/* Returns: the input at which the site's value is blamed, or -1 */
static int
find_blamed_input (const GraftFixSite *site)
{
  guint index = site->finding->input;

  return site->value != NULL && graft_node_get_input (site->node, index) == site->value
                 && get_param (site->node, index) != NULL
             ? (int) index
             : -1;
}

static gboolean
is_number (GraftDType dtype)
{
  return graft_dtype_is_float (dtype) || graft_dtype_is_integer (dtype) || dtype == GRAFT_DTYPE_BOOL;
}

static GraftDType
find_nearest_allowed (const GraftParamSchema *param, GraftDType dtype)
{
  const GraftDType nearest[] = { dtype,
                                 graft_dtype_is_float (dtype) ? GRAFT_DTYPE_FLOAT32 : GRAFT_DTYPE_INT64,
                                 GRAFT_DTYPE_INT64,
                                 GRAFT_DTYPE_INT32,
                                 GRAFT_DTYPE_FLOAT32,
                                 GRAFT_DTYPE_BOOL };

  for (gsize i = 0; is_number (dtype) && i < G_N_ELEMENTS (nearest); i++)
    if (allows (param, nearest[i]))
      return nearest[i];
  return GRAFT_DTYPE_UNKNOWN;
}

/* Constants */

/* That of its partners, or else the nearest that is allowed. */
static GraftDType
choose_constant_dtype (const GraftFixSite *site, guint index)
{
  GraftDType own = get_dtype (site, site->value);

  for (guint i = 0; i < site->node->n_inputs; i++)
    {
      GraftDType dtype = get_dtype (site, site->node->inputs[i]);

      if (is_partner (site->node, index, i) && dtype != own && is_number (dtype))
        return dtype;
    }
  return find_nearest_allowed (get_param (site->node, index), own);
}

/* A layer sums its weights' products, so a tiny one may vanish beside the largest. Any other number may be
 * all that keeps a divisor from zero. */
static double
find_least_magnitude (const GraftNode *node, guint index, const GraftTensor *tensor)
{
  const GraftOp *op = graft_op_for_node (node);
  GraftInputRole role = graft_op_get_input_trait (op, index)->role;
  double largest = 0;

  for (gint64 i = 0; (role == GRAFT_INPUT_WEIGHTS || role == GRAFT_INPUT_BIAS) && i < tensor->count; i++)
    if (isfinite (graft_tensor_get_double (tensor, i)))
      largest = MAX (largest, fabs (graft_tensor_get_double (tensor, i)));
  return largest;
}

static gboolean
survives (const GraftTensor *before, const GraftTensor *after, double least_magnitude)
{
  for (gint64 i = 0; i < before->count; i++)
    {
      double was = graft_tensor_get_double (before, i), is = graft_tensor_get_double (after, i);
      double allowance = graft_dtype_is_float (after->dtype) && isfinite (was)
                             ? MAX_ROUNDING * MAX (fabs (was), least_magnitude)
                             : 0;

      if (is != was && !(isnan (was) && isnan (is)) && !(fabs (is - was) <= allowance))
        return FALSE;
    }
  return TRUE;
}

/* Returns: (transfer full) (nullable): the site's constant in the type that it needs, if that only rounds it
 */
static GraftTensor *
dup_cast_constant (const GraftFixSite *site)
{
  int index = find_blamed_input (site);
  g_autoptr (GraftTensor) before = index >= 0 ? graft_value_load_stored (site->value) : NULL;
  g_autoptr (GraftTensor) after = NULL;
  GraftDType dtype;

  if (before == NULL || !is_number (before->dtype))
    return NULL;
  dtype = choose_constant_dtype (site, (guint) index);
  if (dtype == GRAFT_DTYPE_UNKNOWN || dtype == before->dtype
      || (after = graft_tensor_convert (before, dtype, NULL)) == NULL
      || !survives (before, after, find_least_magnitude (site->node, (guint) index, before)))
    return NULL;
  return g_steal_pointer (&after);
}

gboolean
graft_fix_can_cast_constant (const GraftFixSite *site)
{
  g_autoptr (GraftTensor) after = dup_cast_constant (site);

  return after != NULL;
}

gboolean
graft_fix_cast_constant (GraftFixSite *site, GError **error)
{
  g_autoptr (GraftTensor) after = dup_cast_constant (site);
  GraftDType before = get_dtype (site, site->value);

  if (after == NULL)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” can no longer be read."), site->value->name);
  if (graft_build_set_constant_input (site->node, (guint) find_blamed_input (site), after) == site->value)
    graft_build_remove_entries (site->value, GRAFT_ROLE_VALUE_INFO);
  return graft_fix_note (site, _ ("Cast “%s” from %s to %s for “%s”."), site->value->name,
                         graft_dtype_name (before), graft_dtype_name (after->dtype),
                         graft_node_get_label (site->node));
}

/* Cast nodes */

/* The type that holds the values of both. */
static GraftDType
promote (GraftDType a, GraftDType b)
{
  if (a == b || b == GRAFT_DTYPE_UNKNOWN || b == GRAFT_DTYPE_BOOL)
    return a;
  if (a == GRAFT_DTYPE_BOOL)
    return b;
  if (!is_number (a) || !is_number (b))
    return GRAFT_DTYPE_STRING;
  if (graft_dtype_is_float (a) || graft_dtype_is_float (b))
    return a == GRAFT_DTYPE_FLOAT64 || b == GRAFT_DTYPE_FLOAT64 ? GRAFT_DTYPE_FLOAT64 : GRAFT_DTYPE_FLOAT32;
  if (graft_dtype_is_unsigned (a) != graft_dtype_is_unsigned (b))
    return GRAFT_DTYPE_INT64;
  return graft_dtype_bits (a) > graft_dtype_bits (b) ? a : b;
}

/* Returns: the type to give input @index and its partners; unknown if casting would change nothing */
static GraftDType
choose_common_dtype (const GraftFixSite *site, int index)
{
  GraftDType common = get_dtype (site, site->value);

  if (index < 0 || graft_shapes_get (site->shapes, site->value)->kind != GRAFT_KIND_TENSOR)
    return GRAFT_DTYPE_UNKNOWN;
  for (guint i = 0; i < site->node->n_inputs; i++)
    if (is_partner (site->node, (guint) index, i))
      common = promote (common, get_dtype (site, site->node->inputs[i]));
  common = find_nearest_allowed (get_param (site->node, (guint) index), common);
  /* Nothing says how a constant such as 0.5 is to become an index. */
  if (graft_value_is_stored (site->value) && common != get_dtype (site, site->value))
    return GRAFT_DTYPE_UNKNOWN;
  for (guint i = 0; i < site->node->n_inputs; i++)
    if (is_partner (site->node, (guint) index, i) && get_dtype (site, site->node->inputs[i]) != common)
      return common;
  return GRAFT_DTYPE_UNKNOWN;
}

/* What the file declares for @value, or what the nodes after it combine it with. */
static GraftDType
find_expected_dtype (const GraftFixSite *site, const GraftValue *value)
{
  for (int step = 0; value != NULL && step < MAX_LOOKAHEAD; step++)
    {
      GraftUse use = value->n_uses > 0 ? value->uses[0] : (GraftUse){ NULL };

      for (const GraftEntry *entry = value->entries; entry != NULL; entry = entry->next_of_value)
        if (entry->type->dtype != GRAFT_DTYPE_UNKNOWN)
          return entry->type->dtype;
      for (guint i = 0; use.node != NULL && i < use.node->n_inputs; i++)
        if (is_partner (use.node, use.index, i)
            && get_dtype (site, use.node->inputs[i]) != GRAFT_DTYPE_UNKNOWN)
          return get_dtype (site, use.node->inputs[i]);
      value = use.node != NULL && sets_output_type (use.node, use.index, 0) ? use.node->outputs[0] : NULL;
    }
  return GRAFT_DTYPE_UNKNOWN;
}

static GraftNode *
add_cast (GraftGraph *graph, GraftNode *before, GraftValue *value, GraftDType dtype, GraftDType named_after)
{
  g_autofree char *wish = g_strdup_printf ("%s_%s", value->name, graft_dtype_name (named_after));
  GraftNode *cast = graft_build_node (graph, before, "Cast", wish, 1, &value);

  graft_node_set_int (cast, "to", dtype);
  return cast;
}

typedef struct
{
  const GraftFixSite *site;
  GraftDType wide, narrow; /* the results go back to @narrow unless it is unknown */
  GHashTable *wide_forms;  /* of the values that are cast back */
  GArray *uses;            /* of GraftUse: the inputs that become wide, with their partners */
  GHashTable *seen;        /* the slots of the first of those partners */
  GPtrArray *results;      /* the keys of @wide_forms, in order */
} Widening;

static void
widen_results (Widening *self, GraftNode *node, guint index)
{
  guint first = 0;

  while (!is_partner (node, index, first))
    first++;
  if (!g_hash_table_add (self->seen, &node->inputs[first]))
    return;
  g_array_append_vals (self->uses, &(GraftUse){ node, index }, 1);

  for (guint i = 0; self->narrow != GRAFT_DTYPE_UNKNOWN && i < node->n_outputs; i++)
    if (sets_output_type (node, index, i))
      {
        GraftValue *result = node->outputs[i];
        GraftNode *cast = add_cast (node->graph, node->next, result, self->narrow, self->wide);
        GraftValue *wide = cast->outputs[0];

        graft_node_set_output (cast, 0, result);
        graft_node_set_output (node, i, wide);
        graft_node_set_input (cast, 0, wide);
        g_hash_table_insert (self->wide_forms, result, wide);
        g_ptr_array_add (self->results, result);
      }
}

static void
widen_inputs (Widening *self, GraftNode *node, guint index)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (is_partner (node, index, i) && get_dtype (self->site, node->inputs[i]) != self->wide)
      {
        GraftValue *wide = g_hash_table_lookup (self->wide_forms, node->inputs[i]);

        if (wide == NULL)
          wide = add_cast (node->graph, node, node->inputs[i], self->wide, self->wide)->outputs[0];
        graft_node_set_input (node, i, wide);
      }
}

static gboolean
can_stay_wide (const Widening *self, GraftUse use)
{
  const GraftOp *op = graft_op_for_node (use.node);
  const GraftParamSchema *param = get_param (use.node, use.index);

  return use.node->graph == self->site->graph && param != NULL && allows (param, self->wide)
         && (graft_op_is_elementwise (op) || graft_op_moves_data (op)
             || (op != NULL && op->axes == GRAFT_AXES_REDUCE));
}

/* A result that is too small or too large for the narrow type may stay so until a layer reads it. */
static void
widen_readers (Widening *self)
{
  for (guint r = 0; r < self->results->len; r++)
    {
      const GraftValue *result = self->results->pdata[r];
      g_autofree GraftUse *uses = g_memdup2 (result->uses, result->n_uses * sizeof *uses);

      for (guint i = 0, count = result->n_uses; i < count; i++)
        if (can_stay_wide (self, uses[i]))
          widen_results (self, uses[i].node, uses[i].index);
    }
}

/* Inputs come last, when every wide form that they could read is there. */
static void
widen (const GraftFixSite *site, guint index, GraftDType wide, GraftDType narrow)
{
  g_autoptr (GHashTable) wide_forms = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) uses = g_array_new (FALSE, FALSE, sizeof (GraftUse));
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) results = g_ptr_array_new ();
  Widening self = { site, wide, narrow, wide_forms, uses, seen, results };
  gboolean spreads = graft_value_is_stored (site->value);

  widen_results (&self, site->node, index);
  if (spreads)
    widen_readers (&self);
  for (guint i = 0; i < uses->len; i++)
    widen_inputs (&self, g_array_index (uses, GraftUse, i).node, g_array_index (uses, GraftUse, i).index);
  for (guint i = 0; spreads && i < results->len; i++)
    if (!graft_value_is_used (results->pdata[i]))
      graft_build_remove_node (((GraftValue *) results->pdata[i])->producer);
}

/* The type to go back to: that of a partner, if the rest of the model counts on it. */
static GraftDType
choose_result_dtype (const GraftFixSite *site, guint index, GraftDType wide)
{
  GraftDType expected = find_expected_dtype (site, graft_node_get_output (site->node, 0));

  for (guint i = 0; i < site->node->n_inputs; i++)
    {
      GraftDType dtype = get_dtype (site, site->node->inputs[i]);

      if (is_partner (site->node, index, i) && dtype != wide
          && (graft_dtype_is_float (wide) ? graft_dtype_is_float (dtype) : graft_dtype_is_integer (dtype))
          && (dtype == expected || (graft_value_is_stored (site->value) && expected != wide)))
        return dtype;
    }
  return GRAFT_DTYPE_UNKNOWN;
}

gboolean
graft_fix_can_insert_casts (const GraftFixSite *site)
{
  return choose_common_dtype (site, find_blamed_input (site)) != GRAFT_DTYPE_UNKNOWN
         && graft_graph_get_opset (site->graph, "") > 0;
}

gboolean
graft_fix_insert_casts (GraftFixSite *site, GError **error)
{
  guint index = (guint) find_blamed_input (site);
  GraftDType wide = choose_common_dtype (site, (int) index);
  GraftDType narrow = choose_result_dtype (site, index, wide);
  const char *label = graft_node_get_label (site->node);

  widen (site, index, wide, narrow);
  if (narrow == GRAFT_DTYPE_UNKNOWN)
    return graft_fix_note (site, _ ("Cast the input of “%s” to %s."), label, graft_dtype_name (wide));
  if (!graft_value_is_stored (site->value))
    return graft_fix_note (site, _ ("“%s” now computes in %s, and its result is cast back to %s."), label,
                           graft_dtype_name (wide), graft_dtype_name (narrow));

  return graft_fix_note (site, _ ("“%s” does not fit in %s, so “%s” and the arithmetic after it now use %s."),
                         site->value->name, graft_dtype_name (narrow), label, graft_dtype_name (wide));
}
