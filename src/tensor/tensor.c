#include "tensor/tensor.h"

#include "tensor/buffer.h"

#include <string.h>

/* What malloc takes for even an empty string. */
#define LEAST_STRING_BYTES 32

char *
graft_shape_to_string (int rank, const gint64 *shape)
{
  GString *text = g_string_new ("[");

  for (int i = 0; i < rank; i++)
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT, i > 0 ? ", " : "", shape[i]);
  return g_string_free (g_string_append_c (text, ']'), FALSE);
}

gboolean
graft_shape_count (int rank, const gint64 *shape, gint64 *count, GError **error)
{
  g_autofree char *text = NULL;
  gint64 nonzero = 1;
  gboolean empty = FALSE;

  *count = 0;
  if (rank < 0 || rank > GRAFT_MAX_RANK)
    return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("A tensor has %d axes; the limit is %d"), rank,
                       GRAFT_MAX_RANK);
  for (int i = 0; i < rank; i++)
    {
      if (shape[i] < 0)
        {
          text = graft_shape_to_string (rank, shape);
          return graft_fail (error, GRAFT_ERROR_SHAPE, _ ("The shape %s has a negative size"), text);
        }
      /* An empty tensor is bounded too, so that its strides cannot overflow. */
      if (shape[i] > GRAFT_MAX_ELEMENTS / nonzero)
        {
          text = graft_shape_to_string (rank, shape);
          return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("A tensor of shape %s would not fit in memory"),
                             text);
        }
      empty |= shape[i] == 0;
      nonzero *= MAX (shape[i], 1);
    }
  *count = empty ? 0 : nonzero;
  return TRUE;
}

static GraftTensor *
new_header (GraftDType dtype, int rank, const gint64 *shape)
{
  GraftTensor *tensor = g_new0 (GraftTensor, 1);

  g_atomic_ref_count_init (&tensor->ref_count);
  tensor->dtype = dtype;
  tensor->rank = rank;
  tensor->count = 1;
  for (int i = 0; i < rank; i++)
    {
      tensor->shape[i] = shape[i];
      tensor->count *= shape[i];
    }
  return tensor;
}

GraftTensor *
graft_tensor_new (GraftDType dtype, int rank, const gint64 *shape, GError **error)
{
  GraftTensor *tensor;
  gpointer data;
  gint64 count;
  gsize size, needed;

  if (dtype == GRAFT_DTYPE_UNKNOWN)
    {
      graft_fail (error, GRAFT_ERROR_TYPE, _ ("A tensor's element type is not known"));
      return NULL;
    }
  if (!graft_shape_count (rank, shape, &count, error))
    return NULL;
  size = (gsize) count * graft_dtype_size (dtype);
  needed = size + (dtype == GRAFT_DTYPE_STRING ? (gsize) count * LEAST_STRING_BYTES : 0);
  data = graft_buffer_fits (needed) ? graft_buffer_alloc (size) : NULL;
  if (data == NULL)
    {
      g_autofree char *text = graft_shape_to_string (rank, shape);
      g_autofree char *bytes = g_format_size (needed);

      graft_fail (error, GRAFT_ERROR_LIMIT, _ ("A tensor of shape %s needs %s and would not fit in memory"),
                  text, bytes);
      return NULL;
    }
  tensor = new_header (dtype, rank, shape);
  tensor->data = data;
  if (dtype == GRAFT_DTYPE_STRING)
    memset (data, 0, size);
  return tensor;
}

GraftTensor *
graft_tensor_new_zeros (GraftDType dtype, int rank, const gint64 *shape, GError **error)
{
  GraftTensor *tensor = graft_tensor_new (dtype, rank, shape, error);

  if (tensor == NULL)
    return NULL;
  if (dtype == GRAFT_DTYPE_STRING)
    for (gint64 i = 0; i < tensor->count; i++)
      ((char **) tensor->data)[i] = g_strdup ("");
  else
    memset (tensor->data, 0, graft_tensor_byte_size (tensor));
  return tensor;
}

GraftTensor *
graft_tensor_new_from_data (GraftDType dtype, int rank, const gint64 *shape, gconstpointer data)
{
  GraftTensor *tensor = new_header (dtype, rank, shape);
  const GraftTensor source = { .dtype = dtype, .data = (gpointer) data };

  tensor->data = graft_buffer_alloc_small (graft_tensor_byte_size (tensor));
  if (dtype == GRAFT_DTYPE_STRING)
    memset (tensor->data, 0, graft_tensor_byte_size (tensor));
  graft_tensor_copy_elements (tensor, 0, &source, 0, tensor->count);
  return tensor;
}

GraftTensor *
graft_tensor_new_ints (gint64 count, const gint64 *values)
{
  return graft_tensor_new_from_data (GRAFT_DTYPE_INT64, 1, &count, values);
}

GraftTensor *
graft_tensor_new_view (const GraftTensor *tensor, gint64 offset, int rank, const gint64 *shape)
{
  GraftTensor *view = new_header (tensor->dtype, rank, shape);

  g_assert (offset >= 0 && offset + view->count <= tensor->count);
  view->base = graft_tensor_ref (tensor->base != NULL ? tensor->base : tensor);
  view->data = (guint8 *) tensor->data + (gsize) offset * graft_dtype_size (tensor->dtype);
  return view;
}

GraftTensor *
graft_tensor_ref (const GraftTensor *tensor)
{
  GraftTensor *shared = (GraftTensor *) tensor;

  g_atomic_ref_count_inc (&shared->ref_count);
  return shared;
}

void
graft_tensor_unref (GraftTensor *tensor)
{
  if (!g_atomic_ref_count_dec (&tensor->ref_count))
    return;
  if (tensor->base != NULL)
    graft_tensor_unref (tensor->base);
  else
    {
      if (tensor->dtype == GRAFT_DTYPE_STRING)
        for (gint64 i = 0; i < tensor->count; i++)
          g_free (((char **) tensor->data)[i]);
      graft_buffer_count (-(gssize) tensor->text_bytes);
      graft_buffer_free (tensor->data, graft_tensor_byte_size (tensor));
    }
  g_free (tensor);
}

gsize
graft_tensor_byte_size (const GraftTensor *tensor)
{
  return (gsize) tensor->count * graft_dtype_size (tensor->dtype);
}

gsize
graft_tensor_longest_string (const GraftTensor *tensor)
{
  gsize longest = 0;

  for (gint64 i = 0; tensor->dtype == GRAFT_DTYPE_STRING && i < tensor->count; i++)
    longest = MAX (longest, strlen (((char **) tensor->data)[i]));
  return longest;
}

void
graft_tensor_count_text (GraftTensor *tensor)
{
  gsize bytes = 0;

  if (tensor->dtype != GRAFT_DTYPE_STRING || tensor->base != NULL)
    return;
  for (gint64 i = 0; i < tensor->count; i++)
    bytes += strlen (((char **) tensor->data)[i]) + LEAST_STRING_BYTES;
  /* Two runs may pass the same weight through. */
  if (g_atomic_pointer_compare_and_exchange (&tensor->text_bytes, (gsize) 0, bytes))
    graft_buffer_count ((gssize) bytes);
}

gboolean
graft_tensor_equal (const GraftTensor *a, const GraftTensor *b)
{
  if (a->dtype != b->dtype || a->rank != b->rank
      || memcmp (a->shape, b->shape, (gsize) a->rank * sizeof (gint64)) != 0)
    return FALSE;
  if (a->dtype != GRAFT_DTYPE_STRING)
    return a->data == b->data || memcmp (a->data, b->data, graft_tensor_byte_size (a)) == 0;
  for (gint64 i = 0; i < a->count; i++)
    if (!g_str_equal (((char **) a->data)[i], ((char **) b->data)[i]))
      return FALSE;
  return TRUE;
}

void
graft_tensor_copy_elements (GraftTensor *to, gint64 to_index, const GraftTensor *from, gint64 from_index,
                            gint64 count)
{
  gsize size = graft_dtype_size (to->dtype);

  if (count <= 0)
    return;
  if (to->dtype != GRAFT_DTYPE_STRING)
    {
      memcpy ((guint8 *) to->data + (gsize) to_index * size,
              (const guint8 *) from->data + (gsize) from_index * size, (gsize) count * size);
      return;
    }
  for (gint64 i = 0; i < count; i++)
    {
      char **slot = (char **) to->data + to_index + i;

      g_free (*slot);
      *slot = g_strdup (((char **) from->data)[from_index + i]);
    }
}
