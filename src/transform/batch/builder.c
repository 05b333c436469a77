#include "transform/batch/builder.h"

#include "edit/build.h"

typedef struct
{
  GraftValue *old, *copy;
  GraftTensor *tensor;
} Copy;

static void
clear_copy (gpointer copy)
{
  graft_tensor_unref (((Copy *) copy)->tensor);
}

void
graft_builder_init (GraftBuilder *builder, GraftBatchPlan *plan, gint64 size)
{
  *builder = (GraftBuilder){
    .plan = plan,
    .size = size,
    .sources = g_ptr_array_new (),
    .added = g_string_new (NULL),
    .made = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .copies = g_array_new (FALSE, FALSE, sizeof (Copy)),
    .replaced = g_ptr_array_new (),
  };
  g_array_set_clear_func (builder->copies, clear_copy);
}

void
graft_builder_finish (GraftBuilder *builder)
{
  for (guint i = 0; i < builder->replaced->len; i++)
    if (graft_value_is_defined (builder->replaced->pdata[i]))
      graft_build_prune (builder->replaced->pdata[i]);
  for (guint i = 0; i < builder->copies->len; i++)
    {
      const Copy *copy = &g_array_index (builder->copies, Copy, i);
      g_autofree char *free_name = graft_model_dup_unique_value_name (builder->plan->model, copy->old->name);

      if (g_str_equal (free_name, copy->old->name))
        graft_value_set_name (copy->copy, free_name);
    }
}

void
graft_builder_clear (GraftBuilder *builder)
{
  g_ptr_array_unref (builder->sources);
  g_string_free (builder->added, TRUE);
  g_hash_table_unref (builder->made);
  g_array_unref (builder->copies);
  g_ptr_array_unref (builder->replaced);
}

int
graft_builder_get_opset (const GraftBuilder *builder)
{
  return graft_graph_get_opset (builder->graph, "");
}

GraftDim
graft_builder_bind (const GraftBuilder *builder, GraftDim dim)
{
  return builder->size > 0 ? graft_batch_plan_bind (builder->plan, dim, builder->size) : dim;
}

static GraftValue *
add_node (GraftBuilder *builder, const char *op_type, guint n_inputs, GraftValue *const *inputs)
{
  g_autofree char *wish = g_strconcat (builder->wish, "/", op_type, NULL);

  g_string_append_printf (builder->added, "%s%s", builder->added->len > 0 ? ", " : "", op_type);
  return graft_build_node (builder->graph, builder->before, op_type, wish, n_inputs, inputs)->outputs[0];
}

GraftValue *
graft_builder_add (GraftBuilder *builder, const char *op_type, GraftValue *first, GraftValue *second)
{
  return add_node (builder, op_type, second != NULL ? 2 : 1, (GraftValue *[]){ first, second });
}

GraftValue *
graft_builder_constant (GraftBuilder *builder, const GraftTensor *tensor)
{
  g_autofree char *wish = g_strconcat (builder->wish, "/constant", NULL);

  return graft_build_constant (builder->graph, wish, tensor);
}

GraftValue *
graft_builder_change_constant (GraftBuilder *builder, GraftValue *old, const GraftTensor *tensor)
{
  g_autoptr (GraftWeight) weight = old != NULL ? graft_value_dup_constant (old) : NULL;
  Copy copy;

  if (weight == NULL)
    return graft_builder_constant (builder, tensor);
  for (guint i = 0; i < builder->copies->len; i++)
    {
      copy = g_array_index (builder->copies, Copy, i);
      if (copy.old == old && graft_tensor_equal (copy.tensor, tensor))
        return copy.copy;
    }
  if (old->n_uses == 1 && !graft_value_is_output (old))
    {
      graft_build_replace_constant (old, tensor);
      return old;
    }
  copy = (Copy){ old, graft_build_constant (old->graph, old->name, tensor), graft_tensor_ref (tensor) };
  g_array_append_val (builder->copies, copy);
  return copy.copy;
}

GraftValue *
graft_builder_cast (GraftBuilder *builder, GraftValue *value, GraftDType from, GraftDType to)
{
  if (from == to)
    return value;
  value = graft_builder_add (builder, "Cast", value, NULL);
  graft_node_set_int (value->producer, "to", to);
  return value;
}

static GraftValue *
add_ints (GraftBuilder *builder, int rank, gint64 count, const gint64 *values)
{
  g_autoptr (GraftTensor) tensor = graft_tensor_new_from_data (GRAFT_DTYPE_INT64, rank, &count, values);

  return graft_builder_constant (builder, tensor);
}

static GraftValue *
pick_item (GraftBuilder *builder, GraftValue *list, gint64 index)
{
  return graft_builder_add (builder, "Gather", list, add_ints (builder, 1, 1, &index));
}

/* Returns: (nullable): @size read off the shape of one of @values */
static GraftValue *
read_from_shape (GraftBuilder *builder, const GPtrArray *values, GraftDim size)
{
  for (guint i = 0; i < values->len; i++)
    {
      const GraftInfo *info = graft_shapes_get (builder->plan->freed, values->pdata[i]);

      for (int axis = 0; axis < info->rank; axis++)
        if (graft_dim_same (graft_builder_bind (builder, info->dims[axis]), size))
          {
            GraftValue *shape = graft_builder_add (builder, "Shape", values->pdata[i], NULL);

            if (graft_builder_get_opset (builder) < 15)
              return pick_item (builder, shape, axis);
            graft_node_set_int (shape->producer, "start", axis);
            graft_node_set_int (shape->producer, "end", axis + 1);
            return shape;
          }
    }
  return NULL;
}

/* Returns: (nullable): @size picked from a list that the node reads already */
static GraftValue *
read_from_elements (GraftBuilder *builder, GraftDim size)
{
  for (guint i = 0; i < builder->sources->len; i++)
    {
      GraftValue *source = builder->sources->pdata[i];
      const GraftInfo *info = graft_shapes_get (builder->plan->freed, source);

      for (gint64 k = 0; info->elements != NULL && info->rank <= 1 && k < graft_info_count (info).value; k++)
        if (graft_dim_same (graft_builder_bind (builder, graft_info_get_element (info, k)), size))
          return graft_builder_cast (
              builder,
              info->rank == 1
                  ? pick_item (builder, source, k)
                  : graft_builder_add (builder, "Reshape", source, add_ints (builder, 1, 1, &(gint64){ 1 })),
              info->dtype, GRAFT_DTYPE_INT64);
    }
  return NULL;
}

static GraftValue *compute_size (GraftBuilder *builder, GraftDim size);

/* Sizes of the model's inputs are read once, at its start, under the size's own name. */
static GraftValue *
read_from_inputs (GraftBuilder *builder, GraftDim size)
{
  g_autofree char *name = graft_dim_to_string (size);
  GraftBuilder at_start = *builder;

  at_start.graph = builder->plan->model->graph;
  at_start.before = at_start.graph->first_node;
  at_start.wish = name;
  return read_from_shape (&at_start, builder->plan->inputs, size);
}

static GraftValue *
multiply_out (GraftBuilder *builder, GraftDim size)
{
  g_autoptr (GPtrArray) symbols = g_ptr_array_new ();

  graft_dim_collect_symbols (size, symbols);
  for (guint i = 0; i < symbols->len; i++)
    {
      GraftDim factor = graft_dim_symbol (symbols->pdata[i]);

      if (!graft_dim_same (size, factor) && graft_dim_is_multiple (size, factor))
        {
          GraftValue *rest = compute_size (builder, graft_dim_floor_div (size, factor));

          return graft_builder_add (builder, "Mul", compute_size (builder, factor), rest);
        }
    }
  return NULL;
}

/* Returns: (nullable): a frozen @size, recovered from the same size at the present batch */
static GraftValue *
divide_out_batch (GraftBuilder *builder, GraftDim size)
{
  GraftDim frozen_size = graft_dim_int (builder->plan->frozen_size),
           batch = graft_builder_bind (builder, builder->plan->batch);
  GraftValue *freed =
      graft_dim_is_multiple (size, frozen_size)
          ? read_from_elements (builder, graft_dim_mul (graft_dim_floor_div (size, frozen_size), batch))
          : NULL;

  if (freed == NULL)
    return NULL;
  freed = graft_builder_add (builder, "Div", freed, compute_size (builder, batch));
  return frozen_size.value > 1
             ? graft_builder_add (builder, "Mul", freed, compute_size (builder, frozen_size))
             : freed;
}

/* Nodes are mended in order, so what was made for one in the main graph serves all later ones. */
static GraftValue *
remember (GraftBuilder *builder, const char *key, GraftValue *value)
{
  if (value->graph == builder->plan->model->graph)
    g_hash_table_insert (builder->made, g_strdup (key), value);
  return value;
}

/* Returns: a list of one item */
static GraftValue *
compute_size (GraftBuilder *builder, GraftDim size)
{
  g_autofree char *key = graft_dim_to_string (size);
  GraftValue *value = g_hash_table_lookup (builder->made, key);

  if (graft_dim_is_int (size))
    return add_ints (builder, 1, 1, &size.value);
  if (value != NULL || (value = read_from_inputs (builder, size)) != NULL
      || (value = read_from_elements (builder, size)) != NULL
      || (value = read_from_shape (builder, builder->sources, size)) != NULL
      || (value = divide_out_batch (builder, size)) != NULL || (value = multiply_out (builder, size)) != NULL)
    return remember (builder, key, value);
  builder->stuck = TRUE;
  return add_ints (builder, 1, 1, &size.value);
}

GraftValue *
graft_builder_sizes (GraftBuilder *builder, const GraftDim *sizes, int count, GraftValue *old)
{
  g_autoptr (GPtrArray) pieces = g_ptr_array_new ();
  g_autoptr (GraftInfo) list = graft_info_new (GRAFT_DTYPE_INT64, count, sizes);
  g_autofree gint64 *run = g_new (gint64, count + 1);
  g_autofree char *key = graft_info_shape_to_string (list);
  GraftValue *joined = g_hash_table_lookup (builder->made, key);
  int length = 0;

  if (joined != NULL)
    return joined;
  for (int i = 0; i < count; i++)
    {
      GraftDim size = graft_builder_bind (builder, sizes[i]);

      if (graft_dim_is_int (size))
        {
          run[length++] = size.value;
          continue;
        }
      if (length > 0)
        g_ptr_array_add (pieces, add_ints (builder, 1, length, run));
      length = 0;
      g_ptr_array_add (pieces, compute_size (builder, size));
    }
  if (length == count)
    {
      g_autoptr (GraftTensor) tensor = graft_tensor_new_ints (count, run);

      return graft_builder_change_constant (builder, old, tensor);
    }
  if (length > 0)
    g_ptr_array_add (pieces, add_ints (builder, 1, length, run));
  if (pieces->len == 1)
    return pieces->pdata[0];
  joined = add_node (builder, "Concat", pieces->len, (GraftValue **) pieces->pdata);
  graft_node_set_int (joined->producer, "axis", 0);
  return remember (builder, key, joined);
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
graft_builder_spell_target (const GraftBuilder *builder, const GraftDims *in, GraftDims *sizes,
                            gboolean copies)
{
  int hardest = 0;

  for (int i = 0; i < sizes->rank; i++)
    {
      gboolean is_copy = copies && i < in->rank && graft_dim_matches (in->dims[i], sizes->dims[i]);

      sizes->dims[i] = graft_builder_bind (builder, sizes->dims[i]);
      if (is_copy && !graft_dim_is_int (sizes->dims[i]))
        sizes->dims[i] = graft_dim_int (0);
      if (rate_difficulty (sizes->dims[i]) > rate_difficulty (sizes->dims[hardest]))
        hardest = i;
    }
  if (sizes->rank > 0 && !graft_dim_is_int (sizes->dims[hardest]))
    sizes->dims[hardest] = graft_dim_int (-1);
}

GraftValue *
graft_builder_reshape (GraftBuilder *builder, GraftValue *value, const GraftDims *in, const GraftDims *out)
{
  GraftDims target = *out;
  gboolean same = in->rank == out->rank;

  for (int i = 0; same && i < in->rank; i++)
    same = graft_dim_matches (in->dims[i], out->dims[i]);
  if (same)
    return value;
  graft_builder_spell_target (builder, in, &target, TRUE);
  return graft_builder_add (builder, "Reshape", value,
                            graft_builder_sizes (builder, target.dims, target.rank, NULL));
}

/* Before Range, the positions of a row of ones served. */
static GraftValue *
count_samples (GraftBuilder *builder)
{
  GraftValue *batch = compute_size (builder, builder->plan->batch), *limit;

  if (graft_builder_get_opset (builder) < 11)
    return graft_builder_add (
        builder, "NonZero",
        graft_builder_add (builder, "Tile", add_ints (builder, 1, 1, &(gint64){ 1 }), batch), NULL);
  limit = graft_builder_add (builder, "Squeeze", batch, NULL);
  return add_node (builder, "Range", 3,
                   (GraftValue *[]){ add_ints (builder, 0, 1, &(gint64){ 0 }), limit,
                                     add_ints (builder, 0, 1, &(gint64){ 1 }) });
}

GraftValue *
graft_builder_sample_numbers (GraftBuilder *builder, int axis, int rank)
{
  gint64 shape[GRAFT_MAX_RANK + 1];
  GraftValue *numbers = g_hash_table_lookup (builder->made, "");

  for (int i = 0; i < rank; i++)
    shape[i] = i != axis ? 1 : builder->size > 0 ? builder->size : -1;
  if (builder->size > 0)
    {
      g_autofree gint64 *values = g_new (gint64, builder->size);
      g_autoptr (GraftTensor) tensor = NULL;

      for (gint64 i = 0; i < builder->size; i++)
        values[i] = i;
      tensor = graft_tensor_new_from_data (GRAFT_DTYPE_INT64, rank, shape, values);
      return graft_builder_constant (builder, tensor);
    }
  if (numbers == NULL)
    numbers = remember (builder, "", count_samples (builder));
  if (graft_builder_get_opset (builder) < 11)
    {
      /* Spelling out the batch keeps it known; NonZero's own size depends on data. */
      GraftDim sizes[GRAFT_MAX_RANK + 1];

      for (int i = 0; i < rank; i++)
        sizes[i] = i == axis ? builder->plan->batch : graft_dim_int (1);
      return graft_builder_add (builder, "Reshape", numbers,
                                graft_builder_sizes (builder, sizes, rank, NULL));
    }
  if (rank == 1)
    return numbers;
  return graft_builder_add (builder, "Reshape", numbers, add_ints (builder, 1, rank, shape));
}
