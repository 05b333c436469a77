/* Carries out a plan. Each value takes the type of its giver, and gains a version for each other that is
 * read. */
#include "edit/builder.h"
#include "edit/delete.h"
#include "model/converted.h"
#include "transform/precision/plan.h"

/* A larger constant that both sides read is cast, and not stored twice. */
#define MAX_DUPLICATED_ELEMENTS 4096

typedef struct
{
  const GraftPrecisionPlan *plan;
  GraftModel *model;
  GraftBuilder *builder;
  GraftDType *types; /* by value id, as they are now */
  guint n_changes;

  /* Of the value at hand. */
  GraftValue *versions[GRAFT_N_DTYPES];
  GraftValue *value;
  const GraftWeight *weight; /* nullable: as it was */
} Conversion;

static GraftDType
resolve (const GraftPrecisionPlan *plan, GraftPort port)
{
  return port.node != NULL ? graft_precision_get_type (plan, port.node) : port.dtype;
}

static void
declare (GraftEntry *entry, GraftDType dtype)
{
  g_autoptr (GraftInfo) type = graft_info_new (dtype, entry->type->rank, entry->type->dims);

  if (entry->role != GRAFT_ROLE_INITIALIZER && entry->type->kind == GRAFT_KIND_TENSOR)
    graft_entry_set_type (entry, type);
}

static GraftWeight *
convert_weight (const GraftWeight *weight, GraftDType dtype, GError **error)
{
  if (graft_weight_get_info (weight)->dtype == dtype)
    return graft_weight_ref (weight);
  return graft_weight_new_converted (weight, dtype, NULL, error);
}

static gboolean
store (Conversion *self, GraftDType dtype, GError **error)
{
  g_autoptr (GraftWeight) weight = convert_weight (self->weight, dtype, error);
  GraftNode *node = self->value->producer;

  if (weight == NULL || weight == self->weight)
    return weight != NULL;
  if (node == NULL)
    graft_entry_set_weight (graft_value_find_entry (self->value, GRAFT_ROLE_INITIALIZER), weight);
  while (node != NULL && node->n_attrs > 0)
    graft_node_remove_attr (node, node->attrs[0].name);
  if (node != NULL)
    graft_node_set_weight (node, "value", weight);
  return TRUE;
}

/* Returns: the type to store the constant @old in */
static GraftDType
choose_storage (const Conversion *self, const GraftValue *old, GraftDType stored)
{
  const GraftPrecisionPlan *plan = self->plan;
  const GraftEntry *output = graft_value_find_entry (old, GRAFT_ROLE_OUTPUT);
  guint32 wanted = 0;

  if (output != NULL)
    return resolve (plan, graft_precision_get_result (plan, output));
  for (guint i = 0; i < old->n_uses; i++)
    if (stored == plan->narrow && graft_precision_is_float_cast (plan, old->uses[i].node))
      wanted |= 1U << stored;
    else
      wanted |= 1U << resolve (plan, graft_precision_get_reader (plan, &old->uses[i]));

  wanted &= ~(1U << GRAFT_DTYPE_UNKNOWN);
  if (wanted == 0)
    return plan->ranges[old->id].peak <= graft_precision_get_limit (plan) ? plan->narrow : stored;
  return wanted & (1U << stored) ? stored : (GraftDType) g_bit_nth_lsf (wanted, -1);
}

static GraftValue *
get_version (Conversion *self, GraftDType dtype, GError **error)
{
  GraftValue *value = self->value, *version;
  g_autofree char *wish = NULL;
  g_autofree char *name = NULL;

  if (self->versions[dtype] != NULL)
    return self->versions[dtype];

  wish = g_strconcat (value->name, "_", graft_dtype_name (dtype), NULL);
  self->n_changes++;
  if (self->weight != NULL
      && graft_info_count (graft_weight_get_info (self->weight)).value <= MAX_DUPLICATED_ELEMENTS)
    {
      g_autoptr (GraftWeight) weight = convert_weight (self->weight, dtype, error);

      if (weight == NULL)
        return NULL;
      version = graft_build_value (graft_build_get_constant_home (value->graph), wish);
      graft_build_define_constant (version, weight);
      return self->versions[dtype] = version;
    }

  graft_builder_in (self->builder, value->graph,
                    value->producer != NULL ? value->producer->next : value->graph->first_node, value->name);
  version = graft_with_int (GRAFT_OP (self->builder, "Cast", value), "to", dtype);
  graft_value_set_name (version, name = graft_model_dup_unique_value_name (self->model, wish));
  return self->versions[dtype] = version;
}

/* Callers know an output by its name, and the proof knows what a decision reads by it. */
static void
hand_over_name (Conversion *self, GraftValue *version, const char *name, GraftDType own_type)
{
  g_autofree char *wish = g_strconcat (name, "_", graft_dtype_name (own_type), NULL);
  g_autofree char *other = NULL;

  if (version == self->value || self->value->producer == NULL || self->weight != NULL
      || !g_str_equal (self->value->name, name))
    return;
  other = graft_model_dup_unique_value_name (self->model, wish);
  graft_value_set_name (self->value, other);
  graft_value_set_name (version, name);
}

static gboolean
serve_outputs (Conversion *self, const GraftValue *old, GraftDType own_type, GError **error)
{
  for (const GraftEntry *entry = old->entries; entry != NULL; entry = entry->next_of_value)
    {
      guint position = 0;
      GraftDType dtype;
      GraftEntry *copy;
      GraftValue *version;

      if (entry->role != GRAFT_ROLE_OUTPUT)
        continue;
      dtype = resolve (self->plan, graft_precision_get_result (self->plan, entry));
      if ((version = get_version (self, dtype, error)) == NULL)
        return FALSE;
      g_ptr_array_find (entry->graph->entries[GRAFT_ROLE_OUTPUT], entry, &position);
      copy = graft_graph_get_entry (graft_model_get_graph (self->model, entry->graph->id), GRAFT_ROLE_OUTPUT,
                                    position);
      graft_entry_set_value (copy, version);
      declare (copy, dtype);
      hand_over_name (self, version, old->name, own_type);
    }
  return TRUE;
}

static gboolean
serve_readers (Conversion *self, const GraftValue *old, GraftDType own_type, GError **error)
{
  for (const GraftUse *use = old->uses; use < old->uses + old->n_uses; use++)
    {
      GraftDType dtype = resolve (self->plan, graft_precision_get_reader (self->plan, use));
      GraftValue *version;

      if (dtype == GRAFT_DTYPE_UNKNOWN || graft_precision_is_float_cast (self->plan, use->node))
        continue;
      if ((version = get_version (self, dtype, error)) == NULL)
        return FALSE;
      graft_node_set_input (graft_model_get_node (self->model, use->node->id), use->index, version);
      if (graft_precision_decides (self->plan, use->node) && !graft_value_is_output (old))
        hand_over_name (self, version, old->name, own_type);
    }
  return TRUE;
}

static gboolean
convert_value (Conversion *self, const GraftValue *old, GError **error)
{
  const GraftPrecisionPlan *plan = self->plan;
  gboolean is_passed_in = old->graph->owner != NULL && graft_value_find_entry (old, GRAFT_ROLE_INPUT) != NULL;
  g_autoptr (GraftWeight) weight = is_passed_in ? NULL : graft_value_dup_constant (old);
  GraftDType former = graft_shapes_get (plan->shapes, old)->dtype;
  GraftDType dtype = weight != NULL ? choose_storage (self, old, former)
                                    : resolve (plan, graft_precision_get_source (plan, old));

  memset (self->versions, 0, sizeof self->versions);
  self->versions[dtype] = self->value = graft_model_get_value (self->model, old->id);
  self->weight = weight;
  self->types[old->id] = dtype;
  self->n_changes += dtype != former;
  for (GraftEntry *entry = self->value->entries; entry != NULL; entry = entry->next_of_value)
    declare (entry, dtype);
  return (weight == NULL || store (self, dtype, error)) && serve_outputs (self, old, dtype, error)
         && serve_readers (self, old, dtype, error);
}

/* For the nodes whose result has a type that no input gives it. */
static gboolean
set_result_type (Conversion *self, const GraftNode *old, GError **error)
{
  const GraftValue *output = graft_node_get_output (old, 0);
  GraftNode *node = graft_model_get_node (self->model, old->id);
  const GraftAttr *fill = graft_node_find_attr (old, "value");
  g_autoptr (GraftTensor) zero = NULL;
  g_autoptr (GraftWeight) former = NULL;
  g_autoptr (GraftWeight) weight = NULL;
  GraftDType dtype = output != NULL ? self->types[output->id] : GRAFT_DTYPE_UNKNOWN;

  if (dtype == GRAFT_DTYPE_UNKNOWN || dtype == graft_shapes_get (self->plan->shapes, output)->dtype)
    return TRUE;
  if (graft_node_find_type_attr (old) != NULL)
    graft_node_set_int (node, graft_node_find_type_attr (old), dtype);
  if (!graft_node_is (old, "ConstantOfShape"))
    return TRUE;

  zero = graft_tensor_new_zeros (dtype, 1, &(gint64){ 1 }, NULL);
  former = fill != NULL && graft_attr_has_weights (fill) && fill->count == 1
               ? graft_weight_ref (fill->weights[0])
               : graft_weight_new (zero);
  if ((weight = convert_weight (former, dtype, error)) != NULL)
    graft_node_set_weight (node, "value", weight);
  return weight != NULL;
}

static gboolean
remove_idle_casts (Conversion *self, GError **error)
{
  const GPtrArray *nodes = self->plan->nodes;
  g_autoptr (GPtrArray) idle = g_ptr_array_new ();

  for (guint i = 0; i < nodes->len; i++)
    {
      const GraftNode *old = nodes->pdata[i];

      if (graft_precision_is_float_cast (self->plan, old)
          && self->types[old->inputs[0]->id] == self->types[old->outputs[0]->id])
        g_ptr_array_add (idle, graft_model_get_node (self->model, old->id));
      if (idle->len == 0 || (i + 1 < nodes->len && ((GraftNode *) nodes->pdata[i + 1])->graph == old->graph))
        continue;

      self->n_changes += idle->len;
      if (!graft_edit_delete (idle, self->plan->shapes, error))
        return FALSE;
      g_ptr_array_set_size (idle, 0);
    }
  return TRUE;
}

gboolean
graft_precision_apply (const GraftPrecisionPlan *plan, GraftModel *model, guint *n_changes, GError **error)
{
  g_autoptr (GraftBuilder) builder = graft_builder_new (model, NULL);
  g_autofree GraftDType *types = g_new0 (GraftDType, graft_model_value_id_limit (plan->model));
  Conversion self = { plan, model, builder, types };

  for (GraftId id = 1; id < graft_model_value_id_limit (plan->model); id++)
    {
      const GraftValue *value = graft_model_get_value (plan->model, id);

      if (graft_precision_converts (plan, value) && graft_graph_get_function (value->graph) == NULL
          && graft_value_is_defined (value) && !convert_value (&self, value, error))
        return FALSE;
    }
  for (guint i = 0; i < plan->nodes->len; i++)
    if (!set_result_type (&self, plan->nodes->pdata[i], error))
      return FALSE;
  if (!graft_builder_done (builder, error) || (!plan->keeps_casts && !remove_idle_casts (&self, error)))
    return FALSE;

  if (n_changes != NULL)
    *n_changes = self.n_changes;
  return TRUE;
}
