#include "ops/copy.h"

/* Rows copied together when the source runs across them, so that each cache line is read once. */
#define BAND 16

typedef struct
{
  guint64 low, high;
} Complex128;

/* Copies a block of @rows by @columns. @to_step and @from_step lead from one row to the next. */
typedef void (*BlockFunc) (gpointer to, gint64 to_step, gconstpointer from, gint64 from_step, gint64 rows,
                           gint64 columns, gint64 stride);

#define DEFINE_BLOCK_COPY(name, Type)                                                                        \
  static void name (gpointer to, gint64 to_step, gconstpointer from, gint64 from_step, gint64 rows,          \
                    gint64 columns, gint64 stride)                                                           \
  {                                                                                                          \
    gint64 width = rows > 1 && columns > BAND ? BAND : columns;                                              \
                                                                                                             \
    for (gint64 left = 0; left < columns; left += width)                                                     \
      for (gint64 row = 0; row < rows; row++)                                                                \
        {                                                                                                    \
          Type *restrict out = (Type *) to + row * to_step + left;                                           \
          const Type *restrict in = (const Type *) from + row * from_step + left * stride;                   \
          gint64 count = MIN (width, columns - left);                                                        \
                                                                                                             \
          _Pragma ("GCC unroll 8") for (gint64 i = 0; i < count; i++) out[i] = in[i * stride];               \
        }                                                                                                    \
  }

DEFINE_BLOCK_COPY (copy_block_1, guint8)
DEFINE_BLOCK_COPY (copy_block_2, guint16)
DEFINE_BLOCK_COPY (copy_block_4, guint32)
DEFINE_BLOCK_COPY (copy_block_8, guint64)
DEFINE_BLOCK_COPY (copy_block_16, Complex128)

static const BlockFunc block_copies[] = {
  [1] = copy_block_1, [2] = copy_block_2, [4] = copy_block_4, [8] = copy_block_8, [16] = copy_block_16
};

void
graft_fill_elements (gpointer to, gconstpointer element, gint64 count, gsize size)
{
  gsize total = (gsize) MAX (count, 0) * size, done = MIN (total, 16 * size);

  block_copies[size](to, 0, element, 0, 1, (gint64) (done / size), 0);
  while (done < total)
    {
      gsize more = MIN (MIN (done, total - done), 16384);

      memcpy ((guint8 *) to + done, to, more);
      done += more;
    }
}

gconstpointer
graft_zero_element (GraftDType dtype)
{
  static const Complex128 zero;
  static const char *const empty = "";

  return dtype == GRAFT_DTYPE_STRING ? (gconstpointer) &empty : &zero;
}

void
graft_own_strings (GraftTensor *tensor)
{
  char **strings = tensor->data;

  for (gint64 i = 0; tensor->dtype == GRAFT_DTYPE_STRING && i < tensor->count; i++)
    strings[i] = g_strdup (strings[i]);
}

GraftWalk
graft_walk_dense (int rank, const gint64 *shape)
{
  GraftWalk walk = { .rank = rank };
  gint64 stride = 1;

  for (int i = rank - 1; i >= 0; i--)
    {
      walk.sizes[i] = shape[i];
      walk.strides[i] = stride;
      stride *= shape[i];
    }
  return walk;
}

GraftWalk
graft_walk_permute (const GraftWalk *walk, const int *order)
{
  GraftWalk permuted = *walk;

  for (int i = 0; i < walk->rank; i++)
    {
      permuted.sizes[i] = walk->sizes[order[i]];
      permuted.strides[i] = walk->strides[order[i]];
    }
  return permuted;
}

/* The same walk in as few steps as possible, and at least one. */
static GraftWalk
coalesce (const GraftWalk *walk)
{
  GraftWalk brief = { .offset = walk->offset, .sizes = { 1 }, .strides = { 1 } };

  for (int i = 0; i < walk->rank; i++)
    {
      if (walk->sizes[i] == 1)
        continue;
      if (brief.rank == 0 || brief.strides[brief.rank - 1] != walk->sizes[i] * walk->strides[i])
        brief.sizes[brief.rank++] = 1;
      brief.sizes[brief.rank - 1] *= walk->sizes[i];
      brief.strides[brief.rank - 1] = walk->strides[i];
    }
  brief.rank = MAX (brief.rank, 1);
  return brief;
}

/* The last axis is copied whole; the others are counted through, one of them in bands. */
typedef struct
{
  GraftWalk from, to;
  int band_axis; /* or -1 */
  gint64 steps[2 * GRAFT_MAX_RANK];
  const guint8 *source;
  guint8 *target;
  gint64 size;
} Copy;

static void
copy_rows (const Copy *copy, const gint64 *position, gint64 from, gint64 to)
{
  int last = copy->from.rank - 1, band = copy->band_axis;
  gint64 columns = copy->from.sizes[last], stride = copy->from.strides[last];
  const guint8 *source = copy->source + from * copy->size;
  guint8 *target = copy->target + to * copy->size;

  if (band >= 0)
    block_copies[copy->size](target, copy->to.strides[band] / BAND, source, 1,
                             MIN (BAND, copy->from.sizes[band] - position[band] * BAND), columns, stride);
  else if (stride == 1)
    memcpy (target, source, (gsize) (columns * copy->size));
  else if (stride == 0)
    graft_fill_elements (target, source, columns, (gsize) copy->size);
  else
    block_copies[copy->size](target, 0, source, 0, 1, columns, stride);
}

static void
copy_range (gint64 start, gint64 end, guint worker, gpointer user_data)
{
  const Copy *copy = user_data;
  gint64 position[2 * GRAFT_MAX_RANK], from = copy->from.offset, to = 0, rest = start;
  int outer = copy->from.rank - 1;

  for (int axis = outer - 1; axis >= 0; axis--)
    {
      position[axis] = rest % copy->steps[axis];
      rest /= copy->steps[axis];
      from += position[axis] * copy->from.strides[axis];
      to += position[axis] * copy->to.strides[axis];
    }
  for (gint64 i = start; i < end; i++)
    {
      copy_rows (copy, position, from, to);
      for (int axis = outer - 1; axis >= 0; axis--)
        {
          gint64 move = ++position[axis] < copy->steps[axis] ? 1 : 1 - copy->steps[axis];

          from += move * copy->from.strides[axis];
          to += move * copy->to.strides[axis];
          if (move == 1)
            break;
          position[axis] = 0;
        }
    }
}

static void
copy_walk (GraftTensor *to, const GraftTensor *from, const GraftWalk *walk, GraftPool *pool)
{
  Copy copy = { *walk,
                graft_walk_dense (walk->rank, walk->sizes),
                -1,
                .source = from->data,
                .target = to->data,
                .size = (gint64) graft_dtype_size (to->dtype) };
  int last = walk->rank - 1;
  gint64 count = 1;

  for (int axis = 0; axis < last; axis++)
    {
      copy.steps[axis] = walk->sizes[axis];
      if (walk->strides[axis] == 1 && walk->strides[last] > 1 && copy.band_axis < 0)
        {
          copy.band_axis = axis;
          copy.steps[axis] = (walk->sizes[axis] + BAND - 1) / BAND;
          copy.from.strides[axis] *= BAND;
          copy.to.strides[axis] *= BAND;
        }
      count *= copy.steps[axis];
    }
  graft_pool_for (pool, count, 1 + GRAFT_COPY_GRAIN / (to->count / count * copy.size), copy_range, &copy);
  graft_own_strings (to);
}

GraftTensor *
graft_tensor_walk (const GraftTensor *from, const GraftWalk *walk, int rank, const gint64 *shape,
                   GraftPool *pool, GError **error)
{
  GraftTensor *result;
  GraftWalk brief;
  gint64 count;

  if (!graft_shape_count (rank, shape, &count, error))
    return NULL;
  if (count == 0)
    return graft_tensor_new (from->dtype, rank, shape, error);
  brief = coalesce (walk);
  if (brief.rank == 1 && brief.strides[0] == 1)
    return graft_tensor_new_view (from, brief.offset, rank, shape);
  result = graft_tensor_new (from->dtype, rank, shape, error);
  if (result != NULL)
    copy_walk (result, from, &brief, pool);
  return result;
}

GraftTensor *
graft_tensor_cut (const GraftTensor *from, int axis, gint64 start, gint64 count, GraftPool *pool,
                  GError **error)
{
  GraftWalk walk = graft_walk_dense (from->rank, from->shape);
  gint64 shape[GRAFT_MAX_RANK];
  int rank = 0;

  walk.offset = start * walk.strides[axis];
  walk.sizes[axis] = ABS (count);
  for (int i = 0; i < from->rank; i++)
    if (i != axis || count >= 0)
      shape[rank++] = walk.sizes[i];
  return graft_tensor_walk (from, &walk, rank, shape, pool, error);
}

/* Items are the parts of each row, so that a single row is shared between threads too. */
typedef struct
{
  guint8 *target;
  const GraftTensor *const *parts;
  guint n_parts;
  gsize *starts; /* in bytes within a row, and the row's length last */
} Join;

static void
join_range (gint64 start, gint64 end, guint worker, gpointer user_data)
{
  const Join *join = user_data;
  gsize row = (gsize) start / join->n_parts, part = (gsize) start % join->n_parts;

  for (gint64 i = start; i < end; i++)
    {
      gsize bytes = join->starts[part + 1] - join->starts[part];

      graft_copy_bytes (join->target + row * join->starts[join->n_parts] + join->starts[part],
                        (const guint8 *) join->parts[part]->data + row * bytes, bytes);
      if (++part == join->n_parts)
        {
          part = 0;
          row++;
        }
    }
}

void
graft_tensor_join (GraftTensor *to, int axis, const GraftTensor *const *parts, guint n_parts, GraftPool *pool)
{
  g_autofree gsize *starts = g_new0 (gsize, n_parts + 1);
  gint64 rows = graft_span_count (to, 0, axis), count = rows * n_parts;

  if (to->count == 0)
    return;
  for (guint i = 0; i < n_parts; i++)
    starts[i + 1] = starts[i] + graft_tensor_byte_size (parts[i]) / (gsize) rows;
  graft_pool_for (pool, count, 1 + GRAFT_COPY_GRAIN / (1 + (gint64) graft_tensor_byte_size (to) / count),
                  join_range, &(Join){ to->data, parts, n_parts, starts });
  graft_own_strings (to);
}
