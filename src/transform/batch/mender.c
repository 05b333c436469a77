#include "transform/batch/mender.h"

typedef struct
{
  GraftValue *old, *copy;
  GraftTensor *tensor;
  guint earlier; /* the number of the copy of @old before this one, from 1 */
} Copy;

static void
clear_copy (gpointer copy)
{
  graft_tensor_unref (((Copy *) copy)->tensor);
}

void
graft_mender_init (GraftMender *self, GraftBatchPlan *plan, gint64 size)
{
  *self = (GraftMender){ graft_builder_new (plan->model, plan->freed), plan, size,
                         g_array_new (FALSE, FALSE, sizeof (Copy)), g_hash_table_new (NULL, NULL) };
  g_array_set_clear_func (self->copies, clear_copy);
}

gboolean
graft_mender_finish (GraftMender *self, GError **error)
{
  if (!graft_builder_done (self->b, error))
    return FALSE;
  for (guint i = 0; i < self->copies->len; i++)
    {
      const Copy *copy = &g_array_index (self->copies, Copy, i);
      g_autofree char *free_name = graft_model_dup_unique_value_name (self->plan->model, copy->old->name);

      if (g_str_equal (free_name, copy->old->name))
        graft_value_set_name (copy->copy, free_name);
    }
  return TRUE;
}

void
graft_mender_clear (GraftMender *self)
{
  graft_builder_free (self->b);
  g_array_unref (self->copies);
  g_hash_table_unref (self->last_copies);
}

GraftDim
graft_mender_bind (const GraftMender *self, GraftDim dim)
{
  return self->size > 0 ? graft_batch_plan_bind (self->plan, dim, self->size) : dim;
}

void
graft_mender_give_up (GraftMender *self)
{
  graft_builder_refuse (self->b, _ ("A size that it needs cannot be computed there"));
}

GraftValue *
graft_mender_change_constant (GraftMender *self, GraftValue *old, const GraftTensor *tensor)
{
  guint last = GPOINTER_TO_UINT (g_hash_table_lookup (self->last_copies, old));
  Copy copy;

  if (old == NULL || !graft_value_is_stored (old))
    return graft_add_tensor (self->b, tensor);
  for (guint number = last; number > 0; number = copy.earlier)
    {
      copy = g_array_index (self->copies, Copy, number - 1);
      if (graft_tensor_equal (copy.tensor, tensor))
        return copy.copy;
    }

  if (old->n_uses == 1 && !graft_value_is_output (old))
    {
      graft_build_replace_constant (old, tensor);
      return old;
    }
  copy = (Copy){ old, graft_build_constant (old->graph, old->name, tensor), graft_tensor_ref (tensor), last };
  g_array_append_val (self->copies, copy);
  g_hash_table_insert (self->last_copies, old, GUINT_TO_POINTER (self->copies->len));
  return copy.copy;
}

GraftValue *
graft_mender_sizes (GraftMender *self, const GraftDim *sizes, int count, GraftValue *old)
{
  g_autofree GraftDim *bound = g_new (GraftDim, count + 1);
  g_autofree gint64 *numbers = g_new (gint64, count + 1);
  g_autoptr (GraftTensor) tensor = NULL;
  gboolean fixed = TRUE;

  for (int i = 0; i < count; i++)
    {
      /* A size that depends on data is found on a value, where it is spelled with the batch's symbol. */
      bound[i] = graft_dim_depends_on_data (sizes[i]) ? sizes[i] : graft_mender_bind (self, sizes[i]);
      numbers[i] = bound[i].value;
      fixed &= graft_dim_is_int (bound[i]);
    }
  if (!fixed)
    return graft_add_sizes (self->b, count, bound);
  tensor = graft_tensor_new_ints (count, numbers);
  return graft_mender_change_constant (self, old, tensor);
}

/* Higher is harder to compute, and so the better use of the one -1. */
static int
rate_difficulty (GraftDim size)
{
  if (graft_dim_is_int (size))
    return 0;
  return graft_dim_is_unknown (size) || graft_dim_depends_on_data (size) ? 3
         : graft_dim_get_symbol (size) == NULL                           ? 2
                                                                         : 1;
}

void
graft_mender_spell_target (const GraftMender *self, const GraftDims *in, GraftDims *sizes, gboolean copies)
{
  int hardest = 0;

  for (int i = 0; i < sizes->rank; i++)
    {
      gboolean is_copy = copies && i < in->rank && graft_dim_matches (in->dims[i], sizes->dims[i]);

      sizes->dims[i] = graft_mender_bind (self, sizes->dims[i]);
      if (is_copy && !graft_dim_is_int (sizes->dims[i]))
        sizes->dims[i] = graft_dim_int (0);
      if (rate_difficulty (sizes->dims[i]) > rate_difficulty (sizes->dims[hardest]))
        hardest = i;
    }
  if (sizes->rank > 0 && !graft_dim_is_int (sizes->dims[hardest]))
    sizes->dims[hardest] = graft_dim_int (-1);
}

GraftValue *
graft_mender_reshape (GraftMender *self, GraftValue *value, const GraftDims *in, const GraftDims *out)
{
  GraftDims target = *out;
  gboolean same = in->rank == out->rank;

  for (int i = 0; same && i < in->rank; i++)
    same = graft_dim_matches (in->dims[i], out->dims[i]);
  if (same)
    return value;
  /* In a target, a 0 would copy a size. */
  if (graft_dim_is (graft_dims_product (out, 0), 0))
    return graft_add_fill (self->b, graft_mender_sizes (self, out->dims, out->rank, NULL),
                           graft_builder_info (self->b, value)->dtype, 0);
  graft_mender_spell_target (self, in, &target, TRUE);
  return GRAFT_OP (self->b, "Reshape", value, graft_mender_sizes (self, target.dims, target.rank, NULL));
}

GraftValue *
graft_mender_sample_numbers (GraftMender *self, int axis, int rank)
{
  GraftValue *numbers = self->sample_numbers;
  gint64 shape[GRAFT_MAX_RANK + 1];

  if (numbers == NULL)
    numbers = graft_add_positions (self->b, graft_mender_sizes (self, &self->plan->batch, 1, NULL));
  /* Nodes are mended in order, so what was made for one in the main graph serves all later ones. */
  if (numbers->graph == self->plan->model->graph)
    self->sample_numbers = numbers;
  for (int i = 0; i < rank; i++)
    shape[i] = i == axis ? -1 : 1;
  return rank == 1 ? numbers : GRAFT_OP (self->b, "Reshape", numbers, graft_add_ints (self->b, rank, shape));
}

/* A size that depends on data cannot be computed anew, only recovered from its multiple. */
static GraftValue *
pin_element (GraftMender *self, GraftDim frozen, GraftDim freed)
{
  GraftDim size = graft_dim_int (self->plan->frozen_size);

  if (!graft_dim_depends_on_data (frozen)
      || !graft_dim_same (graft_dim_mul (freed, size), graft_dim_mul (frozen, self->plan->batch)))
    return graft_mender_sizes (self, &frozen, 1, NULL);
  return GRAFT_OP (self->b, "Div", graft_add_size (self->b, graft_dim_mul (freed, size)),
                   graft_mender_sizes (self, &self->plan->batch, 1, NULL));
}

GraftValue *
graft_mender_pin (GraftMender *self, const GraftValue *value)
{
  const GraftInfo *frozen = graft_shapes_get (self->plan->frozen, value);
  g_autoptr (GraftInfo) freed = graft_info_ref (graft_shapes_get (self->plan->freed, value));
  g_autoptr (GPtrArray) elements = g_ptr_array_new ();
  GraftDims list = { 1, { graft_info_count (frozen) } }, shape = graft_dims_of (self->plan->frozen, value, 0);

  if (frozen->tensor != NULL)
    return graft_add_tensor (self->b, frozen->tensor);
  for (gint64 i = 0; i < MAX (list.dims[0].value, 1); i++)
    g_ptr_array_add (
        elements, pin_element (self, graft_info_get_element (frozen, i), graft_info_get_element (freed, i)));
  return graft_add_cast (
      self->b,
      graft_mender_reshape (
          self, graft_add_concat (self->b, 0, elements->len, (GraftValue **) elements->pdata), &list, &shape),
      frozen->dtype);
}
