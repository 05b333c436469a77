#include "transform/size/mend.h"

#include "infer/probe.h"
#include "model/stored.h"
#include "ops/call.h"
#include "size/frozen.h"
#include "tensor/convert.h"

typedef struct
{
  GraftSizeMender mender;
  GraftReport *report;
  GHashTable *tables; /* GraftTable to the value made for it */
  GPtrArray *heirs;   /* pairs of a replaced constant and its replacement */
} Application;

GraftDim
graft_size_mender_resolve (const GraftSizeMender *self, GraftDim size)
{
  return graft_size_table_apply (self->fixed, size);
}

GraftValue *
graft_size_mender_add_size (GraftSizeMender *self, GraftDim size, GraftDType dtype)
{
  return graft_add_cast (self->builder,
                         graft_add_size (self->builder, graft_size_mender_resolve (self, size)), dtype);
}

GraftValue *
graft_size_mender_add_indices (GraftSizeMender *self, GraftDim size, GraftDType dtype, int axis, int rank)
{
  GraftBuilder *b = self->builder;
  GraftValue *indices = graft_add_cast (
      b, graft_add_positions (b, graft_size_mender_add_size (self, size, GRAFT_DTYPE_INT64)), dtype);
  gint64 inner[GRAFT_MAX_RANK];

  for (int i = 0; i < rank - axis - 1; i++)
    inner[i] = i + 1;
  return axis + 1 < rank ? GRAFT_OP (b, "Unsqueeze", indices, graft_add_ints (b, rank - axis - 1, inner))
                         : indices;
}

/* Returns: (transfer full) (nullable) */
static GraftInfo *
compute_constant (GraftSizeMender *self, const GraftValue *value)
{
  g_autoptr (GraftTensor) stored = graft_value_load_stored (value);
  g_autoptr (GPtrArray) inputs = graft_info_array_new ();
  g_auto (GraftOpContext) ctx = { 0 };
  const GraftNode *node = value->producer;

  if (stored != NULL)
    return graft_info_new_for_tensor (stored);
  if (!g_ptr_array_find (self->builder->added, node, NULL) || !graft_op_context_init (&ctx, node, NULL))
    return NULL;
  for (guint i = 0; i < node->n_inputs; i++)
    {
      g_ptr_array_add (inputs, node->inputs[i] != NULL ? compute_constant (self, node->inputs[i]) : NULL);
      if (node->inputs[i] != NULL && inputs->pdata[i] == NULL)
        return NULL;
    }
  ctx.inputs = (GraftInfo *const *) inputs->pdata;
  return graft_op_run (&ctx) ? graft_info_ref (ctx.outputs[value->producer_index]) : NULL;
}

GraftValue *
graft_size_mender_fold (GraftSizeMender *self, GraftValue *value)
{
  g_autoptr (GraftInfo) known = graft_value_is_stored (value) ? NULL : compute_constant (self, value);

  return known != NULL ? graft_add_tensor (self->builder, known->tensor) : value;
}

static void
add_change (Application *self, const GraftNode *node, const char *reason, char *before, char *after)
{
  GraftNodeChange *change =
      self->report != NULL ? graft_report_add_change (self->report, node, "%s", reason) : NULL;

  if (change != NULL)
    {
      change->before = g_steal_pointer (&before);
      change->after = g_steal_pointer (&after);
    }
  g_free (before);
  g_free (after);
}

/* Lists */

static GArray *
read_list (GraftSizeMender *self, const GraftNode *node, const GraftSizeMend *mend)
{
  const GraftAttr *attr = mend->attr != NULL ? graft_node_find_attr (node, mend->attr) : NULL;
  const GraftInfo *info = graft_builder_info (self->builder, graft_node_get_input (node, mend->input));
  GArray *list = g_array_new (FALSE, TRUE, sizeof (GraftDim));

  g_array_set_size (list, mend->attr == NULL ? (guint) graft_info_count (info).value
                          : attr != NULL     ? attr->count
                                             : 0);
  for (guint i = 0; i < list->len; i++)
    g_array_index (list, GraftDim, i) =
        attr != NULL ? graft_dim_int (attr->ints[i]) : graft_info_get_element (info, i);
  return list;
}

static GArray *
dup_mended_list (GraftSizeMender *self, const GArray *list, const GraftSizeMend *mend)
{
  GArray *mended = g_array_append_vals (g_array_new (FALSE, TRUE, sizeof (GraftDim)), list->data, list->len);

  for (guint i = 0; i < mend->entries->len; i++)
    {
      const GraftSizeEntry *entry = &g_array_index (mend->entries, GraftSizeEntry, i);

      g_array_set_size (mended, MAX (mended->len, entry->position + 1));
      g_array_index (mended, GraftDim, entry->position) = graft_size_mender_resolve (self, entry->size);
    }
  return mended;
}

static char *
describe_list (const GArray *list)
{
  GString *text = g_string_new ("[");

  for (guint i = 0; i < list->len; i++)
    {
      GraftDim size = g_array_index (list, GraftDim, i);
      g_autofree char *entry = size.value >= G_MAXINT32 ? g_strdup (_ ("end")) : graft_dim_to_string (size);

      g_string_append_printf (text, i > 0 ? ", %s" : "%s", entry);
    }
  return g_string_free (g_string_append_c (text, ']'), FALSE);
}

/* Returns: (transfer full) (nullable): the entries, if they are all numbers */
static gint64 *
dup_numbers (const GArray *list)
{
  g_autofree gint64 *numbers = g_new (gint64, list->len + 1);

  for (guint i = 0; i < list->len; i++)
    if (graft_dim_is_int (g_array_index (list, GraftDim, i)))
      numbers[i] = g_array_index (list, GraftDim, i).value;
    else
      return NULL;
  return g_steal_pointer (&numbers);
}

/* A constant that no other node reads is changed in place, and so keeps its name. */
static void
set_operand (GraftSizeMender *self, GraftNode *node, guint input, GraftValue *value)
{
  GraftValue *former = node->inputs[input];
  g_autoptr (GraftTensor) data = graft_value_load_stored (value = graft_size_mender_fold (self, value));

  if (data != NULL && graft_value_is_stored (former) && former->n_uses == 1
      && !graft_value_is_output (former))
    graft_build_replace_constant (former, data);
  else
    graft_builder_set_input (self->builder, node, input, value);
}

/* @list has the elements of @former, and gets its type and shape. */
static GraftValue *
add_like (GraftBuilder *b, GraftValue *list, const GraftValue *former)
{
  g_autoptr (GraftInfo) type = graft_info_ref (graft_builder_info (b, former));
  gint64 shape[GRAFT_MAX_RANK];

  list = graft_add_cast (b, list, type->dtype);
  if (type->rank == 1 || !graft_info_get_fixed_shape (type, shape))
    return list;
  return type->rank == 0 ? graft_add_squeeze (b, list, 0)
                         : GRAFT_OP (b, "Reshape", list, graft_add_ints (b, type->rank, shape));
}

static void
write_attribute (GraftBuilder *b, GraftNode *node, const char *name, const GArray *list)
{
  g_autofree gint64 *numbers = dup_numbers (list);
  g_autofree GraftValue **parts = g_new (GraftValue *, node->n_outputs);
  const GraftAttr *attr = graft_node_find_attr (node, name);

  if (numbers != NULL && attr != NULL && attr->type == GRAFT_ATTR_INT)
    graft_node_set_int (node, name, numbers[0]);
  else if (numbers != NULL)
    graft_node_set_ints (node, name, list->len, numbers);
  else if (graft_node_is (node, "Split"))
    {
      graft_add_split (b, node->inputs[0], (int) graft_node_get_int (node, "axis", 0),
                       graft_add_sizes (b, (int) list->len, (GraftDim *) list->data), node->n_outputs, parts);
      graft_builder_replace_node (b, node, parts);
    }
  else
    graft_builder_refuse (b, _ ("In opset %d its “%s” cannot be computed. Raise the opset to 13 first."),
                          b->opset, name);
}

static void
write_list (GraftSizeMender *self, GraftNode *node, const GraftSizeMend *mend, const GArray *list)
{
  GraftBuilder *b = self->builder;

  if (mend->attr != NULL)
    write_attribute (b, node, mend->attr, list);
  else if (graft_node_is (node, "Resize")
           && graft_info_count (graft_builder_info (b, graft_node_get_input (node, 2))).value > 0)
    {
      graft_builder_set_input (b, node, mend->input,
                               graft_add_sizes (b, (int) list->len, (GraftDim *) list->data));
      graft_builder_set_input (b, node, 2, b->opset < 13 ? graft_add_floats (b, 0, NULL) : NULL);
    }
  else
    set_operand (self, node, mend->input,
                 add_like (b, graft_add_sizes (b, (int) list->len, (GraftDim *) list->data),
                           node->inputs[mend->input]));
}

static gboolean
is_sound_target (GraftSizeMender *self, const GraftNode *node, const GArray *list)
{
  g_autoptr (GPtrArray) inputs = graft_infer_list_inputs (self->shapes, node);
  g_autoptr (GPtrArray) outputs = NULL;

  if (inputs->len < 2)
    return TRUE;
  graft_info_unref (inputs->pdata[1]);
  inputs->pdata[1] =
      graft_info_new_for_elements (GRAFT_DTYPE_INT64, 1, &(gint64){ list->len }, (GraftDim *) list->data);
  return (outputs = graft_infer_probe (self->shapes, node, inputs, NULL)) != NULL;
}

/* A target stays a constant if it can: 0 copies an axis, and -1 stands for one more. */
static void
shorten_target (GraftSizeMender *self, GraftNode *node, GArray *list)
{
  const GraftInfo *data = graft_builder_info (self->builder, node->inputs[0]);
  g_autoptr (GArray) shortened = g_array_copy (list);
  gint64 allows_zero = graft_node_get_int (node, "allowzero", 0);
  guint n_open = 0;

  for (guint i = 0; i < list->len; i++)
    {
      GraftDim *entry = &g_array_index (shortened, GraftDim, i);

      if (allows_zero && graft_dim_is (*entry, 0))
        return;
      if (!graft_dim_is_int (*entry))
        *entry = graft_dim_int ((int) i < data->rank && graft_dim_same (data->dims[i], *entry) ? 0 : -1);
      n_open += entry->value < 0;
    }
  if (n_open > 1)
    return;
  if (allows_zero)
    graft_node_set_int (node, "allowzero", 0);
  if (is_sound_target (self, node, shortened))
    memcpy (list->data, shortened->data, list->len * sizeof (GraftDim));
}

/* Expand keeps an axis for which it is given 1. */
static void
shorten_expansion (GraftSizeMender *self, const GraftNode *node, GArray *list)
{
  const GraftInfo *data = graft_builder_info (self->builder, node->inputs[0]);

  for (int from_end = 1; from_end <= MIN (data->rank, (int) list->len); from_end++)
    {
      GraftDim *entry = &g_array_index (list, GraftDim, (int) list->len - from_end);

      if (!graft_dim_is_int (*entry) && graft_dim_same (*entry, data->dims[data->rank - from_end]))
        *entry = graft_dim_int (1);
    }
}

static void
mend_list (Application *self, GraftNode *node, const GraftSizeMend *mend, const char *reason)
{
  g_autoptr (GArray) former = read_list (&self->mender, node, mend);
  g_autoptr (GArray) list = dup_mended_list (&self->mender, former, mend);

  if (list->len == former->len && memcmp (list->data, former->data, list->len * sizeof (GraftDim)) == 0)
    return;
  add_change (self, node, reason, describe_list (former), describe_list (list));
  if (graft_node_is (node, "Reshape"))
    shorten_target (&self->mender, node, list);
  if (graft_node_is (node, "Expand"))
    shorten_expansion (&self->mender, node, list);
  write_list (&self->mender, node, mend, list);
}

/* Padding */

static gboolean
is_dilated (const GraftNode *node)
{
  const GraftAttr *dilations = graft_node_find_attr (node, "dilations");

  for (guint i = 0; dilations != NULL && i < dilations->count; i++)
    if (dilations->ints[i] != 1)
      return TRUE;
  return FALSE;
}

static gboolean
pads_with_zeros (GraftBuilder *b, const GraftNode *pad)
{
  const GraftValue *filler = graft_node_get_input (pad, 2);

  return g_str_equal (graft_node_get_string (pad, "mode", "constant"), "constant")
         && graft_node_get_float (pad, "value", 0) == 0
         && (filler == NULL || graft_dim_is (graft_info_get_element (graft_builder_info (b, filler), 0), 0));
}

static void
mend_padding (Application *self, GraftNode *node, const GraftSizeMend *mend)
{
  GraftBuilder *b = self->mender.builder;
  g_autoptr (GArray) former = read_list (&self->mender, node, mend);
  g_autoptr (GArray) list = dup_mended_list (&self->mender, former, mend);
  g_autofree gint64 *numbers = dup_numbers (list);
  GraftNode *layer = graft_node_is (node, "Pad") ? node->outputs[0]->uses[0].node : node;
  const char *reason = _ ("It pads as TensorFlow’s SAME does.");

  if (numbers != NULL || is_dilated (layer)
      || (layer != node && !(graft_node_is (layer, "Conv") && pads_with_zeros (b, node))))
    {
      mend_list (self, node, mend, reason);
      return;
    }
  add_change (self, layer, reason, describe_list (former), g_strdup ("SAME_UPPER"));
  graft_node_remove_attr (layer, "pads");
  graft_node_set_string (layer, "auto_pad", "SAME_UPPER");
  if (layer != node)
    graft_builder_set_input (b, layer, 0, node->inputs[0]);
}

/* Operands */

static GraftValue *
add_number (GraftSizeMender *self, const GraftSizeEntry *entry, GraftDType dtype, GString *text)
{
  GraftBuilder *b = self->builder;
  GraftValue *number = graft_size_mender_add_size (self, entry->size, dtype);
  g_autofree char *size = graft_dim_to_string (graft_size_mender_resolve (self, entry->size));
  g_autofree char *divisor = graft_dim_to_string (graft_size_mender_resolve (self, entry->divisor));

  if (entry->factor != 1)
    g_string_append_printf (text, "%g*", entry->factor);
  g_string_append_printf (text, entry->root ? "sqrt(%s)" : entry->factor != 1 ? "(%s)" : "%s", size);
  if (!graft_dim_is (entry->divisor, 1))
    {
      g_string_append_printf (text, entry->root ? "/sqrt(%s)" : "/(%s)", divisor);
      number = GRAFT_OP (b, "Div", number, graft_size_mender_add_size (self, entry->divisor, dtype));
    }
  number = entry->root ? GRAFT_OP (b, "Sqrt", number) : number;
  return entry->factor != 1 ? GRAFT_OP (b, "Mul", number, graft_add_scalar (b, dtype, entry->factor))
                            : number;
}

static void
mend_numbers (Application *self, GraftNode *node, const GraftSizeMend *mend)
{
  GraftBuilder *b = self->mender.builder;
  g_autoptr (GraftTensor) former =
      graft_tensor_ref (graft_builder_info (b, node->inputs[mend->input])->tensor);
  GraftDType dtype = former->dtype == GRAFT_DTYPE_FLOAT64 ? former->dtype : GRAFT_DTYPE_FLOAT32;
  const GraftSizeEntry *entry = (GraftSizeEntry *) mend->entries->data, *end = entry + mend->entries->len;
  g_autoptr (GPtrArray) numbers = g_ptr_array_new ();
  GString *before = g_string_new (NULL), *after = g_string_new (NULL);

  for (guint i = 0; i < former->count; i++)
    {
      graft_tensor_append_element (former, i, g_string_append (before, i > 0 ? ", " : ""));
      g_string_append (after, i > 0 ? ", " : "");
      if (entry < end && entry->position == i)
        g_ptr_array_add (numbers, add_number (&self->mender, entry++, dtype, after));
      else
        {
          graft_tensor_append_element (former, i, after);
          g_ptr_array_add (
              numbers,
              graft_add_unsqueeze (b, graft_add_scalar (b, dtype, graft_tensor_get_double (former, i)), 0));
        }
    }
  add_change (self, node, _ ("Its number is made from a size."), g_string_free (before, FALSE),
              g_string_free (after, FALSE));
  set_operand (&self->mender, node, mend->input,
               add_like (b, graft_add_concat (b, 0, numbers->len, (GraftValue **) numbers->pdata),
                         node->inputs[mend->input]));
}

static void
mend_table (Application *self, GraftNode *node, const GraftSizeMend *mend)
{
  GraftBuilder *b = self->mender.builder;
  GraftValue *former = node->inputs[mend->input], *table = g_hash_table_lookup (self->tables, mend->table);

  if (table == NULL || table->graph != node->graph)
    {
      g_autofree char *reason =
          g_strdup_printf (_ ("“%s” is %s."), former->name, graft_table_describe (mend->table));
      char *before = graft_info_shape_to_string (graft_builder_info (b, former));

      graft_builder_in (b, node->graph, node, former->name);
      table = graft_size_mender_fold (&self->mender, graft_size_add_table (&self->mender, mend->table));
      add_change (self, node, reason, before, graft_info_shape_to_string (graft_builder_info (b, table)));
      g_hash_table_insert (self->tables, (gpointer) mend->table, table);
      g_ptr_array_add (self->heirs, former);
      g_ptr_array_add (self->heirs, table);
    }
  graft_builder_set_input (b, node, mend->input, table);
}

static void
pass_on_names (Application *self)
{
  for (guint i = 0; i < self->heirs->len; i += 2)
    {
      GraftValue *former = self->heirs->pdata[i], *heir = self->heirs->pdata[i + 1];
      const char *name = former->name;

      if (!graft_value_is_defined (former) && graft_value_is_defined (heir))
        {
          graft_value_set_name (former, heir->name);
          graft_value_set_name (heir, name);
        }
    }
}

static const char *
explain_list (const GraftNode *node)
{
  switch (graft_op_for_node (node)->axes)
    {
    case GRAFT_AXES_RESHAPE:
    case GRAFT_AXES_EXPAND:
      return _ ("Its target shape holds the old size.");
    case GRAFT_AXES_SLICE:
    case GRAFT_AXES_SOURCE:
      return _ ("Its bounds hold the old size.");
    case GRAFT_AXES_GATHER:
      return _ ("Its index holds the old size.");
    default:
      return _ ("Its sizes were made for the old input.");
    }
}

static void
apply_mend (Application *self, GraftNode *node, const GraftSizeMend *mend)
{

  graft_builder_at (self->mender.builder, node);
  switch (mend->kind)
    {
    case GRAFT_SIZE_MEND_LIST:
      mend_list (self, node, mend, explain_list (node));
      break;
    case GRAFT_SIZE_MEND_NUMBERS:
      mend_numbers (self, node, mend);
      break;
    case GRAFT_SIZE_MEND_TABLE:
      mend_table (self, node, mend);
      break;
    case GRAFT_SIZE_MEND_PADDING:
      mend_padding (self, node, mend);
      break;
    case GRAFT_SIZE_MEND_POOL:
      add_change (self, node, graft_size_mend_pool (&self->mender, node, mend->entries), NULL, NULL);
      break;
    }
}

gboolean
graft_size_apply_plan (const GraftSizePlan *plan, GraftModel *model, GHashTable *fixed, GraftReport *report,
                       GraftId *culprit, GError **error)
{
  g_autoptr (GraftShapes) shapes = graft_infer_inputs (model);
  g_autoptr (GraftBuilder) builder = graft_builder_new (model, shapes);
  g_autoptr (GPtrArray) sorted = graft_graph_list_sorted (model->graph, NULL);
  g_autoptr (GHashTable) tables = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) heirs = g_ptr_array_new ();
  Application self = { { builder, shapes, fixed }, report, tables, heirs };
  guint n_inferred = 0;

  for (guint i = 0; i < plan->mends->len && !graft_builder_has_failed (builder); i++)
    {
      const GraftSizeMend *mend = plan->mends->pdata[i];
      GraftNode *node = graft_model_get_node (model, *culprit = mend->node);
      GraftNode *outer = graft_node_get_ancestor_in (node, model->graph);

      /* Asking the builder first makes it infer the nodes that it has added. */
      for (graft_builder_info (builder, NULL); sorted->pdata[n_inferred] != outer; n_inferred++)
        if (((GraftNode *) sorted->pdata[n_inferred])->graph != NULL)
          graft_shapes_update_node (shapes, sorted->pdata[n_inferred], NULL);
      graft_shapes_update_node (shapes, outer, NULL);
      apply_mend (&self, node, mend);
    }
  if (!graft_builder_done (builder, error))
    return FALSE;
  pass_on_names (&self);
  return TRUE;
}
