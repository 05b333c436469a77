/* Sizes read off values, and expressions over them. */
#include "dim/poly.h"
#include "edit/builder/private.h"

static GraftValue *
measure (GraftBuilder *b, GraftValue *x, int start, int end)
{
  GraftValue *shape = GRAFT_OP (b, "Shape", x);

  if (start == 0 && end == G_MAXINT)
    return shape;
  /* Past the last axis a slice is empty, where a Gather would fail. */
  if (b->opset < 15)
    return start >= 0 && start < graft_builder_info (b, x)->rank && end == start + 1
               ? graft_add_gather (b, shape, GRAFT_INTS (b, start), 0)
               : graft_add_slice (b, shape, 0, start, end);
  graft_with_int (shape, "start", start);
  return end == G_MAXINT ? shape : graft_with_int (shape, "end", end);
}

GraftValue *
graft_add_shape (GraftBuilder *b, GraftValue *x, int start, int end)
{
  const GraftInfo *info = graft_builder_info (b, x);
  gint64 sizes[GRAFT_MAX_RANK];
  int rank = info->rank;

  if (rank < 0)
    return measure (b, x, start, end);
  start = CLAMP (start < 0 ? start + rank : start, 0, rank);
  end = CLAMP (end < 0 ? end + rank : end, start, rank);
  for (int axis = start; axis < end; axis++)
    {
      if (!graft_dim_is_int (info->dims[axis]))
        return measure (b, x, start, start == 0 && end == rank ? G_MAXINT : end);
      sizes[axis - start] = info->dims[axis].value;
    }
  return graft_add_ints (b, end - start, sizes);
}

GraftValue *
graft_add_dim (GraftBuilder *b, GraftValue *x, int axis)
{
  return graft_add_shape (b, x, axis, axis == -1 ? G_MAXINT : axis + 1);
}

/* Returns: (nullable): one of @values that has @size as an axis */
static GraftValue *
find_axis (GraftBuilder *b, const GPtrArray *values, GraftDim size, int *axis)
{
  for (guint i = 0; i < values->len; i++)
    {
      const GraftInfo *info = graft_builder_info (b, values->pdata[i]);

      for (*axis = 0; *axis < info->rank; (*axis)++)
        if (graft_dim_same (info->dims[*axis], size))
          return values->pdata[i];
    }
  return NULL;
}

/* Returns: (nullable): @size as an axis or an element of one of the sources */
static GraftValue *
read_size (GraftBuilder *b, GraftDim size)
{
  int axis;
  GraftValue *source = find_axis (b, b->sources, size, &axis);

  if (source != NULL)
    return measure (b, source, axis, axis + 1);
  for (guint i = 0; i < b->sources->len; i++)
    {
      const GraftInfo *info = graft_builder_info (b, source = b->sources->pdata[i]);

      for (gint64 k = 0; info->elements != NULL && info->rank <= 1 && k < graft_info_count (info).value; k++)
        if (graft_dim_same (graft_info_get_element (info, k), size))
          return graft_add_cast (b,
                                 info->rank == 1 ? graft_add_gather (b, source, GRAFT_INTS (b, k), 0)
                                                 : graft_add_unsqueeze (b, source, 0),
                                 GRAFT_DTYPE_INT64);
    }
  return NULL;
}

static GraftValue *compute_list (GraftBuilder *b, int count, const GraftDim *sizes);

static GraftValue *
compute (GraftBuilder *b, GraftDim size)
{
  return compute_list (b, 1, &size);
}

/* Div rounds towards zero, so a numerator that may be negative first loses its remainder. */
static GraftValue *
compute_atom (GraftBuilder *b, const GraftAtom *atom)
{
  GraftValue *first = compute (b, atom->a), *second = compute (b, atom->b);

  if (atom->kind != GRAFT_ATOM_FLOOR_DIV)
    return GRAFT_OP (b, atom->kind == GRAFT_ATOM_MIN ? "Min" : "Max", first, second);
  if (graft_dim_less (atom->a, graft_dim_int (0)) == GRAFT_NO)
    return GRAFT_OP (b, "Div", first, second);
  if (b->opset >= 10)
    return GRAFT_OP (b, "Div", GRAFT_OP (b, "Sub", first, GRAFT_OP (b, "Mod", first, second)), second);
  first = GRAFT_OP (b, "Div", graft_add_cast (b, first, GRAFT_DTYPE_FLOAT64),
                    graft_add_cast (b, second, GRAFT_DTYPE_FLOAT64));
  return graft_add_cast (b, GRAFT_OP (b, "Floor", first), GRAFT_DTYPE_INT64);
}

/* Without its sign, if @positive. */
static GraftValue *
compute_term (GraftBuilder *b, const GraftTerm *term, gboolean positive)
{
  gint64 factor = positive ? ABS (term->factor) : term->factor;
  GraftValue *product = factor != 1 || term->degree == 0 ? GRAFT_INTS (b, factor) : NULL;

  for (int i = 0; i < term->degree; i++)
    {
      GraftValue *atom = compute (b, graft_atom_intern (*term->atoms[i]));

      product = product != NULL ? GRAFT_OP (b, "Mul", atom, product) : atom;
    }
  return product;
}

static GraftValue *
compute_expression (GraftBuilder *b, GraftDim size)
{
  const GraftAtom *atom = graft_dim_is_unknown (size) ? NULL : graft_dim_get_atom (size);
  GraftValue *sum = read_size (b, size);

  if (sum != NULL)
    return sum;
  if (graft_dim_is_unknown (size) || (atom != NULL && atom->kind == GRAFT_ATOM_SYMBOL))
    {
      g_autofree char *text = graft_dim_to_string (size);

      graft_builder_refuse (b, _ ("“%s” needs the size %s, which no value before it has"), b->wish, text);
      return GRAFT_INTS (b, 1);
    }
  if (atom != NULL)
    return compute_atom (b, atom);
  sum = compute_term (b, &size.expr->terms[0], FALSE);
  for (int i = 1; i < size.expr->count; i++)
    sum = GRAFT_OP (b, size.expr->terms[i].factor < 0 ? "Sub" : "Add", sum,
                    compute_term (b, &size.expr->terms[i], TRUE));
  return sum;
}

static GraftValue *
join_pieces (GraftBuilder *b, int count, const GraftDim *sizes)
{
  g_autoptr (GPtrArray) pieces = g_ptr_array_new ();
  g_autofree gint64 *run = g_new (gint64, count + 1);

  for (int i = 0; i < count || pieces->len == 0;)
    {
      int length = 0;

      while (i < count && graft_dim_is_int (sizes[i]))
        run[length++] = sizes[i++].value;
      g_ptr_array_add (pieces,
                       length > 0 || count == 0 ? graft_add_ints (b, length, run) : compute (b, sizes[i++]));
    }
  return graft_add_concat (b, 0, pieces->len, (GraftValue **) pieces->pdata);
}

static GraftValue *
compute_list (GraftBuilder *b, int count, const GraftDim *sizes)
{
  g_autoptr (GString) key = g_string_new (NULL);
  GraftValue *list;

  for (int i = 0; i < count; i++)
    g_string_append_printf (key, "%" G_GINT64_FORMAT " %p,", sizes[i].value, (gconstpointer) sizes[i].expr);
  list = g_hash_table_lookup (b->local_sizes, key->str);
  if (list != NULL && list->producer != NULL)
    return list;
  list = count == 1 && !graft_dim_is_int (sizes[0]) ? compute_expression (b, sizes[0])
                                                    : join_pieces (b, count, sizes);
  if (list->producer != NULL && !graft_node_is (list->producer, "Constant"))
    g_hash_table_insert (b->local_sizes, g_strdup (key->str), list);
  return list;
}

static gboolean
follows_from (GraftBuilder *b, const GPtrArray *inputs, int count, const GraftDim *sizes)
{
  g_autoptr (GPtrArray) symbols = g_ptr_array_new ();
  int axis;

  for (int i = 0; i < count; i++)
    {
      if (graft_dim_is_unknown (sizes[i]))
        return FALSE;
      graft_dim_collect_symbols (sizes[i], symbols);
    }
  for (guint i = 0; i < symbols->len; i++)
    if (find_axis (b, inputs, graft_dim_symbol (symbols->pdata[i]), &axis) == NULL
        && find_axis (b, inputs, graft_dim_data_symbol (symbols->pdata[i]), &axis) == NULL)
      return FALSE;
  return symbols->len > 0 && graft_graph_get_function (b->graph) == NULL;
}

/* Returns: (nullable): the node behind those that compute sizes at the start of the model */
static GraftNode *
find_end_of_sizes (GraftBuilder *b)
{
  GraftNode *last = NULL;
  GraftValue *size;
  GHashTableIter iter;

  if (b->last_size_node != NULL && b->last_size_node->graph != NULL)
    return b->last_size_node->next;

  /* It was left unused and removed. Ids rise in the order of making. */
  g_hash_table_iter_init (&iter, b->input_sizes);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &size))
    if (size->producer != NULL && (last == NULL || size->producer->id > last->id))
      last = size->producer;
  return last != NULL ? last->next : b->model->graph->first_node;
}

GraftValue *
graft_add_sizes (GraftBuilder *b, int count, const GraftDim *sizes)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (b->model);
  g_autoptr (GPtrArray) added = g_ptr_array_new ();
  GraftBuilder start;
  GraftValue *list;

  if (!follows_from (b, inputs, count, sizes))
    return compute_list (b, count, sizes);
  start = *b;
  start.graph = b->model->graph;
  start.before = find_end_of_sizes (b);
  start.wish = (char *) "size";
  start.sources = inputs;
  start.added = added;
  start.local_sizes = b->input_sizes;
  list = compute_list (&start, count, sizes);
  if (added->len > 0)
    b->last_size_node = added->pdata[added->len - 1];
  b->error = start.error;
  return list;
}

GraftValue *
graft_add_size (GraftBuilder *b, GraftDim size)
{
  return graft_add_sizes (b, 1, &size);
}
