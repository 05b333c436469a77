/* Constants whose axes turned out to change: each gets a formula, or serves shorter inputs, or is refused. */
#include "size/retracer.h"
#include "tensor/convert.h"

#include <math.h>

#define MAX_PARTNERS 8

typedef struct
{
  const GraftVisit *visit;
  guint input;
  const GraftValue *stored;
  GraftExtent *axes[GRAFT_MAX_RANK];
  int rank;
  const GraftTable *table;
} Operand;

static gboolean
has_same_sizes (const Operand *a, const Operand *b)
{
  for (int axis = 0; axis < a->rank && a->rank == b->rank; axis++)
    if (a->axes[axis]->frozen != b->axes[axis]->frozen
        || !graft_dim_same (a->axes[axis]->size, b->axes[axis]->size))
      return FALSE;
  return a->rank == b->rank;
}

static GraftTable *
find_formula (GraftRetracer *self, const GArray *operands, const Operand *operand, const GraftTensor *data,
              GraftTableFlags flags)
{
  GraftTable *table = graft_table_explain (self->extents, operand->axes, data, NULL, flags);
  g_autoptr (GPtrArray) tried = g_ptr_array_new ();
  int own = (int) (operand - (const Operand *) operands->data);

  /* The nearest first, since cosines are read beside their sines. */
  for (int step = 1; table == NULL && step <= 2 * (int) operands->len && tried->len < MAX_PARTNERS; step++)
    {
      int index = own + (step % 2 == 0 ? -step / 2 : (step + 1) / 2);
      const Operand *other =
          index >= 0 && index < (int) operands->len ? &g_array_index (operands, Operand, index) : NULL;
      g_autoptr (GraftTensor) partner = NULL;

      if (other == NULL || other->stored == operand->stored || !has_same_sizes (operand, other)
          || g_ptr_array_find (tried, other->stored, NULL))
        continue;
      g_ptr_array_add (tried, (gpointer) other->stored);
      if ((partner = graft_retracer_dup_data (self, other->stored)) != NULL && partner->dtype == data->dtype)
        table = graft_table_explain (self->extents, operand->axes, data, partner, flags);
    }
  return table;
}

/* Whether a layer sums over an axis of it that changes, as one does over its weights. */
static gboolean
is_summed_over (GraftRetracer *self, const Operand *operand)
{
  GraftAxesClass kind = operand->visit->op->axes;

  if (kind == GRAFT_AXES_MATMUL)
    return graft_extents_changes (self->extents,
                                  operand->axes[MAX (operand->rank - 1 - (operand->input > 0), 0)]);
  return kind == GRAFT_AXES_GEMM || kind == GRAFT_AXES_EINSUM;
}

/* Whether it says where to read along an axis that changes. Its first rows would point past a shorter one. */
static gboolean
points_into_change (GraftRetracer *self, const Operand *operand)
{
  const GraftInputTrait *trait = graft_op_get_input_trait (operand->visit->op, operand->input);
  int rank = ((GraftInfo *) operand->visit->inputs->pdata[0])->rank;

  for (int axis = 0; trait->role == GRAFT_INPUT_INDEX && axis < rank; axis++)
    if ((trait->axis != GRAFT_AXIS_OF_ATTRIBUTE
         || axis == (graft_node_get_int (operand->visit->node, "axis", 0) + rank) % rank)
        && graft_extents_changes (self->extents, graft_retracer_get_axis (self, operand->visit, 0, axis)))
      return TRUE;
  return FALSE;
}

/* Weights of 1/n take a mean, at that n alone. */
static gboolean
takes_mean (GraftRetracer *self, const Operand *operand, const GraftTensor *data)
{
  double first = graft_tensor_get_double (data, 0);

  for (int axis = 0; first == graft_tensor_get_double (data, data->count - 1) && axis < operand->rank; axis++)
    if (graft_extents_changes (self->extents, operand->axes[axis])
        && fabs (first * (double) data->shape[axis] - 1) < 1e-6)
      return is_summed_over (self, operand);
  return FALSE;
}

/* Whether more positions come only at the end of @axis. */
static gboolean
is_sequence (GraftRetracer *self, GraftExtent *axis)
{
  g_autoptr (GPtrArray) terms = g_ptr_array_new ();
  g_autoptr (GPtrArray) factors = g_ptr_array_new ();
  GraftExtent *root = graft_retracer_find_root (self, axis->size);

  graft_extent_collect_parts (axis, GRAFT_EXTENT_TERMS, terms);
  for (guint i = 0; i + 1 < terms->len; i++)
    if (graft_extents_changes (self->extents, terms->pdata[i]))
      return FALSE;
  graft_extent_collect_parts (terms->pdata[terms->len - 1], GRAFT_EXTENT_FACTORS, factors);
  for (guint i = 1; i < factors->len; i++)
    if (graft_extents_changes (self->extents, factors->pdata[i]))
      return FALSE;
  return root != NULL && !graft_retracer_is_spatial (self, root) && axis->frozen > 1
         && graft_extents_changes (self->extents, terms->pdata[terms->len - 1]);
}

/* Among n positions there are 2n - 1 distances, with 0 in the middle. */
static gboolean
counts_distances (const GraftExtent *axis)
{
  return graft_dim_is (graft_dim_mod (graft_dim_add (axis->size, graft_dim_int (1)), graft_dim_int (2)), 0);
}

static GraftTable *
take_rows (GraftRetracer *self, const Operand *operand, const GraftTensor *data)
{
  GraftTable *table = graft_table_new (GRAFT_TABLE_ROWS, self->extents, operand->axes, data);

  for (int axis = 0; axis < table->rank; axis++)
    if (table->axes[axis].changes)
      {
        table->axes[axis].origin_per_size = counts_distances (operand->axes[axis]) ? 0.5 : 0;
        graft_extents_require (self->extents, graft_dim_int (data->shape[axis]), operand->axes[axis]->size);
      }
  return table;
}

static GraftTable *
explain_learned (GraftRetracer *self, const Operand *operand, const GraftTensor *data, const char *title)
{
  static const GraftSizeAnswer refuse = { "refuse", N_ ("Learned for one size") };
  static const GraftSizeAnswer rows = { "rows", N_ ("Take its first rows, for shorter inputs") };
  static const GraftSizeAnswer interpolate = { "interpolate",
                                               N_ ("Interpolate it, which changes the model") };
  const GraftNode *node = operand->visit->node;
  gboolean is_bound = is_summed_over (self, operand) || points_into_change (self, operand),
           along_sequence = !is_bound;
  g_autoptr (GraftTable) grid =
      is_bound ? NULL
               : graft_table_explain (self->extents, operand->axes, data, NULL, GRAFT_TABLE_INTERPOLATE);
  g_autofree char *shape = graft_shape_to_string (data->rank, data->shape);
  gboolean has_rows = !is_bound && (grid == NULL || grid->kind == GRAFT_TABLE_GRID);
  int chosen;

  for (int axis = 0; axis < operand->rank; axis++)
    if (graft_extents_changes (self->extents, operand->axes[axis]))
      along_sequence &= is_sequence (self, operand->axes[axis]);
  chosen = graft_retracer_choose (self, node, operand->stored->name, title,
                                  (const GraftSizeAnswer *[]){ along_sequence ? NULL : &refuse,
                                                               along_sequence || has_rows ? &rows : NULL,
                                                               grid != NULL ? &interpolate : NULL },
                                  3, along_sequence);
  if (chosen == 1)
    return take_rows (self, operand, data);
  if (chosen == 2)
    {
      g_ptr_array_add (
          self->plan->notes,
          g_strdup_printf (_ ("“%s” is interpolated. At other sizes this is another model than the one "
                              "that was trained, so measure its accuracy."),
                           operand->stored->name));
      return g_steal_pointer (&grid);
    }
  graft_retracer_refuse (self, node,
                         grid != NULL
                             ? _ ("“%s” %s follows no formula, so it seems to be learned for one size. "
                                  "Export the model at the size that you need, or choose to interpolate it.")
                             : _ ("“%s” %s follows no formula, so it seems to be learned for one size. "
                                  "Export the model at the size that you need."),
                         operand->stored->name, shape);
  return NULL;
}

static GraftTable *
explain_operand (GraftRetracer *self, const GArray *operands, const Operand *operand)
{
  static const GraftSizeAnswer relative = { "relative", N_ ("Its positions are fitted to the size") };
  static const GraftSizeAnswer steps = { "steps", N_ ("Its positions go on in the same steps") };
  g_autoptr (GraftWeight) weight = graft_value_dup_constant (operand->stored);
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftTensor) data = graft_weight_load (weight, &error);
  g_autofree char *title = g_strdup_printf (_ ("The table “%s”"), operand->stored->name);
  g_autoptr (GraftTable) table = NULL;

  if (data == NULL)
    {
      graft_retracer_refuse (self, operand->visit->node, "%s", error->message);
      return NULL;
    }
  table = takes_mean (self, operand, data) ? NULL : find_formula (self, operands, operand, data, 0);
  if (table == NULL)
    return explain_learned (self, operand, data, title);
  if (graft_table_is_relative (table)
      && graft_retracer_choose (self, operand->visit->node, operand->stored->name, title,
                                (const GraftSizeAnswer *[]){ &relative, &steps }, 2, 0)
             == 1)
    return find_formula (self, operands, operand, data, GRAFT_TABLE_FIXED_STEPS);
  return g_steal_pointer (&table);
}

static void
list_operands (GraftRetracer *self, const GraftVisit *visit, GArray *operands)
{
  for (guint i = 0; i < visit->inputs->len; i++)
    {
      Operand operand = { visit, i, graft_retracer_find_stored (visit->node->inputs[i]) };
      gboolean changes = FALSE;

      operand.rank = operand.stored != NULL ? ((GraftInfo *) visit->inputs->pdata[i])->rank : 0;
      for (int axis = 0; axis < operand.rank; axis++)
        {
          operand.axes[axis] = graft_extent_find (graft_retracer_get_axis (self, visit, i, axis));
          changes |= graft_extents_changes (self->extents, operand.axes[axis]);
        }
      if (changes)
        g_array_append_val (operands, operand);
    }
}

void
graft_retracer_explain_tables (GraftRetracer *self)
{
  g_autoptr (GArray) operands = g_array_new (FALSE, FALSE, sizeof (Operand));

  for (guint i = 0; i < self->visits->len; i++)
    list_operands (self, self->visits->pdata[i], operands);
  for (guint i = 0; i < operands->len; i++)
    {
      Operand *operand = &g_array_index (operands, Operand, i);
      GraftTable *table;

      for (const Operand *other = (Operand *) operands->data; other < operand; other++)
        if (other->stored == operand->stored && has_same_sizes (other, operand))
          operand->table = other->table;
      self->extents->node = operand->visit->node;
      if (operand->table == NULL && (table = explain_operand (self, operands, operand)) != NULL)
        {
          g_ptr_array_add (self->plan->tables, table);
          operand->table = table;
        }
      if (operand->table != NULL)
        graft_retracer_get_mend (self, operand->visit->node, GRAFT_SIZE_MEND_TABLE, operand->input)->table =
            operand->table;
    }
}
